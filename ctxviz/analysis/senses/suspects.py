"""Finding labels that are probably wrong."""

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.features import rows_by_word, sense_features
from ctxviz.extraction.vectors import Vectors
from ctxviz.runtime.errors import CtxvizError


def suspects(vectors: Vectors) -> np.ndarray:
    """One score a use, from 0 to 1: higher means that its sense label is likelier wrong."""
    if not vectors.data.has_senses:
        raise CtxvizError(
            "These uses have no sense labels to check. Add a 'sense' column, or label some first."
        )
    features, uses = sense_features(vectors), vectors.data.uses
    scores = np.zeros(len(uses))
    for rows in rows_by_word(uses):
        scores[rows] = suspicion(features[rows], uses["sense"].iloc[rows])
    return scores


def suspicion(features: np.ndarray, labels: pd.Series) -> np.ndarray:
    codes = pd.factorize(pd.Series(labels, dtype=object))[0]
    known = np.flatnonzero(codes >= 0)
    scores = np.zeros(len(codes))
    if len(known) > 1:
        nearest = np.argsort(-features[known] @ features[known].T, axis=1)[:, 1:11]
        scores[known] = (codes[known][nearest] != codes[known, None]).mean(axis=1)
    return scores
