"""The sidebar's word control."""

from typing import Any

import streamlit as st

from ctxviz.ui.state import PageState
from ctxviz.views.sources import open_source

MOST_USES_AT_ONCE = 3000


def word_picker(state: PageState[Any], *, several: bool = False) -> None:
    source = open_source(state.view.data)
    words = list(source.words(200).index)
    state.check("word", lambda word: word and state.view.uses())
    if not state.view.word and (not several or source.is_corpus or source.size > MOST_USES_AT_ONCE):
        state.assume(word=words[:1])
    options = list(dict.fromkeys([*words, *state.view.word]))
    if several:
        st.multiselect(
            "Words", options, placeholder="All words", accept_new_options=True, **state.bind("word")
        )
    else:
        state.assume(word=state.view.word[:1])
        st.selectbox(
            "Word", options, accept_new_options=True, **state.bind("word", show=lambda word: word[0])
        )
