"""The `Model` interface that transformers, ELMo and static vectors implement, and its input types."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ctxviz.models.acceleration.executors import BatchExecutor
from ctxviz.models.sites import Site

Pooling = Literal["mean", "first", "last"]
Precision = Literal["exact", "fast", "draft"]
Span = tuple[int, int]
MAX_TOKENS = 1024  # even of a model that could read more: one sentence must not take minutes


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """A model's sites, their widths and its abilities. It is cached, so reading it needs no loaded model."""

    name: str  # short, for captions
    revision: str  # changes whenever the weights or the tokeniser do, or the tensors that ctxviz reads as its sites
    sites: list[Site]
    widths: dict[Site, int] = field(repr=False)
    left_to_right: bool = False
    can_mask: bool = False  # whether it can say which words would fit in a gap
    has_lm_head: bool = False  # a trained head for masked words or, reading left to right, for the next word
    heads: int = 0  # attention heads a layer, each an equal slice of `attention`; 0 where that site is missing
    is_static: bool = False
    hiding: str = ""  # what stands in for a hidden word, as a sentence
    notices: tuple[str, ...] = ()

    @property
    def depth(self) -> int:
        return max(site.layer for site in self.sites)

    def __hash__(self) -> int:
        return hash(self.revision)


class Target(NamedTuple):
    """A span of characters in a sentence, end exclusive, whose vector is wanted."""

    sentence: str
    start: int
    end: int
    hidden: Span | None = None  # a part of the sentence that the model is not to see
    later_parts: tuple[Span, ...] = ()  # of a target in parts, such as "an" in "rufe … an"

    @property
    def spans(self) -> tuple[Span, ...]:
        return ((self.start, self.end), *self.later_parts)


class TokenizedTarget(NamedTuple):
    """A target as positions in its sentence's tokens. Targets with the same tokens share one forward pass."""

    tokens: tuple  # of whatever the model reads: ids or words
    positions: tuple[int, ...]  # the target's pieces among them
    unknown: bool = False
    truncated: bool = False


class Model(Protocol):
    """A loaded model: it tokenises targets and gives their vectors at its sites."""

    info: ModelInfo
    batch_tokens: int
    executor: BatchExecutor  # in which `read` is to be called

    def tokenize(self, targets: Sequence[Target]) -> list[TokenizedTarget]: ...

    def read(
        self, batch: Sequence[TokenizedTarget], sites: Sequence[Site], precision: Precision
    ) -> dict[Site, np.ndarray]:
        """For each site, a float32 array of (targets, width): the mean over each target's positions."""
        ...

    def word_table(self, vocabulary: Sequence[str]) -> tuple[Sequence[str], np.ndarray]:
        """Whole words and their (words, width) vectors before any context. Only ELMo needs `vocabulary`."""
        ...

    def memory(self) -> int:
        """The bytes of memory that the model takes."""
        ...


def window(length: int, positions: Sequence[int], most: int, *, left_to_right: bool = False) -> Span:
    """The span of at most `most` tokens around a target. It does not depend on the sentence's other targets."""
    if length <= most:
        return 0, length
    first, last = positions[0], positions[-1] + 1
    if left_to_right:
        return max(0, last - most), last
    start = min(first, max(0, min((first + last - most) // 2, length - most)))
    return start, min(length, start + most)
