"""Two-dimensional projections of one sub-layer at every layer, computed on demand and cached in memory.

Work starts at the model's default layer and goes outward, so the picture of a layer is the same whichever
layer is looked at first.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ctxviz.analysis.heads import split_heads
from ctxviz.analysis.normalisation import Normalise
from ctxviz.analysis.projection.align import outward, procrustes_rotation
from ctxviz.analysis.projection.plane import Method, Projection, place, project_plane
from ctxviz.analysis.projection.signs import steady_signs
from ctxviz.cache.key import CacheKey, model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import EMBEDDING, Site, default_site

PLANES = MemoryCache(600)


def sites_along(site: Site, offered: Sequence[Site]) -> list[Site]:
    """The sites that a map of `site` steps through. `output` begins at layer 0, since it continues it."""
    sublayer = site.sublayer if site.layer else "output"
    first = [site] if site.layer == 0 else [EMBEDDING] if sublayer == "output" and EMBEDDING in offered else []
    return first + sorted(other for other in offered if other.layer and other.sublayer == sublayer)


class LayerProjections:
    """The projections of `site`'s sub-layer. With a `head` (from 1), only of that head of this one site."""

    def __init__(
        self, vectors: Vectors, site: Site, method: Method, normalise: Normalise, seed: int, head: int = 0
    ) -> None:
        # Heads of the same number in other layers are unrelated, so there is nothing to step through.
        self.sites = [site] if head else sites_along(site, vectors.sites)
        self.head = head
        self._vectors = vectors
        self._method, self._normalise, self._seed = method, normalise, seed
        usual = default_site(vectors.info.sites).layer
        anchor = min(range(len(self.sites)), key=lambda i: abs(self.sites[i].layer - usual))
        self.anchor = self.sites[anchor]
        self._inward = {self.sites[i]: self.sites[j] for i, j in outward(len(self.sites), anchor)}

    def path_to(self, site: Site) -> list[Site]:
        """The sites from the anchor to this one."""
        return [*self.path_to(self._inward[site]), site] if site in self._inward else [site]

    def needs(self, site: Site) -> list[Site]:
        """The planes that go into this one, in order, itself included."""
        return self.path_to(site) if self._method == "umap" else [site]

    def is_ready(self, site: Site) -> bool:
        return self._key(site) in PLANES

    def plane(self, site: Site) -> Projection:
        return self._timed(site)[0]

    def seconds(self, site: Site) -> float:
        """How long its plane took."""
        return self._timed(site)[1]

    def placed(self, newcomers: Vectors, site: Site) -> np.ndarray:
        return PLANES.get(
            self._key(site, newcomers.data),
            lambda: place(
                self._read(newcomers, site), self.plane(site), self._read(self._vectors, site), self._normalise
            ),
        )

    def signs(self, site: Site, stages: Sequence[np.ndarray]) -> np.ndarray:
        """The `steady_signs` of its plane."""
        if not stages:
            return np.ones(2)
        return PLANES.get(
            replace(self._key(site), method="signs", data=(self._vectors.data, stages)),
            lambda: steady_signs(self.plane(site).points, self._read(self._vectors, site), stages, self._normalise),
        )

    def rotations(self, anchor_rotation: np.ndarray) -> dict[Site, np.ndarray]:
        """The 2 × 2 matrix that rotates each plane so that it faces its neighbour on the anchor's side."""
        rotations = {self.anchor: anchor_rotation}
        for site, inner in self._inward.items():
            rotations[site] = procrustes_rotation(self.plane(site).points, self.plane(inner).points @ rotations[inner])
        return rotations

    def _read(self, vectors: Vectors, site: Site) -> np.ndarray:
        return split_heads(vectors[site], vectors.info.heads)[self.head - 1] if self.head else vectors[site]

    def _timed(self, site: Site) -> tuple[Projection, float]:
        def compute() -> tuple[Projection, float]:
            earlier = self.needs(site)[:-1]
            previous = self.plane(earlier[-1]) if earlier else None
            began = time.perf_counter()
            plane = project_plane(
                self._read(self._vectors, site),
                method=self._method,
                normalise=self._normalise,
                seed=self._seed,
                previous=previous,
            )
            return plane, time.perf_counter() - began

        return PLANES.get(self._key(site), compute)

    def _key(self, site: Site, newcomers: Dataset | None = None) -> CacheKey:
        options = (self.needs(site), self._method, self._normalise, self._seed, self.head)
        return model_key(self._vectors, "projection", options=options, data=(self._vectors.data, newcomers))
