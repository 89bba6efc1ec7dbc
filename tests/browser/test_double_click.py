"""The second click of a double click changes nothing, on any button that the pages show.

The test finds the buttons itself, so it covers one that is added later. It takes the worst case: the second click
comes after the page has been redrawn, and lands on whatever is then under the pointer.
"""

import re
import sqlite3
from contextlib import closing
from typing import get_args
from urllib.parse import urlsplit

import pytest

from ctxviz.figures.export.slide import Slide
from ctxviz.frontend import streamlit_selectors
from ctxviz.ui.navigation import page_titles
from ctxviz.views.data_view import DataView
from ctxviz.views.senses.base import Step
from ctxviz.views.sources import import_source
from ctxviz.workspace import talks
from ctxviz.workspace.database import database_path
from ctxviz.workspace.labels.editor import LabelEditor
from tests.browser.driver import Server, part, query_of, settle, visit
from tests.support import SMALL_MODEL

# These need the network, compute for long, or only give a file or another page.
LEFT_OUT = re.compile(
    r"[Dd]ownload|example|offline|^(Run|Read it|Use CPWS|Open|Present|Reopen"
    r"|Export|SVG|PNG|GIF|PDF|HTML|CSV|LaTeX|Markdown|PowerPoint|Talk file)\b"
)
# These take other buttons away, so they come late, and the second kind last.
LATE = [r"^(Remove|Delete$|Merge|Cancel|Move to|Undo|Z Undo)", r"^(Delete this talk|New talk)"]
BUTTONS = ", ".join(
    [f"{streamlit_selectors()[name]} button" for name in ("button", "formButton", "popover")]
    + [".panel button", ".editor button.tool"]
)
DESCRIBE = """(buttons, popover) => buttons.map(button => {
  const copy = button.cloneNode(true);
  for (const icon of copy.querySelectorAll("[translate=no]")) icon.remove();
  for (const key of copy.querySelectorAll("kbd")) key.append(" ");
  return [copy.textContent.trim(), Boolean(button.closest(popover))];
})"""


def workspace():
    with closing(sqlite3.connect(database_path())) as db:
        return list(db.iterdump())


def place(page):
    return urlsplit(page.url).path, query_of(page).get("step")


def next_button(page, pressed):
    """One whose kind has not been pressed yet, and that kind: its label without numbers and names."""
    buttons = page.locator(BUTTONS).filter(visible=True).and_(page.locator(":enabled"))
    found = []
    for index, (label, in_menu) in enumerate(buttons.evaluate_all(DESCRIBE, streamlit_selectors()["popoverBody"])):
        kind = re.sub(r"^\d .*", "a sense", re.sub(r"“.*”", "“…”", label))
        kind = re.sub(r"\d+", "N", kind)
        if kind not in pressed and not LEFT_OUT.search(kind):
            found.append((not in_menu, [bool(re.match(late, kind)) for late in reversed(LATE)], index, kind))
    if (not found or min(found)[0]) and part(page, "popoverBody").count():
        page.keyboard.press("Escape")
        settle(page)
    return (buttons.nth(min(found)[2]), min(found)[3]) if found else (None, "")


def press_all(page, link, pressed, messages):
    visit(page, link)
    start = place(page)
    while (found := next_button(page, pressed))[0]:
        button, kind = found
        pressed.add(kind)
        button.click()
        settle(page)
        before, sent = workspace(), len(messages)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.wait_for_timeout(100)
        if len(messages) > sent:
            settle(page)
        assert workspace() == before, f"a double click on {kind!r} at {start} acts twice"
        if place(page) != start:
            visit(page, link)


@pytest.mark.slow
def test_the_second_click_changes_nothing(page, home, session_home, tmp_path):
    home.mkdir()
    (session_home / "cache").mkdir(exist_ok=True)
    (home / "cache").symlink_to(session_home / "cache")
    DataView(word=("bat",)).uses().uses.drop(columns="use_key").to_csv(tmp_path / "bats.csv", index=False)
    data = import_source(str(tmp_path / "bats.csv"))
    LabelEditor(data, "bat", "Ann").add_senses((name, "") for name in ("animal", "club"))
    talks.create("Other")
    talks.create("Slides", [talks.TalkSlide(Slide(kind="text", title=title)) for title in "ABCD"])
    messages = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: messages.append(frame)))

    with Server(home, "--model", SMALL_MODEL) as server:
        chosen = {"data": data, "word": "bat"}
        in_views, in_senses, in_talk, in_data = set(), set(), set(), set()
        press_all(page, server.link("talk"), in_talk, messages)
        for route in sorted(page_titles().keys() - {"talk", "senses", "data"}):
            press_all(page, server.link(route, **chosen), in_views, messages)
        in_senses |= in_views
        for step in sorted(get_args(Step), key=lambda step: step != "review"):  # while there are uses to review
            press_all(page, server.link("senses", step=step, annotator="Ann", **chosen), in_senses, messages)
        press_all(page, server.link("data", **chosen), in_data, messages)

    assert {"Delete", "Bring back “…”", "Down", "Text slide", "New talk", "Delete it"} <= in_talk
    assert {"Add to “…”", "a sense", "S Star", "Z Undo", "Accept"} <= in_senses
    assert {"Delete it", "Restore"} <= in_data
