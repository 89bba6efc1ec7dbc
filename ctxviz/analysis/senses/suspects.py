"""Finding labels that are probably wrong."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ctxviz.analysis.senses.classifier import embed, fit
from ctxviz.analysis.senses.features import rows_by_word, sense_codes, sense_features
from ctxviz.extraction.vectors import Vectors
from ctxviz.runtime.errors import CtxvizError


def suspects(vectors: Vectors) -> np.ndarray:
    """One score a use, from 0 to 1: the chance that its sense label is wrong, going by the word's other uses.

    A use without a label scores 0, as do all uses of a word with only one sense.
    """
    if not vectors.data.has_senses:
        raise CtxvizError("These uses have no sense labels to check. Add a 'sense' column, or label some first.")
    features, uses = sense_features(vectors), vectors.data.uses
    scores = np.zeros(len(uses))
    words = rows_by_word(uses)
    for rows in words:
        scores[rows] = suspicion(features[rows] if len(words) > 1 else features, uses["sense"].iloc[rows])
    return scores


def suspicion(features: np.ndarray, labels: Iterable[Any]) -> np.ndarray:
    """The same for the `sense_features` of one word, and any labels."""
    codes, senses = sense_codes(labels)
    if len(senses) < 2:
        return np.zeros(len(codes))
    return fit(embed(features), codes, trusted=np.zeros(len(codes), dtype=bool)).suspicion
