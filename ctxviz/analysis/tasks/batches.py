"""A task's examples as batches of indices. Importing this imports torch."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ctxviz.data.tasks.examples import Example
from ctxviz.data.tasks.splits import TaskData

SPELLING_BUCKETS = 4096
NO_LABEL = -100  # which torch's cross-entropy skips


class TaskBatch(NamedTuple):
    """The words of some texts, in one list. The texts of a pair stand one after the other."""

    examples: list[int]  # positions among the examples that were batched
    rows: Tensor  # (words,): in the frozen model's layers
    spelling: Tensor  # (words, features): hashed shape and endings
    text: Tensor  # (words,): which text each belongs to
    is_target: Tensor  # (words,): whether the label is about it
    padded: Tensor  # (2, steps, texts): the word at each step, reading forwards and backwards
    unpadded: Tensor  # (2, words): where each word then stands, in steps x texts
    labels: Tensor  # (words,) or (examples,)


class Batcher:
    """Makes batches of examples of similar length, so that little of the LSTM's work is padding."""

    def __init__(self, data: TaskData) -> None:
        self.labels = sorted({label for example in data.train for label in example.labels if label is not None})
        self._numbers = {label: number for number, label in enumerate(self.labels)}
        firsts = np.cumsum([0, *(len(text.words) for text in data.texts)])
        self._first_row = dict(zip(data.texts, firsts.tolist(), strict=False))
        words = [text.sentence[start:end] for text in data.texts for start, end in text.words]
        features = {word: _spelling(word) for word in set(words)}
        self._spelling = torch.tensor([features[word] for word in words])

    def batches(self, examples: Sequence[Example], words: int) -> list[TaskBatch]:
        """Each of about so many words."""
        groups: list[list[int]] = [[]]
        filled = 0
        for position in sorted(range(len(examples)), key=lambda position: examples[position].size):
            if filled >= words:
                groups.append([])
                filled = 0
            groups[-1].append(position)
            filled += examples[position].size
        return [self._batch(group, [examples[position] for position in group]) for group in groups]

    def _batch(self, positions: list[int], examples: list[Example]) -> TaskBatch:
        texts = [text for example in examples for text in example.texts]
        lengths = np.array([len(text.words) for text in texts])
        starts = np.cumsum(lengths) - lengths
        text = np.repeat(np.arange(len(texts)), lengths)
        step = np.arange(len(text)) - starts[text]
        rows = torch.from_numpy(np.array([self._first_row[each] for each in texts])[text] + step)
        # Padding comes last in both directions, where it cannot reach a word's state.
        unpadded = np.stack([step, lengths[text] - 1 - step]) * len(texts) + text
        padded = np.zeros((2, lengths.max() * len(texts)), np.int64)
        np.put_along_axis(padded, unpadded, np.arange(len(text))[None], axis=1)
        targets = [own for example in examples for own in example.targets]
        is_target = np.full(len(text), not targets)
        is_target[[start + at for start, own in zip(starts, targets, strict=False) for at in own]] = True
        labels = [self._numbers.get(label or "", NO_LABEL) for example in examples for label in example.labels]
        arrays = (text, is_target, padded.reshape(2, -1, len(texts)), unpadded, np.array(labels))
        return TaskBatch(positions, rows, self._spelling[rows], *map(torch.from_numpy, arrays))


def _spelling(word: str) -> list[int]:
    """The shape, as "Xx-9" for "Covid-19", and the last two and three letters. An uncased model has lost the first."""
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    features = (re.sub(r"(.)\1+", r"\1", shape), word[-2:].lower(), word[-3:].lower())
    hashed = (zlib.crc32(f"{i}{text}".encode("utf-8", "replace")) for i, text in enumerate(features))
    return [number % SPELLING_BUCKETS for number in hashed]
