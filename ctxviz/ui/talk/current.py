"""The talk that this visitor is working on, and what its widgets share."""

from collections.abc import Callable

import streamlit as st

from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace import talks
from ctxviz.workspace.talks import Talk

FIRST_TITLE = "My talk"


def current_talk() -> Talk | None:
    """The one they chose, else the one changed last. On a team's server that may be another's, so there it is none."""
    stored = talks.talks()
    chosen = next((talk for talk in stored if talk.id == st.session_state.get("talk")), None)
    return chosen or (stored[0] if stored and not access.shared_server() else None)


def choose(talk_id: str) -> None:
    st.session_state["talk"] = talk_id


def current_or_new() -> Talk:
    talk = current_talk() or talks.create(FIRST_TITLE)
    choose(talk.id)
    return talk


def showing(key: str, stored: object) -> str:
    """The key of a widget that shows what the workspace holds, also when someone else has changed it."""
    if key not in st.session_state or st.session_state[key] != stored:
        st.session_state[key] = stored
    return key


def act(change: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A callback. These run outside the page's guard, so a refusal is kept for the page to show."""

    def callback() -> None:
        try:
            change(*arguments)
        except CtxvizError as refusal:
            st.session_state["talk-refusal"] = str(refusal)

    return callback
