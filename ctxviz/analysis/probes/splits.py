"""Which uses a probe learns from, and which it is scored on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctxviz.runtime.errors import CtxvizError

FOLDS = 5


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def held_out(train: int, test: int) -> list[Split]:
    """For the training uses followed by the test uses."""
    return [Split(np.arange(train), np.arange(train, train + test))]


def folds(sentences: Sequence[str], labels: Sequence[object], seed: int) -> list[Split]:
    """Every use is tested once. A sentence stays in one fold, and a label is dealt evenly over the folds."""
    sentence_of, distinct = pd.factorize(pd.Series(sentences))
    if len(distinct) < 2:
        raise CtxvizError("Cross-validation needs at least two different sentences. Choose more uses.")
    first_use = np.unique(sentence_of, return_index=True)[1]
    label_of = pd.factorize(pd.Series(labels))[0][first_use]
    shuffled = np.random.default_rng(seed).permutation(len(distinct))
    dealt = shuffled[np.argsort(label_of[shuffled], kind="stable")]
    fold_of = np.empty(len(distinct), int)
    fold_of[dealt] = np.arange(len(distinct)) % FOLDS
    fold = fold_of[sentence_of]
    return [Split(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in np.unique(fold)]
