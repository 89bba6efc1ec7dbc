"""Compare: where the same word parts between a few sentences."""

from dataclasses import replace

import streamlit as st

from ctxviz.ui.components.sentences import sentence_editor
from ctxviz.ui.guard import guarded
from ctxviz.ui.influence import show_influence
from ctxviz.ui.neighbours import show_neighbours
from ctxviz.ui.pickers import settle_sites, sidebar, site_picker, sublayer_picker
from ctxviz.ui.result import show
from ctxviz.ui.state import PageState
from ctxviz.ui.text import notice
from ctxviz.views.compare import CompareView, pair_names
from ctxviz.views.neighbours import NeighboursView

state = PageState(CompareView)
more = sidebar(state)
sentences = sentence_editor(state)
sites = settle_sites(state)

with more:
    sublayer_picker(state, state.view.info.sites)
    state.keep_within("highlight", state.view.sublayer)
    st.selectbox(
        "Highlight",
        ["", *state.view.sublayer],
        format_func=lambda name: name or "Nothing",
        **state.bind("highlight"),
    )

pairs = ["", *pair_names(len(sentences))]
state.keep_within("pair", pairs)
if len(sentences) > 2:
    st.pills(
        "Pair",
        pairs,
        format_func=lambda pair: "–".join(pair) or "All pairs",
        required=True,
        label_visibility="collapsed",
        **state.bind("pair"),
    )

view = replace(state.view, sentence=sentences)
if len(sentences) < 2:
    notice("Type a sentence above and click its target word. The figures appear once there are two.")
else:
    with guarded():
        show(replace(view, show="similarity"))
        show(replace(view, show="paths"), key="paths")
if sentences:
    site_picker(state)
    show_neighbours(view.turned_into(NeighboursView, sentence=sentences, site=sites, k=3))
    if not view.info.is_static:
        show_influence(sentences, state)
