"""Batches of sentences of about one length, in few distinct shapes, since oneDNN compiles a kernel for each."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ctxviz.models.bilm import character_ids
from ctxviz.models.training.text import END_ID, LONGEST, START_ID, TrainingText

PADDING = -100  # as a target; cross_entropy ignores it
_STEPS = np.array([4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 25, 28, 32, 36, 42, 50, 64, 85, LONGEST + 1])


class TrainingBatch(NamedTuple):
    """`inputs` and `targets` are (direction, step, sentence); the backward direction has its sentences reversed."""

    characters: Tensor  # of each distinct word, the shortest first
    inputs: Tensor  # rows of `characters`
    targets: Tensor  # places in the vocabulary
    tokens: int

    def to(self, device: torch.device) -> "TrainingBatch":
        return TrainingBatch(self.characters, self.inputs.to(device), self.targets.to(device), self.tokens)


def plan_batches(text: TrainingText, sentences: np.ndarray, tokens: int, seed: list[int]) -> list[np.ndarray]:
    """The numbers of each batch's sentences, in a seeded order. Every sentence is in one batch."""
    random = np.random.default_rng(seed)
    shuffled = random.permutation(sentences)
    steps = _padded(text.lengths(shuffled) + 1)
    batches: list[np.ndarray] = []
    for count in np.unique(steps):
        alike, rows = shuffled[steps == count], max(tokens // count, 1)
        batches += np.split(alike, range(rows, len(alike), rows))
    return [batches[number] for number in random.permutation(len(batches))]


def make_batch(text: TrainingText, sentences: np.ndarray, characters_per_word: int) -> TrainingBatch:
    lengths = text.lengths(sentences)
    step = np.arange(_padded(lengths.max() + 1) + 1)[:, None]
    places = np.stack([step - 1 + 0 * lengths, lengths - step]).clip(0, lengths - 1)
    words = text.tokens[text.offsets[sentences] + places]
    words[:, 0] = [[START_ID], [END_ID]]
    words = np.where(step > lengths, np.array([END_ID, START_ID])[:, None, None], words)
    targets = np.where(step[:-1] > lengths, PADDING, text.classes[words[:, 1:]])
    distinct, inputs = np.unique(words[:, :-1], return_inverse=True)
    spellings = [text.words[number] for number in distinct]
    order = np.argsort([len(word.encode("utf-8", "ignore")) for word in spellings], kind="stable")
    return TrainingBatch(
        character_ids([spellings[number] for number in order], characters_per_word),
        torch.from_numpy(order.argsort()[inputs]),
        torch.from_numpy(targets),
        int(lengths.sum()),
    )


def _padded(steps: np.ndarray) -> np.ndarray:
    return _STEPS[np.searchsorted(_STEPS, steps)]
