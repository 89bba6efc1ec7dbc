"""A private copy of a loaded network, on which hooks may change tensors.

The loaded network is shared by all threads, and may be set to an attention function that reports no weights. A copy
has modules, hooks and a config of its own but shares the weights, so making one takes a few milliseconds.
"""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import torch
from torch import Tensor, nn

from ctxviz.models.architectures import Architecture, HookPoint
from ctxviz.models.hooks import BLOCK_INPUT, BLOCK_OUTPUT, StopForward, blocks_of, modules_at, with_blanks
from ctxviz.models.tokenization import BLANK

# Given the layer, from 1, and a tensor of shape (batch, tokens, width), gives its replacement or None.
Hook = Callable[[int, Tensor], Tensor | None]


class NetworkCopy:
    """`model` is a base model, or one inside its language-model head. A copy serves one forward pass."""

    def __init__(self, model: Any, architecture: Architecture) -> None:
        config = copy.deepcopy(model.config)
        config._attn_implementation = "eager"
        self.model: Any = _without_hooks(model, config)
        self.architecture = architecture
        self._network = cast(nn.Module, self.model.base_model)
        self.blocks = blocks_of(self._network, architecture)
        self.ran: list[nn.Module] = []  # the block of each layer so far; ALBERT runs one block many times
        for block in self.blocks:
            block.register_forward_pre_hook(lambda block, _: self.ran.append(block))

    def point_of(self, sublayer: str) -> HookPoint:
        return BLOCK_OUTPUT if sublayer == "output" else getattr(self.architecture, sublayer)

    def hook(self, point: HookPoint, hook: Hook) -> None:
        """Calls `hook` at this point of every block. Hooks at one point run in the order in which they were added."""
        if point.added_to_stream:
            self._hook_sum(point._replace(added_to_stream=False), hook)
            return

        def before(module: nn.Module, args: tuple, kwargs: dict) -> tuple[tuple, dict] | None:
            changed = hook(len(self.ran), args[0] if args else kwargs["hidden_states"])
            if changed is None:
                return None
            return ((changed, *args[1:]), kwargs) if args else (args, kwargs | {"hidden_states": changed})

        def after(module: nn.Module, args: tuple, output: Any) -> Any:
            if isinstance(output, Tensor):
                return hook(len(self.ran), output)
            changed = hook(len(self.ran), output[0])
            return None if changed is None else (changed, *output[1:])

        for module in modules_at(self._network, self.architecture, point):
            if point.side == "input":
                module.register_forward_pre_hook(before, with_kwargs=True)
            else:
                module.register_forward_hook(after)

    def _hook_sum(self, point: HookPoint, hook: Hook) -> None:
        streams: list[Tensor] = []

        def with_stream(layer: int, tensor: Tensor) -> Tensor | None:
            changed = hook(layer, streams[-1] + tensor)
            return None if changed is None else changed - streams[-1]

        self.hook(BLOCK_INPUT, lambda _, stream: streams.append(stream))
        self.hook(point, with_stream)

    def run(self, tokens: Any, *, last_layer: int | None = None, **options: Any) -> Any:
        """The model's output for ids of shape (batch, tokens); None if it was stopped after `last_layer`."""
        ids = torch.as_tensor(tokens, device=self.model.device)

        def fill_blanks(table: nn.Embedding, args: tuple, vectors: Tensor) -> Tensor:
            return with_blanks(table, vectors, ids == BLANK)

        def stop(layer: int, tensor: Tensor) -> None:
            if layer == last_layer:
                raise StopForward

        if (ids == BLANK).any():
            self.model.get_input_embeddings().register_forward_hook(fill_blanks)
        self.hook(BLOCK_OUTPUT, stop)
        with suppress(StopForward):
            return self.model(input_ids=ids.clamp(min=0), **options)
        return None


def _without_hooks(module: nn.Module, config: Any) -> nn.Module:
    """A linear module keeps the `forward` that `PatchedLinears` gave it, and so can use the fast kernels."""
    clone = object.__new__(type(module))
    nn.Module.__init__(clone)
    state = vars(clone)
    state |= {name: value for name, value in vars(module).items() if name not in state}
    state |= {"training": False, "_parameters": module._parameters, "_buffers": module._buffers}
    state["_modules"] = {
        name: None if child is None else _without_hooks(child, config) for name, child in module._modules.items()
    }
    if "config" in state:
        state["config"] = config
    return clone
