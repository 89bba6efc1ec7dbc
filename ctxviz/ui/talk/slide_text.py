"""The fields for a slide's title, text and notes, which are saved while they are typed."""

from typing import Any

import streamlit as st

from ctxviz.ui import assets
from ctxviz.ui.talk.current import callback
from ctxviz.workspace import talks
from ctxviz.workspace.talks import TalkSlide

_FIELDS = ("title", "text", "notes")
_TEXT_HINTS = {
    "view": "A line under the title",
    "title": "Who speaks, and where",
    "text": "Begin a line with “- ” for a bullet, and mark a word [[like this]]",
}
# The fields are HTML, so that they have their room before the script has come, and no button moves from under a click.
_HTML = """
<div class="fields">
  <input name="title" aria-label="Title" placeholder="Title" dir="auto" autocomplete="off" disabled>
  <label>Text<textarea name="text" dir="auto" disabled></textarea></label>
  <label>Speaker's notes<textarea name="notes" dir="auto" disabled></textarea></label>
</div>
"""
_mount = assets.component("app/slide_text.js", css=("app/slide_text.css",), html=_HTML)


def slide_text_fields(entry: TalkSlide) -> None:
    key = f"slide-text-{entry.id}"

    def unsaved() -> dict[str, Any] | None:
        edit = (st.session_state.get(key) or {}).get("edit")
        return edit if edit and edit["number"] > st.session_state.get(f"{key}-stored", 0) else None

    def save() -> None:
        if edit := unsaved():
            talks.edit(entry.id, **{name: str(text) for name, text in edit["texts"].items() if name in _FIELDS})
            st.session_state[f"{key}-stored"] = edit["number"]

    if unsaved():  # a click that followed the edit has cut its callback short
        save()
        st.rerun()
    data = {
        "id": entry.id,
        "texts": {name: getattr(entry.slide, name) for name in _FIELDS},
        "hint": _TEXT_HINTS[entry.slide.kind],
        "stored": st.session_state.get(f"{key}-stored", 0),
    }
    _mount(key=key, data=data, on_edit_change=callback(save))
