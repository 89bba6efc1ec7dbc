"""`/talk?talk=ID&present=1&slide=N&layer=L`: a talk presented from the app, with the same deck as in the HTML file.

Slides are shown from their stored pictures, so moving on never waits for the server. Only the audience's words and
sentences are computed.
"""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from ctxviz import frontend
from ctxviz.figures.export.deck import slide_data
from ctxviz.figures.export.sheet import SheetOptions, page_numbers, sheet_html, sheet_styles
from ctxviz.figures.export.slide import Slide
from ctxviz.models.info import downloads_forbidden, warm
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui import assets, present
from ctxviz.ui.guard import guarded
from ctxviz.ui.server import OPENING
from ctxviz.ui.talk.current import choose, current_talk
from ctxviz.views.codec import from_json
from ctxviz.views.data_view import DataView
from ctxviz.views.talk import file
from ctxviz.views.talk.audience import audience_slide
from ctxviz.workspace import talks
from ctxviz.workspace.talks import TalkSlide

_log = logging.getLogger(__name__)


def begin(talk_id: str, number: int = 1) -> None:
    st.query_params.from_dict({"talk": talk_id, "present": "1", "slide": str(number)})


def show_stage() -> None:
    with present.on_stage("talk"), guarded():
        talk_id, title, entries = _linked_talk()
        st.set_page_config(page_title=title)
        if st.session_state.get("stage-warmed") != talk_id:
            st.session_state["stage-warmed"] = talk_id
            threading.Thread(target=_load_model, args=(entries,), name="stage warm-up", daemon=True).start()
        _deck(talk_id, entries)


def _linked_talk() -> tuple[str, str, list[TalkSlide]]:
    talk_id = st.query_params.get("talk")
    if talk_id == file.EXAMPLE_ID:
        return talk_id, *_example()
    if not talk_id and (talk := current_talk()):
        talk_id = talk.id
        begin(talk_id)
    titles = dict(talks.talks())
    if talk_id not in titles:
        raise CtxvizError("This workspace has no such talk. Stop presenting, and choose one or open its talk file.")
    choose(talk_id)
    if not (entries := talks.entries(talk_id)):
        raise CtxvizError(f"“{titles[talk_id]}” has no slides yet. Stop presenting, and add a figure or a table to it.")
    return talk_id, titles[talk_id], entries


def _example() -> tuple[str, list[TalkSlide]]:
    title, entries = file.example()
    return title, [entry._replace(id=str(number)) for number, entry in enumerate(entries)]


def _load_model(entries: Sequence[TalkSlide]) -> None:
    """Or the audience's first sentence would wait for it."""
    with suppress(CtxvizError), downloads_forbidden():  # the audience's box says what is wrong, if it is used
        models = (
            model for entry in entries if entry.recipe for model in from_json(entry.recipe["view"]).named("model")
        )
        if model := next(models, None):
            warm(model)


@st.fragment
def _deck(talk_id: str, entries: Sequence[TalkSlide]) -> None:
    key = f"deck-{talk_id}"
    request = (st.session_state.get(key) or {}).get("request")
    numbers = page_numbers(len(entries))
    data = {
        "slides": None if request else [*map(_stage_slide, (entry.slide for entry in entries), numbers)],
        "ids": [entry.id for entry in entries],
        "styles": sheet_styles() + frontend.stylesheet("deck/deck.css", "app/stage.css"),
        "answer": _answer(entries, request) if request else None,
    }
    mount = assets.component("app/stage.js")
    if mount(key=key, data=data, on_request_change=lambda: None, on_leave_change=lambda: None).get("leave"):
        present.leave()
        st.query_params.pop("layer", None)
        st.rerun()


def _answer(entries: Sequence[TalkSlide], request: dict[str, Any]) -> dict[str, Any]:
    """The slide for the audience's input, or why there is none: the deck would cover a notice on the page."""
    answer = {"number": request["number"]}
    ids = [entry.id for entry in entries]
    if request["slide"] not in ids:
        return answer | {"refusal": "This slide has been deleted from the talk. Reload to see the talk as it is now."}
    index = ids.index(request["slide"])
    opening: dict[str, Any] = {name: OPENING[name] for name in ("model", "data") if name in OPENING}
    try:
        with downloads_forbidden():
            slide = audience_slide(entries, index, request["inputs"], DataView(**opening))
    except CtxvizError as refusal:
        return answer | {"refusal": str(refusal)}
    except Exception as fault:
        _log.exception("The audience's input failed")
        return answer | {"refusal": f"Something went wrong ({type(fault).__name__}). The server's log has the details."}
    return answer | {"slide": _stage_slide(slide, page_numbers(len(entries))[index])}


def _stage_slide(slide: Slide, number: str) -> dict[str, Any]:
    return slide_data(slide) | {"html": sheet_html(slide, SheetOptions(), number)}
