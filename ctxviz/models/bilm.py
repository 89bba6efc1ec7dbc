"""ELMo's network (Peters et al. 2018): a character CNN and highway layers under two stacks of LSTMs."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from ctxviz.models.base import Span
from ctxviz.models.treebank import token_spans
from ctxviz.runtime.errors import CtxvizError

START, END = "<S>", "</S>"
_MARKERS = {START: 256, END: 257}
_WORD_START, _WORD_END, FILL = 258, 259, 260
FORGET_BIAS = 1.0  # TensorFlow adds it as it runs, so the stored bias lacks it

Weights = Callable[..., Tensor]  # a dataset's path and the shape it must have


def _linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    """From a matrix stored as (inputs, outputs)."""
    module = nn.Linear(weight.shape[0], weight.shape[1], bias=bias is not None, device="meta")
    module.weight = nn.Parameter(weight.T.contiguous())
    if bias is not None:
        module.bias = nn.Parameter(bias)
    return module


def word_spans(sentence: str) -> list[Span]:
    """The network's tokens. A marker that stands in the text is split into its characters, so as not to act as one."""
    spans: list[Span] = []
    for start, end in token_spans(sentence):
        spans += [(at, at + 1) for at in range(start, end)] if sentence[start:end] in _MARKERS else [(start, end)]
    return spans


def character_ids(words: Sequence[str], length: int) -> Tensor:
    """(words, length): each word's bytes between a start and an end mark, then fill."""
    ids = np.full((len(words), length), FILL)
    for row, word in zip(ids, words, strict=True):
        inner = [_MARKERS[word]] if word in _MARKERS else word.encode("utf-8", "ignore")[: length - 2]
        row[: len(inner) + 2] = [_WORD_START, *inner, _WORD_END]
    return torch.from_numpy(ids)


class TokenEncoder(nn.Module):
    """The context-free token layer: from words to (words, projection width) vectors."""

    def __init__(self, options: dict[str, Any], weights: Weights) -> None:
        super().__init__()
        cnn = options["char_cnn"]
        self._length = int(cnn["max_characters_per_token"])
        self._activation = {"relu": torch.relu, "tanh": torch.tanh}[cnn["activation"]]
        character, size = cnn["embedding"]["dim"], sum(count for _, count in cnn["filters"])
        self.characters = nn.Parameter(weights("char_embed", FILL + 1, character))
        # A convolution over so few channels is quickest as one product with all its windows.
        self.filters = nn.ModuleList(
            _linear(
                weights(f"CNN/W_cnn_{i}", 1, width, character, count).reshape(-1, count),
                weights(f"CNN/b_cnn_{i}", count),
            )
            for i, (width, count) in enumerate(cnn["filters"])
        )
        self._widths = [width for width, _ in cnn["filters"]]

        def layer(group: str, name: str, outputs: int) -> nn.Linear:
            return _linear(weights(f"{group}/W_{name}", size, outputs), weights(f"{group}/b_{name}", outputs))

        highways = range(cnn.get("n_highway", 0))
        self.gates = nn.ModuleList(layer(f"CNN_high_{k}", "carry", size) for k in highways)
        self.transforms = nn.ModuleList(layer(f"CNN_high_{k}", "transform", size) for k in highways)
        self.projection = layer("CNN_proj", "proj", options["lstm"]["projection_dim"])

    def forward(self, words: Sequence[str]) -> Tensor:
        characters = self.characters[character_ids(words, self._length).to(self.characters.device)]
        pooled = [
            convolve(characters.unfold(1, width, 1).transpose(2, 3).flatten(2)).amax(1)
            for width, convolve in zip(self._widths, self.filters, strict=True)
        ]
        return self.project(torch.cat(pooled, dim=1))

    def project(self, pooled: Tensor) -> Tensor:
        """From each filter's largest value to the token vector."""
        x = self._activation(pooled)
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            # Despite its stored name, the "carry" gate weights the transformed branch.
            x = torch.lerp(x, transform(x).relu(), gate(x).sigmoid())
        return self.projection(x)


