"""One site's vectors on a plane, by PCA or UMAP."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ctxviz.analysis.normalisation import Normalise, normalised, normaliser
from ctxviz.analysis.projection.align import procrustes_rotation
from ctxviz.analysis.projection.nearest import first_copies, nearest_by_cosine, smallest
from ctxviz.analysis.projection.pca import Components, principal_components
from ctxviz.analysis.projection.umap_worker import umap_layout

Method = Literal["pca", "umap"]

UMAP_FEWEST = 10  # with fewer distinct vectors there is no neighbourhood to speak of, and PCA stands in
UMAP_MOST = 5_000  # past this, a seeded sample is laid out and the rest placed among it, in linear time
UMAP_NEIGHBOURS = 15
UMAP_MIN_DIST = 0.3
PLACING_NEIGHBOURS = 5
CHECKED_NEIGHBOURS = 10
CHECKED_USES = 200


class NeighbourPreservation(NamedTuple):
    """The share of a use's `k` nearest in the full space that are among its `k` nearest on the plane."""

    share: float
    k: int
    chance: float


@dataclass(frozen=True)
class Projection:
    """The two-dimensional coordinates of one site's vectors, with measures of their quality."""

    points: np.ndarray  # (uses, 2)
    components: Components | None  # None for UMAP, whose axes mean nothing
    distinct: int
    kept: NeighbourPreservation | None  # None with too few distinct vectors to tell


def project_plane(
    vectors: np.ndarray, *, method: Method, normalise: Normalise, seed: int, previous: Projection | None = None
) -> Projection:
    """UMAP starts from `previous`, the same uses at an adjacent layer, or else from the PCA."""
    firsts = first_copies(vectors)
    # Shuffled, so that any first few are a sample, and the same uses at every layer.
    shuffled = np.random.default_rng(seed % 2**32).permutation(len(vectors))
    distinct = shuffled[firsts[shuffled] == shuffled]
    vectors = normalised(vectors, normalise)
    components = None
    if len(distinct) == 1:
        components, points = principal_components(np.zeros_like(vectors))
    elif method == "pca" or len(distinct) < UMAP_FEWEST:
        components, points = principal_components(vectors)
    else:
        points = _umap(vectors, distinct, previous.points if previous and previous.components is None else None, seed)
    points = points[firsts]
    return Projection(points, components, len(distinct), _neighbours_kept(vectors, points, distinct))


def place(newcomers: np.ndarray, plane: Projection, vectors: np.ndarray, normalise: Normalise) -> np.ndarray:
    """Where further vectors fall on the plane of `vectors`, which stays as it is."""
    prepare = normaliser(vectors, normalise)
    if plane.components is not None:
        return plane.components.scores(prepare(newcomers))
    return _among_neighbours(prepare(newcomers), prepare(vectors), plane.points)


def _umap(vectors: np.ndarray, distinct: np.ndarray, previous: np.ndarray | None, seed: int) -> np.ndarray:
    """Only distinct rows get a place, since UMAP would scatter copies."""
    laid, rest = distinct[:UMAP_MOST], distinct[UMAP_MOST:]
    # UMAP magnifies any rounding, and that of 32-bit products depends on the number of threads.
    sample = vectors[laid].astype(np.float64)
    start = principal_components(sample)[1].astype(np.float32) if previous is None else previous[laid]
    rows, distances = _nearest_others(sample, len(sample), min(UMAP_NEIGHBOURS, len(laid) // 2) - 1)
    rows = np.column_stack([np.arange(len(laid)), rows])
    distances = np.column_stack([np.zeros(len(laid)), distances]).astype(np.float32)
    # From a finished layout, gentler steps keep clusters where they were.
    effort = {"n_epochs": 300} if previous is None else {"n_epochs": 100, "learning_rate": 0.5}
    layout = umap_layout(rows, distances, start, seed=seed % 2**32, min_dist=UMAP_MIN_DIST, **effort)
    points = np.zeros((len(vectors), 2), dtype=np.float32)
    points[laid] = (layout - layout.mean(axis=0)) @ procrustes_rotation(layout, start)
    if len(rest):
        points[rest] = _among_neighbours(vectors[rest], vectors[laid], points[laid])
    return points


def _nearest_others(vectors: np.ndarray, count: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The `k` nearest to each of the first `count` rows, but for the row itself."""
    rows, distances = nearest_by_cosine(vectors[:count], vectors, k + 1)
    others = np.argsort(rows == np.arange(count)[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(rows, others, axis=1), np.take_along_axis(distances, others, axis=1)


def _among_neighbours(newcomers: np.ndarray, vectors: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Near the weighted median of the nearest uses' places: their mean could lie between two clusters."""
    rows, distances = nearest_by_cosine(newcomers, vectors, PLACING_NEIGHBOURS)
    places, weights = points[rows], 1 / (distances + 1e-6) ** 2
    softness = 0.02 * points.std() + 1e-12
    pull = weights
    for _ in range(8):
        centre = np.einsum("nk,nkc->nc", pull, places) / pull.sum(axis=1, keepdims=True)
        pull = weights / (np.linalg.norm(places - centre[:, None], axis=2) + softness)
    return centre


def _neighbours_kept(vectors: np.ndarray, points: np.ndarray, distinct: np.ndarray) -> NeighbourPreservation | None:
    """Among distinct vectors, since copies would be kept for free."""
    k = min(CHECKED_NEIGHBOURS, (len(distinct) - 1) // 3)
    if k < 1:
        return None
    vectors, (x, y) = vectors[distinct], points[distinct].T
    checked = np.arange(min(CHECKED_USES, len(distinct)))
    real, _ = _nearest_others(vectors, len(checked), k)
    apart = (x[checked, None] - x) ** 2 + (y[checked, None] - y) ** 2
    apart[checked, checked] = np.inf
    shown, _ = smallest(apart, k)
    share = (real[:, :, None] == shown[:, None, :]).any(axis=2).mean()
    return NeighbourPreservation(float(share), k, k / (len(distinct) - 1))
