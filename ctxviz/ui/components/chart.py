"""A Plotly figure on a page. The browser fits it to its room, since only the browser knows the width."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ctxviz.ui import assets

Point = dict[str, Any]  # x, y and customdata

_HTML = """
<div class="cv-chart" role="figure" aria-busy="true">
  <p class="cv-notice" role="alert"></p><div class="cv-chart-plot"></div>
</div>
"""
# Not isolated, because Plotly styles itself through the document.
_mount = assets.component("app/chart.js", html=_HTML, isolate_styles=False)


def figure_chart(
    figure: go.Figure, *, key: str, description: str, on_click: Callable[[Point], object] | None = None
) -> None:
    def on_point() -> None:
        if on_click and (point := (st.session_state.get(key) or {}).get("point")):
            on_click(point)

    data = {
        "figure": figure.to_json(),
        "height": figure.layout.height,
        "description": description,
        "clickable": on_click is not None,
    }
    _mount(key=key, data=data, on_point_change=on_point)
