"""The pointer on the first page, which leads each kind of user to their page until it is dismissed."""

import streamlit as st

from ctxviz.ui import assets
from ctxviz.ui.navigation import page_at
from ctxviz.ui.present import presenting

_COOKIE = "ctxviz_welcome"  # "open" or "dismissed"; also the key in the session's state
_TASKS = {
    "curves": ("Study a model", ":material/show_chart:"),
    "senses": ("Label a word’s senses", ":material/label:"),
    "change": ("Trace a word through time", ":material/history_edu:"),
    "talk": ("Give a talk", ":material/co_present:"),
}


def show_welcome() -> None:
    """Call it before the page reads its link. Whoever arrives by a link to a figure gets just that figure."""
    stored = st.context.cookies.get(_COOKIE)
    status = st.session_state.setdefault(_COOKIE, stored or ("" if st.query_params else "open"))
    assets.add_styles("app/welcome.css")
    # One element whether or not it is shown, so that the page below keeps its place and is not built again.
    with st.container(key="welcome-slot"):
        if status == "open" and not presenting():
            _draw()
        if status and status != stored:
            assets.component("app/cookie.js")(key="page-script-welcome", data={"name": _COOKIE, "value": status})


def _draw() -> None:
    with st.container(key="welcome", gap="xxsmall"):
        st.html(
            '<p class="cv-welcome"><b>New here?</b> This page asks whether a word means the same in two sentences. '
            "Dotted words explain themselves. Or go straight to your work:</p>"
        )
        with st.container(horizontal=True, gap="xsmall"):
            for route, (task, icon) in _TASKS.items():
                st.page_link(page_at(route), label=task, icon=icon)
        st.button("Dismiss", icon=":material/close:", type="tertiary", key="welcome-close", on_click=_dismiss)


def _dismiss() -> None:
    st.session_state[_COOKIE] = "dismissed"
