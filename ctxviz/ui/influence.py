"""Influence on the Compare page."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ctxviz.figures.influence import shaded_sentence
from ctxviz.ui.guard import guarded
from ctxviz.ui.pickers import settle_sites
from ctxviz.ui.result import chart, show
from ctxviz.ui.state import PageState
from ctxviz.views.base import Result
from ctxviz.views.codec import from_query, options_of, to_query
from ctxviz.views.influence import Influence, at_site
from ctxviz.views.typed import LETTERS


def show_influence(sentences: Sequence[str], state: PageState[Any]) -> None:
    """`sentences` are marked. The page's view must have the options `explain` and `site`."""
    letters = list(LETTERS[: len(sentences)])
    state.keep_within("explain", letters)
    state.assume(explain=state.view.explain or letters[0])
    site = settle_sites(state)[0]
    shared = {name: texts for name, texts in to_query(state.view).items() if name in options_of(Influence)}
    view = from_query(Influence, shared | {"sentence": list(sentences)})

    def draw(result: Result) -> None:
        use = view.explained().iloc[0]
        with st.container(horizontal=True, vertical_alignment="center"):
            pick()
            st.html(shaded_sentence(use["sentence"], use["start"], use["end"], at_site(result.table, site), site))
        chart(result, key="influence")

    def pick() -> None:
        if len(letters) > 1:
            hidden: dict[str, Any] = {"label_visibility": "collapsed", "required": True}
            st.segmented_control("Sentence to explain", letters, **hidden, **state.bind("explain"))

    result = None
    with guarded():
        result = show(view, draw=draw)
    if result is None:
        pick()  # a sentence that is refused must not lock the others out
