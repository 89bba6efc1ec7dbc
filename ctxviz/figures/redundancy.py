"""Sites x sites heatmaps of how alike two sites' representations are."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ctxviz.figures.theme import SEQUENTIAL, new_figure, plain
from ctxviz.models.sites import Site

_MEASURES = {"cka": "Alike in layout (linear CKA)", "rsa": "Alike in ranking pairs (RSA)"}
_MOST_TICKS = 3  # for each sub-layer


def redundancy_figure(
    table: pd.DataFrame, down: Sequence[Site], across: Sequence[Site], names: tuple[str, str]
) -> go.Figure:
    """A heatmap for each measure. The sites come grouped by sub-layer, and each group is set apart."""
    figure = new_figure(height=450)
    indexed = table.set_index(["layer1", "sublayer1", "layer2", "sublayer2"])
    rows, columns = _with_gaps(down), _with_gaps(across)
    for i, (measure, title) in enumerate(_MEASURES.items()):
        values = indexed[measure].to_dict()
        number = "2" if i else ""
        figure.add_heatmap(
            z=[[values[*one, *other] if one and other else None for other in columns] for one in rows],
            text=[[f"{one} and {other}" for other in columns] for one in rows],
            xaxis=f"x{number}",
            yaxis=f"y{number}",
            coloraxis="coloraxis",
            hoverongaps=False,
            hovertemplate=f"%{{text}}<br>{title} %{{z:.3f}}<extra></extra>",
        )
        domain = [0.55 * i, 0.55 * i + 0.45]
        figure.layout[f"xaxis{number}"] = _axis(columns, names[1]) | {
            "domain": domain,
            "anchor": f"y{number}",
        }
        figure.layout[f"yaxis{number}"] = _axis(rows, "" if i else names[0]) | {"anchor": f"x{number}"}
        above = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
        figure.add_annotation(text=f"<b>{title}</b>", xref="paper", x=sum(domain) / 2, xanchor="center", **above)
        for sublayer, middle in _middles(columns).items():
            below = {"yref": "paper", "y": 0, "yanchor": "top", "yshift": -22, "showarrow": False}
            figure.add_annotation(text=sublayer, xref=f"x{number}", x=middle, **below)
        for sublayer, middle in _middles(rows).items():
            beside = {"xref": f"x{number} domain", "x": 0, "xanchor": "right", "xshift": -22, "showarrow": False}
            figure.add_annotation(text=sublayer, yref=f"y{number}", y=middle, textangle=-90, **beside)
    lowest = min(0.0, float(table["rsa"].min()))
    colours = {
        "colorscale": SEQUENTIAL,
        "cmin": lowest,
        "cmax": 1,
        "colorbar": {"thickness": 12, "outlinewidth": 0},
    }
    return figure.update_layout(coloraxis=colours, margin={"t": 26, "l": 50, "b": 48})


def _with_gaps(sites: Sequence[Site]) -> list[Site | None]:
    spaced: list[Site | None] = []
    for site in sites:
        if (last := spaced and spaced[-1]) and site.layer <= last.layer:
            spaced.append(None)
        spaced.append(site)
    return spaced


def _middles(sites: Sequence[Site | None]) -> dict[str, float]:
    places: dict[str, list[int]] = {}
    for place, site in enumerate(sites):
        if site and site.layer:
            places.setdefault(site.sublayer, []).append(place)
    return {sublayer: (found[0] + found[-1]) / 2 for sublayer, found in places.items()}


def _axis(sites: Sequence[Site | None], name: str) -> dict[str, Any]:
    step = max(1, max(site.layer for site in sites if site) // _MOST_TICKS)
    ticks = {place: site.layer for place, site in enumerate(sites) if site and site.layer and site.layer % step == 0}
    return {
        "title": {"text": plain(name), "standoff": 22},
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
        "tickfont": {"size": 12},
        "tickangle": 0,
        "showgrid": False,
        "showline": False,
    }
