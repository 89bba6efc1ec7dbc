"""Statistics of each row of an array (mean, gap, AUC, Spearman's ρ), with each item's influence on them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Linearised(NamedTuple):
    """A statistic with its influence function.

    To first order, the statistic's error is the mean of `influence` within each stratum, summed over the strata.
    """

    value: np.ndarray  # (rows,); NaN where it is undefined
    influence: np.ndarray  # (rows, items)
    strata: np.ndarray  # (items,), numbered from 0


# From values (rows, items) and what they are scored against (items,).
Statistic = Callable[[np.ndarray, np.ndarray], Linearised]


def mean(values: np.ndarray, against: np.ndarray) -> Linearised:
    value = values.mean(axis=1, dtype=float)
    return Linearised(value, values - value[:, None], np.zeros(len(against), int))


def gap(values: np.ndarray, same: np.ndarray) -> Linearised:
    """The mean of the same-sense pairs minus that of the cross-sense pairs."""
    alike = same == 1
    influence = np.full(values.shape, np.nan)
    if alike.all() or not alike.any():
        return Linearised(influence[:, 0], influence, alike.astype(int))
    upper, lower = mean(values[:, alike], same[alike]), mean(values[:, ~alike], same[~alike])
    influence[:, alike], influence[:, ~alike] = upper.influence, -lower.influence
    return Linearised(upper.value - lower.value, influence, alike.astype(int))


def auc(values: np.ndarray, same: np.ndarray) -> Linearised:
    """How often a same-sense pair is more similar than a cross-sense pair; a tie counts half.

    The influences are the placement values of DeLong et al. (1988).
    """
    alike = same == 1
    placements = np.full(values.shape, np.nan)
    if alike.all() or not alike.any():
        return Linearised(placements[:, 0], placements, alike.astype(int))
    same_count, cross_count = alike.sum(), (~alike).sum()
    for row, placed in zip(values, placements, strict=True):
        order = np.argsort(row)
        ascending, is_same = row[order], alike[order]
        # Where each run of equal values begins, and how many same-sense pairs lie before that.
        edges = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
        same_before = np.append(0, np.cumsum(is_same))[edges]
        same_below, cross_below = (
            np.repeat((before[:-1] + before[1:]) / 2, np.diff(edges)) for before in (same_before, edges - same_before)
        )
        placed[order] = np.where(is_same, cross_below / cross_count, 1 - same_below / same_count)
    value = placements[:, alike].mean(axis=1)
    return Linearised(value, placements - value[:, None], alike.astype(int))


def spearman(values: np.ndarray, ratings: np.ndarray) -> Linearised:
    value, influence = np.full(len(values), np.nan), np.full(values.shape, np.nan)
    rating_variance, of_ratings = _rank_covariance(ratings, ratings)
    for i, row in enumerate(values):
        (covariance, of_both), (variance, of_row) = _rank_covariance(row, ratings), _rank_covariance(row, row)
        if scale := np.sqrt(variance * rating_variance):
            value[i] = covariance / scale
            influence[i] = of_both / scale - value[i] / 2 * (of_row / variance + of_ratings / rating_variance)
    return Linearised(value, influence, np.zeros(len(ratings), int))


def _rank_covariance(x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """The covariance of the ranks, and each item's influence on it: by its own ranks, and by shifting the others'."""
    count = len(x)
    x_ranks, y_ranks = _sum_below(x, x) / count - 0.5, _sum_below(y, y) / count - 0.5
    influence = x_ranks * y_ranks - (_sum_below(x, x, y_ranks) + _sum_below(y, y, x_ranks)) / count
    return float(x_ranks @ y_ranks / count), influence - influence.mean()


def _sum_below(values: np.ndarray, marks: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each mark, the number (or total weight) of the values below it, plus half that of those equal to it."""
    order = np.argsort(values)
    running = np.arange(len(values) + 1) if weights is None else np.append(0, np.cumsum(weights[order]))
    # Searching for the marks in ascending order is several times quicker.
    ascending, sums = np.argsort(marks), np.empty(len(marks))
    values, marks = values[order], marks[ascending]
    sums[ascending] = (running[values.searchsorted(marks, "left")] + running[values.searchsorted(marks, "right")]) / 2
    return sums
