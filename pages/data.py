"""Data: bring your own, and see the uses that every other page works on."""

from pathlib import Path

import streamlit as st

from ctxviz.ui import data
from ctxviz.ui.data.adding import show_adding
from ctxviz.ui.data.lines import show_lines, show_problems
from ctxviz.ui.data.shelf import show_shelf
from ctxviz.ui.guard import guarded
from ctxviz.ui.pickers import sidebar
from ctxviz.ui.result import show
from ctxviz.ui.state import PageState
from ctxviz.views.sources import open_source
from ctxviz.views.uses import UsesView

st.html(Path(data.__file__).with_name("page.css"))
state = PageState(UsesView)
with guarded():  # data that cannot be opened must not keep the user from importing it again
    sidebar(state)

if not show_adding(state):
    with guarded():
        view, source = state.view, open_source(state.view.data)
        uses = view.uses()
        show_problems(source.problems)
        show(view, result=view.result_for(uses), draw=lambda _: show_lines(source, uses, view.sense_styles(uses)))
    show_shelf(state)
