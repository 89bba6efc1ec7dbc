"""A trigram language model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

from collections.abc import Iterable, Sequence

import numpy as np


class KneserNeyTrigram:
    """Words are numbers below `size`. A sentence comes with its two markers, and its first is never predicted."""

    def __init__(self, sentences: Iterable[Sequence[int]], size: int) -> None:
        self._base, self._size = size + 1, size
        trigrams, counts = np.unique(self.trigrams(sentences), return_counts=True)
        # A lower order counts the different words before it; at a sentence's start, where there are none, its uses.
        bigrams, which = np.unique(trigrams % self._base**2, return_inverse=True)
        is_first = trigrams // self._base**2 == size
        continuations = np.bincount(which, np.where(is_first, counts, 1)).astype(int)
        self._orders = [
            np.unique(bigrams % self._base, return_counts=True),
            (bigrams, continuations),
            (trigrams[~is_first], counts[~is_first]),
        ]

    def trigrams(self, sentences: Iterable[Sequence[int]]) -> np.ndarray:
        """One number for each prediction. Before a sentence's first marker stands `size`, which is no word."""
        words = np.concatenate([part for sentence in sentences for part in ([self._size], sentence)]).astype(np.int64)
        first, second, third = words[:-2], words[1:-1], words[2:]
        return ((first * self._base + second) * self._base + third)[(second != self._size) & (third != self._size)]

    def probabilities(self, trigrams: np.ndarray) -> np.ndarray:
        found = np.full(len(trigrams), 1 / self._size)
        for order, (grams, counts) in enumerate(self._orders, 1):
            asked, discounts = trigrams % self._base**order, _discounts(counts)
            contexts, which = np.unique(grams // self._base, return_inverse=True)
            total, spare = (
                _looked_up(asked // self._base, contexts, np.bincount(which, each)) for each in (counts, discounts)
            )
            own = _looked_up(asked, grams, counts - discounts)
            found = np.where(total > 0, (own + spare * found) / total.clip(min=1), found)
        return found

    def perplexity(self, sentences: Iterable[Sequence[int]]) -> float:
        return float(np.exp(-np.log(self.probabilities(self.trigrams(sentences))).mean()))


def _discounts(counts: np.ndarray) -> np.ndarray:
    """One for counts of 1, one for 2, and one for 3 or more."""
    n = np.bincount(counts)
    y = n[1] / (n[1] + 2 * n[2])
    return np.array([k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)])[counts.clip(max=3) - 1]


def _looked_up(asked: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    places = np.searchsorted(keys, asked).clip(max=len(keys) - 1)
    return np.where(keys[places] == asked, values[places], 0)
