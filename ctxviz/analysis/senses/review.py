"""Suggested senses, and the order in which to review uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.suspects import suspicion

UNFAMILIAR, MISLABELLED, DOUBTFUL = "fits no known sense", "probably mislabelled", "doubtful"
EXPLORING, ROUTINE = "unlike those seen so far", "routine"


class Reviewer:
    """Built once for the uses of one word, then asked after every label. Keeps no labels."""

    def __init__(self, features: np.ndarray) -> None:
        self.features = features

    def queue(self, labels: Sequence[Any], *, settled: Any = None) -> pd.DataFrame:
        codes, senses = pd.factorize(pd.Series(labels, dtype=object))
        known = np.flatnonzero(codes >= 0)
        table = pd.DataFrame(
            {"suggestion": None, "confidence": 0.0, "reason": EXPLORING}, index=range(len(codes))
        )
        table["suspicion"] = suspicion(self.features, pd.Series(labels))
        if len(known):
            near = self.features @ self.features[known].T
            table["suggestion"] = senses[codes[known][near.argmax(axis=1)]]
            table["confidence"] = near.max(axis=1).clip(0, 1)
            table["reason"] = np.where(table["suspicion"] > 0.5, MISLABELLED, DOUBTFUL)
        table["waiting"] = codes < 0 if settled is None else ~np.asarray(settled, dtype=bool)
        return table.sort_values(["waiting", "confidence"], ascending=[False, True])

    def examples(self, labels: Sequence[Any], rows: Sequence[int], *, k: int = 3) -> list[list[int]]:
        known = np.flatnonzero(pd.notna(pd.Series(labels, dtype=object)))
        ranked = known[np.argsort(-self.features[list(rows)] @ self.features[known].T, axis=1)]
        return [
            [int(other) for other in near if other != row][:k] for row, near in zip(rows, ranked, strict=True)
        ]
