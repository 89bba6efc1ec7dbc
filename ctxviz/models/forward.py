"""Runs a transformer's forward pass over one batch under an execution plan, and collects the targets' vectors."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ctxviz.models.acceleration.layouts import packed, padded
from ctxviz.models.acceleration.linears import PatchedLinears
from ctxviz.models.acceleration.matmul_kernels import Kernel
from ctxviz.models.architectures import Architecture
from ctxviz.models.base import MAX_TOKENS, TokenizedTarget
from ctxviz.models.devices import mean_pool
from ctxviz.models.hooks import TOKEN, ActivationHooks, blocks_of, with_blanks
from ctxviz.models.sites import EMBEDDING, Site
from ctxviz.models.tokenization import BLANK

Layout = Literal["alone", "padded", "packed"]


class ExecutionPlan(NamedTuple):
    """A batch layout, a matrix-product kernel and a precision.

    The default is the model's own code on one sentence at a time, which every other plan is checked against.
    """

    layout: Layout = "alone"
    kernel: Kernel | None = None  # on a CPU
    autocast: torch.dtype | None = None  # on any other device


class _ForwardState(threading.local):
    """What the hooks need to know about the forward pass that this thread is running."""

    blanks: Tensor | None = None  # which tokens are hidden
    masked_rows: Tensor | None = None  # the only rows that the head is to score


class ForwardRunner:
    """Forward passes of one network. Several threads may run them at once, if all use the same layout."""

    def __init__(self, network: Any, architecture: Architecture | None) -> None:
        self.network = network
        self.device: torch.device = network.device
        self.has_architecture = architecture is not None
        # Our attention for packed sentences knows nothing of sliding windows, or of capped scores.
        reach = getattr(network.config, "sliding_window", None) or MAX_TOKENS
        can_pack = reach >= MAX_TOKENS and not getattr(network.config, "attn_logit_softcapping", None)
        self.layouts: list[Layout] = ["packed", "padded"] if can_pack else ["padded"]
        self._state = _ForwardState()
        network.get_input_embeddings().register_forward_hook(self._hide_blanks)
        network.register_forward_hook(self._keep_masked_rows)
        self._hooks = ActivationHooks(network, architecture) if architecture else None
        blocks = blocks_of(network, architecture) if architecture else []
        halves = architecture.fused if architecture else None
        fused = {b.get_submodule(halves[0]): b.get_submodule(halves[1]) for b in blocks} if halves else {}
        self.linears = PatchedLinears((module for block in blocks for module in block.modules()), fused)
        # RoBERTa and its kin count positions from just after the padding id.
        padding = getattr(getattr(network, "embeddings", None), "padding_idx", None)
        self.first_position: int = 0 if padding is None else padding + 1
        self._own_attention = network.config._attn_implementation

    def read(
        self, batch: Sequence[TokenizedTarget], sites: Sequence[Site] | None, plan: ExecutionPlan
    ) -> dict[Site, np.ndarray]:
        found = []
        for part in _sub_batches(batch, plan):
            with self._prepared(part, plan) as (inputs, rows):
                found.append(
                    self._from_hooks(inputs, rows, sites) if self._hooks else self._from_hidden_states(inputs, rows)
                )
        return {site: mean_pool(torch.cat([part[site] for part in found]), batch) for site in sites or found[0]}

    def predict(self, language_model: Any, batch: Sequence[TokenizedTarget], plan: ExecutionPlan) -> Tensor:
        """The language-model head's logits at each target's one position: (targets, vocabulary)."""
        scores = []
        for part in _sub_batches(batch, plan):
            with self._prepared(part, plan) as (inputs, rows):
                self._state.masked_rows = rows
                scores.append(language_model(**inputs).logits[0].float())
        return torch.cat(scores)

    @contextmanager
    def _prepared(
        self, batch: Sequence[TokenizedTarget], plan: ExecutionPlan
    ) -> Iterator[tuple[dict[str, Any], Tensor]]:
        """The network's arguments, and the targets' rows in any (tokens, width) tensor inside it."""
        sentences = list(dict.fromkeys(item.tokens for item in batch))
        layout = packed(sentences, self.first_position) if plan.layout == "packed" else padded(sentences, self.device)
        start = dict(zip(sentences, layout.starts, strict=True))
        rows = [start[item.tokens] + position for item in batch for position in item.positions]
        self.network.config._attn_implementation = layout.attention or self._own_attention
        with ExitStack() as stack:
            stack.enter_context(torch.inference_mode())
            stack.enter_context(self.linears.using(plan.kernel))
            if plan.autocast:
                stack.enter_context(torch.autocast(self.device.type, plan.autocast))
            stack.callback(vars(self._state).clear)
            if any(BLANK in tokens for tokens in sentences):
                self._state.blanks = layout.ids == BLANK
            yield {"input_ids": layout.ids.clamp(min=0), **layout.arguments}, torch.tensor(rows, device=self.device)

    def _hide_blanks(self, table: nn.Embedding, args: Any, vectors: Tensor) -> Tensor | None:
        blanks = self._state.blanks
        return None if blanks is None else with_blanks(table, vectors, blanks)

    def _keep_masked_rows(self, network: nn.Module, args: Any, output: Any) -> None:
        if self._state.masked_rows is not None:
            output["last_hidden_state"] = output["last_hidden_state"].flatten(0, 1)[None, self._state.masked_rows]

    def _from_hooks(self, inputs: dict[str, Any], rows: Tensor, sites: Sequence[Site] | None) -> dict[Site, Tensor]:
        assert self._hooks
        with self._hooks.capture(sites, rows, on_last_attention=partial(self.linears.narrow, rows)) as found:
            self.network(**inputs)
        return found

    def _from_hidden_states(self, inputs: dict[str, Any], rows: Tensor) -> dict[Site, Tensor]:
        """Block outputs from `output_hidden_states`, for a model with no `Architecture`."""
        states = self.network(**inputs, output_hidden_states=True).hidden_states
        if any(state.shape[:2] != inputs["input_ids"].shape for state in states):
            raise ValueError("its layers do not keep one vector for each token")
        found = {TOKEN: self.network.get_input_embeddings()(inputs["input_ids"]), EMBEDDING: states[0]}
        found |= {Site(layer, "output"): state for layer, state in enumerate(states[1:], 1)}
        return {site: tensor.flatten(0, 1)[rows] for site, tensor in found.items()}


def _sub_batches(batch: Sequence[TokenizedTarget], plan: ExecutionPlan) -> Sequence[Sequence[TokenizedTarget]]:
    """The batch cut into the groups that go through the network together, in order."""
    if plan.layout == "packed":
        return [batch]
    parts: list[list[TokenizedTarget]] = []
    lengths: list[int] = []  # of the sentences of the last part
    for tokens, tokenized in groupby(batch, attrgetter("tokens")):
        lengths.append(len(tokens))
        # One long sentence among hundreds of short ones would pad them all, past any graphics card's memory.
        mostly_padding = len(lengths) * max(lengths) > 2 * sum(lengths)
        if not parts or plan.layout == "alone" or mostly_padding:
            parts.append([])
            lengths = [len(tokens)]
        parts[-1] += tokenized
    return parts
