"""A map's titles, summary sentence, notes and legend text."""

import math
from collections.abc import Sequence

from ctxviz.analysis.projection.plane import UMAP_FEWEST, UMAP_MOST, Method, Projection
from ctxviz.data.dataset import Dataset
from ctxviz.figures.map.figure import TRAIL, MapFigure
from ctxviz.models.sites import Site
from ctxviz.views.sense_space import SENSE_SPACE
from ctxviz.views.senses.tags.columns import TAG

_LOPSIDED = 0.7  # a first component's share of the variance, among many distinct vectors
_TELLING = 0.15  # a share of neighbours kept is telling at twice that of chance, or so far above it
_ARROWS = {
    "words": "An arrow points the way along which a context word correlates most, and is as long as that correlation",
    "loadings": "An arrow is one dimension of the vectors, as long as its loading on the plane",
}


def title(data: Dataset) -> str:
    words = data.uses["word"].unique()
    return f"{len(data):,} uses of " + (f"“{words[0]}”" if len(words) == 1 else f"{len(words):,} words")


def panel_title(site: Site, head: int) -> str:
    if site.sublayer == SENSE_SPACE:
        return SENSE_SPACE.capitalize()
    return f"Layer {site.layer} · {f'head {head}' if head else site.sublayer}"


def tags_note(colour: str) -> list[str]:
    return ["The colours are a model's tags, not people's labels."] if colour == TAG else []


def summary(site: Site, plane: Projection, head: int) -> str:
    where = f"at head {head} of layer {site.layer}" if head else f"at layer {site.layer} ({site.sublayer})"
    in_space = site.sublayer == SENSE_SPACE
    where = "in the sense space" if in_space else where
    if plane.distinct == 1:
        return (
            f"All {len(plane.points):,} uses have the same vector {where}, so they share one place. "
            "Try another layer, other sentences, or a model that reads the context."
        )
    if plane.distinct <= 3:
        return f"Each point is a use. With only {plane.distinct} distinct vectors {where}, a plane shows no groups."
    # In the sense space, a word's two senses rightly take up most of the variance.
    if not in_space and plane.components and plane.distinct >= 20 and plane.components.explained[0] > _LOPSIDED:
        return (
            f"Each point is a use, but {where} one direction holds {plane.components.explained[0]:.0%} of the "
            "spread (variance). Two distinct groups do that, but so do a few outlying uses or dimensions: "
            "check with UMAP, or with standardised vectors."
        )
    facts, reading = [], ", near those that the model reads alike;"
    if plane.components is not None:
        facts.append(f"holds {sum(plane.components.explained):.0%} of the spread (variance)")
    if kept := plane.kept:
        nearest = f"{kept.k} nearest neighbours" if kept.k > 1 else "nearest neighbour"
        chance = f"{kept.chance:.0%}" if kept.chance >= 0.01 else "under 1%"
        facts.append(f"keeps {kept.share:.0%} of each use's {nearest} in the full space (by chance, {chance})")
        if kept.share < kept.chance + min(kept.chance, _TELLING):
            reading = ", but nearness says little here:"
    return f"Each point is a use{reading} {where} the plane {' and '.join(facts)}."


def cautions(method: Method, planes: Sequence[Projection]) -> list[str]:
    """What limits the numbers themselves. The last plane is the one that the summary describes."""
    plane, notes = planes[-1], []
    if plane.distinct < len(plane.points):
        have = f"{plane.distinct:,} distinct vectors" if plane.distinct > 1 else "one vector"
        where = "in the last panel" if len(planes) > 1 else "here"
        notes.append(f"The {len(plane.points):,} uses have {have} {where}; copies are fanned out round their place.")
    if method == "umap" and any(other.components and other.distinct > 1 for other in planes):
        notes.append(f"UMAP needs {UMAP_FEWEST} distinct vectors, so PCA stands in where there are fewer.")
    if plane.components is None and plane.distinct > UMAP_MOST:
        notes.append(f"UMAP laid out a sample of {UMAP_MOST:,} uses; the others stand among their nearest in it.")
    return notes


def legend(drawn: MapFigure, layer: int, plane: Projection, arrows: str) -> list[str]:
    """How to read what is drawn besides the points."""
    notes = []
    if drawn.colouring.shaded:
        notes.append("A group is shaded where it has a part of the plane nearly to itself.")
    if drawn_arrows := [arrow for panel in drawn.frames[layer] for arrow in panel.arrows]:
        longest = max(drawn_arrows, key=lambda arrow: math.hypot(*arrow.tip))
        notes.append(f"{_ARROWS[arrows]} (“{longest.label}”: {math.hypot(*longest.tip):.2f}).")
        if arrows == "words":
            notes.append("A blank stands for the target: “the __” is “the” right before it.")
    if drawn.typed and len(drawn.frames) > 1:
        notes.append(f"A star is a typed sentence; its dotted tail shows where it stood in the {TRAIL} layers before.")
    if plane.components is None:
        notes.append("UMAP's axes mean nothing, and neither do the sizes of its clusters or the gaps between them.")
    elif len(drawn.frames) > 1 or len(drawn.frames[layer]) > 1:
        notes.append("Each plane is turned and scaled to face the next; the grey lines are its own components.")
    return notes
