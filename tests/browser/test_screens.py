"""Every page and the deck on a phone and on a wide screen, light and dark, and the map without a mouse."""

import re
import time
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect

from ctxviz.figures.export import deck
from ctxviz.figures.export.sheet import SheetOptions
from ctxviz.frontend import streamlit_selectors
from ctxviz.views.codec import from_json
from ctxviz.views.talk.recipe import entries_of
from tests.browser import map_driver as chart
from tests.browser.audit import accessibility_faults, layout_faults
from tests.browser.driver import PATIENCE_MS, part, query_of, settle, visit
from tests.support import SMALL_MODEL

MAIN = streamlit_selectors()["main"]
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
TALL = 3000  # axe judges only the colours of what is in view


def view_of(kind, **options):
    return from_json({"kind": kind, "model": SMALL_MODEL, "word": ["bank"], **options})


def deck_of(folder, *kinds):
    slides = [entries_of(view, view.run())[0].slide for view in map(view_of, kinds)]
    (path := folder / "deck.html").write_bytes(deck.html_deck(slides, "Talk", SheetOptions()))
    return path.as_uri()


def lasting_faults(page, within=MAIN):
    """Figures follow a new width a moment late, and the map only once the server has placed its labels."""
    deadline = time.monotonic() + PATIENCE_MS / 6000
    while (faults := layout_faults(page, within)) and time.monotonic() < deadline:
        page.wait_for_timeout(200)
    return faults


def test_every_page_fits_a_wide_screen_in_the_dark_and_a_phone_in_the_light(new_page, server):
    page, faults = new_page(viewport={"width": 1920, "height": TALL}, color_scheme="dark"), {}
    visit(page, server.link(word="bank"))
    for number in range(part(page, "pageLink").count()):
        part(page, "pageLink").nth(number).click()
        settle(page)
        found = lasting_faults(page) + accessibility_faults(page, runOnly=["color-contrast"])
        page.set_viewport_size({"width": 390, "height": TALL})
        page.emulate_media(color_scheme="light")
        settle(page)
        faults[urlsplit(page.url).path] = found + lasting_faults(page) + accessibility_faults(page)
        page.set_viewport_size({"width": 1920, "height": TALL})
        page.emulate_media(color_scheme="dark")
    assert len(faults) >= 9
    assert faults == {route: [] for route in faults}


def test_a_point_is_pinned_by_touch_and_another_by_keys_and_the_sentence_follows_the_layer(new_page, server):
    page = new_page(**PHONE)
    visit(page, server.link("map", word="bank"))
    chart.wait_for_layers(page)
    chart.wait_at_rest(page)
    view, card = view_of("map"), page.locator(".cv-map-card")
    sentences = view.uses().uses.set_index("id")["sentence"]
    places = chart.points(page)
    assert np.ptp([x for x, _ in places.values()]) > 250

    leftmost = min(places, key=places.get)
    page.touchscreen.tap(*places[leftmost])
    expect(card).to_contain_text(sentences[leftmost][:20])
    assert "pin" not in page.url
    card.get_by_role("button", name="Pin").tap()
    page.wait_for_url(re.compile(f"pin={leftmost}"))
    settle(page)

    page.locator(".cv-map-plot").focus()
    for key in ("ArrowRight", " ", "Enter"):
        page.keyboard.press(key)
    expect(card.get_by_role("button", name="Unpin")).to_be_visible()
    settle(page)
    _, second = query_of(page)["pin"]
    assert places[second][0] > places[leftmost][0]
    assert chart.marked_points(page) == {second}
    expect(card).to_contain_text(sentences[second][:20])

    # Read in the same turn of the browser's loop as the step, so the server can have had no part in it.
    said = page.evaluate(
        "() => (document.querySelector('.cv-map').chart.step(2), document.querySelector('.cv-summary').textContent)"
    )
    assert said == view_of("map", site=["2:output"]).run().summary


def test_the_deck_flows_on_a_phone_and_is_a_slide_again_when_it_is_turned(new_page, tmp_path):
    page = new_page(**PHONE)
    page.goto(deck_of(tmp_path, "map", "curves", "neighbours"))
    slide = page.locator(".cv-current")
    slide.get_by_role("button", name="6").tap()
    expect(slide.locator(".annotation-text", has_text="Layer 6")).to_be_visible()
    expect(slide.locator(".cv-text")).to_have_text("Each point is a use, near those that the model reads alike.")
    for drawn in (".legend", ".legend", ".cv-by-row"):
        expect(slide.locator(drawn)).to_be_visible()
        assert not lasting_faults(page, ".cv-deck") + accessibility_faults(page)
        page.get_by_role("button", name="Next").tap()
    page.set_viewport_size({"width": 844, "height": 390})
    expect(slide.locator("thead")).to_be_visible()
    assert round(slide.bounding_box()["height"]) == 390
