"""Compare's paths section: each target's vectors at successive layers, projected to a plane by PCA."""

import numpy as np
import pandas as pd

from ctxviz.analysis.paths import joint_plane, layer_stack
from ctxviz.figures.paths import PathPanel, paths_figure
from ctxviz.figures.theme import category_styles
from ctxviz.models.sites import sublayers_of
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.typed import LETTERS


def paths(comparison: Comparison) -> Result:
    """Unless others are asked for, of the chosen site's sub-layer, which by default is `output`."""
    sites, first, second, chosen = comparison.info.sites, comparison.first, comparison.second, comparison.chosen
    offered = sublayers_of(sites)
    own = comparison.site.sublayer if comparison.site.layer else "output"
    asked = comparison.view.sublayer if comparison.view.planes == "sublayer" else ()
    sublayers = [name for name in offered if name in asked] or [own]
    shown = np.unique([first[chosen], second[chosen]])
    planes, tables = [], []
    for sublayer in sublayers:
        layers = [site.layer for site in sites if site.sublayer == sublayer]
        points, explained = joint_plane(layer_stack(comparison.vectors, sublayer))
        distances = ((points[first] - points[second]) ** 2).sum(axis=-1)
        planes.append(PathPanel(sublayer, layers, points[shown], explained, distances[chosen].mean(axis=0)))
        for name, one, other, distance in zip(comparison.names, first, second, distances, strict=True):
            (x1, y1), (x2, y2) = points[one].T, points[other].T
            ends = {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "squared_l2": distance}
            tables.append(pd.DataFrame({"layer": layers, "sublayer": sublayer, "pair": name, **ends}))
    names = [f"{letter}: {line}" for letter, line in zip(LETTERS, comparison.lines(context=14), strict=False)]
    styles = category_styles(names)
    lowest, *higher = planes[-1].layers
    drawn = f"Each line follows one target from layer {lowest} to {higher[-1]}" if higher else "Each point is a target"
    finding = (
        f"They coincide: {comparison.why_identical}."
        if comparison.verdict == "identical"
        else "Any two contexts pull them apart, whether or not the senses differ."
    )
    notes = [
        "A plane is one PCA over all these sentences and layers. It mostly shows what changes from layer to layer, so "
        "targets can differ more than it shows, and distances in different planes do not compare."
    ]
    if {"attention", "activation"} & set(sublayers):
        notes.append("Each layer's attention and activation have axes of their own, so their paths are tangles.")
    return Result(
        title="Paths through the layers",
        summary=f"{drawn}. {finding}",
        table=pd.concat(tables, ignore_index=True),
        figure=paths_figure(planes, {names[use]: styles[names[use]] for use in shown}),
        notes=tuple(notes),
    )
