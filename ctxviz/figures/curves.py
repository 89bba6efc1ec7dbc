"""Panels of curves: a measure against the layers, with its interval as a band."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ctxviz.figures.theme import GREY, Style, plain, quick_figure, translucent

MEASURE_NAMES = {
    "sublayersim": "Likeness of uses (SubLayerSim)",
    "sublayersim_same": "Likeness within a sense",
    "sublayersim_cross": "Likeness across senses",
    "wesim": "Likeness to bare word (WESim)",
    "auc": "Sense separation (AUC)",
    "spearman": "Correlation with ratings",
    "step": "Step (1 − cosine)",
    "baseline": "Unrelated words",
    "adjusted": "Adjusted likeness",
}


@dataclass(frozen=True)
class Curve:
    """One line. `x` and `y` have an entry a point."""

    name: str
    x: Any
    y: Any
    style: Style
    dash: str = "solid"
    band: Any = None  # (2, points): lower and upper values
    faded: bool = False  # another curve is highlighted
    last: bool = False  # in the legend
    detail: str = ""  # tells apart curves of one name on hover


@dataclass(frozen=True)
class CurvePanel:
    """Curves that share one pair of axes."""

    title: str
    curves: Sequence[Curve]
    chance: float | None = None  # drawn as a dotted line
    x_title: str = "Layer"
    marks: Sequence[float] = field(default=())  # places on the x axis to point out


def panels_figure(
    panels: Sequence[CurvePanel], *, shared_y: bool = False, height: int = 380, dashes: Mapping[str, str] | None = None
) -> go.Figure:
    """Panels side by side, with one legend, to which `dashes` adds what each kind of line stands for."""
    layout: dict[str, Any] = {"annotations": []}
    traces, listed = [], set()
    for number, (panel, domain) in enumerate(zip(panels, columns(len(panels), tight=shared_y), strict=True), 1):
        x, y = axis_names(number)
        layout[f"xaxis{x[1:]}"] = {"domain": domain, "anchor": y, "title": {"text": panel.x_title}} | _ticks(panel)
        layout[f"yaxis{x[1:]}"] = {"anchor": x, "nticks": 7}
        if shared_y and number > 1:
            layout[f"yaxis{x[1:]}"] |= {"matches": "y", "showticklabels": False}
        layout["annotations"].append(panel_title(panel.title, domain[0]))
        if panel.chance is not None:
            ends = {
                "xref": f"{x} domain",
                "x0": 0,
                "x1": 1,
                "yref": y,
                "y0": panel.chance,
                "y1": panel.chance,
            }
            layout.setdefault("shapes", []).append(_rule(ends))
        for mark in panel.marks:
            layout.setdefault("shapes", []).append(
                _rule({"xref": x, "x0": mark, "x1": mark, "yref": "paper", "y0": 0, "y1": 1})
            )
        drawn = [curve for curve in panel.curves if np.isfinite(np.asarray(curve.y, float)).any()]
        traces += [_band(curve) | {"xaxis": x, "yaxis": y} for curve in drawn if _has_band(curve)]
        for curve in drawn:
            traces.append(curve_trace(curve) | {"xaxis": x, "yaxis": y, "showlegend": curve.name not in listed})
            listed.add(curve.name)
    for name, dash in (dashes or {}).items():
        line = {"color": GREY, "dash": dash}
        traces.append({"type": "scatter", "x": [None], "y": [None], "mode": "lines", "name": plain(name), "line": line})
    # Room for the axis titles and the legend, or Plotly would make it and draw everything a second time.
    layout |= LEGEND_BELOW | {"margin": LEGEND_BELOW["margin"] | {"b": 88}}
    return quick_figure(traces, height=height, showlegend=True, **layout)


LEGEND_BELOW: dict[str, Any] = {
    "legend": {"x": 0.5, "xanchor": "center", "yref": "container", "y": 0, "yanchor": "bottom"},
    "margin": {"t": 32, "l": 40, "b": 50},
}


def columns(count: int, *, tight: bool = False) -> list[tuple[float, float]]:
    gap = 0.025 if tight else 0.065
    width = (1 - gap * (count - 1)) / count
    return [(i * (width + gap), min(1.0, i * (width + gap) + width)) for i in range(count)]


def axis_names(number: int) -> tuple[str, str]:
    return ("x", "y") if number == 1 else (f"x{number}", f"y{number}")


def panel_title(title: str, left: float, top: float = 1.0) -> dict[str, Any]:
    place = {"xref": "paper", "x": left, "xanchor": "left", "yref": "paper", "y": top, "yanchor": "bottom"}
    return {"text": f"<b>{plain(title)}</b>", "showarrow": False, "yshift": 4, **place}


def curve_trace(curve: Curve) -> dict[str, Any]:
    return {
        "type": "scatter",
        "x": np.asarray(curve.x).tolist(),
        "y": np.asarray(curve.y, float).tolist(),
        "name": plain(curve.name),
        "legendgroup": curve.name,
        "legendrank": 2000 if curve.last else 1000,
        "mode": "lines+markers",
        "opacity": 0.25 if curve.faded else 1,
        "line": {"color": curve.style.colour, "width": 2.2, "dash": curve.dash},
        "marker": {"symbol": curve.style.symbol, "size": 7 if curve.dash == "solid" else 5},
        "hovertemplate": f"{plain(curve.name)} {plain(curve.detail)}<br>%{{y:.3f}} at %{{x:.3~g}}<extra></extra>",
    }


def _has_band(curve: Curve) -> bool:
    return curve.band is not None and not curve.faded and bool(np.isfinite(curve.band).any())


def _band(curve: Curve) -> dict[str, Any]:
    known = np.isfinite(curve.band).all(axis=0)
    x, (lower, upper) = np.asarray(curve.x)[known], np.asarray(curve.band)[:, known]
    return {
        "type": "scatter",
        "x": [*x.tolist(), *x[::-1].tolist()],
        "y": [*lower.tolist(), *upper[::-1].tolist()],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": translucent(curve.style.colour, 0.14),
        "line": {"width": 0},
        "legendgroup": curve.name,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _rule(ends: dict[str, Any]) -> dict[str, Any]:
    return {"type": "line", "layer": "below", "line": {"color": GREY, "width": 1, "dash": "dot"}, **ends}


def _ticks(panel: CurvePanel) -> dict[str, Any]:
    deepest = max((max(curve.x, default=0) for curve in panel.curves), default=0)
    if panel.x_title != "Layer":
        return {"dtick": 0.25, "tickformat": ".0%"}
    return {"dtick": 1 if deepest <= 6 else 2 if deepest <= 14 else 4, "tick0": 0}
