"""Neighbours: the "play" table for any word."""

from dataclasses import replace

import streamlit as st

from ctxviz.ui.components.sentences import sentence_editor
from ctxviz.ui.guard import guarded
from ctxviz.ui.neighbours import show_neighbours
from ctxviz.ui.pickers import settle_sites, sidebar, site_name, site_picker
from ctxviz.ui.result import show
from ctxviz.ui.sense_space import sense_space_toggle, settle_sense_space
from ctxviz.ui.state import PageState
from ctxviz.views.neighbours import NeighboursView

AMONG = {"uses": "The word's uses", "words": "Every word"}

state = PageState(NeighboursView)
sidebar(state)
sentences = sentence_editor(state)

first, *others = settle_sites(state)
settle_sense_space(state)
with st.container(horizontal=True, vertical_alignment="bottom", key="controls"):
    site_picker(state)
    st.selectbox(
        "Side by side with",
        state.view.info.sites,
        index=None,
        format_func=site_name,
        placeholder="No other site",
        width=210,
        **state.bind("site", show=lambda _: next(iter(others), None), read=lambda other: (first, other), key="other"),
    )
    st.segmented_control("Search among", AMONG, format_func=AMONG.__getitem__, required=True, **state.bind("among"))
    state.keep_within("k", range(1, 51))
    st.number_input("Neighbours", min_value=1, max_value=50, width=130, **state.bind("k"))
    sense_space_toggle(state)

if sentences:
    view = show_neighbours(replace(state.view, sentence=sentences, show="table"))
    if not view.info.is_static and view.show != "static" and not view.first:
        with guarded():
            show(replace(view, show="layers"), key="layers")
