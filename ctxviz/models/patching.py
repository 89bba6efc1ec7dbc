"""Activation patching: a sentence is run with parts of its target's activations replaced by given vectors."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ctxviz.models.base import ModelInfo, TokenizedTarget
from ctxviz.models.hooks import BLOCK_INPUT, BLOCK_OUTPUT
from ctxviz.models.network_copy import NetworkCopy
from ctxviz.models.parts import PART_NAMES, Patch
from ctxviz.models.sites import Site


def run_patched(
    network: NetworkCopy,
    info: ModelInfo,
    target: TokenizedTarget,
    donor: Mapping[Site, np.ndarray],
    patches: Sequence[Patch],
    sites: Sequence[Site],
) -> dict[Site, np.ndarray]:
    """The target's vectors at `sites`, of shape (patches, width). Each of its pieces gets the `donor`'s vector.

    All patches share one forward pass. The batch begins as the unpatched sentence alone, and a copy of that row joins
    it at each patch's first layer, so the layers below a patch are computed only once.
    """
    starts = np.array([min(part.layer for part in patch) for patch in patches])
    if network.architecture.value.reused:
        starts[:] = 1  # a later layer reads an earlier one's keys and values, so it cannot have more rows
    rows = 1 + np.argsort(np.argsort(starts, kind="stable"))  # of each patch in the batch
    positions = list(target.positions)
    replaced: dict[Site, list[tuple[int, slice]]] = {}
    for row, patch in zip(rows.tolist(), patches, strict=True):
        for part in patch:
            replaced.setdefault(part.site, []).append((row, part.columns(info)))
    found: dict[Site, np.ndarray] = {}

    def grow_batch(layer: int, hidden: Tensor) -> Tensor:
        return torch.cat([hidden, hidden[:1].expand(int((starts == layer).sum()), -1, -1)])

    def replace(sublayer: str, layer: int, tensor: Tensor) -> None:
        site = Site(layer, sublayer)
        for row, columns in replaced.get(site, ()):
            tensor[row, positions, columns] = torch.as_tensor(donor[site][columns]).to(tensor)

    def read(sublayer: str, layer: int, tensor: Tensor) -> None:
        if (site := Site(layer, sublayer)) in sites:
            vectors = tensor[:, positions].mean(1).float().cpu().numpy()
            found[site] = vectors[np.where(starts <= layer, rows, 0)]

    network.hook(BLOCK_INPUT, grow_batch)
    # A site is read before it is replaced, so that a reading shows what a patch causes, and never the patch itself.
    for sublayer in {site.sublayer for site in sites}:
        network.hook(network.point_of(sublayer), partial(read, sublayer))
    for sublayer in PART_NAMES:
        network.hook(network.point_of(sublayer), partial(replace, sublayer))
    with torch.inference_mode():
        network.run([target.tokens], last_layer=max(site.layer for site in sites))
    return found


def attention_gradients(
    network: NetworkCopy, info: ModelInfo, target: TokenizedTarget, direction: np.ndarray
) -> list[np.ndarray]:
    """The gradient of `direction · (the target's last output)` with respect to the target's `attention`.

    A vector a layer, summed over the target's pieces. Times a change in `attention`, it is the first-order
    estimate of that change's effect: attribution patching (Nanda 2023).
    """
    positions = list(target.positions)
    attended: list[Tensor] = []
    outputs: list[Tensor] = []
    network.hook(network.point_of("attention"), lambda _, tensor: attended.append(tensor.requires_grad_()))
    network.hook(BLOCK_OUTPUT, lambda _, tensor: outputs.append(tensor))
    with torch.enable_grad():
        network.run([target.tokens], last_layer=info.depth)
        last = outputs[-1][0, positions].mean(0)
        gradients = torch.autograd.grad(last @ torch.as_tensor(direction).to(last), attended)
    return [gradient[0, positions].sum(0).cpu().numpy() for gradient in gradients]
