import pytest
from playwright.sync_api import expect

from ctxviz.views.curves.view import CurvesView
from tests.browser.driver import go_to, query_of, settle, traces, visit
from tests.support import SMALL_MODEL


def test_a_click_on_a_words_row_opens_its_curves(page, server):
    visit(page, server.link("curves", word=["bank", "run", "play"]))
    expect(page.get_by_role("heading", name="Means over the layers")).to_be_visible()
    page.get_by_role("radio", name="Word by word").click()
    settle(page)
    row = page.locator(".st-key-chart-words .ytick text", has_text="run").bounding_box()
    column = page.locator(".st-key-chart-words .xtick text", has_text="3").bounding_box()
    page.mouse.move(column["x"], row["y"] + row["height"] / 2)
    expect(page.locator(".hoverlayer")).to_contain_text("run")
    page.mouse.click(column["x"], row["y"] + row["height"] / 2)
    expect(page.get_by_role("heading", name="How alike the uses are")).to_be_visible()
    settle(page)

    assert query_of(page)["word"] == ["run"]
    expected = CurvesView(model=SMALL_MODEL, word=("run",)).run().table.query("sublayer == 'attention'")
    drawn = next(line for line in traces(page, "curves") if line.get("name") == "attention")
    assert drawn["y"] == pytest.approx(expected["sublayersim"].tolist(), abs=1e-5)


def test_every_figure_opens(page, server):
    visit(page, server.link("curves", word="bank"))
    headings = {"Steps": "moves the word", "Baseline": "unrelated", "Position": "position", "Length": "length"}
    for figure, heading in headings.items():
        page.get_by_role("radio", name=figure).click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        assert traces(page, "curves")


def test_a_click_on_a_head_opens_its_map(page, server):
    visit(page, server.link("curves", word="bank", show="heads"))
    cell = page.locator(".st-key-chart-heads .scatterlayer .point").nth(6 * 6 + 3).bounding_box()
    centre = cell["x"] + cell["width"] / 2, cell["y"] + cell["height"] / 2
    page.mouse.move(*centre)
    expect(page.locator(".hoverlayer")).to_contain_text("Layer 4, head 7")
    page.mouse.click(*centre)
    expect(page.get_by_text("Layer 4 · head 7").first).to_be_visible()
    settle(page)
    assert (query_of(page)["site"], query_of(page)["head"]) == (["4:attention"], ["7"])
    go_to(page, "Curves")
    expect(page.get_by_role("heading", name="Sense separation by head")).to_be_visible()
