import pandas as pd
import pytest
from playwright.sync_api import expect

from ctxviz.views.compare import CompareView
from tests.browser.driver import choose, download, go_to, query_of, settle, traces, visit
from tests.support import SMALL_MODEL


def type_sentence(page, text):
    page.get_by_label("New sentence").fill(text)
    page.get_by_label("New sentence").press("Enter")
    settle(page)


def test_a_typed_sentence_with_a_clicked_target_joins_every_figure(page, server):
    visit(page, server.link())
    expect(page.get_by_role("heading", name="“play”")).to_have_count(2)
    assert [line["name"] for line in traces(page, "compare")][1:4] == ["attention", "activation", "output"]

    type_sentence(page, "The [[play]] ran for a year.")
    type_sentence(page, "A 😀 <b>new</b> show opened, and the show sold out.")
    expect(page.get_by_text("click the target word")).to_be_visible()
    page.get_by_role("button", name="show", exact=True).last.click()
    settle(page)
    sentences = query_of(page)["sentence"]
    assert sentences[3] == "A 😀 <b>new</b> show opened, and the [[show]] sold out."
    page.get_by_role("radio", name="Neighbours").dblclick()
    expect(page.locator(".cv-table")).to_contain_text("<b>new</b> show opened")

    page.get_by_role("radio", name="A–C").click()
    settle(page)
    expected = CompareView(model=SMALL_MODEL, sentence=tuple(sentences)).run().table
    drawn = next(line for line in traces(page, "compare") if line.get("name") == "activation")
    wanted = expected.query("pair == 'AC' and sublayer == 'activation'")["sublayersim"]
    assert drawn["y"] == pytest.approx(wanted.tolist(), abs=1e-5)
    saved = pd.read_csv(download(page, "compare", "CSV"))
    pd.testing.assert_frame_equal(saved, expected, check_dtype=False, atol=1e-5)


def test_a_new_word_replaces_the_examples_and_the_sidebar_follows(page, server):
    visit(page, server.link())
    type_sentence(page, "Two banks merged.")
    page.get_by_role("button", name="banks", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("once there are two")
    type_sentence(page, "A muddy bank.")
    query = query_of(page)
    assert (query["word"], query["sentence"]) == (["bank"], ["Two [[banks]] merged.", "A muddy [[bank]]."])


def click_point(page, key, x, y):
    chart = page.locator(f"[class*='st-key-chart-{key}'] .js-plotly-plot")
    chart.scroll_into_view_if_needed()
    place = "({_fullLayout: {xaxis, yaxis}}, at) => [xaxis, yaxis].map((axis, i) => axis._offset + axis.l2p(at[i]))"
    left, top = chart.evaluate(place, [x, y])
    box = chart.bounding_box()
    page.mouse.move(box["x"] + left, box["y"] + top, steps=3)
    page.wait_for_timeout(150)
    page.mouse.click(box["x"] + left, box["y"] + top)


def test_clicks_choose_the_site_and_the_head_and_a_reload_keeps_them(page, server):
    visit(page, server.link(show="heads"))
    click_point(page, "sublayers", 3.39, 0)
    expect(page.locator(".st-key-view-compare")).to_contain_text("At layer 3’s output")
    settle(page)
    click_point(page, "heads", 2.2, 7.2)
    expect(page.get_by_role("heading", name="What head 2.7 draws on")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_role("heading", name="What head 2.7 draws on")).to_be_visible()
    assert query_of(page)["site"] == ["3:output"]


def test_a_link_that_names_a_sentence_to_explain_shades_it(page, server):
    sentences = ["A Broadway [[play]].", "A <b>double</b> [[play]] at second."]
    visit(page, server.link(sentence=sentences, show="similarity", explain="A"))
    words = page.locator(".cv-shaded span")
    expect(words).to_have_text(["A", "Broadway"])
    page.get_by_role("radio", name="Any movement in B").click()
    expect(page.locator(".cv-shaded")).to_have_text("A <b>double</b> play at second.")
    shades = words.evaluate_all("words => words.map(word => getComputedStyle(word).backgroundColor)")
    assert len(shades) == 6 and len(set(shades)) > 3


def test_removing_sentences_says_what_to_do_next(page, server):
    visit(page, server.link(sentence=["A [[bank]] loan.", "A river [[bank]]."]))
    page.get_by_role("button", name="Remove sentence 1").click()
    expect(page.get_by_role("alert")).to_contain_text("once there are two")
    type_sentence(page, "Two banks merged.")
    assert query_of(page)["sentence"] == ["A river [[bank]].", "Two [[banks]] merged."]
    expect(page.get_by_role("heading", name="“bank”")).to_have_count(2)


def test_the_keyboard_keeps_its_place_and_reaches_the_export_menu(page, server):
    visit(page, server.link("data"))
    go_to(page, "Compare")
    choose(page, "Word", "bank")
    expect(page.get_by_role("combobox", name="Word")).to_be_focused()

    export = page.locator(".st-key-head-compare").get_by_role("button", name="Export")
    export.press("Enter")
    settle(page)
    page.keyboard.press("Tab")
    expect(page.get_by_role("radio", name="Slide")).to_be_focused()
    page.get_by_role("button", name="Methods").press("Tab")
    expect(export).to_be_focused()
    page.keyboard.press("Escape")

    edit = page.get_by_role("button", name="Edit sentence 2")
    edit.press("Enter")
    page.keyboard.type(" Really.\n")
    settle(page)
    assert query_of(page)["sentence"][1].endswith(" Really.")
    expect(edit).to_be_focused()
    page.get_by_role("button", name="Remove sentence 2").press("Enter")
    expect(page.get_by_label("New sentence")).to_be_focused()
