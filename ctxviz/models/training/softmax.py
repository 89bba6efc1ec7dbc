"""The softmax that both directions share: sampled in training, whole for perplexity."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ctxviz.models.training.batches import PADDING

SAMPLES = 1280
_ROWS_AT_ONCE = 256


class SampledSoftmax(nn.Module):
    """Estimates the normaliser from a sample of words, each weighted by the inverse of its chance to be drawn."""

    chances: Tensor

    def __init__(self, width: int, counts: np.ndarray, samples: int = SAMPLES) -> None:
        super().__init__()
        counts = counts + 1
        self.weight = nn.Parameter(torch.randn(len(counts), width) * 0.05)
        self.bias = nn.Parameter(torch.tensor(np.log(counts / counts.sum()), dtype=torch.float32))
        self.samples = min(samples, len(counts))
        self._chances = _chances(counts**0.75, self.samples)

    def forward(self, states: Tensor, targets: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        """The estimated negative log likelihood of `targets`, summed."""
        drawn = self._draw()
        correction = torch.tensor(np.log(self._chances[drawn]), dtype=torch.float32, device=states.device)
        sample, words = torch.from_numpy(drawn).to(states.device), targets.clamp(min=0)
        sizes, rows = [len(sample), len(words)], torch.cat([sample, words])
        weights, own_weights = nn.functional.embedding(rows, self.weight, sparse=rows.is_cpu).split(sizes)
        biases, own_biases = self.bias.index_select(0, rows).split(sizes)
        own = (states * own_weights).sum(1) + own_biases
        # The target counts exactly, so it is left out of the sample where it was drawn.
        column = torch.searchsorted(sample, words).clamp(max=len(sample) - 1)
        inputs = (tensor.to(dtype) for tensor in (states, weights, biases - correction))
        others = _LogSumOfOthers.apply(*inputs, column, sample[column] == words)
        return (nn.functional.softplus(others - own) * (targets != PADDING)).sum()

    def exact(self, states: Tensor, targets: Tensor) -> float:
        """The negative log likelihood of `targets` over the whole vocabulary, summed."""
        is_word = targets != PADDING
        chunks = zip(states[is_word].split(_ROWS_AT_ONCE), targets[is_word].split(_ROWS_AT_ONCE), strict=True)
        losses = (
            nn.functional.cross_entropy(nn.functional.linear(rows, self.weight, self.bias), words, reduction="sum")
            for rows, words in chunks
        )
        return sum(map(float, losses))

    def _draw(self) -> np.ndarray:
        """Systematic sampling: always as many words, none twice, in ascending order."""
        points = torch.rand((), dtype=torch.float64).item() + np.arange(self.samples)
        return np.searchsorted(self._chances.cumsum(), points, side="right").clip(max=len(self._chances) - 1)


def _chances(weights: np.ndarray, samples: int) -> np.ndarray:
    """In proportion to the weights, but at most 1, and summing to `samples`."""
    chances = np.zeros(len(weights))
    while not (is_sure := chances >= 1).all():
        chances = np.where(is_sure, 1, weights * (samples - is_sure.sum()) / weights[~is_sure].sum())
        if chances.max() <= 1:
            break
    return chances.clip(max=1)


class _LogSumOfOthers(torch.autograd.Function):
    """The logsumexp of each row of logits, less one of its columns. In blocks of rows that stay in a CPU's cache."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weights: Tensor, biases: Tensor, column: Tensor, is_left_out: Tensor) -> Any:
        ctx.rows = _ROWS_AT_ONCE if states.is_cpu else len(states)
        penalties = torch.where(is_left_out, -torch.inf, 0).to(states.dtype)
        sums, shares = [], []
        blocks = (tensor.split(ctx.rows) for tensor in (states, column[:, None], penalties[:, None]))
        for rows, place, penalty in zip(*blocks, strict=True):
            logits = (rows @ weights.T).add_(biases)
            shares.append(logits.scatter_(1, place, logits.gather(1, place) + penalty).softmax(1))
            sums.append(logits.amax(1).float() - shares[-1].amax(1).float().log())
        ctx.save_for_backward(states, weights, *shares)
        return torch.cat(sums)

    @staticmethod
    def backward(ctx: Any, *d_sums: Tensor) -> tuple[Tensor | None, ...]:
        states, weights, *shares = ctx.saved_tensors
        scales = d_sums[0][:, None].to(states.dtype)
        # The biases are the weights of an input that is always 1.
        scaled = torch.cat([states * scales, scales], dim=1).split(ctx.rows)
        d_weights = torch.zeros(states.shape[1] + 1, len(weights), device=states.device)
        d_states = []
        for block, rows in zip(shares, scaled, strict=True):
            d_states.append(block @ weights)
            d_weights += rows.T @ block
        return torch.cat(d_states) * scales, d_weights[:-1].T, d_weights[-1], None, None
