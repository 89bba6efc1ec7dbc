"""A headless Chromium that renders slides as SVG, PNG and PDF on the machine where ctxviz runs."""

import base64
import io
import json
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from ctxviz import frontend
from ctxviz.figures.export.sheet import plotly_script, sheet_styles
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task

T = TypeVar("T")
Moment = dict[str, Any]  # `t` of the way `from` one layer `to` another

_COMMANDS = (
    "chromium-headless-shell",  # the quickest to start
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "msedge",
)
_ON_A_MAC = ("Google Chrome", "Chromium", "Microsoft Edge")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
UNHINTED_FONTS = "--font-render-hinting=none"  # or the headless shell spaces letters unevenly
_TIMEOUT_MS = 120_000
_browser_slots = threading.BoundedSemaphore(2)  # a team's exports must not start a browser each


def _no_browser() -> CtxvizError:
    return CtxvizError(
        "This format is drawn by Chrome, Chromium or Edge, and none was found where ctxviz runs. Install one, or run "
        f"`{Path(sys.executable).name} -m playwright install chromium` in ctxviz's environment, or give a browser's "
        "path in CTXVIZ_BROWSER. HTML needs none, and neither do SVG and PNG from the app."
    )


def find_browser() -> str:
    """The path of Chrome, Chromium or Edge: `CTXVIZ_BROWSER`, else an installed one, else Playwright's."""
    if named := os.environ.get("CTXVIZ_BROWSER"):
        if found := shutil.which(named):
            return found
        raise CtxvizError(
            f"CTXVIZ_BROWSER names {named}, which is no program. Give Chrome's, Chromium's or Edge's path."
        )
    programs = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    usual = [
        *_COMMANDS,
        *(f"{top}/Applications/{name}.app/Contents/MacOS/{name}" for top in ("", Path.home()) for name in _ON_A_MAC),
        *(f"{folder}/{path}" for folder in programs for path in _ON_WINDOWS),
    ]
    if found := next(filter(None, map(shutil.which, usual)), None) or shutil.which(_playwright_chromium()):
        return found
    raise _no_browser()


@cache
def _playwright_chromium() -> str:
    """Where `playwright install chromium` puts it."""

    def ask() -> str:
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            return playwright.chromium.executable_path

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(ask).result()


class HeadlessRenderer:
    """One page of a headless browser, with no network. It shows one sheet at a time."""

    def __init__(self, thread: ThreadPoolExecutor) -> None:
        # Playwright refuses a thread that already has an event loop, as a notebook's does.
        self._thread = thread
        self._running = ExitStack()
        self._page: Any = None

    def start(self, executable: str) -> None:
        def launch() -> None:
            from playwright.sync_api import sync_playwright

            chromium = self._running.enter_context(sync_playwright()).chromium
            browser = chromium.launch(executable_path=executable, args=[UNHINTED_FONTS], timeout=_TIMEOUT_MS)
            self._running.callback(browser.close)
            self._page = browser.new_page(offline=True)
            self._page.set_default_timeout(_TIMEOUT_MS)
            self._page.set_content(frontend.inline_modules("export/headless.js"))

        self._on_thread(launch)

    def stop(self) -> None:
        self._on_thread(self._running.close)

    def lay_out(self, sheet: dict[str, Any]) -> dict[str, Any]:
        """Make a sheet the current one. Gives the box of each of its parts, in pixels."""
        if sheet["figure"] and not self._evaluate("() => Boolean(window.Plotly)"):
            self._on_thread(lambda: self._page.add_script_tag(content=plotly_script()))
        return self._evaluate("sources => renderer.layOut(sources)", [sheet_styles(), json.dumps(sheet)])

    def svg(self) -> str:
        return self._evaluate("() => renderer.svg()")

    def png(self, width: int, moment: Moment | None = None) -> bytes:
        address = self._evaluate("options => renderer.png(options)", [width, moment])
        return base64.b64decode(address.partition(",")[2])

    def image(self, width: int, moment: Moment | None = None) -> Image.Image:
        return Image.open(io.BytesIO(self.png(width, moment))).convert("RGB")

    def pdf(self, pages: Sequence[str], title: str) -> bytes:
        """A PDF with a page for each SVG picture. All must have one size."""
        self._evaluate("content => renderer.prepareToPrint(content)", [pages, title])
        return self._on_thread(lambda: self._page.pdf(prefer_css_page_size=True))

    def _evaluate(self, script: str, argument: Any = None) -> Any:
        return self._on_thread(lambda: self._page.evaluate(script, argument))

    def _on_thread(self, work: Callable[[], T]) -> T:
        from playwright.sync_api import Error

        try:
            return self._thread.submit(work).result()
        except Error as fault:
            reason = fault.message.strip().splitlines()[0]
            raise CtxvizError(
                f"The browser that draws exports failed ({reason}). Try again, or name another in CTXVIZ_BROWSER."
            ) from fault


@contextmanager
def headless_renderer() -> Iterator[HeadlessRenderer]:
    executable = find_browser()
    with _browser_slots, ThreadPoolExecutor(1, thread_name_prefix="export") as thread:
        opened = HeadlessRenderer(thread)
        try:
            with task("Starting a browser to draw in"):
                opened.start(executable)
            yield opened
        finally:
            opened.stop()
