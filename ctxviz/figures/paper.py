"""Figures 1 and 2 and Table 1 of Vijayakumar et al. (2023), with measured values beside the published ones."""

import pandas as pd
import plotly.graph_objects as go

from ctxviz.figures.curves import MEASURE_NAMES
from ctxviz.figures.probes import add_lines, layer_axis
from ctxviz.figures.theme import new_figure, sublayer_style
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.models.sites import PAPER_SUBLAYERS

MEASURES = {
    "sublayersim": MEASURE_NAMES["sublayersim"],
    "sublayersim_preceding": "The same for the preceding word",
    "wesim": MEASURE_NAMES["wesim"],
    "l2_joint_pca": "Distance (squared L2), one PCA for both sentences",
    "l2_separate_pca": "Distance (squared L2), a PCA for each sentence",
}
_PANELS = {
    "sublayersim": f"1. {MEASURE_NAMES['sublayersim']}",
    "wesim": f"2. {MEASURE_NAMES['wesim']}",
    "sublayersim_preceding": "Control: the preceding word",
}


def paper_figure(layers: pd.DataFrame, means: pd.DataFrame) -> go.Figure:
    figure = new_figure(height=340, legend={"y": 1.12})
    depth = int(layers["layer"].max())
    for i, (measure, title) in enumerate(_PANELS.items()):
        number = str(i + 1) if i else ""
        axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        domain = [0.355 * i, 0.355 * i + 0.29]
        ticks = {"dtick": max(1, depth // 6), "domain": domain, "anchor": axes["yaxis"]}
        figure.layout[f"xaxis{number}"] = layer_axis(depth) | ticks
        scale = {"matches": "y"} if measure == "sublayersim_preceding" else {}
        figure.layout[f"yaxis{number}"] = {"anchor": axes["xaxis"], **scale}
        above = {"xref": "paper", "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
        figure.add_annotation(text=f"<b>{title}</b>", x=domain[0], xanchor="left", **above)
        add_lines(figure, layers, measure, PAPER_SUBLAYERS, legend=i == 0, digits=3, **axes)
        for row in means[means["measure"] == measure].dropna(subset="published").itertuples():
            figure.add_scatter(
                x=[1, depth],
                y=[row.published] * 2,
                mode="lines",
                line={"color": sublayer_style(row.sublayer).colour, "dash": "dash", "width": 1.2},
                legendgroup=row.sublayer,
                showlegend=False,
                hovertemplate="The paper’s mean: %{y:.3f}<extra></extra>",
                **axes,
            )
    return figure.update_layout(yaxis_title_text="Likeness (cosine)")


def paper_table(means: pd.DataFrame) -> TypesetTable:
    blocks = []
    for measure, rows in means.groupby("measure", sort=False):
        sources = {"here": rows["measured"], "paper": rows["published"].dropna().reindex(rows.index)}
        lines = [(Cell(name), *map(_number, values)) for name, values in sources.items() if values.notna().any()]
        if lines:
            blocks.append(((Cell(MEASURES[measure], rows=len(lines)), *lines[0]), *lines[1:]))
    header = (Cell("Mean over layers", columns=2), *(Cell(name, number=True) for name in PAPER_SUBLAYERS))
    return TypesetTable(header, tuple(blocks))


def _number(value: float) -> Cell:
    return Cell("–" if pd.isna(value) else f"{value:.3f}", number=True)
