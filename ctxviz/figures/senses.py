"""Figures of the Senses page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ctxviz.figures.theme import GRID, PALETTE, Style, new_figure, plain, sublayer_style, translucent

_LONGEST_TICK = 28
_PATTERNS = ("", "/", ".", "\\", "x", "-", "+", "|")


def _categories(names: pd.Index) -> dict[str, Any]:
    """An axis by position: Plotly would take names such as 1 or 1990 for numbers."""
    short = [name if len(name) <= _LONGEST_TICK else f"{name[: _LONGEST_TICK - 1]}…" for name in map(str, names)]
    return {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": [plain(name) for name in short]}


def contingency_figure(counts: pd.DataFrame) -> go.Figure:
    """A row a cluster and a column a sense, shaded by the share of the row so that small clusters show."""
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    bare = {"showgrid": False, "showline": False, "ticks": "", "fixedrange": True}
    figure = new_figure(
        height=110 + 38 * len(counts),
        xaxis={**_categories(counts.columns), **bare, "side": "top", "title": "The data's senses"},
        yaxis={**_categories(counts.index), **bare, "autorange": "reversed"},
    )
    figure.add_heatmap(
        z=shares.to_numpy(),
        zmin=0,
        zmax=1,
        colorscale=[(0, translucent(PALETTE[0], 0.05)), (1, translucent(PALETTE[0], 0.6))],
        showscale=False,
        xgap=3,
        ygap=3,
        text=[[f"{plain(row)}, {plain(sense)}: {counts.at[row, sense]:,}" for sense in counts] for row in counts.index],
        hovertemplate="%{text} (%{z:.0%} of the cluster)<extra></extra>",
    )
    rows, columns = counts.to_numpy().nonzero()
    numbers = [f"{count:,}" for count in counts.to_numpy()[rows, columns]]
    figure.add_scatter(x=columns, y=rows, text=numbers, mode="text", hoverinfo="skip", showlegend=False)
    figure.update_xaxes(range=[-0.5, counts.shape[1] - 0.5])
    figure.update_yaxes(range=[len(counts) - 0.5, -0.5], autorange=False)
    return figure


def ari_figure(table: pd.DataFrame) -> go.Figure:
    figure = new_figure(
        height=320,
        xaxis={"title": "Layer", "dtick": 1 if table["layer"].max() <= 24 else 4},
        yaxis={"title": "Agreement (ARI)", "range": [min(0, table["ari"].min()) - 0.03, 1.03]},
    )
    for sublayer, rows in table.groupby("sublayer", sort=False):
        style = sublayer_style(str(sublayer))
        figure.add_scatter(
            x=rows["layer"],
            y=rows["ari"],
            customdata=rows["clusters"],
            name=str(sublayer),
            mode="lines+markers",
            line={"color": style.colour},
            marker={"symbol": style.symbol, "size": 8},
            hovertemplate="Layer %{x}: agreement %{y:.2f}, %{customdata:.0f} clusters",
        )
    return figure


def shares_figure(counts: pd.DataFrame, styles: Mapping[str, Style], by: str) -> go.Figure:
    """A stacked bar for each row of `counts`, whose columns are senses."""
    totals = counts.sum(axis=1)
    axis = _categories(counts.index)
    # A bar of one use looks like a bar of a hundred.
    axis["ticktext"] = [f"{name}<br>n = {total:,}" for name, total in zip(axis["ticktext"], totals, strict=True)]
    names = [plain(name) for name in counts.index]
    figure = new_figure(
        height=340,
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={**axis, "title": plain(by)},
        yaxis={"title": "Share of labelled uses", "tickformat": ".0%", "range": [0, 1]},
    )
    for number, sense in enumerate(counts):
        figure.add_bar(
            x=list(range(len(counts))),
            y=counts[sense] / totals,
            name=plain(sense),
            marker={
                "color": styles[sense].colour,
                "line": {"color": GRID, "width": 1},
                "pattern": {"shape": _PATTERNS[number // len(PALETTE) % len(_PATTERNS)]},
            },
            hovertext=[
                f"{name}: {n:,} of {total:,}" for name, n, total in zip(names, counts[sense], totals, strict=True)
            ],
            hovertemplate="%{hovertext}",
        )
    return figure
