"""The map as a Plotly figure.

Each panel is scaled to fill its room, alike in both directions, so its axes carry no numbers.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ctxviz.analysis.projection.arrows import Arrow
from ctxviz.data.dataset import Dataset
from ctxviz.data.marked_sentence import MarkedSentence, marked_use
from ctxviz.figures.map.grid import BARE_LAYOUT, FRAMED, WIDE, grid
from ctxviz.figures.map.overlay import ARROWS_TRACE, AXES_TRACE, Callout, Canvas, GroupLabel, Spec, overlay
from ctxviz.figures.map.points import Colouring, by_category, hover_text, point_traces
from ctxviz.figures.map.shapes import group_hull, spiral_offsets
from ctxviz.figures.theme import GREY, Style, plain, quick_figure, translucent

TYPED_COLOUR = "#e0245e"
TRAIL = 3  # layers that a typed sentence's tail reaches back


@dataclass(frozen=True)
class MapPanel:
    """The 2-D points and arrows of one site, already rotated to match the adjacent layer."""

    title: str
    subtitle: str
    points: np.ndarray
    typed: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    axes: Sequence[Arrow] = ()
    arrows: Sequence[Arrow] = ()


class _FrameData(NamedTuple):
    """The coordinates and annotations of one layer's frame."""

    traces: list[Spec]
    labels: list[Spec]


