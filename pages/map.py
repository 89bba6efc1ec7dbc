from dataclasses import replace

import streamlit as st

from ctxviz.analysis.projection.umap_worker import UmapStopped
from ctxviz.ui.growing import so_far
from ctxviz.ui.map.chart import chart_is_on_screen, show_chart
from ctxviz.ui.map.controls import main_controls, settle
from ctxviz.ui.pickers import sidebar
from ctxviz.ui.result import show
from ctxviz.ui.state import PageState
from ctxviz.ui.text import notice
from ctxviz.views.map import MapView

PATIENCE = 0.5  # seconds that the chosen layer waits for the others

state = PageState(MapView)
sidebar(state)
data = state.view.uses()
settle(state, data)
main_controls(state, data)
above_the_map = st.container()


def show_map(view: MapView) -> None:
    partial, waiting = view.first > 0, not view.first and view.waits_for_umap()
    # UMAP would lay every stage out anew.
    shown = replace(view, method="pca") if partial or waiting else view
    result = shown.run(patience=PATIENCE)
    if shown != view:
        until = "every use is read" if partial else "UMAP has started"
        result = replace(result, title=f"{result.title}, by PCA until {until}")
    provisional = waiting or not result.complete
    show(shown, result=result, draw=lambda _: show_chart(state, data, result, provisional=provisional, partial=partial))
    # Not before: a browser that is being sent progress puts off loading the chart.
    if provisional and chart_is_on_screen():
        state.write_link()
        (shown if partial else view).prepare(other_layers=not waiting)
        st.rerun()


try:
    with so_far(state.view) as view:
        show_map(view)
except UmapStopped as fault:
    with above_the_map:
        notice(str(fault))
        st.button("Try again")
