"""Activation patching for one target word, and the gradients from which attribution patching estimates it.

A patch is a set of heads or sub-layers whose activations at the target are replaced, in one run, by those of
another use of the word, the "donor".
"""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from ctxviz.extraction.request import ExtractionRequest
from ctxviz.models.base import ModelInfo, Target, TokenizedTarget
from ctxviz.models.parts import Patch
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task

if TYPE_CHECKING:
    from ctxviz.models.transformer import Transformer


def why_no_parts(info: ModelInfo) -> str:
    """Why this model has no heads or sub-layers that can be patched, as a message; empty if it has them."""
    remedy = "Choose a transformer such as bert-base-uncased."
    if info.heads:
        return ""
    if info.is_static:
        return (
            f"{info.name} gives a word one vector whatever its sentence: it has no layers, heads or neurons. {remedy}"
        )
    if any(site.sublayer == "forward" for site in info.sites):
        return f"{info.name} is made of LSTMs: it has no attention heads or feed-forward parts to patch. {remedy}"
    return f"ctxviz can read only the output of each block of {info.name}, not its heads or neurons. {remedy}"


def prepared(request: ExtractionRequest, target: Target) -> tuple["Transformer", TokenizedTarget]:
    """The loaded model and the target's tokens: only the pieces that are pooled, and only what the model can see."""
    if problem := why_no_parts(request.info):
        raise CtxvizError(problem)
    model = cast("Transformer", request.model())
    (tokenized,) = model.tokenize([target])
    if request.info.left_to_right:
        tokenized = tokenized._replace(tokens=tokenized.tokens[: tokenized.positions[-1] + 1])
    return model, request.pooled(tokenized)


def patched_vectors(
    request: ExtractionRequest,
    target: Target,
    donor: Mapping[Site, np.ndarray],
    patches: Sequence[Patch],
    sites: Sequence[Site],
) -> dict[Site, np.ndarray]:
    """The target's vectors at `sites`, of shape (patches, width), with each patch's parts taken from `donor`."""
    model, tokenized = prepared(request, target)
    from ctxviz.models.patching import run_patched

    def run(rows: range) -> dict[Site, np.ndarray]:
        with model.copied() as network:
            return run_patched(network, model.info, tokenized, donor, [patches[row] for row in rows], sites)

    cores = model.executor.count
    # A patch's row runs only from its first patched layer, half the layers on average, so batches are twice as large.
    rounds = math.ceil(len(patches) * len(tokenized.tokens) / (2 * cores * model.batch_tokens))
    count = min(rounds * cores, math.ceil(len(patches) / 4))
    batches = [range(first, len(patches), count) for first in range(count)]  # each gets shallow and deep patches
    found = {site: np.empty((len(patches), model.info.widths[site]), np.float32) for site in sites}
    with task(f"Patching {model.info.name}", len(patches)) as advance:
        for rows, vectors in zip(batches, model.executor.map(run, batches), strict=True):
            for site in sites:
                found[site][list(rows)] = vectors[site]
            advance(len(rows))
    return found


def gradients_at_attention(request: ExtractionRequest, target: Target, direction: np.ndarray) -> list[np.ndarray]:
    """The gradient of `direction · (the target's last output)` with respect to each layer's `attention` site."""
    model, tokenized = prepared(request, target)
    from ctxviz.models.patching import attention_gradients

    def run() -> list[np.ndarray]:
        with model.copied(differentiable=True) as network:
            return attention_gradients(network, model.info, tokenized, direction)

    with task(f"Estimating the effects of {model.info.name}’s heads"):
        return model.executor.run(run)
