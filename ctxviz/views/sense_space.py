"""Wraps a model's sense space as `Vectors` with one site, so that Map and Neighbours need no special case for it."""

from dataclasses import replace

import numpy as np

from ctxviz.analysis.senses.space import SenseSpace
from ctxviz.analysis.senses.space_files import find_space, why_no_space
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import Site, SiteLike, default_site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.data_view import ModelView

SENSE_SPACE = "sense space"  # in place of a sub-layer; its layer is the last that the space reads


class SenseSpaceVectors(Vectors):
    """Has a single site, at which the vectors are the uses' unit rows in the sense space."""

    def __init__(self, vectors: Vectors, space: SenseSpace) -> None:
        vars(self).update(vars(vectors))
        self._vectors, self._space = vectors, space
        self.sites = [Site(max(site.layer for site in space.sites), SENSE_SPACE)]
        # Another revision keeps what is cached for these apart from the model's own vectors and from other spaces.
        self.info = replace(vectors.info, revision=f"{vectors.info.revision}:{space.id}", sites=self.sites)

    def __getitem__(self, site: SiteLike) -> np.ndarray:
        return self._space.embed(self._vectors)

    @property
    def notices(self) -> tuple[str, ...]:
        note = f"The sense space is a small network over {self.info.name}'s vectors, trained to tell senses apart"
        return (f"{note}. {self._space.credit}", *self._vectors.notices)


def has_sense_space(view: ModelView) -> bool:
    return find_space(view.info, view.pooling) is not None


def scorer_sites(view: ModelView) -> list[Site]:
    """All that the model's sense space reads, or what stands in for one."""
    sites = view.info.sites
    space = find_space(view.info, view.pooling)
    return space.sites if space else list(dict.fromkeys([default_site(sites), sites[-1]]))


def sense_space_vectors(view: ModelView, data: Dataset) -> SenseSpaceVectors:
    space = find_space(view.info, view.pooling)
    if space is None:
        raise CtxvizError(why_no_space(view.vectors_of(data.take([0]))))
    return SenseSpaceVectors(view.vectors_of(data, space.sites), space)
