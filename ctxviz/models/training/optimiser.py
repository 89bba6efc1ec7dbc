"""Muon (Jordan et al. 2024) for the network's inner matrices, and AdamW for its other weights."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from ctxviz.models.training.network import TrainableBiLM

_WEIGHT_DECAY, _MOMENTUM = 0.08, 0.9
_NEWTON_SCHULZ, _NEWTON_SCHULZ_STEPS = (3.4445, -4.775, 2.0315), 5


class Optimiser:
    """torch's own Muon always multiplies in bfloat16, which is many times slower on a CPU without it."""

    def __init__(self, network: TrainableBiLM) -> None:
        self._dtype = network.dtype
        tables = [network.encoder.characters, network.softmax.weight]
        biases, by_shape = [], defaultdict(list)
        for weight in network.parameters():
            # Kept from step to step: the softmax's is large, and its sparse updates add into it.
            weight.grad = torch.zeros_like(weight)
            if weight.ndim == 1:
                biases.append(weight)
            elif not any(weight is table for table in tables):
                by_shape[weight.shape].append(weight)
        self._matrices: list[list[Any]] = list(by_shape.values())
        self._momenta = [torch.stack([weight.grad for weight in alike]) for alike in self._matrices]
        groups = [{"params": tables, "weight_decay": _WEIGHT_DECAY}, {"params": biases, "weight_decay": 0}]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and set them to zero."""
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        self._adam.zero_grad(set_to_none=False)
        for alike, momentum in zip(self._matrices, self._momenta, strict=True):
            gradients = torch.stack([weight.grad for weight in alike])
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalised(gradients.lerp_(momentum, _MOMENTUM).to(self._dtype))
            scale = 0.2 * max(alike[0].shape) ** 0.5  # to the size of AdamW's updates, so that one rate serves both
            for weight, update in zip(alike, updates, strict=True):
                weight.mul_(1 - rate * _WEIGHT_DECAY).add_(update, alpha=-rate * scale)
                weight.grad.zero_()

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(saved)


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Each matrix with its singular values brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT.contiguous()).mT
    a, b, c = _NEWTON_SCHULZ
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
