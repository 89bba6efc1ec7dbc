"""The projections of all of a map's panels, and the rotations that align them."""

from collections.abc import Sequence

import numpy as np

from ctxviz.analysis.normalisation import Normalise
from ctxviz.analysis.projection.align import procrustes_rotation
from ctxviz.analysis.projection.layer_projections import LayerProjections
from ctxviz.analysis.projection.plane import Method, Projection
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import Site
from ctxviz.runtime.progress import task

Frames = dict[int, list[Site]]


def is_one_layer(sites: Sequence[Site]) -> bool:
    """Whether these can step through the layers together. Any other sites just stand side by side."""
    return len(sites) == 1 or all(0 < site.layer == sites[0].layer for site in sites)


class ProjectionSet:
    """The 2-D projections behind one map. `by_panel[i]` projects the sub-layer of `sites[i]` at every layer."""

    def __init__(
        self, vectors: Vectors, sites: Sequence[Site], method: Method, normalise: Normalise, seed: int, head: int = 0
    ) -> None:
        self.vectors, self.sites = vectors, list(sites)
        self.by_panel = [LayerProjections(vectors, site, method, normalise, seed, head) for site in sites]

    def planes(self) -> list[Projection]:
        return [layers.plane(site) for layers, site in zip(self.by_panel, self.sites, strict=True)]

    def has_chosen(self) -> bool:
        """Whether the chosen sites' planes are already computed."""
        return all(layers.is_ready(site) for layers, site in zip(self.by_panel, self.sites, strict=True))

    def compute(self, patience: float) -> bool:
        """The chosen sites' planes, then the other layers' unless that looks like taking over `patience` seconds.

        Says whether all are there.
        """
        chosen = [
            (layers, site)
            for layers, last in zip(self.by_panel, self.sites, strict=True)
            for site in layers.needs(last)
        ]
        _compute("Projecting", chosen)
        if not is_one_layer(self.sites):
            return True
        others = [
            (layers, site)
            for layers in self.by_panel
            for site in sorted(layers.sites, key=lambda site: len(layers.path_to(site)))
            if not layers.is_ready(site)
        ]
        if len(others) * min(layers.seconds(site) for layers, site in chosen) > patience:
            return False
        _compute("Projecting the other layers", others)
        return True

    def frames(self, complete: bool) -> Frames:
        """Each layer's sites, a panel each."""
        if not (complete and is_one_layer(self.sites)):
            return {self.sites[0].layer: self.sites}
        by_layer = [{site.layer: site for site in layers.sites} for layers in self.by_panel]
        shared = [layer for layer in by_layer[0] if all(layer in sites for sites in by_layer)]
        return {layer: [sites[layer] for sites in by_layer] for layer in shared}

    def rotations(self, frames: Frames, stages: Sequence[np.ndarray]) -> list[dict[Site, np.ndarray]]:
        """For each panel, the (2, 2) matrix that aligns each site's projection.

        The last panel's anchor is never turned, but is mirrored to face as it did at the sample's earlier `stages`.
        """
        stepping = len(frames) > 1
        starts = [layers.anchor for layers in self.by_panel] if stepping else self.sites
        mirror = np.diag(self.by_panel[-1].signs(starts[-1], stages))
        upright = self.by_panel[-1].plane(starts[-1]).points @ mirror
        rotations = []
        for layers, start in zip(self.by_panel, starts, strict=True):
            is_last = layers is self.by_panel[-1]
            rotation = mirror if is_last else procrustes_rotation(layers.plane(start).points, upright)
            rotations.append(layers.rotations(rotation) if stepping else {start: rotation})
        return rotations


def _compute(label: str, wanted: list[tuple[LayerProjections, Site]]) -> None:
    if missing := [(layers, site) for layers, site in wanted if not layers.is_ready(site)]:
        with task(label, len(missing)) as advance:
            for layers, site in missing:
                layers.plane(site)
                advance(1)
