import math
from dataclasses import replace

import streamlit as st

from ctxviz.analysis.projection.umap_worker import UmapStopped
from ctxviz.models.sites import default_site
from ctxviz.ui.growing import so_far
from ctxviz.ui.map.chart import chart_is_on_screen, show_chart
from ctxviz.ui.map.controls import main_controls, settle
from ctxviz.ui.pickers import sidebar
from ctxviz.ui.result import show
from ctxviz.ui.state import PageState, run_again
from ctxviz.ui.text import notice
from ctxviz.views.map import MapView

state = PageState(MapView)
sidebar(state)
data = state.view.uses()
settle(state, data)
main_controls(state, data)
above_the_map = st.container()


def patience(view: MapView) -> float:
    """The seconds that the chosen layer waits for the others."""
    if state.is_repeat and (view.method == "pca" or view.first):  # a map is on screen, so there is no hurry
        return math.inf
    # Any layer but the usual one turns when the others come.
    return 0.08 if not chart_is_on_screen() and view.site[0].layer == default_site(view.info.sites).layer else 0.5


def show_map(view: MapView) -> None:
    partial, waiting = view.first > 0, not view.first and view.waits_for_umap()
    # UMAP would lay every stage out anew.
    shown = replace(view, method="pca") if partial or waiting else view
    result = shown.run(patience=patience(view))
    if shown != view:
        until = "every use is read" if partial else "UMAP has started"
        result = replace(result, title=f"{result.title}, by PCA until {until}")
    provisional = waiting or not result.complete
    show(shown, result=result, draw=lambda _: show_chart(state, data, result, provisional=provisional, partial=partial))
    # Not before: a browser that is being sent progress puts off loading the chart.
    if provisional and chart_is_on_screen():
        state.write_link()
        (shown if partial else view).prepare(other_layers=not waiting)
        run_again()


try:
    with so_far(state.view) as view:
        show_map(view)
except UmapStopped as fault:
    with above_the_map:
        notice(str(fault))
        st.button("Try again")
