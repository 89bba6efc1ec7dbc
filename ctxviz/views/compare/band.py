"""The range of cosines among same-sense pairs at each site: the reference behind a compared pair's own curve."""

from typing import NamedTuple

import numpy as np

from ctxviz.analysis.normalisation import unit
from ctxviz.analysis.pairs import Pairs, pairs_of
from ctxviz.cache import metadata_cache
from ctxviz.cache.key import model_key
from ctxviz.data.dataset import Dataset
from ctxviz.data.names import STARTER
from ctxviz.data.read import read
from ctxviz.views.compare.comparison import uses_of_targets
from ctxviz.views.compare.options import CompareOptions

PERCENTILES = (10, 90)
_OWN_USES = 32  # few enough not to hold up the verdict on a new word
_LEAST_PAIRS = 20
_STARTER_USES_A_WORD = 10


class SameSenseBand(NamedTuple):
    """The range of most same-sense pairs' cosines at each site, and a sentence on which pairs those are."""

    limits: np.ndarray  # (2, sites)
    note: str


def same_sense_band(view: CompareOptions) -> SameSenseBand:
    """From the data's labelled uses of the target where it has enough, else from the starter set's words."""
    if own := own_sample(view):
        data, source = own, f"this word in {own.name}"
    else:
        data, source = _sample(read(STARTER), _STARTER_USES_A_WORD), "the starter set’s English words"
    pairs = _same_sense_pairs(data)

    def compute() -> list[list[float]]:
        vectors = view.vectors_of(data)
        units = (unit(vectors[site]) for site in vectors.sites)
        cosines = [np.einsum("ij,ij->i", each[pairs.first], each[pairs.second]) for each in units]
        return np.percentile(cosines, PERCENTILES, axis=1).astype(float).tolist()

    limits = metadata_cache.get(model_key(view, "same-sense band", options=PERCENTILES, data=data), compute)
    share = PERCENTILES[1] - PERCENTILES[0]
    return SameSenseBand(
        np.array(limits), f"The band holds the middle {share}% of {len(pairs)} same-sense pairs of {source}."
    )


def own_sample(view: CompareOptions) -> Dataset | None:
    data = uses_of_targets(view)
    if data is None or not data.has_senses:
        return None
    sample = _sample(data.take(np.flatnonzero(data.uses["sense"].notna())), _OWN_USES)
    return sample if len(_same_sense_pairs(sample)) >= _LEAST_PAIRS else None


def _sample(data: Dataset, count: int) -> Dataset:
    """Keys are hashes, so the first of each word are a fixed random sample."""
    return data.take(data.uses.sort_values("use_key").groupby("word").head(count).index)


def _same_sense_pairs(data: Dataset) -> Pairs:
    pairs = pairs_of(data, same_form=True, all_pairs=True)
    return pairs.where(pairs.same == 1)
