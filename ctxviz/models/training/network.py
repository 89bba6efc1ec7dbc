"""The biLM as it is trained, and its weights under the names and in the layout of ELMo's HDF5 files."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ctxviz.models.bilm import FILL, FORGET_BIAS, TokenEncoder
from ctxviz.models.training.batches import TrainingBatch
from ctxviz.models.training.fused_lstm import fused_lstm
from ctxviz.models.training.softmax import SampledSoftmax

_WORDS_AT_ONCE = 128  # of about one length, so that the convolutions see little fill
_INPUT_DROPOUT, _OUTPUT_DROPOUT = 0.1, 0.15


def elmo_options(filters: list[int], highways: int, cell: int, width: int) -> dict[str, Any]:
    """Without clipping, which fused LSTM kernels do not have."""
    return {
        "char_cnn": {
            "activation": "relu",
            "embedding": {"dim": 16},
            "filters": [[characters, count] for characters, count in enumerate(filters, 1)],
            "max_characters_per_token": 50,
            "n_characters": 262,
            "n_highway": highways,
        },
        "lstm": {
            "cell_clip": None,
            "dim": cell,
            "n_layers": 2,
            "proj_clip": None,
            "projection_dim": width,
            "use_skip_connections": True,
        },
    }


SIZES = {
    "tiny": elmo_options([16, 48, 96, 144, 144], highways=2, cell=320, width=128),
    "small": elmo_options([32, 32, 64, 128, 256, 512, 1024], highways=1, cell=1024, width=128),
}


class TrainableBiLM(nn.Module):
    """Two stacks of LSTMs between one token encoder and one softmax. `dtype` is that of the matrix products."""

    def __init__(self, options: dict[str, Any], counts: np.ndarray, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.options, self.dtype = options, dtype
        lstm = options["lstm"]
        self.encoder = TokenEncoder(options, _initial)
        self.stacks = nn.ModuleList(
            nn.ModuleList(_lstm(lstm["projection_dim"], lstm["dim"]) for _ in range(lstm["n_layers"])) for _ in range(2)
        )
        self.softmax = SampledSoftmax(lstm["projection_dim"], counts)

    def forward(self, batch: TrainingBatch) -> Tensor:
        """The negative log likelihood of both directions together, summed over the batch."""
        with self._precision():
            top = torch.cat([layers[-1] for layers in self.layers(batch)]).flatten(0, 1)
            return self.softmax(self._dropout(top, _OUTPUT_DROPOUT), batch.targets.flatten(), self.dtype)

    def exact_losses(self, batch: TrainingBatch) -> list[float]:
        """Forward and backward, over the whole vocabulary."""
        with self._precision():
            directions = zip(self.layers(batch), batch.targets, strict=True)
            return [self.softmax.exact(layers[-1].flatten(0, 1), targets.flatten()) for layers, targets in directions]

    def layers(self, batch: TrainingBatch) -> list[list[Tensor]]:
        """For each direction, the token vectors and each LSTM layer's output, as (step, sentence, width)."""
        spare = -len(batch.characters) % _WORDS_AT_ONCE  # filled, for fewer distinct shapes
        characters = torch.cat([batch.characters[:1].expand(spare, -1), batch.characters])
        pooled = torch.cat([self._convolve(group) for group in characters.split(_WORDS_AT_ONCE)])
        tokens = nn.functional.embedding(batch.inputs + spare, self.encoder.project(pooled).float())
        found = []
        for stack, x in zip(self.stacks, tokens, strict=True):
            layers = [x]
            for number, layer in enumerate(stack.children()):
                output = self.run_lstm(layer, self._dropout(layers[-1], _INPUT_DROPOUT)).float()
                layers.append(output + layers[-1] if number else output)
            found.append(layers)
        return found

    def run_lstm(self, layer: Any, inputs: Tensor) -> Tensor:
        """On a graphics card, torch's own is cuDNN's fused kernel."""
        return fused_lstm(layer, inputs.to(self.dtype)) if inputs.is_cpu else layer(inputs)[0]

    def official_weights(self) -> dict[str, np.ndarray]:
        encoder: Any = self.encoder  # torch's lists of modules do not know their members' types
        weights: dict[str, Any] = {"char_embed": encoder.characters}
        for i, group in enumerate(encoder.filters):
            weights[f"CNN/W_cnn_{i}"] = group.weight.T.reshape(1, -1, encoder.characters.shape[1], len(group.weight))
            weights[f"CNN/b_cnn_{i}"] = group.bias
        linears = {("CNN_proj", "proj"): encoder.projection}
        for k, (gate, transform) in enumerate(zip(encoder.gates, encoder.transforms, strict=True)):
            linears |= {(f"CNN_high_{k}", "carry"): gate, (f"CNN_high_{k}", "transform"): transform}
        for (path, name), linear in linears.items():
            weights |= {f"{path}/W_{name}": linear.weight.T, f"{path}/b_{name}": linear.bias}
        for direction, stack in enumerate(self.stacks):
            for number, layer in enumerate(stack.children()):
                path = f"RNN_{direction}/RNN/MultiRNNCell/Cell{number}/LSTMCell"
                weights |= {f"{path}/{name}": value for name, value in _official_lstm(layer).items()}
        return {path: np.ascontiguousarray(value.detach().cpu().numpy()) for path, value in weights.items()}

    def _convolve(self, ids: Tensor) -> Tensor:
        """The encoder's convolutions and pooling, in the form whose gradient is quickest."""
        table = self.encoder.characters
        filters: Any = self.encoder.filters
        # Windows of nothing but fill are all alike, so one of them is enough.
        needed = int((ids != FILL).sum(1).max()) + max(width for width, _ in self.options["char_cnn"]["filters"])
        characters = nn.functional.embedding(ids[:, None, : needed + needed % 2].to(table.device), table)
        pooled = []
        for group in filters:
            kernel = group.weight.view(len(group.weight), 1, -1, table.shape[1])
            values = nn.functional.conv2d(characters.permute(0, 3, 1, 2), kernel.permute(0, 3, 1, 2))
            pooled.append(nn.functional.max_pool2d(values, values.shape[2:]).flatten(1) + group.bias)
        return torch.cat(pooled, dim=1).to(self.dtype)

    def _dropout(self, values: Tensor, share: float) -> Tensor:
        """On a CPU, torch's own spends a twentieth of a step on random numbers; this takes a byte a value."""
        if not self.training:
            return values
        bits = torch.empty(values.numel() // 8, dtype=torch.int64, device=values.device).random_(-(2**63), None)
        least = round(256 * share)
        return values * (bits.view(torch.uint8).view(values.shape) >= least).to(values.dtype).mul_(256 / (256 - least))

    def _precision(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, enabled=self.dtype == torch.bfloat16)


def _initial(path: str, *shape: int) -> Tensor:
    if path == "char_embed":
        return torch.randn(shape) * 0.5
    if len(shape) == 1:  # a highway layer starts out passing most of its input on
        return torch.full(shape, -2.0 if path.endswith("b_carry") else 0.0)
    return torch.randn(shape) / math.sqrt(math.prod(shape[:-1]))


def _lstm(width: int, cell: int) -> nn.LSTM:
    layer = nn.LSTM(width, cell, proj_size=width)
    for name, weight in layer.named_parameters():
        if name.startswith("weight"):
            nn.init.normal_(weight, std=weight.shape[1] ** -0.5)
        else:
            nn.init.zeros_(weight)
        if name == "bias_hh_l0":
            nn.init.constant_(weight[cell : 2 * cell], FORGET_BIAS)
    return layer


def _official_lstm(layer: Any) -> dict[str, Tensor]:
    """TensorFlow has the candidate before the forget gate, and adds the forget bias as it runs."""
    admit, forget, candidate, emit = torch.cat([layer.weight_ih_l0, layer.weight_hh_l0], dim=1).chunk(4)
    biases = (layer.bias_ih_l0 + layer.bias_hh_l0).chunk(4)
    return {
        "W_0": torch.cat([admit, candidate, forget, emit]).T,
        "B": torch.cat([biases[0], biases[2], biases[1] - FORGET_BIAS, biases[3]]),
        "W_P_0": layer.weight_hr_l0.T,
    }
