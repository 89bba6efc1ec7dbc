"""Figures of the Change page: the ranking of words, a word's sense shares, and its groups' maps."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ctxviz.data.dataset import Dataset
from ctxviz.data.groups import Grouping
from ctxviz.data.marked_sentence import ELLIPSIS
from ctxviz.figures.map.grid import FRAMED
from ctxviz.figures.map.points import Colouring, point_traces
from ctxviz.figures.theme import GREY, PALETTE, Style, new_figure, plain, translucent

_TITLE_HEIGHT = 28
_VERDICTS = {
    "differs": ("Differs", PALETTE[0], "circle"),
    "slight": ("Differs slightly", PALETTE[5], "diamond"),
    "chance": ("Could be chance", GREY, "circle-open"),
}
_MAX_TICKS = 6  # on an axis of time


def ranking_figure(table: pd.DataFrame, score_name: str) -> go.Figure:
    """A row a word with its interval, marked by its `verdict`."""
    rows = np.arange(len(table))
    words = {"tickvals": rows, "ticktext": [_short(word, 24) for word in table["word"]], "tickmode": "array"}
    figure = new_figure(
        height=110 + 21 * len(table),
        showlegend=True,
        meta={"words": table["word"].tolist()},
        xaxis={"title": f"{score_name} (bits)", "showgrid": True, "zeroline": True, "zerolinecolor": GREY},
        yaxis={
            **words,
            "range": [len(table) - 0.4, -0.6],
            "showline": False,
            "showgrid": False,
            "ticks": "",
            "fixedrange": True,
        },
    )
    figure.update_xaxes(range=[min(0, table["low"].min()) - 0.01, max(0.25, table["high"].max()) * 1.03])
    for verdict, (name, colour, symbol) in _VERDICTS.items():
        shown = (table["verdict"] == verdict).to_numpy()
        own = table[shown]
        figure.add_scatter(
            x=own["score"],
            y=rows[shown],
            name=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            error_x=_whiskers(own["score"], own, colour),
            hovertext=[
                f"<b>{plain(row.word)}</b>: {row.score:.2f} ({row.low:.2f} to {row.high:.2f})<br>"
                f"p = {row.p:.2g}, corrected {row.q:.2g}; {row.uses:,} uses"
                for row in own.itertuples()
            ],
            hoverinfo="text",
            unselected={"marker": {"opacity": 1}},
        )
    return figure


def shares_figure(
    table: pd.DataFrame, grouping: Grouping, styles: Mapping[str, Style], names: Mapping[str, str], columns: int
) -> go.Figure:
    """A panel for each sense of `styles`. `table` has a row for each `group` number and `sense`."""
    on_a_line = grouping.ordered and table["group"].nunique() > 2
    columns = min(columns, len(styles))
    figure, axes = _panels([names[sense] for sense in styles], columns, height=170, gap=64 if on_a_line else 84)
    for (sense, style), (x_axis, y_axis) in zip(styles.items(), axes, strict=True):
        own = table[table["sense"] == sense]
        x = np.array(grouping.positions)[own["group"]] if on_a_line else np.arange(len(own))
        labels = [grouping.names[group] for group in own["group"]]
        place = {"xaxis": x_axis, "yaxis": y_axis, "showlegend": False}
        if on_a_line:
            line = {"color": translucent(style.colour, 0.45), "width": 1.5}
            figure.add_scatter(**_broken_at_gaps(x, own["share"]), mode="lines", line=line, hoverinfo="skip", **place)
        figure.add_scatter(
            x=x,
            y=own["share"],
            name=plain(names[sense]),
            mode="markers",
            marker={
                "color": style.colour,
                "symbol": style.symbol,
                "size": 5 + 6 * np.sqrt(own["of"] / own["of"].max()),
            },
            error_y=_whiskers(own["share"], own, style.colour),
            hovertext=[
                f"{plain(label)}: {row.uses:,} of {row.of:,}<br>{row.share:.0%} ({row.low:.0%} to {row.high:.0%})"
                for label, row in zip(labels, own.itertuples(), strict=True)
            ],
            hoverinfo="text",
            cliponaxis=False,
            **place,
        )
        figure.layout[f"xaxis{x_axis[1:]}"].update(_group_axis(x, labels, own["of"], on_a_line=on_a_line))
        first_in_row = axes.index((x_axis, y_axis)) % columns == 0
        scale = {"range": [-0.04, 1.04], "tickformat": ".0%", "dtick": 0.25, "showticklabels": first_in_row}
        figure.layout[f"yaxis{y_axis[1:]}"].update(scale, title="Share of uses" if first_in_row else None)
    return figure


def maps_figure(
    data: Dataset, points: np.ndarray, groups: np.ndarray, names: Sequence[str], colouring: Colouring, columns: int
) -> go.Figure:
    """One plane, drawn once for each group: its uses in colour over the others in grey."""
    present = np.unique(groups)
    columns = math.ceil(len(present) / math.ceil(len(present) / columns))
    titles = [f"{names[group]} ({(groups == group).sum():,})" for group in present]
    figure, axes = _panels(titles, columns, height=330 if len(present) <= 2 else 190, gap=12, gutter=0.012)
    figure.update_layout(legend={"y": 0, "yanchor": "top", "itemsizing": "constant", "tracegroupgap": 0})
    low, high = points.min(axis=0), points.max(axis=0)
    ranges = np.column_stack([low, high]) + np.maximum(high - low, 1e-6)[:, None] * [-0.06, 0.06]
    traces, in_legend = point_traces(data, colouring, min(len(present), 3)), set()
    for group, (x_axis, y_axis) in zip(present, axes, strict=True):
        place = {"xaxis": x_axis, "yaxis": y_axis}
        rest = points[groups != group][:: 1 + len(points) // 600]
        faint = {"color": translucent(GREY, 0.22), "size": 4}
        figure.add_scatter(x=rest[:, 0], y=rest[:, 1], mode="markers", marker=faint, hoverinfo="skip", **place)
        figure.data[-1].showlegend = False
        for rank, (sense, trace) in enumerate(zip(colouring.groups, traces, strict=True)):
            if (own := groups[sense.rows] == group).any():
                x, y = points[sense.rows[own]].T
                mine = {"x": x, "y": y, "ids": trace["ids"][own], "hovertext": trace["hovertext"][own]}
                figure.add_trace(trace | mine | place | {"showlegend": rank not in in_legend, "legendrank": rank + 1})
                in_legend.add(rank)
        figure.layout[f"xaxis{x_axis[1:]}"].update(FRAMED, range=ranges[0])
        figure.layout[f"yaxis{y_axis[1:]}"].update(FRAMED, range=ranges[1])
    narrow = {"narrow_columns": 2 if len(present) > 2 else 1}
    return figure.update_layout(showlegend=True, height=figure.layout.height + 30, meta=narrow)


def _panels(
    titles: Sequence[str], columns: int, *, height: int, gap: int, gutter: float = 0.035
) -> tuple[go.Figure, list[tuple[str, str]]]:
    """A figure with a titled panel for each, `gap` pixels above the next row's title, and the panels' axes."""
    rows = math.ceil(len(titles) / columns)
    down = rows * (height + gap + _TITLE_HEIGHT) - gap - _TITLE_HEIGHT
    figure = new_figure(height=down + _TITLE_HEIGHT + gap, margin={"t": _TITLE_HEIGHT, "b": gap})
    width, axes = (1 - gutter * (columns - 1)) / columns, []
    for number, title in enumerate(titles):
        suffix = str(number + 1) if number else ""
        left = number % columns * (width + gutter)
        top = 1 - number // columns * (height + gap + _TITLE_HEIGHT) / down
        figure.layout[f"xaxis{suffix}"] = {"domain": [left, min(1, left + width)], "anchor": f"y{suffix}"}
        figure.layout[f"yaxis{suffix}"] = {"domain": [max(0, top - height / down), top], "anchor": f"x{suffix}"}
        above = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False}
        figure.add_annotation(text=f"<b>{_short(title, max(20, min(44, 108 // columns)))}</b>", x=left, y=top, **above)
        axes.append((f"x{suffix}", f"y{suffix}"))
    return figure, axes


def _group_axis(x: np.ndarray, labels: list[str], sizes: pd.Series, *, on_a_line: bool) -> dict[str, Any]:
    if on_a_line and np.ptp(x) >= _MAX_TICKS:  # whole years or numbers, which need no names
        return {"tickformat": "d", "nticks": _MAX_TICKS, "tickangle": 0}
    step = math.ceil(len(x) / 4) if on_a_line else 1
    counted = [f"<br>n = {size:,}" if len(x) <= 4 else "" for size in sizes]
    ticks = [_short(label, 16) + count for label, count in zip(labels, counted, strict=True)]
    axis = {"tickmode": "array", "tickvals": x[::step], "ticktext": ticks[::step]}
    return axis if on_a_line else axis | {"range": [-0.5, len(x) - 0.5]}


def _broken_at_gaps(x: np.ndarray, y: pd.Series) -> dict[str, np.ndarray]:
    """No line crosses a stretch without data."""
    gaps = np.flatnonzero(np.diff(x) > 2.5 * np.median(np.diff(x))) + 1
    return {"x": np.insert(x.astype(float), gaps, np.nan), "y": np.insert(y.to_numpy(float), gaps, np.nan)}


def _whiskers(values: pd.Series, table: pd.DataFrame, colour: str) -> dict[str, Any]:
    above, below = table["high"] - values, values - table["low"]
    return {"array": above, "arrayminus": below, "color": translucent(colour, 0.6), "thickness": 1.6, "width": 0}


def _short(text: str, longest: int) -> str:
    return plain(text if len(text) <= longest else text[: longest - 1].rstrip() + ELLIPSIS)
