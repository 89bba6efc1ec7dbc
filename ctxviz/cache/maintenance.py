"""What the cache holds, and emptying it."""

import shutil
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ctxviz.cache import metadata_cache
from ctxviz.cache.index import CACHE_ERRORS, transaction, vectors_dir
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import cache_dir

_BY_MODEL = """
SELECT 'vectors', model,
    (SELECT count(DISTINCT key) FROM rows JOIN shards AS s ON s.id = shard WHERE s.model = shards.model), sum(bytes)
FROM shards GROUP BY model ORDER BY sum(bytes) DESC
"""


def _other_folders() -> dict[str, Path]:
    """Listed by name, so that `clear` never deletes what ctxviz did not put there."""
    return {
        "static tables": cache_dir() / "static-1",
        "corpus indexes": cache_dir() / "corpora",
        "inflections": cache_dir() / "inflections",
        "layers for tasks": cache_dir() / "word-layers-1",
    }


def contents() -> pd.DataFrame:
    """`kind`, `model`, `uses` and `bytes`. The rows add up to all that `clear` would free."""
    rows: list[tuple] = []
    if vectors_dir().exists():
        with suppress(*CACHE_ERRORS), transaction(vectors_dir()) as db:
            rows = db.execute(_BY_MODEL).fetchall()
    rest = _size(vectors_dir()) + _size(metadata_cache.folder()) - sum(row[-1] for row in rows)
    others = {kind: _size(folder) for kind, folder in _other_folders().items()} | {"index and notes": rest}
    rows += [(kind, "", None, size) for kind, size in others.items() if size > 0]
    return pd.DataFrame(rows, columns=["kind", "model", "uses", "bytes"]).astype({"uses": "Int64", "bytes": int})


def clear() -> int:
    """Gives the bytes freed. A process that was using any of it computes that again."""
    folders = (vectors_dir(), metadata_cache.folder(), *_other_folders().values())
    before = sum(map(_size, folders))
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    if (left := sum(map(_size, folders))) and left >= before:
        raise CtxvizError(f"Nothing in {cache_dir()} could be deleted. Check the folder's permissions.")
    return before - left


def _size(folder: Path) -> int:
    size = 0
    for path in folder.glob("*"):
        with suppress(OSError):  # another process may have just evicted it
            size += path.stat().st_size
    return size
