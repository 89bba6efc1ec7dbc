"""Timing what a user does on a page, until its first figure, table or card is a new one."""

import statistics
import time
from collections.abc import Callable, Sequence

import psutil
from playwright.sync_api import Browser, Page

from ctxviz.frontend import streamlit_selectors
from tests.browser.driver import PATIENCE_MS, Server, part

VIEWPORT = {"width": 1280, "height": 720}
WARMING = {"CTXVIZ_WARM_UP": "1", "PYTHONDONTWRITEBYTECODE": ""}  # as on a user's machine

_FIGURE = "[class*=st-key-view-] :is(.scatterlayer .trace, .cv-table), .cv-card-examples"
_MARK_OLD = "figure => { window.oldFigure = document.querySelector(figure)?.parentNode.innerHTML; }"
_IS_NEW = """([selector, stale]) => {
  const figure = document.querySelector(selector);
  return figure && !figure.closest(stale) && figure.parentNode.innerHTML !== window.oldFigure;
}"""


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport=VIEWPORT)
    page.set_default_timeout(PATIENCE_MS)
    return page


def wait_for_figure(page: Page) -> None:
    page.wait_for_function(_IS_NEW, arg=[_FIGURE, streamlit_selectors()["stale"]], polling=25)


def until_redrawn(page: Page, action: Callable[[], object], *, showing: str = "") -> float:
    """Seconds. `showing` is a text that the page must hold by then, where the old figure may still be changing."""
    page.evaluate(_MARK_OLD, _FIGURE)
    began = time.perf_counter()
    action()
    if showing:
        page.wait_for_function("text => document.body.textContent.includes(text)", arg=showing, polling=25)
    wait_for_figure(page)
    return time.perf_counter() - began


def pick(page: Page, label: str, option: str, *, showing: str = "") -> float:
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.wait_for_timeout(300)
    return until_redrawn(page, lambda: page.keyboard.press("Enter"), showing=showing)


def open_page(page: Page, title: str) -> float:
    box = part(page, "pageLink").filter(has_text=title).first.bounding_box()
    return until_redrawn(page, lambda: page.mouse.click(box["x"] + 20, box["y"] + 10))


def load_model(page: Page, server: Server) -> None:
    """As the app does when the user begins to type."""
    page.request.post(f"{server.url}/_ctxviz/warm-up")
    wait_until_idle(server)


def wait_until_idle(server: Server) -> None:
    """Until the server, and UMAP's process if it has one, have done their work in the background."""

    def seconds_used() -> float:
        parent = psutil.Process(server.process.pid)
        return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children()))

    before = -1.0
    while (now := seconds_used()) - before > 0.05:
        before = now
        time.sleep(0.7)


def row(what: str, seconds: Sequence[float], target: str = "") -> None:
    median, worst = statistics.median(seconds), max(seconds)
    print(f"| {what} | {len(seconds)} | {median:.2f} s | {worst:.2f} s | {target} |", flush=True)
