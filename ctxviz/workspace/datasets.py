"""The list of imported datasets and corpora, with their earlier versions. An id lasts for good: labels refer to it."""

import hashlib
import sqlite3
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from ctxviz.data.corpus.index_connection import delete_index
from ctxviz.data.corpus.search import Corpus, is_sound
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.source import Source
from ctxviz.data.tables.table import unique_names
from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace import dataset_contents as contents
from ctxviz.workspace.database import compact, connect
from ctxviz.workspace.database_copies import snapshot_paths

VERSIONS_KEPT = 10  # replaced ones, of each dataset
LONGEST_NAME = 120
_MIGRATIONS = (
    """
    CREATE TABLE datasets (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        credit TEXT NOT NULL,
        language TEXT NOT NULL,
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
    """
    ALTER TABLE dataset_contents ADD checksum TEXT;
    CREATE TABLE dataset_versions (
        id TEXT NOT NULL,
        content TEXT NOT NULL,
        credit TEXT NOT NULL,
        language TEXT NOT NULL,
        is_corpus INTEGER NOT NULL,
        size INTEGER NOT NULL,
        origin TEXT NOT NULL,
        imported TEXT NOT NULL,
        PRIMARY KEY (id, content)
    );
    """,
)
_VERSION_COLUMNS = "content, credit, language, is_corpus, size, origin, imported"


@dataclass(frozen=True)
class StoredDataset:
    """A row of the table `datasets`, or an earlier version of one. `size` counts uses, or a corpus's sentences."""

    id: str
    name: str
    credit: str
    language: str
    is_corpus: bool
    size: int
    content: str
    origin: str
    imported: str
    deleted: str | None


def stored_datasets(*, deleted: bool = False) -> list[StoredDataset]:
    """In the order they were first imported."""
    with _connect(write=False) as db:
        rows = db.execute("SELECT * FROM datasets WHERE (deleted IS NOT NULL) = ? ORDER BY rowid", (deleted,))
        return [StoredDataset(**row) for row in map(dict, rows)]


def find(data_id: str) -> StoredDataset | None:
    """Deleted or not."""
    with _connect(write=False) as db:
        row = db.execute("SELECT * FROM datasets WHERE id = ?", (data_id,)).fetchone()
        return row and StoredDataset(**dict(row))


def id_for(source: Source) -> str:
    """The id that it has, or would get. The same content has the same id on any machine."""
    with _connect(write=False) as db:
        return _id_for(db, contents.content_hash(source))


def store(
    source: Source, *, origin: str = "", language: str = "", name: str = "", replacing: StoredDataset | None = None
) -> str:
    """Gives the id. Content that is here already keeps its name, and is repaired if it was damaged.

    `replacing` keeps its id and name, and its content becomes an earlier version. It must be as the caller saw it.
    """
    content = contents.content_hash(source)
    name = _checked_name(name or source.name[:LONGEST_NAME])
    serialised = contents.serialise(source.dataset) if isinstance(source, DatasetSource) else None
    with _connect(write=False) as db:  # this also refuses a newer workspace before anything is put into it
        data_id = replacing.id if replacing else _id_for(db, content)
        if isinstance(source, Corpus):
            is_intact = is_sound(contents.index_path(content), since_version=source.version)
        else:
            is_intact = contents.stored_bytes(db, content) == serialised
    here = find(data_id)
    given: dict[str, Any] = {"content": content, "deleted": None}
    given |= {column: value for column, value in (("origin", origin), ("language", language)) if value}
    if is_intact and here and here == replace(here, **given):
        return data_id  # without writing, so that a full or read-only home can still be exported from
    if isinstance(source, Corpus) and not is_intact:
        contents.write_corpus(source)  # before the write lock, since it takes a while
    with _connect() as db:
        if serialised:
            contents.write_dataset(db, content, serialised)
        elif isinstance(source, Corpus) and not contents.index_path(content).exists():  # cleared away meanwhile
            contents.write_corpus(source)
        data_id = replacing.id if replacing else _id_for(db, content)
        if replacing and _row(db, data_id).content not in (replacing.content, content):
            raise CtxvizError(f"Someone has just replaced {replacing.name!r}, so nothing was changed. Look again.")
        db.execute("INSERT OR IGNORE INTO datasets VALUES (?, ?, '', 'en', 0, 0, '', '', '', NULL)", (data_id, name))
        earlier = _row(db, data_id)
        _keep_as_version(db, earlier, content)
        about = {"credit": source.credit, "is_corpus": source.is_corpus, "size": source.size, "imported": _now()}
        _update(db, data_id, name=_free_name(db, earlier.name, data_id), **about, **given)
    return data_id


def _keep_as_version(db: sqlite3.Connection, stored: StoredDataset, new_content: str) -> None:
    if stored.content in ("", new_content):
        return
    db.execute(f"REPLACE INTO dataset_versions SELECT id, {_VERSION_COLUMNS} FROM datasets WHERE id = ?", (stored.id,))
    db.execute("DELETE FROM dataset_versions WHERE id = ? AND content = ?", (stored.id, new_content))
    for old in _versions(db, stored)[VERSIONS_KEPT:]:
        db.execute("DELETE FROM dataset_versions WHERE id = ? AND content = ?", (stored.id, old.content))
        if old.content not in contents.contents_in_use(db):
            db.execute("DELETE FROM dataset_contents WHERE content = ?", (old.content,))
            with suppress(OSError):  # another program has it open; `erase_copies` clears it away later
                delete_index(contents.index_path(old.content))


def earlier_versions(stored: StoredDataset) -> list[StoredDataset]:
    """The last to be replaced first."""
    with _connect(write=False) as db:
        return _versions(db, stored)


def _versions(db: sqlite3.Connection, stored: StoredDataset) -> list[StoredDataset]:
    rows = db.execute("SELECT * FROM dataset_versions WHERE id = ? ORDER BY rowid DESC", (stored.id,))
    return [replace(stored, **dict(row)) for row in rows]


def restore_version(version: StoredDataset) -> None:
    """Undo a replacement. The present content becomes an earlier version in its turn. Safe to repeat."""
    with _connect() as db:
        stored = _row(db, version.id)
        if version.content not in {one.content for one in (stored, *_versions(db, stored))}:
            raise CtxvizError(f"That version of {stored.name!r} is no longer kept. Import its file again.")
        _keep_as_version(db, stored, version.content)
        _update(db, version.id, **{column: getattr(version, column) for column in _VERSION_COLUMNS.split(", ")})


def load(stored: StoredDataset) -> Source:
    if stored.is_corpus:
        return Corpus.at(contents.index_path(stored.content), stored.name, stored.credit)
    with _connect(write=False) as db:
        return DatasetSource(contents.read_dataset(db, stored.content, stored.name, stored.credit))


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


def discard(data_id: str) -> set[str]:
    """Remove a deleted dataset's text for good: every version of it. Safe to repeat.

    Its labels stay, with their sentences, and return if the same data is imported again. Gives the content
    hashes that went. Call `erase_copies` next.
    """
    with _connect() as db:
        if db.execute("SELECT 1 FROM datasets WHERE id = ? AND deleted IS NULL", (data_id,)).fetchone():
            raise CtxvizError(f"The dataset {_row(db, data_id).name!r} is in use. Delete it first.")
        removed = contents.contents_in_use(db)
        _delete_rows(db, data_id)
        return removed - contents.contents_in_use(db)


def erase_copies(data_id: str) -> None:
    """Erase a discarded dataset's text from the database's free pages, the snapshots and the index files."""
    compact()
    for path in snapshot_paths():
        try:
            with closing(sqlite3.connect(path, isolation_level=None)) as snapshot:
                _delete_rows(snapshot, data_id)
                snapshot.execute("VACUUM")
        except sqlite3.Error as error:
            raise CtxvizError(f"It is removed, but {path} may still hold its text ({error}). Delete that.") from error
    with _connect() as db:  # last, since on Windows another program may hold one of these files
        contents.delete_unused_indexes(db)


def _delete_rows(db: sqlite3.Connection, data_id: str) -> None:
    """In a database of any version. Text that nothing refers to goes too: version 0.1.0 left that of replaced data."""
    tables = db.execute("SELECT name FROM sqlite_master WHERE name IN ('datasets', 'dataset_versions')").fetchall()
    for (table,) in tables:
        db.execute(f"DELETE FROM {table} WHERE id = ?", (data_id,))
    if tables:
        contents.delete_unused_rows(db)


def _connect(*, write: bool = True) -> AbstractContextManager[sqlite3.Connection]:
    return connect("datasets", _MIGRATIONS, write=write)


def _row(db: sqlite3.Connection, data_id: str) -> StoredDataset:
    row = db.execute("SELECT * FROM datasets WHERE id = ?", (data_id,)).fetchone()
    if row is None:
        raise CtxvizError(f"The workspace has no dataset {data_id!r}. Import it on the Data page.")
    return StoredDataset(**dict(row))


def _update(db: sqlite3.Connection, data_id: str, **values: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in values)
    db.execute(f"UPDATE datasets SET {assignments} WHERE id = ?", (*values.values(), data_id))


def _id_for(db: sqlite3.Connection, content: str) -> str:
    """A dataset that was replaced still has the id of its first content, which is then taken."""
    if same := db.execute("SELECT id FROM datasets WHERE content = ? ORDER BY deleted", (content,)).fetchone():
        return same["id"]
    data_id = content[:10]
    while db.execute("SELECT 1 FROM datasets WHERE id = ?", (data_id,)).fetchone():
        data_id = hashlib.sha256(data_id.encode()).hexdigest()[:10]
    return data_id


def _free_name(db: sqlite3.Connection, name: str, data_id: str) -> str:
    rows = db.execute("SELECT name FROM datasets WHERE deleted IS NULL AND id != ?", (data_id,))
    return unique_names([name], (row["name"] for row in rows))[0]


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise CtxvizError(f"Give the dataset a name of 1 to {LONGEST_NAME} characters.")
    return name


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
