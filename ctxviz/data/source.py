"""The base class of datasets and corpora, and helpers to rank and sample their words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from ctxviz.data.dataset import Dataset, Problem
from ctxviz.data.filtering import Hits, narrow, sample_ranks
from ctxviz.data.inflection import check_language
from ctxviz.data.selection import Selection
from ctxviz.data.tokens import fold
from ctxviz.runtime.errors import CtxvizError, suggest

# Left out of suggestions only; each can still be asked for.
_FUNCTION_WORDS = """
    about after again all also and any are because been before being both but can could did does don't down
    each few for from had has have her here him his how into its just many may might more most much must nor
    not now off once one only other our out over own said same shall she should some such than that the their
    them then there these they this those through too two under until upon very was were what when where
    which while who whom why will with would you your
"""
_NOT_SUGGESTED = frozenset(_FUNCTION_WORDS.split())


class Source(ABC):
    """A dataset or a corpus: it can be searched for a word, and gives a `Dataset` for a `Selection`."""

    name: str
    credit: str
    problems: tuple[Problem, ...]
    notices: tuple[str, ...] = ()  # what was guessed or not used while reading it; not stored
    is_corpus: bool
    size: int  # uses; sentences for a corpus

    def __init__(self) -> None:
        # A page asks the same question several times, and again at every click.
        self._hits = lru_cache(maxsize=8)(self._search)
        self._selected = lru_cache(maxsize=8)(self._select)
        self._ranks = lru_cache(maxsize=8)(self._rank)

    def find(self, words: tuple[str, ...], language: str) -> Hits:
        """Every use of these words, before any filter."""
        check_language(language)
        return self._hits(words, language)

    def select(self, selection: Selection) -> Dataset:
        return self._selected(selection)

    def ranks(self, selection: Selection) -> pd.Series:
        """By id, the rank that each selected use has in the seeded sample. A smaller sample has the lower ones."""
        return self._ranks(selection)

    def with_columns(self, add: Callable[[Hits], Hits]) -> Self:
        """A copy whose uses have the further columns that `add` gives to whatever is found."""
        extended = copy(self)
        Source.__init__(extended)
        extended._hits = lru_cache(maxsize=8)(lambda words, language: add(self.find(words, language)))
        return extended

    @abstractmethod
    def _search(self, words: tuple[str, ...], language: str) -> Hits: ...

    @abstractmethod
    def words(self, most: int) -> pd.Series:
        """Counts of the `most` frequent words; the first is the one that pages open on."""

    @abstractmethod
    def sentences(self, most: int, seed: int) -> list[str]:
        """A seeded sample of distinct sentences, in the source's order."""

    @abstractmethod
    def among_sentences(self, sentences: set[str]) -> set[str]:
        """Those of the given sentences that are in this source."""

    @abstractmethod
    def surroundings(self, document: str, sentence_number: int, reach: int) -> list[tuple[int, str]]:
        """That sentence and up to `reach` on each side within its document, with their numbers."""

    def _select(self, selection: Selection) -> Dataset:
        hits = self.find(selection.word, selection.language)
        positions, total = narrow(hits, selection)
        about = {"name": self.name, "credit": self.credit, "problems": self.problems}
        return replace(hits.load(positions), total=total if total > len(positions) else None, **about)  # type: ignore[arg-type]

    def _rank(self, selection: Selection) -> pd.Series:
        hits = self.find(selection.word, selection.language)
        ranks = sample_ranks(hits, narrow(hits, selection).positions, selection)
        return pd.Series(ranks, index=self._selected(selection).uses["id"])

    def senses(self, word: str, language: str) -> list[str]:
        """A word's senses, the most frequent first, in an order that no filter or sample changes."""
        try:
            hits = self.find((word,), language)
        except UnknownWord:
            return []
        return list(ranked(hits.column("sense")).index) if "sense" in hits.columns else []

    def absent_forms(self, selection: Selection) -> list[str]:
        """What is wrong with each form that the selection leaves out though no use has it."""
        if not selection.without_form:
            return []
        forms = ranked(self.find(selection.word, selection.language).forms).index.tolist()
        absent = (form for form in selection.without_form if fold(form) not in forms)
        return [f"no use is written {form!r}. {suggest(form, forms)}" for form in absent]

    def no_such_word(self, word: str) -> "UnknownWord":
        known = list(self.words(5000).index)
        return UnknownWord(f"{self.name} has no use of {word!r}. {suggest(word, known) if known else ''}".strip())


class UnknownWord(CtxvizError):
    """A word that the source has no use of."""


def ranked(values: pd.Series) -> pd.Series:
    """Value counts, largest first and ties in natural order, whatever the order of the rows."""
    counts = values.value_counts()
    counts = counts[counts > 0]
    counts.index = pd.Index(counts.index.tolist())  # categories would sort in their own order
    return counts.sort_index(key=lambda names: names.map(_natural_sort_key)).sort_values(ascending=False, kind="stable")


def _natural_sort_key(name: object) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(name))


def worth_suggesting(word: str) -> bool:
    """False for English function words, numbers and words of one or two letters."""
    return (len(word) > 2 or word[:1] >= "\u2e80") and word[0].isalpha() and word not in _NOT_SUGGESTED


def sampled_positions(size: int, most: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(abs(seed)).permutation(size)[:most])
