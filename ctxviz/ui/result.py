"""Showing a view: its summary, its figure or table, its notes, and what can be done with it."""

from collections.abc import Callable

import streamlit as st

from ctxviz.figures.export.folding import folded_if_crowded
from ctxviz.figures.html_table import table_html
from ctxviz.ui import text
from ctxviz.ui.actions import show_actions
from ctxviz.ui.components.chart import Point, figure_chart
from ctxviz.ui.growing import hold_axes, partial_line, show_disabled_actions
from ctxviz.views.base import Result, View
from ctxviz.views.growing import is_partial


def show(
    view: View,
    *,
    key: str = "",
    result: Result | None = None,
    draw: Callable[[Result], object] | None = None,
) -> Result:
    """Run a view and show its result.

    `key` tells apart views of one kind on a page; `draw` replaces the usual drawing of the figure.
    """
    key = f"{view.kind}-{key}".rstrip("-")
    with st.container(key=f"view-{key}", gap="xsmall"):
        result = result or view.run()
        with st.container(horizontal=True, vertical_alignment="center", key=f"head-{key}"):
            text.heading(result.title)
            if is_partial(view):
                show_disabled_actions(key)
            else:
                show_actions(view, result, key=key)
        if is_partial(view):
            partial_line()
            hold_axes(view, result)
        else:
            text.summary(result.summary)
        if draw:
            draw(result)
        elif result.figure is not None:
            chart(result, key=key)
        elif result.typeset is not None:
            st.html(table_html(folded_if_crowded(result.typeset)))
        else:
            st.dataframe(result.table, hide_index=True)
        text.notes(() if is_partial(view) else result.notes)
    return result


def chart(result: Result, *, key: str, on_click: Callable[[Point], object] | None = None) -> None:
    assert result.figure is not None
    figure_chart(result.figure, key=f"chart-{key}", description=result.title, on_click=on_click)
