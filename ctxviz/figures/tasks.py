"""The figures of a task model: its variants' scores, the learned weights, and scores by the amount of data.

Tables of scores have a row for each task and variant, whose `source` is "measured" or "quoted". `headings` names the
variants that are drawn.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ctxviz.analysis.tasks.outcomes import TRIVIAL
from ctxviz.analysis.tasks.variants import AT_BOTH, AT_INPUT, AT_OUTPUT, BASELINE, NEAR_AVERAGE
from ctxviz.figures.curves import Curve, CurvePanel, panels_figure
from ctxviz.figures.theme import GREY, PALETTE, SEQUENTIAL, Style, new_figure, plain, translucent

_STYLES = {
    TRIVIAL: Style(GREY, "x-thin"),
    BASELINE.name: Style(PALETTE[1], "square"),
    AT_INPUT.name: Style(PALETTE[0], "circle"),
    NEAR_AVERAGE.name: Style(PALETTE[2], "diamond"),
    AT_BOTH.name: Style(PALETTE[6], "hexagon"),
    AT_OUTPUT.name: Style(PALETTE[4], "triangle-up"),
}
_LINE, _QUOTED_LINE, _GAP, _HEADING = 26, 9, 12, 34  # pixels: for a variant, between tasks, and above the quoted ones
_NUMBER = 12  # pixels for the score above a dot
_LONGEST_NAME = 22  # characters on an axis


def scores_figure(table: pd.DataFrame, headings: Mapping[str, str], quotation: str) -> go.Figure:
    figure = _dot_rows(table, "score", headings, quotation, ".1f")
    return figure.update_layout(xaxis_title_text="Score (accuracy or F1), %")


def changes_figure(table: pd.DataFrame, headings: Mapping[str, str], quotation: str, axis_title: str) -> go.Figure:
    figure = _dot_rows(table, "change", headings, quotation, "+.1f")
    zero = {"zeroline": True, "zerolinecolor": GREY, "zerolinewidth": 1.5, "rangemode": "tozero"}
    return figure.update_layout(xaxis={"title": {"text": axis_title}, **zero})


def _dot_rows(table: pd.DataFrame, column: str, headings: Mapping[str, str], quotation: str, digits: str) -> go.Figure:
    """A row a task and a line in it for each variant. The vertical axis is in pixels, so rows keep their height."""
    rows = table[table["variant"].isin(list(headings))].copy()
    ticks, bottom, quoted_from = {}, 0.0, 0.0
    for (source, task), own in rows.groupby(["source", "task"], sort=False):
        if source == "quoted" and not quoted_from:
            quoted_from, bottom = bottom, bottom + _HEADING - _GAP / 2
        # Published scores have no interval, so they can share a line.
        line = _LINE if source == "measured" else _QUOTED_LINE * (column == "change")
        height = max(line * len(own), _QUOTED_LINE + 2) + _GAP
        ticks[bottom + height / 2] = _axis_name(str(task))
        middle = bottom + height / 2 + _NUMBER / 2 * (source == "measured")
        rows.loc[own.index, "y"] = middle + line * (np.arange(len(own)) - (len(own) - 1) / 2)
        bottom += height
    figure = new_figure(height=round(bottom) + 110)
    for (source, variant), own in rows.groupby(["source", "variant"], sort=False):
        figure.add_trace(_dots(own, column, headings[str(variant)], _STYLES[str(variant)], digits, str(source)))
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": quoted_from, "y1": bottom}
    figure.add_shape(type="rect", layer="below", fillcolor=translucent(GREY, 0.12), line_width=0, **across)
    corner = {"xref": "paper", "x": 0, "xanchor": "left", "xshift": 4, "y": quoted_from + 3, "yanchor": "top"}
    figure.add_annotation(text=f"<i>{quotation}</i>", font_size=12, showarrow=False, **corner)
    names = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "ticks": "", "ticklabelstandoff": 6}
    return figure.update_layout(xaxis={"showgrid": True}, yaxis={"range": [bottom, 0], "showgrid": False, **names})


def _dots(rows: pd.DataFrame, column: str, name: str, style: Style, digits: str, source: str) -> go.Scatter:
    values, lows, highs = (rows[f"{column}{end}"] for end in ("", "_low", "_high"))
    said = [
        f"{plain(task)} · {name}: {value:{digits}}"
        + (" (quoted)" if source == "quoted" else f" [{low:{digits}}, {high:{digits}}]")
        for task, value, low, high in zip(rows["task"], values, lows, highs, strict=True)
    ]
    marker = {"symbol": style.symbol, "size": 8, "color": style.colour, "line": {"color": style.colour, "width": 1.6}}
    dots = go.Scatter(x=values.tolist(), y=rows["y"].tolist(), name=name, legendgroup=name, marker=marker)
    dots.update(hovertext=said, hoverinfo="text", cliponaxis=False)
    if source == "quoted":
        return dots.update(mode="markers", marker_symbol=f"{style.symbol}-open", showlegend=False)
    arms = {"array": (highs - values).tolist(), "arrayminus": (values - lows).tolist(), "width": 0, "thickness": 2}
    return dots.update(
        mode="markers+text",
        error_x={"color": style.colour, **arms},
        text=[f"{value:{digits}}".replace("-", "−") for value in values],
        textposition="top center",
        textfont={"size": 12},
    )


def _axis_name(name: str) -> str:
    """Shortened in the middle, since the end names the column."""
    half = _LONGEST_NAME // 2
    return plain(name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}")


def weights_figure(table: pd.DataFrame) -> go.Figure:
    """Tasks x layers, once for each place of the mix, one above the other."""
    places = dict(list(table.groupby("place", sort=False)))
    layers, tasks = table["layer"].nunique(), table["task"].unique().tolist()
    each, between = 38 * len(tasks), 34
    total = len(places) * (each + between) - between
    figure = new_figure(height=total + 100)
    bare = {"showline": False, "showgrid": False, "ticks": "", "fixedrange": True}
    for i, (place, rows) in enumerate(places.items()):
        number, top = str(i + 1) if i else "", 1 - i * (each + between) / total
        said = [
            f"{plain(row.task)}, layer {row.layer}: {row.weight:.1%} [{row.weight_low:.1%}, {row.weight_high:.1%}]"
            for row in rows.itertuples()
        ]
        figure.add_heatmap(
            z=(100 * rows["weight"].to_numpy().reshape(-1, layers)).tolist(),
            hovertext=np.reshape(said, (-1, layers)).tolist(),
            hoverinfo="text",
            texttemplate="%{z:.0f}",
            coloraxis="coloraxis",
            yaxis=f"y{number}",
            xgap=2,
            ygap=2,
        )
        figure.layout[f"yaxis{number}"] = bare | {
            "domain": [max(0.0, top - each / total), top],
            "range": [len(tasks) - 0.5, -0.5],
            "tickvals": list(range(len(tasks))),
            "ticktext": [_axis_name(task) for task in tasks],
            "ticklabelstandoff": 6,
        }
        above = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": top, "yanchor": "bottom"}
        figure.add_annotation(text=f"<b>Weights at the {place}, %</b>", showarrow=False, **above)
    return figure.update_layout(
        xaxis=bare
        | {"anchor": f"y{len(places)}", "title": {"text": "Layer"}, "dtick": 1 + layers // 26, "tickangle": 0},
        coloraxis={"colorscale": SEQUENTIAL, "cmin": 0, "cmax": 100 * table["weight"].max(), "showscale": False},
    )


def size_figure(table: pd.DataFrame, headings: Mapping[str, str]) -> go.Figure:
    """A panel a task, with the number of training examples on a logarithmic axis."""
    tasks = dict(list(table.groupby("task", sort=False)))
    panels = [
        CurvePanel(
            str(task), [_curve(rows, variant, name) for variant, name in headings.items()], x_title="Training examples"
        )
        for task, rows in tasks.items()
    ]
    figure = panels_figure(panels)
    hover = "%{fullData.name}: %{y:.1f} with %{x:,d} examples<extra></extra>"
    figure.update_traces(hovertemplate=hover, selector={"mode": "lines+markers"})
    for number, rows in enumerate(tasks.values(), 1):
        suffix = str(number) if number > 1 else ""
        sizes = rows["examples"].unique().tolist()
        ticks = {"tickmode": "array", "tickvals": sizes, "tickformat": ",d", "tickangle": 0}
        figure.layout[f"xaxis{suffix}"].update(type="log", **ticks)
        metric = rows["metric"].iloc[0]
        figure.layout[f"yaxis{suffix}"].update(title={"text": f"{metric[0].upper()}{metric[1:]}, %"})
    return figure


def _curve(table: pd.DataFrame, variant: str, name: str) -> Curve:
    rows = table[table["variant"] == variant]
    if variant == TRIVIAL:
        return Curve(name, rows["examples"].astype(int), rows["score"], Style(GREY, "x"), dash="dot")
    band = rows[["score_low", "score_high"]].to_numpy().T
    return Curve(name, rows["examples"].astype(int), rows["score"], _STYLES[variant], band=band)