@dataclass(frozen=True)
class MapFigure:
    """Builds the Plotly figure from the panels of every layer."""

    data: Dataset
    frames: Mapping[int, Sequence[MapPanel]]  # by layer
    colouring: Colouring
    pinned: Sequence[int] = ()  # rows of the data
    typed: Sequence[MarkedSentence] = ()
    summaries: Mapping[int, str] = field(default_factory=dict)  # by layer, for a player to show

    def figure(self, layer: int, *, width: int = WIDE) -> go.Figure:
        """Shows `layer`, with a frame for every layer."""
        layout, canvases = grid(len(self.frames[layer]), self.colouring, width)
        poses = self._poses(canvases)
        traces = self._traces(canvases)
        frames = [
            {
                "name": str(number),
                "data": [{"type": trace["type"], **xy} for trace, xy in zip(traces, pose.traces, strict=True)],
                "layout": {"annotations": pose.labels},
            }
            for number, pose in poses.items()
        ]
        summaries = {str(number): text for number, text in self.summaries.items()}
        meta = {"width": width, "frame": str(layer), "summaries": summaries}
        return quick_figure(
            [{**trace, **xy} for trace, xy in zip(traces, poses[layer].traces, strict=True)],
            [] if len(frames) == 1 else frames,
            **layout,
            annotations=poses[layer].labels,
            meta=meta,
        )

    def _poses(self, canvases: Sequence[Canvas]) -> dict[int, _FrameData]:
        trails: list[list[np.ndarray]] = [[] for _ in canvases]
        poses = {number: _FrameData([], []) for number in self.frames}
        for number, panels in self.frames.items():
            for panel, canvas, trail in zip(panels, canvases, trails, strict=True):
                traces, labels = self._frame_data(panel, canvas, trail)
                poses[number].traces.extend(traces)
                poses[number].labels.extend(labels)
        return poses

    def _frame_data(self, panel: MapPanel, canvas: Canvas, trail: list[np.ndarray]) -> _FrameData:
        """Its traces are in the order of `_traces`. The typed sentences' places are added to `trail`."""
        offsets = spiral_offsets(panel.points)
        places, typed = _fitted(panel, canvas.half - np.abs(offsets).max())
        points = places + offsets
        trail.append(typed)
        hulls = [(group, group_hull(places, group.rows)) for group in self.colouring.shaded]
        names = [
            GroupLabel(group.label, group.marker["color"], hull.outline) for group, hull in hulls if hull.stands_apart
        ]
        callouts = [Callout(f"typed {i}", text, TYPED_COLOUR, typed[i]) for i, text in enumerate(self.typed)]
        for row in self.pinned:
            sentence = marked_use(self.data.uses.iloc[row].to_dict())
            callouts.append(Callout(f"pin {row}", sentence, self.colouring.colour_of(row), points[row]))
        axes, arrows, labels = overlay(canvas, points, places.mean(axis=0), panel.axes, panel.arrows, names, callouts)
        traces = [
            *(_xy(hull.outline) for _, hull in hulls),
            axes,
            arrows,
            *(_xy(points[group.rows]) for group in self.colouring.groups),
            *([_tails(trail), _xy(typed)] if self.typed else []),
        ]
        return _FrameData(traces, [*_titles(panel, canvas), *labels])

    def _traces(self, canvases: Sequence[Canvas]) -> list[Spec]:
        """The traces' styles and hover text. Each frame supplies their coordinates."""
        guide = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
        hulls = [
            {**guide, "mode": "lines", "line": {"width": 0}, "legendgroup": group.name}
            | {"fill": "toself", "fillcolor": translucent(group.marker["color"], 0.13)}
            for group in self.colouring.shaded
        ]
        uses = point_traces(self.data, self.colouring, len(canvases))
        traces: list[Spec] = [*hulls, {**guide, **AXES_TRACE}, {**guide, **ARROWS_TRACE}, *uses]
        if self.typed:
            star = {"symbol": "star", "size": 18, "color": TYPED_COLOUR, "line": {"color": "white", "width": 1}}
            hover = [hover_text(sentence, "typed") for sentence in self.typed]
            traces += [
                {
                    **guide,
                    "mode": "lines",
                    "line": {"color": translucent(TYPED_COLOUR, 0.6), "width": 1.5, "dash": "dot"},
                },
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


def scatter_figure(
    data: Dataset, xy: np.ndarray, groups: Iterable[Any], styles: Mapping[str, Style], *, height: int = 420
) -> go.Figure:
    """A bare map of one site, of any width, coloured by a name for each use."""
    colouring = by_category(groups, styles)
    traces = point_traces(data, colouring, 1)
    placed = [{**trace, **_xy(xy[group.rows])} for trace, group in zip(traces, colouring.groups, strict=True)]
    return quick_figure(placed, **BARE_LAYOUT, height=height, xaxis=FRAMED, yaxis={**FRAMED, "scaleanchor": "x"})


def _fitted(panel: MapPanel, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The uses and the typed sentences, in pixels. The uses alone set the scale, unless a typed one falls outside."""
    for shown, fill in ((panel.points, 0.88), (np.vstack([panel.points, panel.typed]), 0.92)):
        low, high = shown.min(axis=0), shown.max(axis=0)
        centre, extent = (low + high) / 2, float(((high - low) / 2 / half).max())
        scale = fill / extent if extent > 0 else 1.0
        if (np.abs(panel.typed - centre) * scale <= 0.96 * half).all():
            break
    return (panel.points - centre) * scale, (panel.typed - centre) * scale


def _titles(panel: MapPanel, canvas: Canvas) -> list[Spec]:
    above = {"xref": f"x{canvas.suffix} domain", "yref": f"y{canvas.suffix} domain", "yanchor": "bottom"}
    title = canvas.annotation("title", f"<b>{plain(panel.title)}</b>", np.array([0, 1]), xanchor="left")
    subtitle = canvas.annotation("subtitle", plain(panel.subtitle), np.array([1, 1]), xanchor="right")
    return [
        {**title, **above, "font": {"size": canvas.font_size + 2}},
        {**subtitle, **above, "font": {"size": canvas.font_size - 1, "color": GREY}},
    ]


def _tails(trail: Sequence[np.ndarray]) -> Spec:
    """Each typed sentence's last few places, always as many, so that the tail glides too."""
    places = np.round([trail[max(i, -len(trail))] for i in range(-TRAIL - 1, 0)], 1)
    x, y = ([value for tail in axis.tolist() for value in (*tail, None)] for axis in places.T)
    return {"x": x, "y": y}


def _xy(points: np.ndarray) -> Spec:
    x, y = points.astype(np.float32).T
    return {"x": x, "y": y}
