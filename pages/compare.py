"""Compare: whether two uses of a word have one sense, where the model parts them, and through what."""

from dataclasses import replace

import streamlit as st

from ctxviz.ui.compare import DEPTH, show_sublayers
from ctxviz.ui.components.sentences import sentence_editor
from ctxviz.ui.guard import guarded
from ctxviz.ui.pickers import settle_sites, sidebar, site_picker, sublayer_picker
from ctxviz.ui.result import show
from ctxviz.ui.state import PageState
from ctxviz.ui.text import notice
from ctxviz.ui.welcome import show_welcome
from ctxviz.views.compare.comparison import pair_names
from ctxviz.views.compare.options import Section
from ctxviz.views.compare.view import CompareView

show_welcome()
state = PageState(CompareView)
more = sidebar(state)
sentences = sentence_editor(state)
settle_sites(state)

with more:
    sublayer_picker(state, state.view.info.sites)
    state.keep_within("highlight", state.view.sublayer)
    st.selectbox(
        "Highlight",
        ["", *state.view.sublayer],
        format_func=lambda name: name or "Nothing",
        **state.bind("highlight"),
    )

pairs = pair_names(len(sentences))
state.keep_within("pair", [*pairs, *(pair[::-1] for pair in pairs)])
if len(sentences) > 2:
    st.pills(
        "Pair",
        ["", *pairs],
        format_func=lambda pair: "–".join(pair) or "All pairs",
        required=True,
        label_visibility="collapsed",
        **state.bind("pair", show=lambda pair: "".join(sorted(pair))),
    )

# A link or a slide that names a sentence to explain, or a head, opens that section.
if state.has_chosen("explain") and not state.has_chosen("show"):
    state.set(show="words", explain=state.view.explain or "A")
elif state.view.show not in DEPTH:
    state.assume(show="heads" if state.view.show == "head" else "words" if state.view.explain else "similarity")

info, view = state.view.info, replace(state.view, sentence=sentences)
sections: list[Section]
if len(sentences) < 2:
    notice("Type a sentence above and click its target word. The figures appear once there are two.")
    sections = ["neighbours", "words"] if sentences else []
else:
    sections = list(DEPTH)
    with guarded():
        show(replace(view, show="similarity"))
        show_sublayers(state, view)
if info.is_static:
    sections = [name for name in sections if name == "neighbours"]

if sections:
    opened = view.show if view.show in sections else sections[0] if len(sections) < len(DEPTH) else None
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute", key="controls"):
        binding = state.bind("show", show=lambda _: opened)
        binding["on_change"] = lambda: state.set(show=st.session_state[binding["key"]], explain="")
        # Required, or the second click of a double click would close the section that the first opened.
        st.segmented_control("Look deeper", sections, format_func=lambda name: DEPTH[name][0], required=True, **binding)
        site_picker(state)
    if opened:
        DEPTH[opened][1](state, view)
