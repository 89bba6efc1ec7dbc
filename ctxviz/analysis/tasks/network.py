"""The task model: a BiLSTM over [x_k; ELMo_k], and a classifier. Importing this imports torch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ctxviz.analysis.probes.scalar_mix import ScalarMix
from ctxviz.analysis.tasks.batches import SPELLING_BUCKETS, TaskBatch
from ctxviz.analysis.tasks.variants import DROPOUT, HIDDEN, Variant
from ctxviz.data.tasks.examples import WORD_KINDS, TaskKind

_PROJECTED = 96  # the LSTM's input: a direct one from hundreds of dimensions would be most of the work
_SPELLING = 16


class TaskModel(nn.Module):
    """Labels words, or pools the states of a sentence or a pair and labels that.

    x_k is the frozen model's vector of the word before any context, with learned vectors for its spelling.
    ELMo_k is gamma times the softmax-weighted sum of the layers. It joins x_k at the input, the LSTM's state h_k at
    the output, or both with a mix each. All that is random comes from `generator`, so models can train side by side.
    """

    def __init__(
        self, kind: TaskKind, labels: int, variant: Variant, frozen: Sequence[Tensor], generator: torch.Generator
    ) -> None:
        """`frozen` has a (words, width) tensor for x_k, and then one for each layer."""
        super().__init__()
        self.kind, self.generator = kind, generator
        self.static, *layers = frozen
        self.layers = layers[-1:] if variant.last_only else layers
        width = layers[-1].shape[1]
        places = ["input"] * variant.at_input + ["output"] * variant.at_output
        self.mixes = {place: ScalarMix(len(self.layers)) for place in places}
        self._registered_mixes = nn.ModuleList(self.mixes.values())
        self.spelling = nn.EmbeddingBag(SPELLING_BUCKETS, _SPELLING, mode="sum")
        # A linear map of a concatenation is the sum of maps of its parts, and this way x_k needs no gradient.
        self.from_static = nn.Linear(self.static.shape[1], _PROJECTED)
        self.from_features = nn.Linear(_SPELLING + 1, _PROJECTED, bias=False)
        self.from_mix = nn.ModuleDict({place: nn.Linear(width, _PROJECTED, bias=False) for place in places})
        # Two LSTMs over padding use the fused kernel, which one bidirectional LSTM over packed texts does not.
        self.lstms = nn.ModuleList(nn.LSTM(_PROJECTED, HIDDEN) for _ in range(2))
        states = 2 * HIDDEN + _PROJECTED * variant.at_output
        self.classifier: nn.Module = nn.Linear(states, labels)
        if kind not in WORD_KINDS:
            pooled = 2 * states * (4 if kind == "pairs" else 1)
            self.classifier = nn.Sequential(nn.Linear(pooled, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, labels))
        self._initialise()

    @torch.no_grad()
    def _initialise(self) -> None:
        for name, parameter in self.named_parameters():
            if parameter.ndim == 2:
                reach = parameter.shape[1] ** -0.5
                parameter.uniform_(-reach, reach, generator=self.generator)
            elif "bias" in name:
                parameter.zero_()

    def forward(self, batch: TaskBatch) -> Tensor:
        """Logits, a row for each word or for each example."""
        features = torch.cat([self.spelling(batch.spelling), batch.is_target[:, None]], dim=1)
        static = self._dropped(self.static.index_select(0, batch.rows).float(), batch)
        inputs = self.from_static(static) + self.from_features(features)
        if "input" in self.mixes:
            inputs = inputs + self._mixed("input", batch)
        states = [
            lstm(inputs.index_select(0, order.flatten()).unflatten(0, order.shape))[0].flatten(0, 1).index_select(0, at)
            for lstm, order, at in zip(self.lstms, batch.padded, batch.unpadded, strict=True)
        ]
        if "output" in self.mixes:
            states.append(self._mixed("output", batch).tanh())
        words = self._dropped(torch.cat(states, dim=1), batch)
        return self.classifier(words if self.kind in WORD_KINDS else self._pooled(words, batch))

    def _mixed(self, place: str, batch: TaskBatch) -> Tensor:
        mix = self.mixes[place]
        vectors = weighted_sum(mix.gamma * mix.weights, [layer.index_select(0, batch.rows) for layer in self.layers])
        return self.from_mix[place](self._dropped(vectors, batch))

    def _dropped(self, vectors: Tensor, batch: TaskBatch) -> Tensor:
        """Dropout with one mask for all the words of a text."""
        if not self.training:
            return vectors
        kept = torch.rand(batch.padded.shape[2], vectors.shape[1], generator=self.generator) >= DROPOUT
        return vectors * (kept / (1 - DROPOUT)).index_select(0, batch.text)

    def _pooled(self, words: Tensor, batch: TaskBatch) -> Tensor:
        """The mean and the maximum over each text's targets; of a pair u and v, [u; v; |u - v|; u * v]."""
        targets, text = words[batch.is_target], batch.text[batch.is_target]
        empty = words.new_zeros(batch.padded.shape[2], words.shape[1])
        mean = empty.index_add(0, text, targets) / text.bincount()[:, None]
        most = empty.scatter_reduce(0, text[:, None].expand_as(targets), targets, "amax", include_self=False)
        texts = torch.cat([mean, most], dim=1)
        if self.kind != "pairs":
            return texts
        first, second = texts[0::2], texts[1::2]
        return torch.cat([first, second, (first - second).abs(), first * second], dim=1)


def weighted_sum(weights: Tensor, layers: Sequence[Tensor]) -> Tensor:
    """In float32, of frozen float16 layers. Converting one at a time stays in the processor's cache: twice as quick."""
    return _WeightedSum.apply(weights, layers)


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, layers: Sequence[Tensor]) -> Tensor:
        context.layers = layers
        total, converted = torch.zeros(layers[0].shape), torch.empty(layers[0].shape)
        for weight, layer in zip(weights.tolist(), layers, strict=True):
            total.add_(converted.copy_(layer), alpha=weight)
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        gradient, converted = gradients[0].flatten(), torch.empty(gradients[0].shape)
        return torch.stack([converted.copy_(layer).flatten().dot(gradient) for layer in context.layers]), None
