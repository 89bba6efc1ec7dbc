"""The HTML file by itself."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from ctxviz.figures.export import deck
from ctxviz.figures.export.sheet import SheetOptions
from ctxviz.figures.export.slide import Picture, Slide
from ctxviz.figures.typeset import Cell, TypesetTable
from tests.figures.export.samples import AWKWARD


def moving(layers, shown):
    def labels(layer):
        return {"annotations": [{"name": "title", "text": f"Layer {layer}", "x": 0, "y": 0}]}

    frames = [{"name": str(n), "data": [{"x": [n], "y": [n]}], "layout": labels(n)} for n in range(layers)]
    figure = {"data": [{"type": "scatter", "x": [shown], "y": [shown]}], "layout": labels(shown), "frames": frames}
    return Slide(title="Moving", picture=Picture(figure=figure))


@pytest.fixture
def show(page, tmp_path):
    def open_deck(*slides):
        path = tmp_path / "deck.html"
        path.write_bytes(deck.html_deck(slides, AWKWARD, SheetOptions()))
        page.goto(path.as_uri())
        return page.locator(".cv-current")

    return open_deck


def test_keys_step_through_the_layers_that_a_slide_asks_for(page, show, monkeypatch):
    monkeypatch.setattr(deck, "_PACKED_FROM", 0)
    slide = show(Slide(kind="title", title="First"), moving(4, 2), replace(moving(4, 1), layers="still"))
    assert page.title() == AWKWARD
    steps = [
        ("ArrowRight", 2, "Layer 2"),
        ("PageDown", 2, "Layer 3"),
        ("Enter", 3, "Layer 1"),
        ("ArrowRight", 3, "Layer 1"),
        ("PageUp", 2, "Layer 3"),
        ("ArrowLeft", 2, "Layer 2"),
        ("ArrowLeft", 1, "First"),
        ("End", 3, "Layer 1"),
        ("Shift+ArrowLeft", 2, "Layer 2"),
    ]
    for key, number, text in steps:
        page.keyboard.press(key)
        expect(slide.locator(".cv-page-number")).to_have_text(f"{number} / 3")
        expect(slide.locator(".annotation-text, h1").last).to_have_text(text)
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(slide.locator(".cv-page-number")).to_have_text("2 / 3")
    expect(slide.locator(".annotation-text")).to_have_text("Layer 3")
    page.keyboard.press("f")
    page.wait_for_function("() => document.fullscreenElement")


def test_a_slide_that_was_left_while_its_points_moved_is_finished_on_return(page, show):
    slide = show(moving(4, 2), Slide(kind="title", title="Last"))
    expect(slide.locator(".annotation-text")).to_have_text("Layer 2")
    page.evaluate(
        """async () => {
          const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key }));
          press("ArrowRight");
          await new Promise(requestAnimationFrame);
          press("ArrowRight");
          press("ArrowLeft");
        }"""
    )
    page.wait_for_function("() => document.querySelector('.js-plotly-plot').data[0].x[0] === 3")


def test_a_sideways_swipe_turns_the_slide_over_text_and_figures(new_page, tmp_path):
    page, path = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True), tmp_path / "a.html"
    path.write_bytes(deck.html_deck([Slide(title="A"), moving(4, 2), Slide(title="C")], "Talk", SheetOptions()))
    page.goto(path.as_uri())
    expect(page.locator(".annotation-text")).to_have_text("Layer 2")
    touch = page.context.new_cdp_session(page).send
    for across, down, number in [(-120, 10, 2), (-20, 0, 2), (-70, 200, 2), (-120, 0, 3), (120, 0, 2), (120, 0, 1)]:
        for kind, share in [("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)]:
            finger = {"x": 200 + share * across, "y": 250 + share * down}
            touch("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        touch("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.locator(".cv-current .cv-page-number")).to_have_text(f"{number} / 3")


def test_long_words_and_tables_shrink_to_stay_on_the_slide(page, show):
    table = TypesetTable((Cell("word"), Cell("sentence")), (((Cell("play"), Cell("many words " * 9)),) * 30,))
    page.set_viewport_size({"width": 1024, "height": 768})
    slide = show(Slide(title="A long title " * 14, text="and a long text " * 40, picture=Picture(table=table)))
    expect(slide.locator("table")).to_have_attribute("style", re.compile("font-size"))
    sheet, title, text, grid = (part.bounding_box() for part in (slide, *map(slide.locator, ("h1", "p", "table"))))
    assert sheet == pytest.approx({"x": 0, "y": 96, "width": 1024, "height": 576})
    assert title["y"] + title["height"] <= text["y"]
    assert text["y"] + text["height"] <= grid["y"]
    assert grid["y"] + grid["height"] <= sheet["y"] + sheet["height"]
