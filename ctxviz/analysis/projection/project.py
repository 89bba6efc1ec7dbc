"""`ctxviz.project`: two-dimensional coordinates for the uses of a `Vectors`."""

import warnings
from typing import get_args

import numpy as np
import pandas as pd

from ctxviz.analysis.normalisation import Normalise
from ctxviz.analysis.projection.layer_projections import LayerProjections
from ctxviz.analysis.projection.plane import UMAP_FEWEST, Method
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import SiteLike, find_site
from ctxviz.runtime.errors import CtxvizError, suggest


def project(
    vectors: Vectors,
    *,
    site: SiteLike | None = None,
    method: Method = "pca",
    normalise: Normalise = "none",
    seed: int = 0,
) -> pd.DataFrame:
    """Place each use on a plane.

    Args:
        vectors: From `ctxviz.extract`.
        site: Such as "9:output"; by default the model's default site.
        method: "pca" gives the scores on the first two principal components. "umap" starts at the default layer and
            goes a layer at a time to `site`, by way of the sites that `vectors` has, so it matches the Map page when
            `vectors` has them all.
        normalise: "none", or "centre" or "standardise" each dimension over the uses first.
        seed: Of UMAP.

    Returns:
        The columns `x` and `y`. Row i is row i of `vectors.data.uses`.
    """
    if not isinstance(vectors, Vectors):
        raise CtxvizError(f"project takes what ctxviz.extract returns, not a {type(vectors).__name__}.")
    if method not in get_args(Method):
        raise CtxvizError(f"There is no method {method!r}. {suggest(str(method).lower(), get_args(Method))}")
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise CtxvizError(f"The seed cannot be {seed!r}. Give a whole number from 0 to {2**32 - 1:,}.")
    check_enough(vectors.data)
    found = find_site(site, vectors.sites)
    plane = LayerProjections(vectors, found, method, normalise, int(seed)).plane(found)
    if method == "umap" and plane.components is not None:
        warnings.warn(f"UMAP needs {UMAP_FEWEST} distinct vectors, so this is a PCA.", stacklevel=2)
    return pd.DataFrame(plane.points, columns=["x", "y"], copy=True)


def check_enough(data: Dataset) -> None:
    if len(data) < 2:
        there = "is one" if len(data) else "are none"
        raise CtxvizError(f"A map needs two uses or more, and there {there}. Add sentences, or choose another word.")
