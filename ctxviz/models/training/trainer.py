"""The optimiser's steps, and perplexity on the held-out sentences."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch

from ctxviz.models.acceleration.matmul_kernels import best_kernel, keep_freed_memory
from ctxviz.models.training.batches import TrainingBatch, make_batch, plan_batches
from ctxviz.models.training.network import TrainableBiLM
from ctxviz.models.training.optimiser import Optimiser
from ctxviz.models.training.text import TrainingText
from ctxviz.runtime.errors import CtxvizError

_LARGEST_BATCH, _SMALLEST_BATCH = 4096, 1024  # tokens; with fewer, the optimiser takes most of a step
_STEPS_AN_EPOCH = 250  # a short text gets smaller batches, to have about as many
_LEARNING_RATE, _WARM_UP_STEPS = 4e-3, 50


class Perplexity(NamedTuple):
    """Per prediction: each token, and the marker that ends the sentence in that direction."""

    forward: float
    backward: float


def product_type(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU that is quicker with it. The weights and their updates are always float32."""
    return torch.bfloat16 if device.type == "cpu" and best_kernel("fast").packed == torch.bfloat16 else torch.float32


class Trainer:
    """A network and its optimiser. A step's randomness depends on its number alone, so that a run can be resumed."""

    def __init__(self, text: TrainingText, options: dict[str, Any], device: torch.device, seed: int) -> None:
        self.text, self._device, self._seed = text, device, seed
        dtype = product_type(device)
        keep_freed_memory()
        torch.manual_seed(seed)
        self.network = TrainableBiLM(options, text.counts, dtype).to(device)
        self.optimiser = Optimiser(self.network)
        self._batch_tokens = int(np.clip(text.size(text.training) // _STEPS_AN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH))

    def plan(self, epoch: int) -> list[np.ndarray]:
        return plan_batches(self.text, self.text.training, self._batch_tokens, [self._seed, epoch])

    def batch(self, sentences: np.ndarray) -> TrainingBatch:
        length = self.network.options["char_cnn"]["max_characters_per_token"]
        return make_batch(self.text, sentences, length).to(self._device)

    def step(self, batch: TrainingBatch, number: int, share_done: float) -> None:
        """The learning rate warms up, then falls to zero as `share_done` goes to 1."""
        torch.manual_seed(self._seed * 1_000_003 + number)  # on a CPU, only the low 32 bits count
        loss = self.network.train()(batch)
        (loss / self._batch_tokens).backward()
        if not torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0).isfinite():
            raise CtxvizError("The training has diverged. Start again in a new folder, with another --seed.")
        self.optimiser.step(_LEARNING_RATE * min((number + 1) / _WARM_UP_STEPS, 1) * (1 - share_done))

    def perplexity(self) -> Perplexity:
        self.network.eval()
        held_out = self.text.held_out
        with torch.no_grad():
            batches = map(self.batch, plan_batches(self.text, held_out, self._batch_tokens, [0]))
            losses = np.sum([self.network.exact_losses(batch) for batch in batches], axis=0)
        return Perplexity(*(math.exp(loss / (self.text.size(held_out) + len(held_out))) for loss in losses))
