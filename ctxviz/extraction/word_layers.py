"""A frozen model's layers at every word of many sentences, in one cached file that is mapped into memory."""

import errno
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ctxviz.cache.key import model_key
from ctxviz.cache.locks import one_at_a_time
from ctxviz.cache.vector_cache import size_limit
from ctxviz.data.tasks.examples import Text
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.models.base import Target
from ctxviz.runtime.atomic_files import atomic_write
from ctxviz.runtime.errors import CtxvizError, cannot_write
from ctxviz.runtime.limits import GB
from ctxviz.runtime.paths import cache_dir
from ctxviz.runtime.progress import task

_WORDS_AT_ONCE = 4000  # whole sentences, and no more than a request tokenises together, so that none is run twice
_SHARE_OF_CACHE = 0.5
_ABANDONED_SECONDS = 3600  # a draft that nobody has written to for so long is that of a killed process


@dataclass(frozen=True)
class WordLayers:
    """The request's sites at every word of `texts`, in their order.

    Each vector is layer-normalised, which keeps any model within the range of float16, and then each dimension is
    standardised by its mean and spread over the first `training_words` words.
    """

    request: ExtractionRequest
    texts: Sequence[Text]
    training_words: int

    @cached_property
    def words(self) -> int:
        return sum(len(text.words) for text in self.texts)

    @property
    def widths(self) -> list[int]:
        return [self.request.info.widths[site] for site in self.request.sites]

    @property
    def bytes(self) -> int:
        return 2 * self.words * sum(self.widths)

    @cached_property
    def path(self) -> Path:
        options = (self.request.sites, self.training_words)
        key = model_key(self.request, "word layers", options=options, data=list(self.texts))
        return cache_dir() / "word-layers-1" / f"{key.digest}.float16"

    @property
    def is_cached(self) -> bool:
        with suppress(OSError):
            return self.path.stat().st_size == self.bytes
        return False

    def check_size(self) -> None:
        if self.bytes > (most := _SHARE_OF_CACHE * size_limit()):
            raise CtxvizError(
                f"The layers of {self.request.info.name} at {self.words:,} words take {self.bytes / GB:.1f} GB, and "
                f"may take half of CTXVIZ_CACHE_GB, {most / GB:.1f} GB. Lower --train-words, or raise that setting."
            )

    def arrays(self) -> list[np.ndarray]:
        """A float16 array of (words, width) for each site. The model runs only if the file is not there yet."""
        with one_at_a_time(self.path, f"Waiting for {self.request.info.name}"):
            try:
                if not self.is_cached:
                    self._make_room()
                    with atomic_write(self.path) as draft:
                        self._write(draft)
                with suppress(OSError):
                    os.utime(self.path)
                # Copy-on-write, though nothing is written: torch warns about an array that cannot be.
                flat = np.memmap(self.path, np.float16, "c")
            except OSError as fault:
                raise cannot_write(self.path.parent, fault) from None
        ends = np.cumsum(self.widths)[:-1] * self.words
        return [part.reshape(self.words, -1) for part in np.split(flat, ends)]

    def _make_room(self) -> None:
        """Deletes the files that were used longest ago, until this one fits the limit and the disk."""
        self.check_size()
        folder = self.path.parent
        folder.mkdir(parents=True, exist_ok=True)
        room = _SHARE_OF_CACHE * size_limit() - self.bytes
        with suppress(OSError):  # another process may be using one, or removing it
            for path in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
                if path.suffix == self.path.suffix:
                    room -= path.stat().st_size
                    if room < 0 or shutil.disk_usage(folder).free < self.bytes:
                        path.unlink()
                elif time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()
        if shutil.disk_usage(folder).free < self.bytes:
            raise OSError(errno.ENOSPC, f"the model's layers need {self.bytes / GB:.1f} GB, and less is free")

    def _write(self, path: Path) -> None:
        starts = 2 * self.words * np.cumsum([0, *self.widths])
        moments = [np.zeros((2, width)) for width in self.widths]
        with path.open("w+b") as file:
            with task(f"Running {self.request.info.name}", self.words) as advance:
                for rows, targets in self._groups():
                    for positions, block in self.request.run(targets):
                        for site, start, sums in zip(self.request.sites, starts, moments, strict=False):
                            vectors, own = _layer_normalised(block[site]), rows[positions]
                            training = vectors[own < self.training_words].astype(np.float64)
                            sums += [training.sum(axis=0), np.square(training).sum(axis=0)]
                            for run in _consecutive(own):
                                file.seek(start + 2 * vectors.shape[1] * own[run.start])
                                file.write(vectors[run].astype(np.float16).tobytes())
                        advance(len(positions))
            file.seek(0)
            for width, sums in zip(self.widths, moments, strict=True):
                mean, square = sums / self.training_words
                scale = (square - mean**2).clip(min=1e-4) ** -0.5
                for first in range(0, self.words, _WORDS_AT_ONCE):
                    stored = file.read(2 * width * min(_WORDS_AT_ONCE, self.words - first))
                    vectors = np.frombuffer(stored, np.float16).reshape(-1, width)
                    file.seek(-len(stored), os.SEEK_CUR)
                    file.write(((vectors - np.float32(mean)) * np.float32(scale)).astype(np.float16).tobytes())

    def _groups(self) -> Iterator[tuple[np.ndarray, list[Target]]]:
        """The rows and targets of whole sentences of similar length."""
        firsts = np.cumsum([0, *(len(text.words) for text in self.texts)])
        rows: list[int] = []
        targets: list[Target] = []
        for number, text in sorted(enumerate(self.texts), key=lambda item: (len(item[1].sentence), item[1].sentence)):
            if len(rows) + len(text.words) > _WORDS_AT_ONCE:
                yield np.array(rows), targets
                rows, targets = [], []
            rows += range(firsts[number], firsts[number + 1])
            targets += [Target(text.sentence, *span) for span in text.words]
        yield np.array(rows), targets


def _layer_normalised(vectors: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.einsum("ij,ij->i", centred, centred) / vectors.shape[1] + 1e-12)[:, None]


def _consecutive(rows: np.ndarray) -> list[slice]:
    """The stretches in which each row is the one after the last."""
    edges = [0, *(np.flatnonzero(np.diff(rows) != 1) + 1).tolist(), len(rows)]
    return list(map(slice, edges, edges[1:]))
