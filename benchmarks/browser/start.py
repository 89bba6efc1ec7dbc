"""Starting the app on the starter set, whose first page is in the cache."""

import time
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browser.timing import WARMING, new_page, row, wait_for_figure
from tests.browser.driver import Server, settle


def measure(browser: Browser, home: Path) -> None:
    """from the command to the first chart, on later starts"""
    _start(browser, home)  # fills the cache
    listening, charted = zip(*(_start(browser, home) for _ in range(3)), strict=True)
    row("command to first chart", charted, "3 s")
    row("of that, until the server answers", listening)


def _start(browser: Browser, home: Path) -> tuple[float, float]:
    """The browser has none of the app's scripts yet."""
    page = new_page(browser)
    began = time.perf_counter()
    with Server(home, env=WARMING) as server:
        listening = time.perf_counter() - began
        page.goto(server.url, wait_until="commit")
        wait_for_figure(page)
        charted = time.perf_counter() - began
        settle(page)
        page.close()
    return listening, charted
