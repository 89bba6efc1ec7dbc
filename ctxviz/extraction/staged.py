"""Filling the cache with a dataset's vectors a stage at a time, so that its first uses can be shown meanwhile."""

from collections.abc import Sequence

import numpy as np

from ctxviz.data.stages import FIRST_CHARACTERS, Stages
from ctxviz.extraction.loader import VectorLoader, uncached
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.runtime.progress import task


class StagedExtraction:
    """`run` it on one thread, and read on others how many of the first uses are `ready`: cached for every request."""

    def __init__(self, stages: Stages, requests: Sequence[ExtractionRequest]) -> None:
        self._stages, self._requests, self._targets = stages, requests, targets_of(stages.data)
        self._missing = np.zeros((len(requests), len(self._targets)), bool)
        for missing, request in zip(self._missing, requests, strict=True):
            missing[uncached(request, self._targets)] = True
        self.ready = self._count_ready()

    @property
    def is_brief(self) -> bool:
        """Whether so little is missing that it is hardly more than a first stage."""
        rows = np.flatnonzero(self._missing.any(axis=0))
        return not len(rows) or self._stages.characters(rows).sum() <= 2 * FIRST_CHARACTERS

    def run(self) -> None:
        """Ends early if the cache cannot be written, since nobody else could then read the vectors."""
        stages, held = self._stages, []  # nothing is evicted while its loader lives
        with task("Reading the uses", int(self._missing.sum())) as advance:
            for size in stages.sizes:
                # One pass through the model serves every use in a sentence, also those of later stages.
                in_stage = np.isin(stages.sentences, stages.sentences[stages.order[:size]])
                for missing, request in zip(self._missing, self._requests, strict=True):
                    if not len(rows := np.flatnonzero(missing & in_stage)):
                        continue
                    held.append(VectorLoader(request, [self._targets[row] for row in rows.tolist()]))
                    if held[-1].notices:
                        return
                    missing[rows] = False
                    advance(len(rows))
                self.ready = self._count_ready()

    def _count_ready(self) -> int:
        """Fewer than the first stage count as none."""
        if not self._missing.any():
            return len(self._targets)
        count = int(self._missing[:, self._stages.order].any(axis=0).argmax())
        return count if count >= self._stages.sizes[0] else 0
