"""The confidence of each use's sense, and each sense's earliest, latest or most typical uses."""

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.space import PairScorer

SURE = 0.9  # a use with less confidence is doubtful, and dates nothing
LABEL_ODDS = 100  # how much a person's label, or the data's own, multiplies the odds of its sense
_UNSEEN = 0.5  # uses that a sense is credited with in a group where it has no other
MAX_DOUBTFUL = 2  # listed beyond each end


def confidence_of(
    points: np.ndarray, scorer: PairScorer, senses: np.ndarray, groups: np.ndarray, labelled: np.ndarray
) -> np.ndarray:
    """The chance that each use has the sense given to it, by Bayes' rule. `points` is (uses, width).

    The evidence is its likeness to the other uses of each sense, and its label where it is `labelled`. The prior is
    the senses' counts among the other uses of its group, with one for an unknown sense. So a use that is alone of
    its sense in its period needs more evidence than one among many.
    """
    members = (senses[:, None] == np.arange(senses.max() + 1)).astype(np.float32)
    others = members.sum(axis=0) - members
    cosines = (points @ (members.T @ points).T - members) / np.maximum(others, 1)
    chance = np.clip(scorer.probability(cosines), 1e-4, 1 - 1e-4)
    odds = np.where(others > 0, chance / (1 - chance), members)
    in_group = pd.DataFrame(members).groupby(groups).transform("sum").to_numpy() - members
    weights = odds * (in_group + _UNSEEN) * np.where(members.astype(bool) & labelled[:, None], LABEL_ODDS, 1)
    return (weights * members).sum(axis=1) / (weights.sum(axis=1) + 1)


def dating_examples(rows: np.ndarray, years: np.ndarray, confidence: np.ndarray) -> list[tuple[int, str]]:
    """Among these rows, in order of time: the earliest and the latest sure use, and doubtful ones beyond them."""
    rows = rows[np.isfinite(years[rows])]
    sure = rows[confidence[rows] >= SURE]
    if not len(sure):
        return [(int(row), "likeliest") for row in rows[np.argsort(-confidence[rows], kind="stable")[:1]]]
    first, last = (int(sure[np.lexsort((-confidence[sure], sign * years[sure]))[0]]) for sign in (1, -1))
    in_order = rows[np.lexsort((-confidence[rows], years[rows]))]
    earlier = in_order[years[in_order] < years[first]][:MAX_DOUBTFUL]
    later = in_order[years[in_order] > years[last]][-MAX_DOUBTFUL:]
    ends = [(first, "earliest"), (last, "latest")] if first != last else [(first, "earliest and latest")]
    return [*((int(row), "earlier") for row in earlier), *ends, *((int(row), "later") for row in later)]


def typical_examples(
    rows: np.ndarray, groups: np.ndarray, confidence: np.ndarray, points: np.ndarray
) -> list[tuple[int, str]]:
    """For data with no dates: of these rows in each group, the sure one nearest to their mean, else the likeliest.

    Confidence alone would pick the uses that a person checked, and Review has people check the least typical.
    """
    nearness = pd.Series(points[rows] @ points[rows].mean(axis=0)).rank().to_numpy()
    merit = np.where(confidence[rows] >= SURE, 1 + nearness, confidence[rows])
    surest = pd.Series(merit, index=rows).groupby(groups[rows]).idxmax()
    return [(int(row), "surest") for row in surest]
