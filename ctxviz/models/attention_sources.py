"""What each token adds to the target through each attention head."""

import numpy as np
import torch
from torch import Tensor, nn

from ctxviz.models.architectures import ValueProjection
from ctxviz.models.base import ModelInfo, TokenizedTarget
from ctxviz.models.network_copy import NetworkCopy


def attention_sources(network: NetworkCopy, info: ModelInfo, target: TokenizedTarget, words: list[int]) -> np.ndarray:
    """Of shape (2, layers, heads, words): the target's attention to each word, and the length of what that adds.

    `words` numbers, from 0, the word that each token belongs to. What a word adds is the sum over its tokens of
    attention times value, through the head's part of the output projection (Kobayashi et al. 2020). A head may attend
    hard to a token whose value is nearly zero, as BERT's do to [SEP].
    """
    architecture, positions = network.architecture, list(target.positions)
    projected = _recorded_values(network)
    attended: list[Tensor] = []
    network.hook(architecture.attention, lambda _, tensor: attended.append(tensor[0, positions].mean(0)))
    found = []
    with torch.inference_mode():
        by_layer = network.run([target.tokens], output_attentions=True).attentions
        membership = nn.functional.one_hot(torch.tensor(words)).to(attended[0])  # tokens, words
        for block, attention, projection, heads in zip(network.ran, by_layer, projected, attended, strict=True):
            weights = attention[0][:, positions].mean(1)  # heads, tokens
            heads = heads.unflatten(0, (info.heads, -1))
            values = _values(projection, architecture.value, *heads.shape)
            # The weights sum to 1, so what is left over is a bias that the model adds outside the projection.
            values = values + heads - torch.einsum("ht,thd->hd", weights, values)
            added = torch.einsum("ht,thd,tw->hwd", weights, values, membership)
            output = _matrix(block.get_submodule(architecture.attention.path)).unflatten(0, heads.shape)
            found.append(torch.stack([weights @ membership, (added @ output).norm(dim=-1)]))
    return torch.stack(found, dim=1).cpu().numpy()


def _recorded_values(network: NetworkCopy) -> list[Tensor]:
    """Fills, as the network runs, with the output of each layer's value projection, of shape (tokens, width)."""
    value, projected = network.architecture.value, list[Tensor]()
    layer_types = network.model.config.layer_types if value.reused else [None] * len(network.blocks)
    latest: dict[str | None, Tensor] = {}  # of each type of layer

    for block, kind in zip(network.blocks, layer_types, strict=True):
        if module := dict(block.named_modules()).get(value.path):
            module.register_forward_hook(lambda _, args, output, kind=kind: latest.update({kind: output[0].flatten(1)}))
        block.register_forward_hook(lambda *_, kind=kind: projected.append(latest[kind]))
    return projected


def _values(projected: Tensor, value: ValueProjection, heads: int, width: int) -> Tensor:
    """Of shape (tokens, heads, head width). In grouped-query attention several heads share one value."""
    if value.packing == "by_kind":
        projected = projected[:, heads * width :].chunk(2, dim=1)[1]
    elif value.packing == "by_head":
        projected = projected.unflatten(1, (heads, 3, width))[:, :, 2].flatten(1)
    shared = projected.unflatten(1, (-1, width))
    return shared.repeat_interleave(heads // shared.shape[1], dim=1)


def _matrix(linear: nn.Module) -> Tensor:
    """Of shape (inputs, outputs), which is how GPT-2's Conv1D stores it."""
    weight = linear.get_parameter("weight")
    return weight.T if isinstance(linear, nn.Linear) else weight
