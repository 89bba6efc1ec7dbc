"""A validated request for vectors, and the batching of its targets for the model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from ctxviz.data.dataset import Dataset
from ctxviz.models.base import Model, ModelInfo, Pooling, Precision, Target, TokenizedTarget
from ctxviz.models.device_choice import checked_device
from ctxviz.models.device_setting import default_device
from ctxviz.models.info import find, info_at
from ctxviz.models.loaded import fallback_notices, load
from ctxviz.models.locate import ModelLocation
from ctxviz.models.sites import Site, SiteLike, find_sites
from ctxviz.runtime.errors import CtxvizError, suggest

FLAGS = "flags"  # beside the sites in a block of results: pieces, unknown and truncated, as int32
_TOKENISED_AT_ONCE = 4096
_MIN_BATCH_TOKENS = 96  # with fewer, reading the weights takes longer than using them

Block = dict[Any, np.ndarray]  # a (targets, width) array for each Site, and FLAGS


class Batch(NamedTuple):
    """Targets that go through the model together, with their positions among all that were asked for."""

    rows: list[int]
    targets: list[TokenizedTarget]


@dataclass(frozen=True)
class ExtractionRequest:
    """The model, sites, pooling, precision and device to extract with. Make one with `checked`."""

    location: ModelLocation
    info: ModelInfo
    sites: list[Site]
    pooling: Pooling
    precision: Precision
    device: str | None

    @classmethod
    def checked(
        cls,
        model: str | Path,
        sites: Iterable[SiteLike] | SiteLike | None = None,
        pooling: Any = "mean",
        precision: Any = "exact",
        device: Any = None,
    ) -> "ExtractionRequest":
        for name, given, kind in (("pooling", pooling, Pooling), ("precision", precision, Precision)):
            if given not in get_args(kind):
                raise CtxvizError(f"There is no {name} {given!r}. {suggest(str(given), get_args(kind))}")
        if device := default_device() if device is None else str(device):
            checked_device(device)  # also when the cache has every vector
        location = find(model)
        info = info_at(location, device)
        return cls(location, info, _checked_sites(sites, info), pooling, precision, device)

    def model(self) -> Model:
        return load(self.location, self.device)

    @property
    def notices(self) -> list[str]:
        """Where the model has run on another device, or in a finer precision, than was asked."""
        return fallback_notices(self.location, self.device, self.precision)

    def run(self, targets: Sequence[Target]) -> Iterator[tuple[list[int], Block]]:
        """Positions in `targets` with their results, a batch at a time and in no promised order."""
        model = self.model()
        return model.executor.map(lambda batch: (batch.rows, self.read(model, batch.targets)), batches(model, targets))

    def pooled(self, item: TokenizedTarget) -> TokenizedTarget:
        """The same tokens, with the positions of only those pieces that the pooling reads."""
        kept = {"mean": slice(None), "first": slice(1), "last": slice(-1, None)}[self.pooling]
        return item._replace(positions=item.positions[kept])

    def read(self, model: Model, tokenized: list[TokenizedTarget]) -> Block:
        pooled = [self.pooled(item) for item in tokenized]
        flags = [(len(item.positions), item.unknown, item.truncated) for item in tokenized]
        return {**model.read(pooled, self.sites, self.precision), FLAGS: np.array(flags, dtype=np.int32)}


def targets_of(data: Dataset) -> list[Target]:
    if not isinstance(data, Dataset):
        raise CtxvizError(f"Vectors come from a dataset, not a {type(data).__name__}. Call ctxviz.read first.")
    uses = zip(data.uses["sentence"].tolist(), data.spans, strict=True)
    return [Target(sentence, *spans[0], later_parts=spans[1:]) for sentence, spans in uses]


def target_text(target: Target) -> str:
    """What identifies a target in a cache key."""
    spans = ",".join(f"{start}:{end}" for start, end in target.spans)
    return f"{spans}:{target.hidden}:{target.sentence}"


def batches(model: Model, targets: Sequence[Target]) -> Iterator[Batch]:
    """Batches in which sentences of similar length lie together, and all targets of a sentence share one pass."""
    order = sorted(range(len(targets)), key=lambda row: (len(targets[row].sentence), targets[row].sentence))
    for first in range(0, len(order), _TOKENISED_AT_ONCE):
        rows = order[first : first + _TOKENISED_AT_ONCE]
        yield from batched(rows, model.tokenize([targets[row] for row in rows]), model)


def batched(rows: Iterable[int], tokenized: Iterable[TokenizedTarget], model: Model) -> list[Batch]:
    """Batches of nearly equal size, as many for each of the executor's threads, so that none idles at the end."""
    by_tokens: dict[tuple, list[tuple[int, TokenizedTarget]]] = {}
    for row, item in zip(rows, tokenized, strict=True):
        by_tokens.setdefault(item.tokens, []).append((row, item))
    total, threads = sum(map(len, by_tokens)), model.executor.count
    rounds = math.ceil(total / (threads * model.batch_tokens))
    count = min(rounds * threads, math.ceil(total / _MIN_BATCH_TOKENS))
    cut, done = [Batch([], []) for _ in range(count)], 0
    for tokens in sorted(by_tokens, key=len):
        batch = cut[(done + len(tokens) // 2) * count // total]
        done += len(tokens)
        for row, item in by_tokens[tokens]:
            batch.rows.append(row)
            batch.targets.append(item)
    return [batch for batch in cut if batch.rows]


def _checked_sites(sites: Any, info: ModelInfo) -> list[Site]:
    """The sites asked for, in the model's order. One site may stand alone, without a list around it."""
    if sites is None:
        return list(info.sites)
    alone = isinstance(sites, str) or not isinstance(sites, Iterable)
    given = [sites] if alone else list(sites)
    if len(given) == 2 and isinstance(given[0], int | np.integer) and isinstance(given[1], str):
        given = [tuple(given)]
    if not given:
        raise CtxvizError("No sites were asked for. Name at least one, or leave `sites` out to get them all.")
    return find_sites(given, info.sites)
