"""The datasets and corpora that the user has imported. Each keeps its id for good: labels hang on it."""

import hashlib
import io
import json
import sqlite3
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from ctxviz.data.corpus.search import Corpus
from ctxviz.data.corpus.storing import appearing_whole
from ctxviz.data.dataset import Dataset, Problem
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.source import Source
from ctxviz.data.tables.table import unique_names
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import workspace_dir
from ctxviz.workspace.database import connect

_LONGEST_NAME = 120
_MIGRATIONS = (
    """
    CREATE TABLE datasets (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        credit TEXT NOT NULL,
        is_corpus INTEGER NOT NULL,
        size INTEGER NOT NULL,
        content TEXT NOT NULL,  -- a hash; it names a row of dataset_contents, or a corpus's index file
        origin TEXT NOT NULL,  -- the path it was read from, if any
        imported TEXT NOT NULL,
        deleted TEXT
    );
    CREATE TABLE dataset_contents (
        content TEXT PRIMARY KEY,
        uses BLOB NOT NULL,  -- Parquet
        pairs BLOB,
        problems TEXT NOT NULL
    );
    """,
)


@dataclass(frozen=True)
class Stored:
    id: str
    name: str
    credit: str
    is_corpus: bool
    size: int
    content: str
    origin: str
    imported: str
    deleted: str | None


def stored_datasets(*, deleted: bool = False) -> list[Stored]:
    """In the order they were first imported."""
    with _connect(write=False) as db:
        rows = db.execute("SELECT * FROM datasets WHERE (deleted IS NOT NULL) = ? ORDER BY rowid", (deleted,))
        return [Stored(**row) for row in map(dict, rows)]


def store(source: Source, *, origin: str = "", replacing: str | None = None) -> str:
    """The id. The same content has the same id, on any machine; `replacing` keeps that of earlier content."""
    content = _content_hash(source)
    frames = _serialised(source.dataset) if isinstance(source, DatasetSource) else None
    if isinstance(source, Corpus) and not _index_path(content).exists():
        with appearing_whole(_index_path(content)) as draft:
            source.copy_to(draft)
    about = (source.credit, source.is_corpus, source.size, content, origin, _now())
    with _connect() as db:
        if frames:
            db.execute("INSERT OR REPLACE INTO dataset_contents VALUES (?, ?, ?, ?)", (content, *frames))
        same = db.execute("SELECT id FROM datasets WHERE content = ?", (content,)).fetchone()
        if data_id := replacing or (same and same["id"]):
            _update(db, data_id, name=_free_name(db, _row(db, data_id).name, data_id), deleted=None)
            columns = ("credit", "is_corpus", "size", "content", "origin", "imported")
            _update(db, data_id, **dict(zip(columns, about, strict=True)))
        else:
            data_id = _free_id(db, content)
            name = _free_name(db, _checked_name(source.name[:_LONGEST_NAME]), data_id)
            db.execute("INSERT INTO datasets VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", (data_id, name, *about))
    return data_id


def load(stored: Stored) -> Source:
    if stored.is_corpus:
        return Corpus.at(_index_path(stored.content), stored.name, stored.credit)
    with _connect(write=False) as db:
        row = db.execute("SELECT * FROM dataset_contents WHERE content = ?", (stored.content,)).fetchone()
    uses, pairs = (row[name] and pd.read_parquet(io.BytesIO(row[name])) for name in ("uses", "pairs"))
    problems = tuple(Problem(*problem) for problem in json.loads(row["problems"]))
    return DatasetSource(Dataset(uses, pairs, stored.name, stored.credit, problems))


def rename(data_id: str, name: str) -> None:
    name = _checked_name(name)
    with _connect() as db:
        if _free_name(db, name, _row(db, data_id).id) != name:
            raise CtxvizError(f"Another dataset is called {name!r}. Choose another name.")
        _update(db, data_id, name=name)


def delete(data_id: str) -> None:
    """Only hides it: `restore` brings it back with its labels."""
    with _connect() as db:
        _update(db, _row(db, data_id).id, deleted=_now())


def restore(data_id: str) -> None:
    with _connect() as db:
        _update(db, data_id, name=_free_name(db, _row(db, data_id).name, data_id), deleted=None)


def corpora_dir() -> Path:
    return workspace_dir() / "corpora"


def _connect(*, write: bool = True) -> AbstractContextManager[sqlite3.Connection]:
    return connect("datasets", _MIGRATIONS, write=write)


def _row(db: sqlite3.Connection, data_id: str) -> Stored:
    row = db.execute("SELECT * FROM datasets WHERE id = ?", (data_id,)).fetchone()
    if row is None:
        raise CtxvizError(f"The workspace has no dataset {data_id!r}. Import it on the Data page.")
    return Stored(**dict(row))


def _update(db: sqlite3.Connection, data_id: str, **values: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in values)
    db.execute(f"UPDATE datasets SET {assignments} WHERE id = ?", (*values.values(), data_id))


def _content_hash(source: Source) -> str:
    """The same whatever the order of the rows."""
    if isinstance(source, Corpus):
        return source.fingerprint
    assert isinstance(source, DatasetSource)
    digest = hashlib.sha256()
    for frame in (source.dataset.uses, source.dataset.pairs):
        if frame is not None:
            frame = frame.drop(columns=["use_key", "gloss"], errors="ignore")  # both follow from the rest
            rows = pd.util.hash_pandas_object(frame, index=False).sort_values().to_numpy()
            digest.update(json.dumps(list(frame)).encode() + rows.astype("<u8").tobytes())
    return digest.hexdigest()[:24]


def _serialised(data: Dataset) -> tuple[bytes, bytes | None, str]:
    pairs = None if data.pairs is None else data.pairs.to_parquet(index=False)
    return data.uses.to_parquet(index=False, compression="zstd"), pairs, json.dumps(data.problems)


def _free_id(db: sqlite3.Connection, content: str) -> str:
    """A dataset that was replaced still has the id of its first content."""
    data_id = content[:10]
    while db.execute("SELECT 1 FROM datasets WHERE id = ?", (data_id,)).fetchone():
        data_id = hashlib.sha256(data_id.encode()).hexdigest()[:10]
    return data_id


def _free_name(db: sqlite3.Connection, name: str, data_id: str) -> str:
    rows = db.execute("SELECT name FROM datasets WHERE deleted IS NULL AND id != ?", (data_id,))
    return unique_names([name], (row["name"] for row in rows))[0]


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise CtxvizError(f"Give the dataset a name of 1 to {_LONGEST_NAME} characters.")
    return name


def _index_path(content: str) -> Path:
    return corpora_dir() / f"{content}.sqlite"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
