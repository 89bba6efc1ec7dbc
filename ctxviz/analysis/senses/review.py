"""Suggested senses, and the order in which to review uses."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.classifier import embed, fit
from ctxviz.analysis.senses.features import sense_codes

MISLABELLED, UNFAMILIAR, DOUBTFUL = "probably mislabelled", "fits no known sense", "doubtful"
EXPLORING, ROUTINE = "unlike those seen so far", "routine"

OPENING = 5  # the first labels go to the uses that stand for most others
EXPLORE_EVERY = 5  # from then on, one decision in so many looks for a sense that has not been seen
NOVELTY_POWER = 3  # how much that prefers a strange use to one that stands for many
PLANNED = 40  # uses at the head of the queue that are chosen to differ from each other
POOL = 500  # candidates for exploring
FAMILIAR = 0.2  # a use with no labelled use this similar fits no known sense
SURE = 0.9


class Reviewer:
    """Built once from the `sense_features` of one word, then asked after every label. It keeps no labels.

    `labels` has a sense for each use, or None. Uses are named by their rows.
    """

    def __init__(self, features: np.ndarray) -> None:
        self._embedded = embed(features)
        # Ties must not follow the file, which may be sorted by sense or date.
        self._shuffled = np.random.default_rng(0).permutation(len(features))

    def queue(self, labels: Iterable[Any], *, settled: Any = None, planned: int = PLANNED) -> pd.DataFrame:
        """Every use by its row, in the order of review; those that are `waiting` come first.

        `settled` marks the uses that need no more looking at (by default, all with a label). Other labels,
        such as those given in bulk, guide the suggestions but may be wrong. The first `planned` uses can be
        worked through without asking again.
        """
        codes, senses = sense_codes(labels)
        count, labelled = len(codes), codes >= 0
        settled = labelled if settled is None else np.asarray(settled, dtype=bool)
        suggestion = np.full(count, None, dtype=object)
        confidence, suspicion, margin = np.zeros((3, count))
        reason = np.full(count, EXPLORING, dtype=object)
        if len(senses):
            fitted = fit(self._embedded, codes, trusted=settled)
            suggestion, suspicion = senses[fitted.scores.argmax(axis=1)], fitted.suspicion
            familiarity = self._closeness(self._shuffled[labelled[self._shuffled]], enough=FAMILIAR)
            confidence = fitted.chances.max(axis=1) * familiarity / FAMILIAR
            margin = _margin(fitted.scores, codes)
            cases = [suspicion > 0.5, familiarity < FAMILIAR, (confidence < SURE) | (margin < 0)]
            reason = np.select(cases, [MISLABELLED, UNFAMILIAR, DOUBTFUL], ROUTINE).astype(object)

        accused = np.flatnonzero((reason == MISLABELLED) & ~settled)
        accused = accused[np.argsort(-suspicion[accused], kind="stable")]
        remaining = ~settled & (reason != MISLABELLED)
        # However similar the doubtful uses are to each other, they all come before the routine ones.
        doubt = np.exp(-margin) * np.where(reason == ROUTINE, 1e-9, 1) if len(senses) > 1 else None
        head, explored = self._plan(remaining, settled, doubt, planned, opening=OPENING - int(labelled.sum()))
        reason[[row for row in explored if reason[row] == ROUTINE]] = EXPLORING
        remaining[head] = False
        urgency = confidence if doubt is None else -doubt
        by_urgency = self._shuffled[np.argsort(urgency[self._shuffled], kind="stable")]
        order = np.concatenate([accused, head, by_urgency[remaining[by_urgency]], np.flatnonzero(settled)])
        columns = {
            "suggestion": pd.Series(suggestion, dtype=object),
            "confidence": confidence,
            "suspicion": suspicion,
            "reason": reason,
            "waiting": ~settled,
        }
        return pd.DataFrame(columns).iloc[order]

    def examples(self, labels: Iterable[Any], rows: Sequence[int], *, k: int = 3) -> list[list[int]]:
        """For each of these rows the nearest other labelled uses, the nearest first."""
        known = np.flatnonzero(sense_codes(labels)[0] >= 0)
        labelled = self._embedded[known]
        nearest = (known[np.argsort(-(labelled @ self._embedded[row]))[: k + 1]].tolist() for row in rows)
        return [[other for other in near if other != row][:k] for row, near in zip(rows, nearest, strict=True)]

    def _closeness(self, rows: np.ndarray, enough: float = np.inf) -> np.ndarray:
        """Each use's similarity to the nearest of these rows other than itself, from 0 up to `enough`."""
        closeness = np.zeros(len(self._embedded))
        for start in range(0, len(rows), POOL):
            block, far = rows[start : start + POOL], np.flatnonzero(closeness < enough)
            similarity = self._embedded[block] @ self._embedded[far].T
            similarity[block[:, None] == far] = 0
            closeness[far] = np.maximum(closeness[far], similarity.max(axis=0))
        return closeness.clip(max=enough)

    def _plan(
        self, remaining: np.ndarray, settled: np.ndarray, doubt: np.ndarray | None, length: int, *, opening: int
    ) -> tuple[np.ndarray, list[int]]:
        """The head of the queue, and which of it explores. Each pick makes its neighbours less urgent."""
        waiting = self._shuffled[remaining[self._shuffled]]
        if not len(waiting):
            return waiting, []
        covered = self._closeness(np.flatnonzero(settled))
        pool = waiting[np.argsort(covered[waiting], kind="stable")[:POOL]]
        among_pool = self._embedded[pool] @ self._embedded[pool].T
        np.fill_diagonal(among_pool, 0)
        free = remaining.copy()
        head, explored = [], []
        for step in range(min(length, len(waiting))):
            if doubt is None or step < opening or (settled.sum() + step + 1) % EXPLORE_EVERY == 0:
                gain = _exploring_gain(among_pool, covered[pool], is_opening=step < opening)
                row = pool[np.where(free[pool], gain, -1).argmax()]
                explored.append(row)
            else:
                row = waiting[np.where(free[waiting], doubt[waiting], -1).argmax()]
            head.append(row)
            free[row] = False
            alike = (self._embedded @ self._embedded[row]).clip(0, 1)
            covered = np.maximum(covered, alike)
            if doubt is not None:
                doubt = doubt * (1 - alike**2)
        return np.array(head, dtype=np.int64), explored


def _exploring_gain(similarity: np.ndarray, covered: np.ndarray, *, is_opening: bool) -> np.ndarray:
    """How much nearer a label on each use would be to the others than the labels that they have now.

    After the opening, a few close companions count for more than many loose ones: that is how a rare sense looks.
    """
    nearer = (similarity - covered).clip(0)
    if is_opening:
        return nearer.sum(axis=1)
    return (nearer**2).sum(axis=1) * (1 - covered).clip(0) ** NOVELTY_POWER


def _margin(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """How far a use's own sense, or without a label its best, leads the next."""
    rows, leading = np.arange(len(codes)), np.where(codes >= 0, codes, scores.argmax(axis=1))
    others = scores.copy()
    others[rows, leading] = -1
    return scores[rows, leading] - others.max(axis=1)
