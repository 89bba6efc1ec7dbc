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
    expect(page.get_by_role("heading", name="Where “play” takes on its meaning")).to_be_visible()
    assert [line["name"] for line in traces(page, "compare")][:3] == ["attention", "activation", "output"]

    type_sentence(page, "A 😀 <b>new</b> show opened, and the show sold out.")
    expect(page.get_by_text("click the target word")).to_be_visible()
    page.get_by_role("button", name="show", exact=True).last.click()
    settle(page)
    sentences = query_of(page)["sentence"]
    assert sentences[2] == "A 😀 <b>new</b> show opened, and the [[show]] sold out."
    expect(page.locator(".cv-table")).to_contain_text("<b>new</b> show opened")

    page.get_by_role("radio", name="A–C").click()
    settle(page)
    expected = CompareView(model=SMALL_MODEL, sentence=tuple(sentences)).run().table
    drawn = next(line for line in traces(page, "compare") if line.get("name") == "activation")
    wanted = expected.query("pair == 'AC' and sublayer == 'activation'")["sublayersim"]
    assert drawn["y"] == pytest.approx(wanted.tolist(), abs=1e-5)
    saved = pd.read_csv(download(page, "compare", "CSV"))
    pd.testing.assert_frame_equal(saved, expected, check_dtype=False, atol=1e-5)


def test_removing_sentences_says_what_to_do_next(page, server):
    visit(page, server.link(sentence=["A [[bank]] loan.", "A river [[bank]]."]))
    page.get_by_role("button", name="Remove sentence 1").click()
    expect(page.get_by_role("alert")).to_contain_text("once there are two")
    type_sentence(page, "Two banks merged.")
    assert query_of(page)["sentence"] == ["A river [[bank]].", "Two [[banks]] merged."]
    expect(page.get_by_role("heading", name="Paths through the layers")).to_be_visible()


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
    page.get_by_role("button", name="Markdown").press("Tab")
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
