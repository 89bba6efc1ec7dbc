"""The colours, markers and Plotly template that all figures share.

Backgrounds are transparent, lines are mid-grey and text takes no colour of its own, so the same figure
serves on a light page, a dark page and a slide.
"""

import html
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

FONT = '"Source Sans", "Source Sans Pro", "Helvetica Neue", Arial, sans-serif'
GREY = "#8a8f98"
GRID = "rgba(128,128,128,0.18)"
SEQUENTIAL = "Viridis"

# Okabe and Ito's colours, with the yellow darkened for white paper, then three of Paul Tol's.
PALETTE = ("#1f83c4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8f7ad6", "#999933", "#a9745b")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x", "star")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


class Style(NamedTuple):
    """How a category is drawn."""

    colour: str
    symbol: str


UNLABELLED = Style(GREY, "circle-open")
_SUBLAYERS = {
    "attention": Style("#d55e00", "triangle-up"),
    "residual": Style("#cc79a7", "diamond"),
    "activation": Style("#009e73", "square"),
    "output": Style("#1f83c4", "circle"),
    "forward": Style("#e69f00", "triangle-right"),
    "backward": Style("#8f7ad6", "triangle-left"),
}


def sublayer_style(sublayer: str) -> Style:
    return _SUBLAYERS.get(sublayer, Style(GREY, "circle"))


def category_styles(categories: Iterable[str]) -> dict[str, Style]:
    """A colour and a marker for each, in the order given. For senses, use `DataView.sense_styles`."""
    return {
        name: Style(PALETTE[i % len(PALETTE)], SYMBOLS[i % len(SYMBOLS)])
        for i, name in enumerate(dict.fromkeys(categories))
    }


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = (int(colour[i : i + 2], 16) for i in (1, 3, 5))
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object) -> str:
    """Escape users' text for a figure, where Plotly would interpret tags, `$…$` and `%{…}`."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


_AXIS = {
    "gridcolor": GRID,
    "linecolor": GREY,
    "tickcolor": GREY,
    "zeroline": False,
    "showline": True,
    "ticks": "outside",
    "ticklen": 4,
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 14}},
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": FONT, "size": 14},
        "colorway": PALETTE,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 10, "r": 10, "t": 36, "b": 10},
        "xaxis": {**_AXIS, "showgrid": False},
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"},
        "hoverlabel": {"align": "left", "font": {"family": FONT, "size": 14}, "namelength": -1},
        "hovermode": "closest",
    }
)


def new_figure(traces: Iterable[Any] = (), **layout: Any) -> go.Figure:
    return go.Figure(list(traces), layout={"template": TEMPLATE, "height": 420, **layout})


def quick_figure(traces: Iterable[dict[str, Any]], frames: Sequence[dict[str, Any]] = (), **layout: Any) -> go.Figure:
    """A figure built without Plotly's slow validation. Its traces, frames and layout must use no shorthands."""
    layout = {"template": TEMPLATE.to_plotly_json(), **layout}
    if not frames:
        return go.Figure(list(traces), layout=layout, _validate=False)
    figure = AnimatedFigure(list(traces), layout=layout, _validate=False)
    figure._frame_objs, figure._unread = tuple(go.Frame(frame, _validate=False) for frame in frames), frames
    return figure


class AnimatedFigure(go.Figure):
    """Plotly can write out frames that it has not validated, but not read them. So they are validated when read."""

    _unread: Sequence[dict[str, Any]] = ()

    @property
    def frames(self) -> tuple[go.Frame, ...]:
        if self._unread:
            self._frame_objs, self._unread = self._frames_validator.validate_coerce(self._unread), ()
        return self._frame_objs

    @frames.setter
    def frames(self, frames: Sequence[Any]) -> None:
        self._frame_objs, self._unread = self._frames_validator.validate_coerce(frames), ()
