"""Clickable heatmaps of a measure: words x layers, and heads x layers."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ctxviz.figures.curves import axis_names, columns, panel_title
from ctxviz.figures.theme import GREY, SEQUENTIAL, new_figure, plain

_MOST_COLUMNS_WITH_NUMBERS = 16
_OUTLINE = "#d55e00"
_BARE_AXIS = {"showline": False, "showgrid": False, "ticks": "", "fixedrange": True}


class HeatmapPanel(NamedTuple):
    """`values` has the row labels as its index, and consecutive whole numbers as its columns."""

    title: str
    values: pd.DataFrame
    outlined: Collection[tuple[int, int]] = ()  # cells, by row label and column


def words_heatmap(panels: Sequence[HeatmapPanel], measure_name: str) -> go.Figure:
    """Words x layers. All panels have the same words, and a clicked point's `y` is a position among them."""
    figure = _heatmaps(panels, measure_name, "{row}: {value:.3f} at layer {column}", row_height=21)
    figure.update_yaxes(showticklabels=False)
    return figure.update_layout(meta={"words": panels[0].values.index.tolist()}, yaxis_showticklabels=True)


def heads_heatmap(panels: Sequence[HeatmapPanel], measure_name: str) -> go.Figure:
    """Each panel has a row a layer, and is drawn with the layers across, as on Compare. Colours run from chance to 1.

    A clicked point's `customdata` is its panel, its layer's position and its head.
    """
    turned = [HeatmapPanel(title, values.T, [cell[::-1] for cell in outlined]) for title, values, outlined in panels]
    figure = _heatmaps(turned, measure_name, "Layer {column}, head {row}: {value:.3f}", row_height=27)
    figure.update_xaxes(side="bottom")
    for panel, axis in zip(panels, figure.select_xaxes(), strict=True):
        if panel.outlined:  # an exported figure has no sentence above it
            axis.title.text = f"Layer (outlined: {'the best' if len(panel.outlined) == 1 else 'tied for best'})"
    return figure.update_layout(coloraxis={"cmin": 0.5, "cmax": 1}, yaxis_title_text="Head")


def _heatmaps(panels: Sequence[HeatmapPanel], measure_name: str, hover: str, row_height: int) -> go.Figure:
    with_numbers = sum(panel.values.shape[1] for panel in panels) <= _MOST_COLUMNS_WITH_NUMBERS
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    traces = []
    for i, (panel, domain) in enumerate(zip(panels, columns(len(panels)), strict=True)):
        x, y = axis_names(i + 1)
        names, numbers = panel.values.index.tolist(), panel.values.columns.tolist()
        labels = [plain(name) for name in names]
        values = panel.values.to_numpy(float)
        cells = [(row, column) for row in range(len(labels)) for column in range(len(numbers))]
        heat = {
            "type": "heatmap",
            "z": values.tolist(),
            "x": numbers,
            "y": list(range(len(labels))),
            "coloraxis": "coloraxis",
            "texttemplate": "%{z:.2f}" if with_numbers else "",
            "xgap": 1,
            "ygap": 1,
            "hoverinfo": "skip",
        }
        # Plotly reports no clicks on a heatmap, so invisible markers lie over its cells.
        cells = [cell for cell in cells if np.isfinite(values[cell])]
        markers = {
            "type": "scatter",
            "x": [numbers[column] for _, column in cells],
            "y": [row for row, _ in cells],
            "customdata": [[i, column, names[row]] for row, column in cells],
            "text": [hover.format(row=labels[r], column=numbers[c], value=values[r, c]) for r, c in cells],
            "mode": "markers",
            "marker": {"size": 22, "symbol": "square", "opacity": 0, "color": GREY},
            "hovertemplate": "%{text}<extra></extra>",
        }
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in (heat, markers)]
        layout[f"xaxis{x[1:]}"] = _BARE_AXIS | {
            "domain": domain,
            "anchor": y,
            "title": {"text": "Layer"},
            "side": "top" if len(panels) == 1 else "bottom",
            "tickangle": 0,
            "tickfont": {"size": 12},
            "dtick": 1 if with_numbers else 2,
            "range": [numbers[0] - 0.5, numbers[-1] + 0.5],
        }
        layout[f"yaxis{x[1:]}"] = _BARE_AXIS | {
            "anchor": x,
            "tickvals": list(range(len(labels))),
            "ticktext": labels,
            "range": [len(labels) - 0.5, -0.5],
            "ticklabelstandoff": 6,
        }
        if len(panels) > 1:
            layout["annotations"].append(panel_title(panel.title, domain[0]))
        layout["shapes"] += [_outline(x, y, panel.values.index.get_loc(row), column) for row, column in panel.outlined]
    colour_bar = {"title": {"text": measure_name, "side": "right"}, "thickness": 12, "outlinewidth": 0}
    return new_figure(
        traces,
        height=max(240, 80 + row_height * max(len(panel.values) for panel in panels)),
        showlegend=False,
        hoverdistance=80,
        coloraxis={"colorscale": SEQUENTIAL, "colorbar": colour_bar},
        **layout,
    )


def _outline(x: str, y: str, row: Any, column: int) -> dict[str, Any]:
    corners = {"x0": column - 0.46, "x1": column + 0.46, "y0": row - 0.44, "y1": row + 0.44}
    return {"type": "rect", "xref": x, "yref": y, "line": {"color": _OUTLINE, "width": 2}, **corners}
