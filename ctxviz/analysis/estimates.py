"""From a value for each pair or use at each site to one estimate a site, with 95% intervals and paired comparisons.

Uncertainty comes from a jackknife: each word, or with few words each use with all its pairs, is left out in turn.
The same units are left out at every site and in every model, so differences between them are paired.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from ctxviz.analysis import statistics
from ctxviz.analysis.intervals import jackknife, proportion_interval, t_interval
from ctxviz.analysis.statistics import Linearised, Statistic
from ctxviz.analysis.ties import tied_with_best

MANY_WORDS = 10  # from here on, intervals are about words like these; below, about these very words

Unit = Literal["words", "uses"]


@dataclass(frozen=True)
class Estimate:
    """One measure at several sites, with its uncertainty."""

    value: np.ndarray  # (sites,)
    deviations: np.ndarray  # (sites, units): how far leaving out each unit moves the value
    unit: Unit
    interval: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]] = t_interval

    @cached_property
    def band(self) -> np.ndarray:
        """(2, sites): the 95% interval. NaN where the data is too little for one."""
        return np.stack(self.interval(self.value, self.deviations))

    @property
    def low(self) -> np.ndarray:
        return self.band[0]

    @property
    def high(self) -> np.ndarray:
        return self.band[1]

    def columns(self, name: str) -> dict[str, np.ndarray]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def at(self, rows: Sequence[int]) -> "Estimate":
        return replace(self, value=self.value[list(rows)], deviations=self.deviations[list(rows)])

    def mean(self) -> "Estimate":
        """Of all its sites, as one site."""
        return replace(self, value=self.value.mean(keepdims=True), deviations=self.deviations.mean(0, keepdims=True))

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.deviations, self.unit)

    def tied(self) -> np.ndarray:
        """Which sites cannot be told from the one with the highest value."""
        return tied_with_best(self.value, self.deviations @ self.deviations.T, self.deviations.shape[1])

    def beats(self, level: float) -> bool:
        """Whether the best site is clearly above a fixed level, allowing for its being the best of many."""
        fixed = Estimate(np.array([level]), np.zeros((1, self.deviations.shape[1])), self.unit)
        return not stacked([self, fixed]).tied()[-1]


def stacked(estimates: Sequence[Estimate]) -> Estimate:
    """Estimates from the same pairs, such as those of several models, as one."""
    value, deviations = np.concatenate([e.value for e in estimates]), np.vstack([e.deviations for e in estimates])
    return replace(estimates[0], value=value, deviations=deviations)


@dataclass(frozen=True)
class Observations:
    """Values to be summarised by a statistic. An item is a pair of uses, or one use as both `first` and `second`."""

    statistic: Statistic
    values: np.ndarray  # (sites, items)
    against: np.ndarray  # (items,): sameness or rating
    first: np.ndarray  # (items,): rows of the uses
    second: np.ndarray
    word: np.ndarray
    pooled: bool  # every item weighs the same; otherwise every word does

    def where(self, kept: np.ndarray) -> "Observations":
        parts = {name: getattr(self, name)[kept] for name in ("against", "first", "second", "word")}
        return replace(self, values=np.ascontiguousarray(self.values[:, kept]), **parts)

    @cached_property
    def by_word(self) -> pd.DataFrame:
        """Sites x words."""
        values = {word: self._of_word(word).value for word in self._items_by_word}
        return pd.DataFrame(values, range(len(self.values)))

    @cached_property
    def overall(self) -> np.ndarray:
        if not len(self.word):
            return np.full(len(self.values), np.nan)
        if self.pooled:
            return self._of_all.value
        return self.by_word.mean(axis=1).to_numpy()

    @cached_property
    def estimate(self) -> Estimate:
        words = self._measurable_words()
        unit: Unit = "words" if len(words) >= MANY_WORDS else "uses"
        deviations = self._over_words(words) if unit == "words" else self._over_uses(words)
        if len(words) > 1 and not np.isfinite(deviations).all(axis=1).any():
            # Some word cannot spare a use. Comparing the words still gives an interval, if a wide one.
            unit, deviations = "words", self._over_words(words)
        if self.statistic is statistics.auc:
            counted = pd.Series(self.word).isin(words).to_numpy()
            uses = max(len(np.union1d(self.first[counted], self.second[counted])), 1)
            return Estimate(self.overall, deviations, unit, partial(proportion_interval, unit_share=2 / uses))
        limit = 1 if self.statistic is statistics.spearman else np.inf
        return Estimate(self.overall, deviations, unit, partial(t_interval, limit=limit))

    @cached_property
    def _items_by_word(self) -> dict[str, np.ndarray]:
        return pd.Series(self.word).groupby(self.word, sort=False).indices

    def _measurable_words(self) -> list[str]:
        """Those that count: in a mean of AUCs, not the words with one sense. The same for every model."""
        if self.pooled or self.statistic not in (statistics.auc, statistics.gap):
            return list(self._items_by_word)
        return [word for word, items in self._items_by_word.items() if np.ptp(self.against[items]) > 0]

    def _over_words(self, words: list[str]) -> np.ndarray:
        if self.pooled:
            codes = pd.factorize(self.word)[0]
            return jackknife(self._of_all, codes, codes)
        return (self.by_word[words].to_numpy() - self.overall[:, None]) / (len(words) - 1)

    def _over_uses(self, words: list[str]) -> np.ndarray:
        if not words:
            return np.full((len(self.values), 1), np.nan)
        if self.pooled:
            return jackknife(self._of_all, self.first, self.second)
        groups = ((self._of_word(word), self._items_by_word[word]) for word in words)
        return np.hstack([jackknife(own, self.first[items], self.second[items]) for own, items in groups]) / len(words)

    @cached_property
    def _of_all(self) -> Linearised:
        return self.statistic(self.values, self.against)

    @cached_property
    def _of_words(self) -> dict[str, Linearised]:
        """Those that have been asked for, if the words are so few that the intervals will need them again."""
        return {}

    def _of_word(self, word: str) -> Linearised:
        if word in self._of_words:
            return self._of_words[word]
        items = self._items_by_word[word]
        linearised = self.statistic(self.values.take(items, axis=1), self.against[items])
        if len(self._items_by_word) < MANY_WORDS:
            self._of_words[word] = linearised
        return linearised
