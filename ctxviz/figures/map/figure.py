"""The map: a point a use, a panel a sub-layer and a frame a layer.

Each panel is scaled to fill its room, alike in both directions, so its axes carry no numbers.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ctxviz.analysis.projection.arrows import Arrow
from ctxviz.data.dataset import Dataset
from ctxviz.figures.map.labels import text_size
from ctxviz.figures.map.overlay import ARROWS_TRACE, AXES_TRACE, Callout, Canvas, Spec, overlay
from ctxviz.figures.map.points import Colouring, by_category, hover_text, legend_name, point_traces
from ctxviz.figures.theme import GREY, GRID, TEMPLATE, Style, plain
from ctxviz.figures.typeset import Marked, marked

WIDTH = 860  # the narrowest figure in which no labels touch
TYPED_COLOUR = "#e0245e"
TRAIL = 3  # layers that a typed sentence's tail reaches back
_TITLE_HEIGHT, _LEGEND_ROW, _GUTTER = 26, 26, 14


@dataclass(frozen=True)
class Panel:
    """One site, with everything already turned to face the adjacent layer."""

    title: str
    subtitle: str
    points: np.ndarray
    typed: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    axes: Sequence[Arrow] = ()
    arrows: Sequence[Arrow] = ()


def map_figure(
    data: Dataset,
    frames: Mapping[int, Sequence[Panel]],
    layer: int,
    colouring: Colouring,
    *,
    pinned: Sequence[int] = (),
    typed: Sequence[Marked] = (),
) -> go.Figure:
    """Shows `layer`. Frames hold only what moves: coordinates and labels."""
    layout, canvases = _grid(len(frames[layer]), colouring)
    sentences = data.uses[["sentence", "start", "end"]]
    pins = [(row, marked(*sentences.iloc[row]), colouring.colour_of(row)) for row in pinned]
    trails: list[list[np.ndarray]] = [[] for _ in canvases]
    moving = {}
    for number, panels in frames.items():
        traces, labels = [], []
        for panel, canvas, trail in zip(panels, canvases, trails, strict=True):
            points, dropped, origin = _fitted(panel, canvas)
            trail.append(dropped)
            callouts = [
                *(Callout(f"typed {i}", text, TYPED_COLOUR, dropped[i]) for i, text in enumerate(typed)),
                *(Callout(f"pin {row}", text, colour, points[row]) for row, text, colour in pins),
            ]
            axes, arrows, texts = overlay(canvas, points, origin, panel.axes, panel.arrows, callouts)
            traces += [axes, arrows, *(_xy(points[group.rows]) for group in colouring.groups)]
            traces += [_tails(trail), _xy(dropped)] if typed else []
            labels += [*_titles(panel, canvas), *texts]
        moving[number] = traces, labels
    still = _still_traces(data, colouring, canvases, typed)
    traces, labels = moving[layer]
    return go.Figure(
        data=[{**trace, **position} for trace, position in zip(still, traces, strict=True)],
        layout={**layout, "annotations": labels},
        frames=[
            {
                "name": str(number),
                "data": [{"type": trace["type"], **xy} for trace, xy in zip(still, traces, strict=True)],
                "layout": {"annotations": labels},
            }
            for number, (traces, labels) in moving.items()
            if len(moving) > 1
        ],
    )


def scatter_figure(
    data: Dataset, xy: np.ndarray, groups: Iterable[Any], styles: Mapping[str, Style], *, height: int = 420
) -> go.Figure:
    """A bare map of one site, of any width, coloured by a name for each use."""
    colouring = by_category(groups, styles)
    traces = point_traces(data, colouring, 1)
    layout = {
        **_LAYOUT,
        "height": height,
        "xaxis": {**_FRAMED},
        "yaxis": {**_FRAMED, "scaleanchor": "x"},
    }
    placed = [{**trace, **_xy(xy[group.rows])} for trace, group in zip(traces, colouring.groups, strict=True)]
    return go.Figure(placed, layout)


_FRAMED = {
    "showgrid": False,
    "showticklabels": False,
    "ticks": "",
    "linecolor": GRID,
    "mirror": True,
    "automargin": False,
}
_LAYOUT: Spec = {
    "template": TEMPLATE,
    "margin": {"l": 1, "r": 1, "t": 1, "b": 2},
    "legend": {"y": 0, "yanchor": "top", "itemsizing": "constant", "tracegroupgap": 0},
}


def _grid(count: int, colouring: Colouring) -> tuple[Spec, list[Canvas]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    entries = [text_size([legend_name(group.name)], 14)[0] + 50 for group in colouring.groups if group.name]
    colour_bar = any("colorbar" in group.marker for group in colouring.groups)
    # One panel is wider than most clouds, so its legend stands beside it.
    beside = count == 1 and not colour_bar
    right = max(entries, default=0) if beside else 80 * colour_bar
    below = 6 + (0 if beside else _LEGEND_ROW * _legend_rows(entries))
    across = WIDTH - right
    width = (across - _GUTTER * (columns - 1)) / columns
    height = {1: 404, 2: 370 if rows == 1 else 280, 3: 320}[columns]
    down = rows * (height + _TITLE_HEIGHT) - _TITLE_HEIGHT
    layout: Spec = {
        **_LAYOUT,
        "height": down + _TITLE_HEIGHT + below,
        "meta": {"width": WIDTH},
        "margin": {"l": 1, "r": 1 + right, "t": _TITLE_HEIGHT, "b": below},
    }
    if beside:
        layout["legend"] = {**layout["legend"], "orientation": "v", "x": 1, "y": 1, "tracegroupgap": 2}
    canvases = []
    for i in range(count):
        canvas = Canvas(np.array([width, height]) / 2, str(i + 1) if i else "")
        left, top = (i % columns) * (width + _GUTTER), down - (i // columns) * (height + _TITLE_HEIGHT)
        x, y = f"x{canvas.suffix}", f"y{canvas.suffix}"
        layout[f"xaxis{canvas.suffix}"] = {
            **_FRAMED,
            "anchor": y,
            "domain": [left / across, min(1, (left + width) / across)],
            "range": [-width / 2, width / 2],
        }
        layout[f"yaxis{canvas.suffix}"] = {
            **_FRAMED,
            "anchor": x,
            "scaleanchor": x,
            "domain": [(top - height) / down, top / down],
            "range": [-height / 2, height / 2],
        }
        canvases.append(canvas)
    return layout, canvases


def _legend_rows(widths: Sequence[float]) -> int:
    """Once Plotly's legend needs a second row, it gives every entry the width of the widest."""
    if sum(widths) <= WIDTH:
        return min(1, len(widths))
    return math.ceil(len(widths) / max(1, WIDTH // max(widths)))


def _fitted(panel: Panel, canvas: Canvas) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The uses, the typed sentences and the uses' mean, on the canvas.

    The uses alone set the scale, unless a typed sentence would then fall outside.
    """
    for shown, fill in ((panel.points, 0.88), (np.vstack([panel.points, panel.typed]), 0.94)):
        low, high = shown.min(axis=0), shown.max(axis=0)
        centre, extent = (low + high) / 2, float(((high - low) / 2 / canvas.half).max())
        scale = fill / extent if extent > 0 else 1.0
        if (np.abs(panel.typed - centre) * scale <= 0.97 * canvas.half).all():
            break
    points = (panel.points - centre) * scale
    return points, (panel.typed - centre) * scale, points.mean(axis=0)


def _still_traces(
    data: Dataset, colouring: Colouring, canvases: Sequence[Canvas], typed: Sequence[Marked]
) -> list[Spec]:
    guide = {"type": "scatter", "showlegend": False}
    uses = point_traces(data, colouring, len(canvases))
    traces: list[Spec] = [{**guide, **AXES_TRACE}, {**guide, **ARROWS_TRACE}, *uses]
    if typed:
        tail = {"color": TYPED_COLOUR, "width": 1.5, "dash": "dot"}
        star = {"symbol": "star", "size": 17, "color": TYPED_COLOUR, "line": {"color": "white", "width": 1}}
        hover = [hover_text(sentence, "typed") for sentence in typed]
        traces += [
            {**guide, "mode": "lines", "line": tail, "hoverinfo": "skip"},
            # Of the uses' own type, since WebGL is drawn over everything else.
            {**guide, "type": uses[0]["type"], "meta": "typed", "mode": "markers", "marker": star}
            | {"hovertext": hover, "hoverinfo": "text", "unselected": {"marker": {"opacity": 1}}},
        ]
    return [
        {**trace, "xaxis": f"x{canvas.suffix}", "yaxis": f"y{canvas.suffix}"}
        | ({"showlegend": False} if canvas.suffix else {})
        for canvas in canvases
        for trace in traces
    ]


def _titles(panel: Panel, canvas: Canvas) -> list[Spec]:
    above = {"xref": f"x{canvas.suffix} domain", "yref": f"y{canvas.suffix} domain", "yanchor": "bottom"}
    title = canvas.annotation("title", f"<b>{plain(panel.title)}</b>", np.array([0, 1]), xanchor="left")
    subtitle = canvas.annotation("subtitle", plain(panel.subtitle), np.array([1, 1]), xanchor="right")
    return [
        {**title, **above, "font": {"size": canvas.font_size + 2}},
        {**subtitle, **above, "font": {"size": canvas.font_size, "color": GREY}},
    ]


def _tails(trail: Sequence[np.ndarray]) -> Spec:
    """Each typed sentence's last few places, always as many, so that the tail glides too."""
    places = np.round([trail[max(i, -len(trail))] for i in range(-TRAIL - 1, 0)], 1)
    x, y = ([value for tail in axis.tolist() for value in (*tail, None)] for axis in places.T)
    return {"x": x, "y": y}


def _xy(points: np.ndarray) -> Spec:
    x, y = points.astype(np.float32).T
    return {"x": x, "y": y}
