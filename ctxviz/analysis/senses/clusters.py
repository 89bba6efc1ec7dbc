"""Proposing senses without being told how many there are."""

import numpy as np

from ctxviz.analysis.senses.features import rows_by_word, sense_features
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import SiteLike


def cluster(vectors: Vectors, *, site: SiteLike | None = None, k: int | None = None) -> np.ndarray:
    """One integer a use. Each word is clustered on its own, and its largest cluster is 0."""
    features = sense_features(vectors, site=site)
    clusters = np.zeros(len(features), dtype=np.int64)
    for rows in rows_by_word(vectors.data.uses):
        clusters[rows] = cluster_features(features[rows], k=k)
    return clusters


def cluster_features(features: np.ndarray, *, k: int | None = None) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(features) < 2:
        return np.zeros(len(features), dtype=np.int64)
    found = fcluster(linkage(features, "ward"), k or 3, "maxclust") - 1
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
