"""Forward hooks that capture the targets' vectors at each site of a transformer."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ctxviz.models.architectures import Architecture, HookPoint, into, out_of
from ctxviz.models.sites import EMBEDDING, Site

TOKEN = Site(0, "token")
SUBLAYERS = ("attention", "residual", "activation", "output")
BLOCK_INPUT, BLOCK_OUTPUT = into(""), out_of("")


class StopForward(Exception):
    """Every site asked for has been read: the rest of the model need not run."""


class _Listener(threading.local):
    """The callback to which this thread's hooks pass their tensors; None while the thread captures nothing."""

    keep: Callable[[str, Tensor], None] | None = None


def blocks_of(network: nn.Module, architecture: Architecture) -> list[nn.Module]:
    pattern = re.compile(re.escape(architecture.blocks).replace(r"\*", r"\d+"))
    return [module for name, module in network.named_modules() if pattern.fullmatch(name)]


def modules_at(network: nn.Module, architecture: Architecture, point: HookPoint) -> list[nn.Module]:
    """The module of each block that is to be hooked for this point."""
    modules = [block.get_submodule(point.path) for block in blocks_of(network, architecture)]
    if point == BLOCK_OUTPUT and architecture.after_first_block:
        with suppress(AttributeError):
            modules[0] = network.get_submodule(architecture.after_first_block)
    return modules


def with_blanks(table: nn.Embedding, vectors: Tensor, blanks: Tensor) -> Tensor:
    """The table's output with its average vector where `blanks` is true. Gemma's table scales what it looks up."""
    return torch.where(blanks[..., None], table.weight.mean(0) * getattr(table, "embed_scale", 1), vectors)


class ActivationHooks:
    """Hooks at every site of a network. They stay registered, and each thread captures only its own pass."""

    def __init__(self, network: Any, architecture: Architecture) -> None:
        """Raises AttributeError where the architecture names a module that the network lacks."""
        self._listener = _Listener()
        hook_points = {name: getattr(architecture, name) for name in SUBLAYERS[:-1]}
        hook_points |= {"embedding": BLOCK_INPUT, "output": BLOCK_OUTPUT}
        self._added_to_stream = {name for name, point in hook_points.items() if point.added_to_stream}
        points = [("token", "output", network.get_input_embeddings())] + [
            (name, point.side, module)
            for name, point in hook_points.items()
            for module in modules_at(network, architecture, point)
        ]
        for name, side, module in points:
            register = module.register_forward_pre_hook if side == "input" else module.register_forward_hook
            register(partial(self._report, name), with_kwargs=True)

    @contextmanager
    def capture(
        self, sites: Collection[Site] | None, rows: Tensor, *, on_last_attention: Callable[[], object]
    ) -> Iterator[dict[Site, Tensor]]:
        """Run the network inside this to fill a (rows, width) tensor a site; None captures every site.

        The pass stops once the deepest of `sites` has been captured. With every site, it raises RuntimeError if a
        block does not get the `output` of the one before, since that site would then be wrong.
        """
        found: dict[Site, Tensor] = {}
        calls: Counter[str] = Counter()
        wanted = None if sites is None else set(sites)
        last_attention = Site(max(site.layer for site in wanted), "attention") if wanted else None
        block_input = torch.empty(0)

        def at_rows(tensor: Tensor) -> Tensor:
            return tensor.flatten(0, -2).index_select(0, rows)

        def keep(name: str, tensor: Tensor) -> None:
            nonlocal block_input
            calls[name] += 1
            if name == EMBEDDING.sublayer:
                block_input, handed_on = tensor, found.get(Site(calls[name] - 1, "output"))
                if wanted is None and handed_on is not None and not torch.equal(handed_on, at_rows(tensor)):
                    raise RuntimeError("the stream is changed between two blocks")
            before_any_block = name in (TOKEN.sublayer, EMBEDDING.sublayer)
            if before_any_block and calls[name] > 1:
                return
            site = Site(0 if before_any_block else calls[name], name)
            if wanted is None or site in wanted:
                found[site] = (
                    at_rows(tensor) + at_rows(block_input) if name in self._added_to_stream else at_rows(tensor)
                )
                if wanted and len(found) == len(wanted):
                    raise StopForward
            if site == last_attention:
                on_last_attention()

        self._listener.keep = keep
        try:
            with suppress(StopForward):
                yield found
        finally:
            self._listener.keep = None

    def _report(self, name: str, module: nn.Module, args: tuple, kwargs: dict, output: Any = None) -> None:
        if keep := self._listener.keep:
            value = (args or (kwargs["hidden_states"],)) if output is None else output
            keep(name, value if isinstance(value, Tensor) else value[0])
