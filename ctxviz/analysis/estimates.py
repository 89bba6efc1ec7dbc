"""From a value for each pair at each site to one number a site, word by word, and with bootstrap bands."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

DRAWS = 200
_MOST_ITEMS_FOR_A_BAND = 2500
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")

# (values: sites x items, what they are held against: items, weights: draws x items) -> sites x draws
Statistic = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def mean(values: np.ndarray, against: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _ratio(values @ weights.T, weights.sum(axis=1))


def auc(values: np.ndarray, same: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How often a same-sense pair is more similar than a cross-sense pair; a tie counts half."""
    alike, unlike = same == 1, same == 0
    if not alike.any() or not unlike.any():
        return np.full((len(values), len(weights)), np.nan)
    above, below = (np.ascontiguousarray(weights[:, kind].T) for kind in (alike, unlike))
    wins = [np.einsum("id,id->d", _weight_below(row[unlike], below, row[alike]), above) for row in values]
    return _ratio(np.array(wins), above.sum(axis=0) * below.sum(axis=0))


def spearman(values: np.ndarray, ratings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    columns = np.ascontiguousarray(weights.T)

    def centred_ranks(row: np.ndarray) -> np.ndarray:
        return _weight_below(row, columns, row) - columns.sum(axis=0) / 2

    def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.einsum("id,id,id->d", left, right, columns)

    rated = centred_ranks(ratings)
    spread = product(rated, rated)
    ranked = map(centred_ranks, values)
    return np.array([_ratio(product(own, rated), np.sqrt(product(own, own) * spread)) for own in ranked])


def _weight_below(values: np.ndarray, weights: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """For each mark and draw, the weight of the values below it plus half that of those equal to it."""
    order = np.argsort(values)
    running = np.zeros((len(values) + 1, weights.shape[1]), weights.dtype)
    np.cumsum(weights[order], axis=0, out=running[1:])
    # Searching for marks in their own order is several times quicker.
    ascending, lower, upper = np.argsort(marks), np.empty(len(marks), int), np.empty(len(marks), int)
    lower[ascending], upper[ascending] = (values[order].searchsorted(marks[ascending], side) for side in _SIDES)
    below, tied = running[lower], np.flatnonzero(lower < upper)
    below[tied] = (below[tied] + running[upper[tied]]) / 2
    return below


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


@dataclass(frozen=True)
class Observations:
    """An item is a pair of uses, or a single use, whose `first` and `second` are then the same row."""

    statistic: Statistic
    values: np.ndarray  # sites x items
    against: np.ndarray  # sameness or rating
    first: np.ndarray
    second: np.ndarray
    word: np.ndarray
    pooled: bool  # every item weighs the same; otherwise every word does

    def where(self, kept: np.ndarray) -> "Observations":
        parts = {name: getattr(self, name)[..., kept] for name in ("values", "against", "first", "second", "word")}
        return replace(self, **parts)

    @cached_property
    def by_word(self) -> pd.DataFrame:
        """Sites x words."""
        groups = pd.Series(self.word).groupby(self.word, sort=False).indices
        return pd.DataFrame({word: self._plain(items) for word, items in groups.items()}, range(len(self.values)))

    @cached_property
    def overall(self) -> np.ndarray:
        if not len(self.word):
            return np.full(len(self.values), np.nan)
        return self._plain(np.arange(len(self.word))) if self.pooled else self.by_word.mean(axis=1).to_numpy()

    def band(self, seed: int) -> np.ndarray:
        """The 95% interval, 2 x sites. Words are resampled, or the uses of a lone word: pairs share uses."""
        random = np.random.default_rng(seed)
        words, names = pd.factorize(self.word)
        if not len(words):
            return np.full((2, len(self.values)), np.nan)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # sites that have no value
            if not self.pooled and (self.by_word.notna().any().sum() > 1):
                each = self.by_word.loc[:, self.by_word.notna().any()].to_numpy()
                counts = _resampled(each.shape[1], random)
                return _interval(_ratio(np.nan_to_num(each) @ counts.T, np.isfinite(each) @ counts.T))
            if not self.pooled and len(names) > 1:
                return self.where(self.word == self.by_word.notna().any().idxmax()).band(seed)
            return self._band_by_weights(words if len(names) > 1 else None, random)

    def _band_by_weights(self, words: np.ndarray | None, random: np.random.Generator) -> np.ndarray:
        items = np.arange(len(self.word))
        if self.statistic is not mean and len(items) > _MOST_ITEMS_FOR_A_BAND:
            # Ranking is costly. A sample of the pairs spreads a little more, so the band errs on the wide side.
            items = random.choice(items, _MOST_ITEMS_FOR_A_BAND, replace=False)
        if words is not None:
            weights = _resampled(words.max() + 1, random)[:, words[items]]
        else:
            uses, ends = np.unique([self.first[items], self.second[items]], return_inverse=True)
            first, second = ends.reshape(2, -1)
            counts = _resampled(len(uses), random)
            # By rows, which are copied whole. A use on its own is multiplied by a last row of ones.
            rows = np.ascontiguousarray(np.vstack([counts.T, np.ones(DRAWS, np.float32)]))
            weights = (rows[first] * rows[np.where(first == second, -1, second)]).T
        draws = self.statistic(self.values[:, items], self.against[items], weights)
        return _interval(draws) + (self.overall - self._plain(items))

    def _plain(self, items: np.ndarray) -> np.ndarray:
        return self.statistic(self.values[:, items], self.against[items], np.ones((1, len(items))))[:, 0]


def _resampled(count: int, random: np.random.Generator) -> np.ndarray:
    """How often each of `count` things is picked, draws x count."""
    return random.multinomial(count, np.full(count, 1 / count), DRAWS).astype(np.float32)


def _interval(draws: np.ndarray) -> np.ndarray:
    return np.nanpercentile(draws, [2.5, 97.5], axis=1)
