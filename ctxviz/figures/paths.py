"""Words' paths through the layers: a PCA plane for each sub-layer, with the distances beneath."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ctxviz.analysis.normalisation import unit
from ctxviz.figures.curves import LEGEND_BELOW, axis_names, columns, panel_title
from ctxviz.figures.theme import GRID, Style, plain, quick_figure, sublayer_style

_SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle left": (-1, 0), "middle right": (1, 0)}


class PathPanel(NamedTuple):
    """One sub-layer's panel: where each use lies at each layer."""

    sublayer: str
    layers: Sequence[int]
    points: np.ndarray  # uses x layers x 2
    explained: np.ndarray
    distances: np.ndarray  # one a layer


def paths_figure(planes: Sequence[PathPanel], styles: Mapping[str, Style]) -> go.Figure:
    """The figure of paths. `styles` has an entry a use, in order, under its name for the legend."""
    layout: dict[str, Any] = {"annotations": []}
    traces = []
    alone = len(planes) == 1  # its distances then stand beside it, and otherwise beneath
    domains = columns(2) if alone else columns(len(planes)) * 2
    for number, (plane, domain) in enumerate(zip(planes, domains, strict=False), 1):
        x, y = axis_names(number)
        titles = [{"text": f"PC{i} ({share:.0%})", "standoff": 2} for i, share in enumerate(plane.explained, 1)]
        layout[f"xaxis{x[1:]}"] = {"domain": domain, "anchor": y, "title": titles[0], "nticks": 5}
        layout[f"yaxis{x[1:]}"] = {
            "domain": (0 if alone else 0.42, 1),
            "anchor": x,
            "title": titles[1],
            "scaleanchor": x,
            "showgrid": False,
            "nticks": 5,
        }
        layout["annotations"].append(panel_title(plane.sublayer, domain[0]))
        traces.append(_ties(plane) | {"xaxis": x, "yaxis": y})
        for use, (name, style) in enumerate(styles.items()):
            traces.append(_path(plane, use, name, style) | {"xaxis": x, "yaxis": y, "showlegend": number == 1})

        x, y = axis_names(number + len(planes))
        domain, top = domains[number - 1 + len(planes)], 1 if alone else 0.19
        layout[f"xaxis{x[1:]}"] = {
            "domain": domain,
            "anchor": y,
            "title": {"text": "Layer"},
            "dtick": 1 + len(plane.layers) // 8,
            "tick0": 0,
        }
        layout[f"yaxis{x[1:]}"] = {"domain": (0, top), "anchor": x, "nticks": 3, "rangemode": "tozero"}
        title = panel_title("", domain[0], top) | {"text": f"Distance (squared L2), mean {plane.distances.mean():.3g}"}
        layout["annotations"].append(title)
        bars = {"type": "bar", "x": list(plane.layers), "y": plane.distances.tolist(), "showlegend": False}
        colour = {"marker": {"color": sublayer_style(plane.sublayer).colour}}
        traces.append(
            bars | colour | {"xaxis": x, "yaxis": y, "hovertemplate": "%{y:.3g} at layer %{x}<extra></extra>"}
        )
    return quick_figure(traces, height=420 if alone else 540, **LEGEND_BELOW, **layout)


def _path(plane: PathPanel, use: int, name: str, style: Style) -> dict[str, Any]:
    points = plane.points[use]
    return {
        "type": "scatter",
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "name": plain(name),
        "legendgroup": name,
        "mode": "lines+markers+text",
        "text": _numbers(plane, use),
        "textposition": _clear_sides(points),
        "textfont": {"size": 12},
        "cliponaxis": False,
        "customdata": list(plane.layers),
        "line": {"color": style.colour, "width": 1.6},
        "marker": {
            "symbol": style.symbol,
            "size": np.linspace(5, 10, len(points)).tolist(),
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertemplate": f"{plain(name)}<br>layer %{{customdata}}<extra></extra>",
    }


def _numbers(plane: PathPanel, use: int) -> list[str]:
    """Layer numbers wherever one has room; the ends of the paths get theirs first."""
    room = 0.13 * np.ptp(plane.points.reshape(-1, 2), axis=0).max()
    count = len(plane.layers)
    placed: dict[tuple[int, int], np.ndarray] = {}
    for layer in (count - 1, 0, *range(1, count - 1)):
        for each, point in enumerate(plane.points[:, layer]):
            if all(np.linalg.norm(point - other) > room for other in placed.values()):
                placed[each, layer] = point
    return [str(number) if (use, i) in placed else "" for i, number in enumerate(plane.layers)]


def _clear_sides(points: np.ndarray) -> list[str]:
    """For each point of a path, the side that lies furthest from the lines that meet there."""
    steps = unit(np.diff(points, axis=0))
    sides = np.array(list(_SIDES.values()))
    crowding = np.maximum(np.vstack([steps, -steps[-1:]]) @ sides.T, np.vstack([steps[:1], -steps]) @ sides.T)
    return [list(_SIDES)[side] for side in crowding.argmin(axis=1)] if len(steps) else ["top center"]


def _ties(plane: PathPanel) -> dict[str, Any]:
    """Thin lines between the uses at the same layer."""
    gap = np.full((len(plane.layers), 1, 2), np.nan)
    points = np.concatenate([plane.points.transpose(1, 0, 2), gap], axis=1).reshape(-1, 2)
    line = {"color": GRID.replace("0.18", "0.45"), "width": 1, "dash": "dot"}
    return {
        "type": "scatter",
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "mode": "lines",
        "line": line,
        "showlegend": False,
        "hoverinfo": "skip",
    }
