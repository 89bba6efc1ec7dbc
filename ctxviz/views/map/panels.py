"""Makes a map's panels from its projections: rotated points with their titles, axes and arrows."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ctxviz.analysis.projection.arrows import Arrow, context_words, loading_arrows, word_arrows
from ctxviz.analysis.projection.layer_projections import LayerProjections
from ctxviz.analysis.projection.plane import Projection
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.map.figure import MapPanel
from ctxviz.models.sites import Site
from ctxviz.views.map import wording
from ctxviz.views.map.projection_set import Frames, ProjectionSet

_context_words = lru_cache(maxsize=8)(context_words)


def panels_of(
    projections: ProjectionSet,
    frames: Frames,
    stages: Sequence[np.ndarray],
    typed_vectors: Vectors | None,
    arrows: str,
    seed: int,
) -> dict[int, list[MapPanel]]:
    """Each layer's panels, one for each of its sites in `frames`.

    `typed_vectors`, those of typed sentences, are placed in the existing projections. A `rotation` is the
    (2, 2) orthogonal matrix that aligns a projection with the adjacent layer's.
    """
    alone, rotations = len(projections.sites) == 1, projections.rotations(frames, stages)
    most_arrows = 8 if alone else 4

    def arrows_on(plane: Projection) -> Sequence[Arrow]:
        if arrows == "words":
            return word_arrows(plane.points, _context_words(projections.vectors.data, seed), most_arrows)
        return loading_arrows(plane.components, most_arrows) if arrows == "loadings" and plane.components else []

    def panel(layers: LayerProjections, site: Site, rotation: np.ndarray) -> MapPanel:
        plane = layers.plane(site)
        return MapPanel(
            title=wording.panel_title(site, layers.head),
            subtitle=_subtitle(plane, alone=alone),
            points=plane.points @ rotation,
            typed=layers.placed(typed_vectors, site) @ rotation if typed_vectors else np.empty((0, 2)),
            axes=_axes(plane, rotation),
            arrows=[arrow._replace(tip=arrow.tip @ rotation) for arrow in arrows_on(plane)],
        )

    return {
        layer: [
            panel(layers, site, rotation[site])
            for layers, site, rotation in zip(projections.by_panel, sites, rotations, strict=True)
        ]
        for layer, sites in frames.items()
    }


def _axes(plane: Projection, rotation: np.ndarray) -> list[Arrow]:
    return [
        Arrow(f"PC{i + 1} {share:.0%}", rotation[i])
        for i, share in enumerate(plane.components.explained if plane.components else ())
        if share
    ]


def _subtitle(plane: Projection, *, alone: bool) -> str:
    facts = []
    if plane.distinct < len(plane.points) and (alone or not plane.kept):
        facts.append(f"{plane.distinct:,} distinct" if plane.distinct > 1 else "all alike")
    if plane.kept:
        method = "UMAP" if plane.components is None else "PCA"
        facts.append(f"{method} keeps {plane.kept.share:.0%}{' of neighbours' * alone}")
    return " · ".join(facts)
