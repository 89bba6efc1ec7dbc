"""A plane as it is shown and described: turned, with its arrows, its titles and its reading."""

from collections.abc import Sequence

import numpy as np

from ctxviz.analysis.projection.arrows import Arrow, ContextWords, loading_arrows, word_arrows
from ctxviz.analysis.projection.plane import UMAP_FEWEST, UMAP_MOST, Method, Plane
from ctxviz.figures.map.figure import Panel
from ctxviz.models.sites import Site


def panel_of(
    site: Site, plane: Plane, turn: np.ndarray, typed: np.ndarray, arrows: Sequence[Arrow], *, alone: bool
) -> Panel:
    axes = []
    if plane.components is not None:
        axes = [
            Arrow(
                f"PC{i + 1} {share:.0%}", turn[i], f"Principal component {i + 1}: {share:.1%} of the variance"
            )
            for i, share in enumerate(plane.components.explained)
            if share
        ]
    facts = []
    if plane.distinct < len(plane.points) and (alone or not plane.kept):
        facts.append(f"{plane.distinct:,} distinct" if plane.distinct > 1 else "all alike")
    if plane.kept:
        method = "UMAP" if plane.components is None else "PCA"
        facts.append(f"{method} keeps {plane.kept.share:.0%}{' of neighbours' * alone}")
    return Panel(
        title=f"Layer {site.layer} · {site.sublayer}",
        subtitle=" · ".join(facts),
        points=plane.points @ turn,
        typed=typed @ turn,
        axes=axes,
        arrows=[arrow._replace(tip=arrow.tip @ turn) for arrow in arrows],
    )


def arrows_of(plane: Plane, words: ContextWords | None, loadings: bool, most: int) -> list[Arrow]:
    if words is not None:
        return word_arrows(plane.points, words, most)
    return loading_arrows(plane.components, most) if loadings and plane.components else []


def reading(subject: str, sites: Sequence[Site], planes: Sequence[Plane]) -> str:
    site, plane = sites[-1], planes[-1]
    where = f"layer {site.layer} ({site.sublayer})"
    if plane.distinct == 1:
        return (
            f"All {len(plane.points):,} uses of {subject} have the same vector at {where}, "
            "so they lie on one point. Try another layer, other sentences, or a model that reads the context."
        )
    facts = []
    if plane.components is not None:
        facts.append(f"holds {sum(plane.components.explained):.0%} of the variance")
    if kept := plane.kept:
        nearest = f"{kept.k} nearest neighbours" if kept.k > 1 else "nearest neighbour"
        facts.append(f"keeps {kept.share:.0%} of a use's {nearest} (chance: {_percent(kept.chance)})")
    return (
        f"Each point is a use of {subject}, near those that the model reads alike; "
        f"at {where} the plane {' and '.join(facts)}."
    )


def plane_notes(method: Method, planes: Sequence[Plane]) -> list[str]:
    plane, notes = planes[-1], []
    if 1 < plane.distinct < len(plane.points):
        notes.append(
            f"The {len(plane.points):,} uses have {plane.distinct:,} distinct vectors here; copies share a point."
        )
    if method == "umap" and any(other.components and other.distinct > 1 for other in planes):
        notes.append(f"UMAP needs {UMAP_FEWEST} distinct vectors, so PCA stands in here.")
    if plane.components is None and plane.distinct > UMAP_MOST:
        notes.append(
            f"UMAP laid out a sample of {UMAP_MOST:,} uses; the others stand among their nearest in it."
        )
    return notes


def axes_note(plane: Plane) -> str:
    if plane.components is None:
        return "UMAP's axes mean nothing, and neither do the sizes of its clusters or the gaps between them."
    return (
        "Each layer is turned and scaled to face the next; the grey lines are its own principal components."
    )


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
