"""The vectors that clusters, suspects and the review queue all work on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ctxviz.analysis.space import normalised, unit
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import SiteLike, find_site


def rows_by_word(uses: pd.DataFrame) -> list[np.ndarray]:
    codes, words = pd.factorize(uses["word"], use_na_sentinel=False)
    return (
        np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]) if len(words) else []
    )


def sense_features(vectors: Vectors, *, site: SiteLike | None = None) -> np.ndarray:
    """A float32 row a use; a dot product of two rows of one word is their similarity."""
    raw = vectors[find_site(site, vectors.sites)]
    features = np.zeros_like(raw)
    for rows in rows_by_word(vectors.data.uses):
        features[rows] = unit(normalised(raw[rows], "centre"))
    return features


def sense_codes(labels: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Each use's sense as a number (-1 without one), and the senses that the numbers stand for."""
    return pd.factorize(np.array(list(labels), dtype=object))
