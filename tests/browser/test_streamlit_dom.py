"""The selectors into Streamlit's DOM."""

import re
import sys

from playwright.sync_api import expect

from ctxviz import frontend
from tests.browser.driver import Server, part
from tests.support import ROOT

STREAMLIT = [sys.executable, "-m", "streamlit", "run", "--server.headless=true"]


def test_every_selector_still_matches(page, tmp_path):
    names = set(re.findall(r"^  (\w+):", frontend.source("app/streamlit_dom.js"), re.MULTILINE))
    assert names == set(frontend.streamlit_selectors())
    held = []  # until the data table's script arrives, a skeleton stands in its place
    page.route("**/DataFrame.*.js", lambda route: held.append(route))

    def check(*shown):
        for name in shown:
            expect(part(page, name).first, name).to_be_attached()
            names.remove(name)

    with Server(tmp_path, command=[*STREAMLIT, "tests/browser/every_element.py", "--server.port"]) as server:
        with page.expect_request("**/DataFrame.*.js"):
            page.goto(server.url)
        check("idleApp", "skeleton")
        held[0].continue_()
        page.get_by_label("text_input").fill("typed")
        check("inputHint")
        page.get_by_role("button", name="Popover").click()
        check("popoverBody", "openPopoverButton")
        check(*sorted(names - {"toasts", "stale"}))
        page.keyboard.press("Escape")
        page.locator(".st-key-wait button").click()
        check("toasts", "stale")
        expect(part(page, "idleApp")).to_have_count(0)


def test_no_other_file_names_streamlits_dom():
    own = re.compile(r"data-(test|stale|baseweb)|get_by_test_id|(?<![\w)\]])\.st[A-Z]|st-emotion")
    files = (path for folder in ("ctxviz", "pages", "tests", "benchmarks") for path in (ROOT / folder).rglob("*"))
    found = [
        path.name for path in files if path.suffix in (".py", ".js", ".css") and own.search(path.read_text("utf-8"))
    ]
    assert sorted(found) == ["streamlit_dom.js", "test_streamlit_dom.py"]
    for path in frontend.FOLDER.rglob("*.css"):
        assert ":--" not in frontend.stylesheet(path.relative_to(frontend.FOLDER).as_posix())
