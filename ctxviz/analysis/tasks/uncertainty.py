"""Intervals that cover both sources of chance in a task model's score: the seed, and the test examples drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ctxviz.data.tasks.examples import Example

LEVEL = 0.95
_FEWEST_UNITS = 10
_ROUNDING = 1e-18


class ScoreEstimate(NamedTuple):
    """A mean with its standard error and degrees of freedom."""

    mean: float
    error: float
    freedom: float

    @classmethod
    def over_seeds(cls, values: np.ndarray) -> "ScoreEstimate":
        return cls(float(values.mean()), float(values.std(ddof=1) / math.sqrt(len(values))), len(values) - 1)

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """Student's. With several `comparisons` it is widened so that all hold together (Bonferroni)."""
        from scipy.special import stdtrit

        half = float(stdtrit(self.freedom, 1 - (1 - LEVEL) / 2 / comparisons)) * self.error
        return self.mean - half, self.mean + half

    def sign(self, comparisons: int = 1, *, against: float = 0) -> int:
        """1 or -1 if the interval lies wholly above or below `against`, else 0."""
        low, high = self.interval(comparisons)
        return (low > against) - (high < against)


@dataclass(frozen=True)
class Score:
    """A score in percent, or the difference of two on the same seeds and test examples."""

    by_seed: np.ndarray  # (seeds,)
    left_out: np.ndarray  # (units,): the mean over the seeds without each unit of the test set

    @classmethod
    def of(cls, counts: np.ndarray, units: np.ndarray) -> "Score":
        """`counts` is (seeds, examples, 2), and `units` is from `jackknife_units`."""
        sums = np.apply_along_axis(lambda column: np.bincount(units, column), 1, counts)
        total = sums.sum(axis=1, keepdims=True)
        return cls(_percent(total)[:, 0], _percent(total - sums).mean(axis=0))

    def __sub__(self, other: "Score") -> "Score":
        return Score(self.by_seed - other.by_seed, self.left_out - other.left_out)

    @property
    def estimate(self) -> ScoreEstimate:
        """The seeds' variance plus the jackknife's, with Satterthwaite's degrees of freedom."""
        seeds, units = len(self.by_seed), len(self.left_out)
        variances = np.array([self.by_seed.var() / (seeds - 1), (units - 1) * self.left_out.var()])
        freedoms = np.array([seeds - 1, units - 1]).clip(min=1)
        mean, total = float(self.by_seed.mean()), variances.sum()
        if total < _ROUNDING:  # nothing varied, which still leaves room for three units unlike all that were drawn
            return ScoreEstimate(mean, 150 / units, max(units - 1, 1))
        return ScoreEstimate(mean, math.sqrt(total), float(total**2 / (variances**2 / freedoms).sum()))

    def bounds(self) -> tuple[float, float]:
        """The interval of a score. Near 0 or 100 it allows for three units unlike all that were drawn."""
        (low, high), unseen = self.estimate.interval(), 300 / len(self.left_out)
        return max(0.0, min(low, 100 - unseen)), min(100.0, max(high, unseen))


def _percent(sums: np.ndarray) -> np.ndarray:
    return 100 * sums[..., 0] / sums[..., 1].clip(min=1)


def jackknife_units(examples: Sequence[Example]) -> np.ndarray:
    """A number for each example, the same for those that shared sentences connect, which are not independent.

    Where pairs connect nearly everything, only their first sentence counts.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers: dict[str, int] = {}
    first, last = (
        np.array([numbers.setdefault(example.texts[side].sentence, len(numbers)) for example in examples])
        for side in (0, -1)
    )
    graph = coo_array((np.ones(len(examples)), (first, last)), shape=(len(numbers), len(numbers)))
    count, components = connected_components(graph, directed=False)
    return components[first] if count >= _FEWEST_UNITS else first
