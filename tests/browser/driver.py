"""Starting the real app and driving it. Also used by the benchmarks and to take the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

from ctxviz.figures.export.browser import UNHINTED_FONTS
from ctxviz.frontend import streamlit_selectors
from tests.support import ROOT

HEADLESS_SHELL = "chromium-headless-shell"
PATIENCE_MS = int(os.environ.get("CTXVIZ_TEST_PATIENCE_S", "120")) * 1000
expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`ctxviz app` on loopback: `with Server(home, "--model", name) as server: server.link("map", word="bank")`."""

    def __init__(self, home, *arguments, env=None, command=None, cwd=ROOT, base=""):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}{base}"
        self.home = home
        self._cwd = cwd
        self._env = {**os.environ, "CTXVIZ_HOME": str(home), "CTXVIZ_WARM_UP": "0", **(env or {})}
        usual = [sys.executable, "-m", "ctxviz", "app", "--no-browser", *map(str, arguments), "--port"]
        self._command = [*(command or usual), str(self.port)]
        self._log = Path(tempfile.mkdtemp()) / "server.log"

    def start(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(self._command, env=self._env, cwd=self._cwd, stdout=log, stderr=log)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"the server did not start:\n{self.log}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def link(self, route="", **query):
        return f"{self.url}/{route}?{urlencode(query, doseq=True)}".rstrip("?")

    __enter__ = start

    def __exit__(self, *exception):
        self.kill()


def launch(playwright):
    return playwright.chromium.launch(**launch_options())


def launch_options(*more_flags):
    """An installed Chromium if there is one, else the one from `playwright install`.

    The headless shell comes first, since the full browser takes over a second of the processor for each window.
    """
    names = (os.environ.get("CTXVIZ_BROWSER", HEADLESS_SHELL), "chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    flags = ["--disable-quic", "--disable-gpu-compositing", "--enable-unsafe-swiftshader", UNHINTED_FONTS]
    return {"executable_path": found, "args": [*flags, *more_flags]}


def part(within, name):
    """A part of Streamlit's own DOM, by its name in `frontend/app/streamlit_dom.js`."""
    return within.locator(streamlit_selectors()[name])


def settle(page):
    """Wait until the page's script has run and stays at rest, and check that it did not fail."""
    page.wait_for_function(
        """parts => {
          const resting = document.querySelector(parts.idleApp)
            && document.querySelector(`${parts.mainContent} ${parts.elementBox}`)
            && !document.querySelector(`.cv-partial, ${parts.skeleton}, ${parts.stale}, .cv-chart[aria-busy=true]`);
          if (!resting || !window.restingSince) window.restingSince = resting ? Date.now() : 0;
          if (!resting || Date.now() - window.restingSince < 350) return false;
          window.restingSince = 0;
          return true;
        }""",
        arg=streamlit_selectors(),
        polling=25,
        timeout=PATIENCE_MS,
    )
    faults = page.locator(".cv-fault").or_(part(page, "exception"))
    assert not faults.count(), faults.all_inner_texts()


def visit(page, url):
    page.goto(url)
    settle(page)


def choose(page, label, option):
    """Pick or type an option in a select box."""
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    box.press("Enter")
    settle(page)


def go_to(page, title):
    part(page, "pageLink").filter(has_text=title).first.click()
    settle(page)


def query_of(page):
    return parse_qs(urlsplit(page.url).query)


def traces(page, key):
    """The data of the chart with this key, as the browser holds it."""
    chart = page.locator(f".st-key-chart-{key} .js-plotly-plot")
    expect(chart.locator(".main-svg").first).to_be_visible()
    return chart.evaluate("chart => chart.data")


def download(page, view, name):
    """The path of the file that a view's Export menu gives under this name."""
    page.locator(f".st-key-head-{view}").get_by_role("button", name="Export").click()
    with page.expect_download() as arriving:
        page.get_by_role("button", name=name).last.click()
    page.keyboard.press("Escape")
    return arriving.value.path()
