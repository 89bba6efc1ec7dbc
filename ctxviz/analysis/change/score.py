"""One word's change score: the Jensen-Shannon divergence between its groups' senses, adjusted for chance.

No clusters are needed. How common a use's sense is in a group is taken to be its mean chance of having one sense
with that group's uses, as in Leinster and Cobbold's similarity-sensitive diversity. With chances of 0 and 1 this is
the ordinary divergence of the senses' shares. Many senses and few uses both inflate it, so its mean over shuffled
groups is taken off, as in adjusted mutual information.
"""

from typing import NamedTuple

import numpy as np
import scipy  # loads its parts when first used, which keeps the commands quick to start

from ctxviz.analysis.change.resampling import Design, permutation_p

SHUFFLES = 999
FULL_WEIGHT_FROM = 20  # uses; a smaller group counts in proportion to its size
HALVES = 200
_CELLS_AT_ONCE = 1 << 21


class ChangeScore(NamedTuple):
    """In bits: about 0 where the groups have the same senses equally often, 1 where two groups share none."""

    score: float
    low: float  # the ends of a 95% interval
    high: float
    p: float


def change_score(same: np.ndarray, design: Design, rng: np.random.Generator, shuffles: int = SHUFFLES) -> ChangeScore:
    """`same` is (n, n): the chance that two uses have one sense."""
    (observed,) = divergences(same, design.groups[None], design.count)
    step = max(1, _CELLS_AT_ONCE // (len(same) * design.count))
    batches = (design.shuffles(min(step, shuffles - done), rng) for done in range(0, shuffles, step))
    shuffled = np.concatenate([divergences(same, batch, design.count) for batch in batches])
    weights = _weights(np.bincount(design.groups))
    ceiling, chance = -(weights * np.log2(weights)).sum(), shuffled.mean()
    scale = ceiling / max(ceiling - chance, 0.05 * ceiling)
    score = (observed - chance) * scale
    spread = divergences(same, design.halves(HALVES, rng), design.count).std() * scale
    degrees = max(1, len(design.group_of_document) - design.count)
    margin = scipy.special.stdtrit(degrees, 0.975) * max(spread, shuffled.std() * scale)
    low, high = min(score, max(0.0, score - margin)), max(score, min(np.log2(design.count), score + margin))
    return ChangeScore(float(score), float(low), float(high), float(permutation_p(observed, shuffled)))


def divergences(same: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The divergence under each of several groupings, (groupings, n), in which -1 leaves a use out."""
    members = (groups[:, None, :] == np.arange(count)[:, None]).astype(np.float32)  # groupings, groups, uses
    sizes = members.sum(axis=2, keepdims=True)
    members /= np.maximum(sizes, 1)
    density = (members.reshape(-1, len(same)) @ same).reshape(members.shape)
    weights = _weights(sizes, axis=1)
    own = np.take_along_axis(density, np.maximum(groups, 0)[:, None, :], axis=1)[:, 0]
    overall = (weights * density).sum(axis=1)
    share = (weights * members).sum(axis=1)
    return (share * np.log2(np.maximum(own, 1e-12) / np.maximum(overall, 1e-12))).sum(axis=1, dtype=np.float64)


def _weights(sizes: np.ndarray, axis: int = 0) -> np.ndarray:
    capped = np.minimum(sizes, FULL_WEIGHT_FROM)
    return capped / capped.sum(axis=axis, keepdims=True)
