"""What one would try first, from scikit-learn, for the sense methods to be measured against."""

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import silhouette_score
from sklearn.model_selection import KFold
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize, scale

from ctxviz.analysis.senses.features import feature_sites
from ctxviz.extraction.vectors import Vectors


def last_layer(vectors: Vectors) -> np.ndarray:
    return normalize(vectors[vectors.sites[-1]])


def late_sites(vectors: Vectors) -> np.ndarray:
    """The sites that ours read, standardised, and rotated without loss into fewer dimensions."""
    sites = [normalize(scale(vectors[site].astype(np.float64))) for site in feature_sites(vectors.sites)]
    return PCA().fit_transform(np.hstack(sites))


def k_means(rows: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, n_init=10, random_state=0).fit_predict(rows)


def ward(rows: np.ndarray) -> np.ndarray:
    cuts = [AgglomerativeClustering(k).fit_predict(rows) for k in range(2, 9)]
    return max(cuts, key=lambda cut: silhouette_score(rows, cut))


def neighbour_vote(rows: np.ndarray, given: np.ndarray) -> np.ndarray:
    nearest = NearestNeighbors(n_neighbors=10).fit(rows).kneighbors(return_distance=False)
    return (given[nearest] != given[:, None]).mean(axis=1)


def logistic_regression(rows: np.ndarray, given: np.ndarray) -> np.ndarray:
    doubt = np.ones(len(given))
    for train, test in KFold(5, shuffle=True, random_state=0).split(rows):
        model = LogisticRegression().fit(rows[train], given[train])
        doubt[test] -= (model.predict_proba(rows[test]) * (model.classes_ == given[test, None])).sum(axis=1)
    return doubt


def nearest_centroid(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    known = pd.notna(labels)
    centroids = pd.DataFrame(rows[known]).groupby(labels[known].astype(np.int64)).mean()
    return centroids.index.to_numpy()[(rows @ normalize(centroids).T).argmax(axis=1)]
