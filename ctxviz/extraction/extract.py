"""A dataset and a model in, vectors out."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ctxviz.data.dataset import Dataset
from ctxviz.extraction.loader import VectorLoader
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.base import Pooling, Precision
from ctxviz.models.sites import DEFAULT_MODEL, Site, SiteLike


def extract(
    data: Dataset,
    *,
    model: str | Path = DEFAULT_MODEL,
    sites: Iterable[SiteLike] | None = None,
    pooling: Pooling = "mean",
    precision: Precision = "exact",
    device: str | None = None,
    cache: bool = True,
) -> Vectors:
    """Run a model on every use, or take the vectors from the cache. `help(ctxviz.Vectors)` describes the result.

    Args:
        data: From `ctxviz.read`.
        model: A Hugging Face id, an ELMo name, or a local folder or vector file.
        sites: Such as `[(9, "output"), "12:attention"]`; by default all that the model has.
        pooling: "mean", "first" or "last" of the vectors of a target's pieces.
        precision: "exact" computes in 32 bits. Where that is quicker, "fast" multiplies in 16 bits, and "draft" in
            8-bit integers. A model gets "draft" only if every site keeps a mean cosine of 0.995 with "exact" on trial
            sentences; otherwise it runs as "fast", with a notice. ELMo always computes in 32 bits.
        device: As in torch, and it must work. By default CTXVIZ_DEVICE or the app's setting, else CUDA or MPS where
            present; if that fails or lacks the memory, the CPU takes over, with a notice.
        cache: False keeps the vectors in memory alone.
    """
    targets = targets_of(data)
    request = ExtractionRequest.checked(model, sites, pooling, precision, device)
    return Vectors(data, VectorLoader(request, targets, cache=cache))


def extract_like(vectors: Vectors, data: Dataset, sites: list[Site]) -> Vectors:
    """Other uses' vectors, from the model, pooling, precision and device that gave `vectors`."""
    return Vectors(data, VectorLoader(replace(vectors._loader.request, sites=sites), targets_of(data)))
