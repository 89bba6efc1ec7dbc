"""ELMo's layer mix as a PyTorch module. Importing this imports torch."""

from collections.abc import Sequence

import torch

from ctxviz.runtime.errors import CtxvizError


class ScalarMix(torch.nn.Module):
    """Gamma times the softmax-weighted sum of a model's layers (Peters et al. 2018), learned with the task.

        mix = ScalarMix(13)
        vectors = mix(model(**batch, output_hidden_states=True).hidden_states)
        loss = task_loss(vectors) + 0.001 * mix.penalty()

    It is called on `layers` tensors of one shape, or on one tensor whose first axis is the layers, and starts as
    their plain average. `layer_norm` first gives each vector mean 0 and variance 1. `logits` and `gamma` are its
    parameters, `weights` the softmax, and `penalty()` the sum of the squared logits.
    """

    def __init__(self, layers: int, *, layer_norm: bool = False) -> None:
        super().__init__()
        if layers < 1:
            raise CtxvizError(f"A mix needs at least one layer, not {layers}.")
        self.layer_norm = layer_norm
        self.logits = torch.nn.Parameter(torch.zeros(layers))
        self.gamma = torch.nn.Parameter(torch.ones(()))

    @property
    def weights(self) -> torch.Tensor:
        """Each layer's share; they sum to one."""
        return self.logits.softmax(dim=0)

    def penalty(self) -> torch.Tensor:
        """What lambda multiplies in the loss: the more of it, the nearer the mix stays to the average."""
        return self.logits.square().sum()

    def forward(self, layers: Sequence[torch.Tensor] | torch.Tensor) -> torch.Tensor:
        """Tensors of one shape, or one tensor whose first axis is the layers."""
        if len(layers) != len(self.logits):
            raise CtxvizError(
                f"This mix has {len(self.logits)} layers but was given {len(layers)}. "
                f"Make it with ScalarMix({len(layers)})."
            )
        if not isinstance(layers, torch.Tensor):
            if len(shapes := {tuple(layer.shape) for layer in layers}) > 1:
                raise CtxvizError(f"Layers of shapes {sorted(shapes)} cannot be mixed. Give them one shape.")
            layers = torch.stack(list(layers))
        if self.layer_norm:
            layers = torch.nn.functional.layer_norm(layers, layers.shape[-1:])
        return torch.tensordot((self.gamma * self.weights).to(layers.dtype), layers, dims=1)

    def extra_repr(self) -> str:
        return f"{len(self.logits)}, layer_norm={self.layer_norm}"
