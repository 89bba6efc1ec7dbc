"""Stepping through the layers of a crowded map. The browser does that alone, so a small model serves."""

from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browser.timing import new_page, row, wait_until_idle
from benchmarks.map import every_word, step_times
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.views.map import MapView
from ctxviz.workspace import datasets
from tests.browser import map_driver as chart
from tests.browser.driver import Server, settle
from tests.support import SMALL_MODEL


def measure(browser: Browser, home: Path) -> None:
    """a step through the layers of a Map of 20,000 uses"""
    uses, page = every_word(), new_page(browser)
    stored = next((item.id for item in datasets.stored_datasets() if item.name == uses.name), None)
    view = MapView(model=SMALL_MODEL, data=stored or datasets.store(DatasetSource(uses)))
    view.vectors_of(view.uses())
    with Server(home, "--model", SMALL_MODEL) as server:
        page.goto(server.link("map", data=view.data, word="any", limit=0))
        chart.wait_for_layers(page)
        settle(page)
        wait_until_idle(server)
        assert len(chart.points(page)) == len(uses)
        row(f"a Map step at {len(uses):,} uses, until points move", step_times(page), "0.1 s")
        page.emulate_media(reduced_motion="reduce")
        row("the same without the glide, until the layer is drawn", step_times(page))
    page.close()
