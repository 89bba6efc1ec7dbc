"""The text of stored datasets, by content hash: Parquet in the database for a dataset, an index file for a corpus."""

import hashlib
import io
import json
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ctxviz.data.corpus.index_connection import close_index, delete_index
from ctxviz.data.corpus.search import Corpus, is_sound
from ctxviz.data.dataset import Dataset, Problem
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.source import Source
from ctxviz.runtime.atomic_files import atomic_write_or_error
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import cache_dir, workspace_dir

SerialisedDataset = tuple[bytes, bytes | None, str]  # uses, pairs, problems


def content_hash(source: Source) -> str:
    """The same whatever the order of the rows."""
    if isinstance(source, Corpus):
        return source.fingerprint
    assert isinstance(source, DatasetSource)
    digest = hashlib.sha256()
    data = source.dataset
    for frame in (data.uses if data.first_reading is None else data.first_reading, data.pairs):
        if frame is not None:
            frame = frame.drop(columns=["use_key", "gloss"], errors="ignore")  # both follow from the rest
            rows = pd.util.hash_pandas_object(frame, index=False).sort_values().to_numpy()
            digest.update(json.dumps(list(frame)).encode() + rows.astype("<u8").tobytes())
    return digest.hexdigest()[:24]


def serialise(data: Dataset) -> SerialisedDataset:
    pairs = None if data.pairs is None else data.pairs.to_parquet(index=False)
    return data.uses.to_parquet(index=False, compression="zstd"), pairs, json.dumps(data.problems)


def write_dataset(db: sqlite3.Connection, content: str, serialised: SerialisedDataset) -> None:
    values = (content, *serialised, _checksum(serialised))
    db.execute("INSERT OR REPLACE INTO dataset_contents VALUES (?, ?, ?, ?, ?)", values)


def read_dataset(db: sqlite3.Connection, content: str, name: str, credit: str) -> Dataset:
    uses, pairs, problems = stored_bytes(db, content) or (b"", None, "")
    try:
        frames = pd.read_parquet(io.BytesIO(uses)), None if pairs is None else pd.read_parquet(io.BytesIO(pairs))
        return Dataset(*frames, name, credit, tuple(Problem(*problem) for problem in json.loads(problems)))
    except Exception as error:  # pyarrow has many error classes for a damaged file
        raise CtxvizError(
            f"The stored copy of {name} is damaged. Import its original again: that repairs it and keeps its labels."
        ) from error


def stored_bytes(db: sqlite3.Connection, content: str) -> SerialisedDataset | None:
    """None if they are missing or fail their checksum. Version 0.1.0 stored none."""
    row = db.execute("SELECT * FROM dataset_contents WHERE content = ?", (content,)).fetchone()
    if row is None:
        return None
    serialised, checksum = tuple(row)[1:4], tuple(row)[4:]
    return serialised if not any(checksum) or checksum[0] == _checksum(serialised) else None


def _checksum(serialised: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in serialised:
        digest.update(part if isinstance(part, bytes) else str(part).encode())
    return digest.hexdigest()[:24]


def index_path(content: str) -> Path:
    return workspace_dir() / "corpora" / f"{content}.sqlite"


def write_corpus(corpus: Corpus) -> None:
    with atomic_write_or_error(index_path(corpus.fingerprint)) as temporary:
        corpus.copy_to(temporary)
        close_index(index_path(corpus.fingerprint))  # a damaged or older one, which this replaces


def damaged_datasets(db: sqlite3.Connection) -> list[str]:
    """The names of those whose text cannot be read."""

    def is_readable(content: str, is_corpus: bool) -> bool:
        with suppress(CtxvizError):
            return is_sound(index_path(content)) if is_corpus else read_dataset(db, content, "", "") is not None
        return False

    rows = db.execute("SELECT name, content, is_corpus FROM datasets").fetchall()
    return [name for name, content, is_corpus in rows if not is_readable(content, is_corpus)]


def contents_in_use(db: sqlite3.Connection) -> set[str]:
    """The content hashes of all datasets and their earlier versions, in a database of any version."""
    tables = db.execute("SELECT name FROM sqlite_master WHERE name IN ('datasets', 'dataset_versions')").fetchall()
    return {content for (table,) in tables for (content,) in db.execute(f"SELECT content FROM {table}")}


def delete_unused_rows(db: sqlite3.Connection) -> None:
    in_use = json.dumps(sorted(contents_in_use(db)))
    db.execute("DELETE FROM dataset_contents WHERE content NOT IN (SELECT value FROM json_each(?))", (in_use,))


def delete_unused_indexes(db: sqlite3.Connection) -> None:
    """With the copies that reading the same texts left in the cache. Call it while holding the write lock."""
    in_use = contents_in_use(db)
    unused = {path.stem: path for path in index_path("").parent.glob("*.sqlite") if path.stem not in in_use}
    copies = []
    for cached in (cache_dir() / "corpora").glob("*.sqlite") if unused else ():
        with suppress(CtxvizError):
            if Corpus.at(cached, cached.name).fingerprint in unused:
                copies.append(cached)
    for path in (*copies, *unused.values()):
        try:
            delete_index(path)
        except OSError as error:
            raise CtxvizError(
                f"It is removed from the list, but {path} still holds its text ({error.strerror}). "
                "Close any other program that has it open, then delete that file."
            ) from error