class Lstm(nn.Module):
    """One layer of one direction. torch's own LSTM cannot clip its cell and its projection."""

    def __init__(self, options: dict[str, Any], weights: Weights, group: str) -> None:
        super().__init__()
        size, cell = options["projection_dim"], options["dim"]
        gates, bias = weights(f"{group}/W_0", 2 * size, 4 * cell), weights(f"{group}/B", 4 * cell)
        bias[2 * cell : 3 * cell] += FORGET_BIAS
        self.from_input, self.from_state = _linear(gates[:size], bias), _linear(gates[size:])
        self.projection = _linear(weights(f"{group}/W_P_0", cell, size))
        self._cell_clip, self._clip = (float(options.get(key) or np.inf) for key in ("cell_clip", "proj_clip"))

    def forward(self, inputs: Tensor, running: list[int]) -> Tensor:
        """`inputs` step by step, with `running` sentences at each step, the longest first."""
        state = inputs.new_zeros(running[0], self.projection.out_features)
        cell = inputs.new_zeros(running[0], self.projection.in_features)
        outputs = []
        for step in self.from_input(inputs).split(running):
            admit, candidate, forget, emit = self.from_state(state[: len(step)]).add_(step).chunk(4, dim=1)
            cell = torch.addcmul(forget.sigmoid() * cell[: len(step)], admit.sigmoid(), candidate.tanh())
            cell.clamp_(-self._cell_clip, self._cell_clip)
            state = self.projection(emit.sigmoid() * cell.tanh()).clamp_(-self._clip, self._clip)
            outputs.append(state)
        return torch.cat(outputs)


class LstmStack(nn.Module):
    """The LSTM layers of one direction, with their residual connections."""

    def __init__(self, options: dict[str, Any], weights: Weights, direction: int) -> None:
        super().__init__()
        groups = (f"RNN_{direction}/RNN/MultiRNNCell/Cell{n}/LSTMCell" for n in range(options["n_layers"]))
        self.layers = nn.ModuleList(Lstm(options, weights, group) for group in groups)
        self._skips, self._backward = bool(options.get("use_skip_connections")), direction == 1

    def forward(self, tokens: Tensor, lengths: list[int], depth: int) -> list[Tensor]:
        """Sentences end to end in `tokens`, each from a zero state. A tensor of the same shape a layer."""
        rows = torch.arange(len(tokens)).split(lengths)
        steps = pack_sequence([r.flip(0) if self._backward else r for r in rows], enforce_sorted=False)
        order = steps.data.to(tokens.device)
        x, outputs = tokens[order], []
        for number, layer in zip(range(depth), self.layers, strict=False):
            x = layer(x, steps.batch_sizes.tolist()) + (x if self._skips and number > 0 else 0)
            outputs.append(x[order.argsort()])
        return outputs


class BiLM(nn.Module):
    """The token encoder and both directions' LSTMs, loaded from ELMo's options and HDF5 weights."""

    def __init__(self, options_file: Path, weights_file: Path) -> None:
        super().__init__()
        try:
            options = json.loads(options_file.read_bytes())
            with h5py.File(weights_file, "r", locking=False) as file:

                def weights(path: str, *shape: int) -> Tensor:
                    if getattr(file.get(path), "shape", None) != shape:
                        raise CtxvizError(
                            f"{weights_file.name} has no {path} of the shape {shape}, which {options_file.name} "
                            "calls for. Use the two files of one and the same ELMo model."
                        )
                    return torch.from_numpy(np.asarray(file[path], dtype=np.float32))

                self.encoder = TokenEncoder(options, weights)
                self.stacks = nn.ModuleList(LstmStack(options["lstm"], weights, direction) for direction in (0, 1))
        except (ValueError, KeyError, TypeError) as error:
            raise CtxvizError(
                f"{options_file} is not the options file of an ELMo model ({error}). Replace it with the original."
            ) from error
        except OSError as error:
            raise CtxvizError(
                f"{weights_file} cannot be read as HDF5. If it is damaged, delete it and download it again."
            ) from error
        self.depth: int = options["lstm"]["n_layers"]
        self.width: int = options["lstm"]["projection_dim"]
        self.requires_grad_(False)
