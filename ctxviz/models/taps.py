"""Hooks on a model's own modules that keep only the targets' rows."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from torch import Tensor, nn

from ctxviz.models.architectures import Architecture, into, out_of
from ctxviz.models.sites import EMBEDDING, Site

TOKEN = Site(0, "token")
SUBLAYERS = ("attention", "residual", "activation", "output")


class _Enough(Exception):
    """Every site asked for has been read: the rest of the model need not run."""


def blocks_of(network: nn.Module, architecture: Architecture) -> list[nn.Module]:
    pattern = re.compile(re.escape(architecture.blocks).replace(r"\*", r"\d+"))
    return [module for name, module in network.named_modules() if pattern.fullmatch(name)]


class Taps:
    def __init__(self, network: Any, architecture: Architecture) -> None:
        """Raises AttributeError where the row names a module that the network lacks."""
        taps = {name: getattr(architecture, name) for name in SUBLAYERS[:-1]}
        taps |= {"embedding": into(""), "output": out_of("")}
        self._points = [("token", "output", network.get_input_embeddings())] + [
            (name, tap.side, block.get_submodule(tap.path))
            for block in blocks_of(network, architecture)
            for name, tap in taps.items()
        ]

    @contextmanager
    def reading(
        self, sites: Collection[Site] | None, rows: Tensor, *, on_last_attention: Callable[[], object]
    ) -> Iterator[dict[Site, Tensor]]:
        """Run the network inside this. It stops at the deepest of `sites`; None reads all there are."""
        found: dict[Site, Tensor] = {}
        calls: Counter[str] = Counter()
        wanted = None if sites is None else set(sites)
        last_attention = Site(max(site.layer for site in wanted), "attention") if wanted else None

        def keep(name: str, module: nn.Module, args: tuple, kwargs: dict, output: Any = None) -> None:
            calls[name] += 1
            site = Site(calls[name] - (name in ("token", "embedding")), name)
            if site.layer > 0 and name in (TOKEN.sublayer, EMBEDDING.sublayer):
                return
            if wanted is None or site in wanted:
                value = (args or (kwargs["hidden_states"],)) if output is None else output
                tensor = value if isinstance(value, Tensor) else value[0]
                found[site] = tensor.flatten(0, -2).index_select(0, rows)
                if wanted and len(found) == len(wanted):
                    raise _Enough
            if site == last_attention:
                on_last_attention()

        with ExitStack() as hooks, suppress(_Enough):
            for name, side, module in self._points:
                register = module.register_forward_pre_hook if side == "input" else module.register_forward_hook
                hooks.enter_context(register(partial(keep, name), with_kwargs=True))
            yield found
