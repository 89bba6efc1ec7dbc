"""The order in which a sample's uses go through the model, and the stages at which they are shown on the way."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ctxviz.data.dataset import Dataset

FIRST_CHARACTERS = 2_400  # of the first stage's sentences: a second of BERT on two ordinary cores
_FEWEST = 4  # uses in a stage, however long their sentences
_GROWTH = 1.6  # every stage is drawn, so they must be few
_LAST_GROWTH = 1.25  # a stage that is nearer than this to the whole is not worth drawing
_USES_IN_A_TURN = 8  # of one word, which is enough for pairs of both kinds


@dataclass(frozen=True, eq=False)
class Stages:
    """A dataset with an order for its uses. Each stage is the first so many in that order, and the last is all."""

    data: Dataset
    order: np.ndarray  # rows of the data

    @classmethod
    def by_rank(cls, data: Dataset, ranks: np.ndarray) -> "Stages":
        """The lowest ranks first. Several words take turns, and the uses of a listed pair come together."""
        uses = pd.DataFrame({"word": pd.factorize(data.uses["word"])[0]}).iloc[np.argsort(ranks, kind="stable")]
        by_word = uses.groupby("word", sort=False)
        turns, sizes = by_word.cumcount() // _USES_IN_A_TURN, by_word["word"].transform("size")
        order = uses.index.to_numpy()[np.lexsort((by_word.ngroup(), -sizes, turns))]
        return cls(data, order if data.pairs is None else _with_partners(order, data, data.pairs))

    @classmethod
    def by_sentence(cls, data: Dataset, seed: int) -> "Stages":
        """Whole sentences, in a seeded order."""
        sentences, distinct = pd.factorize(data.uses["sentence"])
        places = np.random.default_rng(seed).permutation(len(distinct))
        return cls(data, np.argsort(places[sentences], kind="stable"))

    @cached_property
    def sentences(self) -> np.ndarray:
        """For each row, a number that the uses of one sentence share."""
        return pd.factorize(self.data.uses["sentence"])[0]

    @cached_property
    def sizes(self) -> list[int]:
        """Only the whole, if that is hardly more than a first stage."""
        read = np.cumsum(self.characters(self.order))
        if not len(read) or read[-1] <= 2 * FIRST_CHARACTERS:
            return [len(read)]
        first = max(_FEWEST, int(np.searchsorted(read, FIRST_CHARACTERS, side="right")))
        sizes, size = [], first
        while size * _LAST_GROWTH < len(read):
            sizes.append(size)
            size = int(max(size + 1.5 * first, size * _GROWTH))
        return [*sizes, len(read)]

    def characters(self, rows: np.ndarray) -> np.ndarray:
        """What the model has to read for each of these rows in turn: nothing, for a sentence that it has read."""
        lengths = self.data.uses["sentence"].str.len().to_numpy()[rows]
        return np.where(pd.Series(self.sentences[rows]).duplicated(), 0, lengths)

    def rows(self, count: int) -> np.ndarray:
        """Of the first uses, in the data's own order."""
        return np.sort(self.order[:count])

    def first(self, count: int) -> Dataset:
        return replace(self.data.take(self.rows(count)), total=self.data.total or len(self.data))


def _with_partners(order: np.ndarray, data: Dataset, pairs: pd.DataFrame) -> np.ndarray:
    """Each use is followed by the earliest of those that it is paired with."""
    places = np.argsort(order)
    first, second = (places[pd.Index(data.uses["id"]).get_indexer(pairs[side])] for side in ("id1", "id2"))
    partners = np.full(len(order), len(order))
    np.minimum.at(partners, np.append(first, second), np.append(second, first))
    followed = pd.unique(np.column_stack([np.arange(len(order)), partners]).ravel())
    return order[followed[followed < len(order)]]
