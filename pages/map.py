import streamlit as st

from ctxviz.analysis.projection.umap_worker import UmapStopped
from ctxviz.ui.map import controls as map_controls
from ctxviz.ui.pickers import sidebar
from ctxviz.ui.result import show
from ctxviz.ui.state import PageState
from ctxviz.ui.text import notice
from ctxviz.views.map import MapView

PATIENCE = 0.6  # seconds that the chosen layer waits for the others

state = PageState(MapView)
sidebar(state)
data = state.view.uses()
map_controls.settle(state, data)
map_controls.main_controls(state, data)
above_the_map = st.container()
try:
    result = state.view.run(patience=PATIENCE)
    show(state.view, result=result, draw=lambda _: map_controls.chart(state, data, result))
    if not result.complete:
        state.write_link()
        state.view.prepare()
        st.rerun()
except UmapStopped as fault:
    with above_the_map:
        notice(str(fault))
        st.button("Try again")
