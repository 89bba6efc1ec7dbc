"""Typing and clicking, with words whose vectors are cached."""

import time
import uuid
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browser.growing import uncached
from benchmarks.browser.timing import (
    WARMING,
    load_model,
    new_page,
    open_page,
    pick,
    row,
    until_redrawn,
    wait_until_idle,
)
from ctxviz.views.data_view import DataView
from ctxviz.views.sources import import_source
from tests.browser.driver import Server, settle, visit
from tests.support import SHARED_DATA

USES = 500
WORDS = ("bank", "apple", "spring")
_SITES = ("Layer 3 · output", "Layer 7 · activation", "Layer 12 · attention")


def measure(browser: Browser, home: Path) -> None:
    """a new sentence, and each page for a word of 500 cached uses"""
    data, page = cached_words(), new_page(browser)
    times: dict[str, list[float]] = {}
    every_layer: list[float] = []

    def note(what: str, seconds: float) -> None:
        times.setdefault(what, []).append(seconds)
        settle(page)

    with Server(home, env=WARMING) as server:
        visit(page, server.url)
        load_model(page, server)
        row("a new sentence on Compare", [_type_sentence(page) for _ in range(3)], "1 s")
        visit(page, server.link("neighbours", data=data, word=WORDS[-1]))
        for word, site in zip(WORDS, _SITES, strict=True):
            note("another word on Neighbours", pick(page, "Word", word))
            note("to Curves, first time for the word", open_page(page, "Curves"))
            began, first_map = time.perf_counter(), open_page(page, "Map")
            page.wait_for_function("document.querySelector('.cv-map-player:not([inert])')", polling=25)
            every_layer.append(time.perf_counter() - began)
            note("to Map, first time for the word", first_map)
            if word == WORDS[0]:  # a Map has the server start UMAP's process, a moment later
                page.wait_for_timeout(3000)
                wait_until_idle(server)
            note("to Curves again", open_page(page, "Curves"))
            note("to Compare, first time for the word", open_page(page, "Compare"))
            note("to Neighbours again", open_page(page, "Neighbours"))
            note("another site on Neighbours", pick(page, "Site", site))
            pick(page, "Site", "Layer 9 · output")
            settle(page)
    for what, seconds in times.items():
        row(what, seconds, "0.8 s")
    row("to Map, until every layer is there", every_layer)
    page.close()


def measure_beside_a_long_job(browser: Browser, home: Path) -> None:
    """a new sentence, while another visitor's uses go through the model"""
    other = new_page(browser)
    with uncached(browser, {"apple": 3_000}) as (typist, server, data):
        visit(typist, server.url)
        other.goto(server.link("curves", data=data, limit=0))
        other.locator(".cv-partial").wait_for()
        seconds = [_type_sentence(typist) for _ in range(3)]
        if not other.locator(".cv-partial").count():
            raise RuntimeError("The long job ended before the sentences did.")
    row("a new sentence, while another visitor extracts thousands of uses", seconds)
    other.close()


def _type_sentence(page: Page) -> float:
    """One that no earlier run has left in the cache."""
    page.get_by_label("New sentence").fill(f"Our aunt wrote a [[play]] about ship {uuid.uuid4().int % 10**5}.")
    seconds = until_redrawn(page, lambda: page.keyboard.press("Enter"))
    settle(page)
    return seconds


def cached_words() -> str:
    view = DataView(data=import_source(str(SHARED_DATA / "coarsewsd")), word=WORDS, limit=USES)
    view.vectors_of(view.uses())
    return view.data
