"""Finds, downloads and describes models by name. A model that was loaded once is described from the cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from ctxviz.cache import metadata_cache
from ctxviz.cache.key import CacheKey
from ctxviz.models.base import ModelInfo
from ctxviz.models.loaded import load
from ctxviz.models.locate import ELMO_NAMES, SUGGESTED, ModelLocation, downloaded_ids, locate
from ctxviz.models.sites import DEFAULT_MODEL, Site
from ctxviz.runtime.access import allowed_models
from ctxviz.runtime.errors import CtxvizError

__all__ = [
    "ModelInfo",
    "NeedsDownload",
    "describe",
    "download",
    "downloads_forbidden",
    "find",
    "known_models",
    "warm",
]

_forbidden: ContextVar[bool] = ContextVar("downloads forbidden", default=False)


class NeedsDownload(CtxvizError):
    """A model is not on this machine, and downloading it needs the user's consent."""

    def __init__(self, model: str) -> None:
        super().__init__(f"The model {model} is not on this machine yet. Download it first.")
        self.model = model


@contextmanager
def downloads_forbidden() -> Iterator[None]:
    """Inside this, whatever would start a download raises NeedsDownload; only `download` itself still does."""
    token = _forbidden.set(True)
    try:
        yield
    finally:
        _forbidden.reset(token)


def find(model: str | Path) -> ModelLocation:
    """The model's files, downloaded if need be and if allowed."""
    if location := locate(model):
        return location
    if _forbidden.get():
        raise NeedsDownload(str(model).strip())
    return download(model)


def download(model: str | Path) -> ModelLocation:
    if location := locate(model):
        return location
    from ctxviz.models.hub import fetch_model

    fetch_model(str(model).strip())
    if location := locate(model):
        return location
    raise CtxvizError(f"{model} lacks weights or a tokeniser, so it cannot be run. Choose another model.")


def describe(model: str | Path) -> ModelInfo:
    return info_at(find(model))


def info_at(location: ModelLocation, device: str | None = None) -> ModelInfo:
    return _info_at(location, device, metadata_cache.folder())


@lru_cache(maxsize=64)
def _info_at(location: ModelLocation, device: str | None, folder: Path) -> ModelInfo:
    """`folder` is only part of the key, so that the description is written to each home's cache."""

    def compute() -> dict[str, Any]:
        info = load(location, device).info
        return asdict(info) | {"widths": list(info.widths.values())}

    fields = metadata_cache.get(CacheKey("model info", version=3, revision=location.revision), compute)
    sites = [Site(*site) for site in fields["sites"]]
    widths = dict(zip(sites, fields["widths"], strict=True))
    fields |= {"name": location.name, "sites": sites, "widths": widths, "notices": tuple(fields["notices"])}
    return ModelInfo(**fields)


def warm(model: str | Path) -> None:
    """Load a model ahead of its first use, if it is on this machine."""
    if location := locate(model):
        load(location)


def known_models() -> list[str]:
    """Names to suggest, those on this machine first; on a shared server, those that its operator allows."""
    if (allowed := allowed_models(DEFAULT_MODEL)) is not None:
        return allowed
    here = [*downloaded_ids(), *(name for name in ELMO_NAMES if locate(name))]
    return list(dict.fromkeys([*(name for name in SUGGESTED if name in here), *here, *SUGGESTED, *ELMO_NAMES]))
