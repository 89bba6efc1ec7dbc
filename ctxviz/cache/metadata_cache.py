"""Small values cached as one JSON file each, such as a model's sites, so that asking again loads no model."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ctxviz.cache.key import CacheKey, digest_of
from ctxviz.runtime.atomic_files import atomic_write
from ctxviz.runtime.paths import cache_dir

T = TypeVar("T")
_MISSING = object()


def folder() -> Path:
    return cache_dir() / "notes-1"


def get(key: CacheKey, compute: Callable[[], T]) -> T:
    """The value must survive JSON. A file that is damaged or cannot be written only costs time."""
    if (value := find(key, _MISSING)) is _MISSING:
        put(key, value := compute())
    return value


def find(key: CacheKey, default: Any = None) -> Any:
    with suppress(OSError, ValueError, TypeError):
        checksum, value = json.loads(_path(key).read_bytes())
        if checksum == digest_of(value):
            return value
    return default


def put(key: CacheKey, value: Any) -> None:
    with suppress(OSError), atomic_write(_path(key)) as temporary:
        temporary.write_text(json.dumps([digest_of(value), value]), encoding="utf-8")


def _path(key: CacheKey) -> Path:
    return folder() / f"{key.digest}.json"
