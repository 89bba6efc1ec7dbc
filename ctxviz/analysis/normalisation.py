"""Centring, standardising and scaling vectors to length one. A few outlier dimensions can dominate a raw cosine."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np

from ctxviz.runtime.errors import CtxvizError, suggest

Normalise = Literal["none", "centre", "standardise"]


def normaliser(reference: np.ndarray, how: Normalise) -> Callable[[np.ndarray], np.ndarray]:
    """Learn each dimension's mean and spread from `reference`, to apply to it and to newcomers alike."""
    if how not in get_args(Normalise):
        raise CtxvizError(f"Vectors cannot be normalised by {how!r}. {suggest(str(how), get_args(Normalise))}")
    if how == "none":
        return lambda vectors: vectors
    mean = reference.mean(axis=0, dtype=np.float64).astype(np.float32)
    if how == "centre":
        return lambda vectors: vectors - mean
    spread = (reference - mean).std(axis=0)
    # A dimension that only varies by rounding would be blown up to noise.
    scale = np.where(spread > 1e-6, spread, np.inf).astype(np.float32)
    return lambda vectors: (vectors - mean) / scale


def normalised(vectors: np.ndarray, how: Normalise) -> np.ndarray:
    return normaliser(vectors, how)(vectors)


def unit(vectors: np.ndarray, *, in_place: bool = False) -> np.ndarray:
    """Rows of length one, so that a dot product is a cosine. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.divide(vectors, np.maximum(lengths, 1e-12), out=vectors if in_place else None)
