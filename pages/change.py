"""Change: which words differ between periods or other groups, and how one of them does."""

import streamlit as st

from ctxviz.ui import change
from ctxviz.ui.pickers import sidebar
from ctxviz.ui.state import PageState
from ctxviz.views.change.view import ChangeView

state = PageState(ChangeView)
if len(state.view.word) > 1 and state.view.show == "ranking" and not state.view.rank:
    state.set(rank=state.view.word)
more = sidebar(state)
if not state.has_chosen("show") and len(state.view.source.words(2)) == 1:
    state.assume(show="shares")

comparing = change.settle_groups(state)
controls = st.container(horizontal=True, vertical_alignment="bottom", key="controls")
with controls:
    if comparing:
        change.question_picker(state)
    change.group_picker(state)
    if comparing and state.view.show == "ranking":
        change.word_list_picker(state)

with more:
    st.number_input("Uses of a word in the ranking", min_value=0, step=50, help="0 for all.", **state.bind("sample"))
    if state.view.source.is_corpus:
        st.number_input("Frequent words to rank", min_value=0, step=50, help="0 for all.", **state.bind("top"))

if not comparing:
    change.show_empty(state)
elif state.view.show == "ranking":
    change.show_ranking(state)
else:
    change.show_word(state, controls)
