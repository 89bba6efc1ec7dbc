"""Choosing a word whose uses the model has never read."""

import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pandas as pd
from playwright.sync_api import Browser, Page

import ctxviz
from benchmarks.browser.timing import WARMING, load_model, new_page, open_page, pick, row, wait_until_idle
from ctxviz.views.sources import import_source
from tests.browser.driver import Server, settle, visit
from tests.support import SHARED_DATA

PAGES = ("Map", "Curves", "Neighbours", "Senses")
FEW, MANY = 500, 20_000


def measure(browser: Browser, home: Path) -> None:
    """the first points of 500 and of 20,000 new uses, on each page that grows"""
    words = {"many": MANY} | {f"{kind}{title.lower()}": FEW for title in PAGES for kind in ("first", "next")}
    times: dict[str, dict[str, float]] = {}
    with uncached(browser, words) as (page, server, data):
        for seed, title in enumerate(PAGES):  # with another seed, other uses come first
            for word, count in ((f"first{title.lower()}", FEW), ("many", MANY)):
                visit(page, server.link("data", data=data, word=word, limit=0, seed=seed))
                wait_until_idle(server)
                times.setdefault(f"first points of {count:,} new uses", {})[title] = open_page(page, title)
                page.get_by_text(f"of {count:,} uses. The model").wait_for()
            if title == "Curves":  # where a new word joins the others
                continue
            seconds = pick(page, "Word", f"next{title.lower()}", showing=f"of {FEW} uses. The model")
            times.setdefault("first points of a new word that replaces those 20,000", {})[title] = seconds
    for what, seconds_by_page in times.items():
        each = ", ".join(f"{title} {seconds:.1f}" for title, seconds in seconds_by_page.items())
        row(f"{what} ({each})", list(seconds_by_page.values()), "3 s")


def measure_to_the_end(browser: Browser, home: Path) -> None:
    """the complete Map of 500 new uses, grown and in one go"""
    with uncached(browser, {"grown": FEW, "awaited": FEW}) as (page, server, data):
        visit(page, server.link("data", data=data, word="grown"))
        began = time.perf_counter()
        open_page(page, "Map")
        page.locator(".cv-summary").wait_for()
        row("the complete Map of 500 new uses, shown as it grows", [time.perf_counter() - began])
        settle(page)
        began = time.perf_counter()
        page.goto(server.link("senses", data=data, word="awaited", step="concordance"))
        page.locator(".cv-map .scatterlayer .trace").first.wait_for(state="attached")
        row("the concordance's map of 500 new uses, which waits for them all", [time.perf_counter() - began])


@contextmanager
def uncached(browser: Browser, sizes: Mapping[str, int]) -> Iterator[tuple[Page, Server, str]]:
    """A server with an empty cache and its model loaded, and a dataset with so many uses of each word.

    They are CoarseWSD's uses of "apple" over and over, with a number at the end that makes each sentence new.
    """
    apples = ctxviz.read(SHARED_DATA / "coarsewsd" / "apple").uses[["sentence", "start", "end", "sense"]]
    frames = [apples.sample(size, replace=True, random_state=0).assign(word=word) for word, size in sizes.items()]
    uses = pd.concat(frames, ignore_index=True)
    uses["sentence"] += " " + uses.index.astype(str)
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, CTXVIZ_HOME=home):
        uses.to_csv(Path(home, "new.csv"), index=False)
        with Server(home, env=WARMING) as server:
            page = new_page(browser)
            data = import_source(str(Path(home, "new.csv")))
            load_model(page, server)
            yield page, server, data
            page.close()
