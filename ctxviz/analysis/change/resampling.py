"""Permutation tests and half-samples over one word's groups of uses, such as periods or genres.

Whole documents are resampled, since the uses of a document are not independent.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd


class Design:
    """The group and the document of each of n uses, both numbered from 0.

    A document that lies within one group moves as a whole. The uses of one that spans several groups, as a
    conversation spans its speakers, swap groups among themselves.
    """

    def __init__(self, groups: np.ndarray, documents: np.ndarray) -> None:
        self.groups, self.documents = (np.unique(each, return_inverse=True)[1] for each in (groups, documents))
        self.count = int(self.groups.max()) + 1
        self.group_of_document = np.zeros(self.documents.max() + 1, int)
        self.group_of_document[self.documents] = self.groups
        mixed = np.unique(self.documents[self.group_of_document[self.documents] != self.groups])
        self._whole = np.setdiff1d(self.documents, mixed)
        rows = np.flatnonzero(np.isin(self.documents, mixed))
        self._mixed_rows = rows[np.argsort(self.documents[rows], kind="stable")]

    def shuffles(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, n) groups, as they could have fallen if groups made no difference."""
        by_document = np.tile(self.group_of_document.astype(np.int16), (count, 1))
        by_document[:, self._whole] = rng.permuted(by_document[:, self._whole], axis=1)
        shuffled = by_document[:, self.documents]
        if len(rows := self._mixed_rows):
            within_documents = np.argsort(self.documents[rows] + rng.random((count, len(rows))), axis=1)
            shuffled[:, rows] = self.groups[rows][within_documents]
        return shuffled

    def halves(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, n) groups, with -1 for a random half of each group's documents.

        A statistic varies between such halves about as much as it does between whole samples.
        """
        kept = np.zeros((count, len(self.group_of_document)), bool)
        for group in range(self.count):
            own = np.flatnonzero(self.group_of_document == group)
            kept[:, own] = rng.permuted(np.tile(np.arange(len(own)) < len(own) / 2, (count, 1)), axis=1)
        return np.where(kept[:, self.documents], self.groups, -1)

    @property
    def fewest_documents(self) -> int:
        """In any one group."""
        return int(pd.Series(self.documents).groupby(self.groups).nunique().min())


class Documents(NamedTuple):
    """The units of a permutation test: each use's document (or sentence) number, and a note on which it is."""

    numbers: np.ndarray
    note: str
    whole: bool = False  # whether they are documents


def documents_to_shuffle(uses: pd.DataFrame, groups: np.ndarray, documents: pd.Series | None) -> Documents:
    """Documents where they are known and every group has several, else sentences."""
    sentences = pd.factorize(uses["sentence"])[0]
    if documents is None:
        return Documents(sentences, "Documents are not known, so sentences are shuffled.")
    numbers = pd.factorize(documents)[0]
    numbers = np.where(numbers < 0, numbers.max() + 1 + sentences, numbers)
    sizes = pd.Series(numbers[groups >= 0]).groupby(groups[groups >= 0]).nunique()
    if (sizes < 2).sum() * 2 >= len(sizes):
        return Documents(
            sentences,
            "There are too few documents to shuffle, so sentences are: a low p is about these texts, not their kind.",
        )
    arrangements = math.lgamma(sizes.sum() + 1) - sum(math.lgamma(size + 1) for size in sizes)
    few = " They are so few that even a real difference may pass for chance." if arrangements < math.log(500) else ""
    return Documents(numbers, f"Whole documents are shuffled.{few}", whole=True)


def permutation_p(observed: np.ndarray | float, shuffled: np.ndarray) -> np.ndarray:
    """The share of shuffles, along axis 0, that reach the observed value, which counts as one of them."""
    return (1 + (shuffled >= observed - 1e-6).sum(axis=0)) / (1 + len(shuffled))
