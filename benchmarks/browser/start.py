"""Starting the app on the starter set, whose first page is in the cache."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browser.timing import VIEWPORT, WARMING, new_page, row, wait_for_figure
from tests.browser.driver import Server, launch_options, settle

_STARTS = 5
_UNTIL_CODE_IS_CACHED = 2  # visits, after which Chromium keeps the scripts compiled


def measure(browser: Browser, home: Path) -> None:
    """from the command to the first chart, on later starts"""
    server = Server(home, env=WARMING)  # one address, under which the browser keeps the scripts
    with (
        tempfile.TemporaryDirectory() as profile,
        browser.browser_type.launch_persistent_context(profile, viewport=VIEWPORT, **launch_options()) as returning,
    ):
        starts = [_start(returning.new_page(), server) for _ in range(_UNTIL_CODE_IS_CACHED + _STARTS)]
    listening, charted = zip(*starts[_UNTIL_CODE_IS_CACHED:], strict=True)
    row("command to first chart", charted, "3 s")
    row("of that, until the server answers", listening)
    row("in a browser that has never opened the app", [_start(new_page(browser), server)[1] for _ in range(_STARTS)])


def _start(page: Page, server: Server) -> tuple[float, float]:
    began = time.perf_counter()
    with server:
        listening = time.perf_counter() - began
        page.goto(server.url, wait_until="commit")
        wait_for_figure(page)
        charted = time.perf_counter() - began
        settle(page)
        page.close()
    return listening, charted
