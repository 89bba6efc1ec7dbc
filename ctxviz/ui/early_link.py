"""Putting a page's view in the address bar before the page is done."""

import streamlit as st

from ctxviz.ui.present import presenting
from ctxviz.views.codec import to_query


def write_link_so_far() -> None:
    """For when slow work begins, so that a reload during it keeps the user's choices.

    Unlike `PageState.write_link`, it leaves the page free to go on checking the link that it was opened with.
    """
    if (state := st.session_state.get("page_state")) is None:
        return
    query = to_query(state.view)
    if query != st.session_state.get("link") or not st.query_params:  # the top bar's links have no query
        st.query_params.from_dict(query | ({"present": ["1"]} if presenting() else {}))
        st.session_state["link"] = query
