"""Cosine measures at every site: SubLayerSim, WESim and their controls.

SubLayerSim is the cosine between two uses of a word at the same site. WESim is the cosine between a use's vector
at a site and its own embedding at layer 0.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pandas as pd

from ctxviz.analysis import statistics
from ctxviz.analysis.estimates import Estimate, Observations
from ctxviz.analysis.normalisation import Normalise, normalised, unit
from ctxviz.analysis.pairs import Pairs
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import EMBEDDING, STREAM_SUBLAYERS, Site
from ctxviz.runtime.progress import task

MEASURES = ("sublayersim", "sublayersim_same", "sublayersim_cross", "wesim", "auc", "spearman")
CONTROLS = ("step", "baseline", "adjusted")
_LARGEST_GRAM = 1000  # uses of one word up to which a matrix of all cosines is the quicker way
_MOST_SIDE_BY_SIDE = 5000  # uses up to which two sites are held in memory at once
# Identical vectors differ in the last digits of their cosines, which must not decide a ranking.
_RANKED_DECIMALS = 5


class Similarities:
    """The cosines behind every measure: of pairs (sites, pairs), and of each use with its own earlier vectors.

    The vectors are read once, a site or two at a time, and not kept.
    """

    def __init__(self, vectors: Vectors, pairs: Pairs, normalise: Normalise = "none") -> None:
        self.sites, self.pairs = vectors.sites, pairs
        self.words = vectors.data.uses["word"].to_numpy(object)
        self.cosines = np.empty((len(self.sites), len(pairs)), np.float32)
        self.wesim = np.full((len(self.sites), len(vectors)), np.nan, np.float32)
        self.step = self.wesim.copy()
        self.baseline = np.full(len(self.sites), np.nan)
        self._estimates: dict[str, Estimate] = {}

        codes = pd.factorize(self.words)[0]
        cosines_of = PairCosines(pairs, self.words)
        steps_from = dict(zip(_stream(vectors.info.sites)[1:], _stream(vectors.info.sites), strict=False))
        reference = unit(normalised(vectors[EMBEDDING], normalise)) if EMBEDDING in self.sites else None

        def measure(i: int, site: Site) -> np.ndarray | None:
            """Gives the unit vectors of a site in the residual stream, for the step to the next."""
            raw = vectors[site]
            units = unit(normalised(raw, normalise), in_place=True)
            self.cosines[i] = cosines_of(units)
            self.baseline[i] = unrelated_cosine(units, codes)
            if reference is not None and site.sublayer != "activation" and units.shape == reference.shape:
                self.wesim[i] = np.einsum("ij,ij->i", units, reference)
            if site.sublayer not in STREAM_SUBLAYERS:
                return None
            return units if normalise == "none" else unit(raw)

        stream: dict[Site, np.ndarray] = {}
        # Numpy's own threads take half the cores, and only for the products.
        threads = ThreadPoolExecutor(2 if len(vectors) <= _MOST_SIDE_BY_SIDE else 1)
        with task("Comparing the uses", len(self.sites)) as advance, ExitStack() as stack:
            stack.callback(threads.shutdown, cancel_futures=True)
            for i, now in enumerate(threads.map(measure, range(len(self.sites)), self.sites)):
                site = self.sites[i]
                if now is not None:
                    before = stream.get(steps_from.get(site, site))
                    if before is not None and before.shape == now.shape:
                        self.step[i] = 1 - np.einsum("ij,ij->i", now, before)
                    stream = {site: now}
                advance(1)

    def observe(self, measure: str) -> Observations:
        """Any of MEASURES and CONTROLS but `baseline`, which belongs to no pair; or `gap`, same sense minus cross."""
        pairs = self.pairs
        if measure in ("wesim", "step"):
            values = self.wesim if measure == "wesim" else self.step
            if pairs.own:
                return self._of_pairs((values[:, pairs.first] + values[:, pairs.second]) / 2)
            rows = np.arange(len(self.words))
            return Observations(statistics.mean, values, rows, rows, rows, self.words, pooled=False)
        if measure == "auc":
            return sense_separation(self.cosines, pairs, self.words)
        if measure == "spearman":
            ranked = self._of_pairs(self.cosines.round(_RANKED_DECIMALS))
            return replace(ranked, statistic=statistics.spearman, against=pairs.rating).where(np.isfinite(pairs.rating))
        if measure == "adjusted":
            return self._of_pairs(self.cosines - self.baseline[:, None].astype(np.float32))
        every = self._of_pairs(self.cosines)
        if measure == "gap":
            return replace(every, statistic=statistics.gap).where(np.isfinite(pairs.same))
        return every if measure == "sublayersim" else every.where(pairs.same == (measure == "sublayersim_same"))

    def estimate(self, measure: str) -> Estimate:
        if measure not in self._estimates:
            self._estimates[measure] = self.observe(measure).estimate
        return self._estimates[measure]

    def table(self, *, intervals: bool = False) -> pd.DataFrame:
        """A row a site. `intervals` appends `_low` and `_high` for each measure, and `tied` (with the best AUC)."""
        table = site_frame(self.sites)
        bounds: dict[str, np.ndarray] = {}
        for measure in MEASURES + CONTROLS:
            if measure == "baseline":
                table[measure] = self.baseline
            elif intervals:
                bounds |= self.estimate(measure).columns(measure)
                table[measure] = bounds.pop(measure)
            else:
                table[measure] = self.observe(measure).overall
        return table.assign(**bounds, tied=self.estimate("auc").tied()) if intervals else table

    def _of_pairs(self, values: np.ndarray) -> Observations:
        return _pair_observations(statistics.mean, values, self.pairs, self.words)


class PairCosines:
    """The cosine of each pair, from unit vectors (uses, width). Made once for the pairs and called for each site."""

    def __init__(self, pairs: Pairs, words: np.ndarray) -> None:
        self._count = len(pairs)
        self._blocks = _blocks(pairs, pd.factorize(words)[0])

    def __call__(self, units: np.ndarray) -> np.ndarray:
        cosines = np.empty(self._count, np.float32)
        for items, rows, first, second in self._blocks:
            cosines[items] = _cosines(units[rows] if len(rows) < len(units) else units, first, second)
        return cosines


def sense_separation(cosines: np.ndarray, pairs: Pairs, words: np.ndarray) -> Observations:
    """The AUC of each row of `cosines` (rows, pairs), over the pairs whose senses are known. `words` is (uses,)."""
    ranked = _pair_observations(statistics.auc, cosines.round(_RANKED_DECIMALS), pairs, words)
    return ranked.where(np.isfinite(pairs.same))


def _pair_observations(
    statistic: statistics.Statistic, values: np.ndarray, pairs: Pairs, words: np.ndarray
) -> Observations:
    return Observations(statistic, values, pairs.same, pairs.first, pairs.second, words[pairs.first], pairs.own)


def site_frame(sites: Sequence[Site]) -> pd.DataFrame:
    return pd.DataFrame(sites, columns=["layer", "sublayer"])


def unrelated_cosine(units: np.ndarray, words: np.ndarray) -> float:
    """The mean cosine between uses of different words (numbered from 0), each word weighing the same.

    A mean of dot products is the dot product of the means, so no pairs need listing.
    """
    counts = np.bincount(words)
    if len(counts) < 2:
        return np.nan
    order = np.argsort(words, kind="stable")
    means = np.stack([units[rows].mean(axis=0) for rows in np.split(order, np.cumsum(counts)[:-1])]).astype(float)
    return float(((means.sum(axis=0) ** 2).sum() - (means**2).sum()) / (len(counts) * (len(counts) - 1)))


def _stream(sites: Sequence[Site]) -> list[Site]:
    return [site for site in sites if site.sublayer in STREAM_SUBLAYERS]


def _blocks(pairs: Pairs, words: np.ndarray) -> list[tuple[np.ndarray, ...]]:
    """Each word's pairs, the rows that they involve, and their two ends numbered within those rows."""
    groups = np.zeros(len(pairs), int) if len(pairs) < 2 * len(words) else words[pairs.first]
    blocks = []
    for items in pd.Series(groups).groupby(groups).indices.values():
        rows, ends = np.unique([pairs.first[items], pairs.second[items]], return_inverse=True)
        blocks.append((items, rows, *ends.reshape(2, -1)))
    return blocks


def _cosines(units: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if len(units) <= _LARGEST_GRAM and len(units) ** 2 < 100 * len(first):
        return (units @ units.T)[first, second]
    chunks = [slice(start, start + 256) for start in range(0, len(first), 256)]
    return np.concatenate([np.einsum("ij,ij->i", units[first[chunk]], units[second[chunk]]) for chunk in chunks])
