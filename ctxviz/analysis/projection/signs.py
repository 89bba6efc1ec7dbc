"""Signs for a plane's two axes that stay as they are while its sample grows."""

from collections.abc import Sequence

import numpy as np

from ctxviz.analysis.normalisation import Normalise, normalised
from ctxviz.analysis.projection.pca import principal_components

MOST_USES = 1_000  # in a stage; beyond that the components hardly change


def steady_signs(
    points: np.ndarray, vectors: np.ndarray, stages: Sequence[np.ndarray], normalise: Normalise
) -> np.ndarray:
    """+1 or -1 for each axis of `points` (uses, 2), the plane of `vectors`. `stages` are nested, sorted sets of rows.

    A component's sign is arbitrary, so more uses may mirror a picture. Here each stage's PCA takes its signs from the
    stage before, and the plane from the last stage. So a plane is the same whether or not the stages were ever shown.
    """
    signs, before = np.ones(2), None
    planes = [(rows, principal_components(normalised(vectors[rows], normalise))[1]) for rows in stages]
    for rows, places in [*planes, (np.arange(len(points)), points)]:
        if before is not None:
            shared = places[np.searchsorted(rows, before[0])]
            signs = np.where((shared * before[1]).sum(axis=0) < 0, -1.0, 1.0)
        before = rows, places * signs
    return signs
