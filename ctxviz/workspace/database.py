"""The workspace's one SQLite file, in parts that each have their own schema version."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ctxviz.runtime.errors import CtxvizError, cannot_write
from ctxviz.runtime.paths import workspace_dir

VERSION = 1  # of the whole workspace: raise it with any change that an older ctxviz must not work beside

_PATIENCE_SECONDS = 30
_REMEDIES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk reported an error, and may be full. Check it and try again",
    sqlite3.SQLITE_READONLY: "it is read-only. Make it writable, or set CTXVIZ_HOME to a folder that is",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check its permissions, or set CTXVIZ_HOME to another folder",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that program and try again",
    sqlite3.SQLITE_CORRUPT: "the file is damaged. Restore it from a backup",
    sqlite3.SQLITE_NOTADB: "the file is damaged. Restore it from a backup",
}


def database_path() -> Path:
    return workspace_dir() / "workspace.sqlite"


@contextmanager
def connect(part: str, migrations: Sequence[str], *, write: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction: on disk when the block ends, and rolled back if it raises.

    A part's version is the number of its migration scripts that have run, so only ever append to them.
    Writers take turns: do not open a second writing block inside one. With `write=False` the block
    sees one consistent state, and neither waits for writers nor holds them up.
    """
    with _refusing_plainly(), closing(_open(part, migrations, write)) as db:
        db.execute("PRAGMA synchronous = FULL")
        if _version(db, part, migrations) < len(migrations):
            _migrate(db, part, migrations)
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db
        db.commit()


def _open(part: str, migrations: Sequence[str], write: bool) -> sqlite3.Connection:
    """Looking creates nothing, and so works in a read-only home and on a full disk."""
    path = database_path()
    if write:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _connection(path.as_uri())
    if path.exists():
        db, version = _open_to_read(path, part, migrations)
        if version:
            return db
        db.close()
    return _connection(":memory:")


def _open_to_read(path: Path, part: str, migrations: Sequence[str]) -> tuple[sqlite3.Connection, int]:
    try:
        return _with_version(_connection(path.as_uri()), part, migrations)
    except sqlite3.OperationalError:
        # Even a reader makes files beside a database with a log. Where it cannot, and the log is empty,
        # the database itself has everything.
        log = path.with_name(f"{path.name}-wal")
        if log.exists() and log.stat().st_size:
            raise
        return _with_version(_connection(f"{path.as_uri()}?immutable=1"), part, migrations)


def _with_version(db: sqlite3.Connection, part: str, migrations: Sequence[str]) -> tuple[sqlite3.Connection, int]:
    try:
        return db, _version(db, part, migrations)
    except BaseException:
        db.close()
        raise


def _connection(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=_PATIENCE_SECONDS, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    return db


def _version(db: sqlite3.Connection, part: str, migrations: Sequence[str]) -> int:
    version = 0
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchone():
        version = db.execute("SELECT coalesce(max(version), 0) FROM versions WHERE part = ?", (part,)).fetchone()[0]
    if version > len(migrations) or db.execute("PRAGMA user_version").fetchone()[0] > VERSION:
        raise CtxvizError(
            f"The workspace {database_path()} was saved by a newer version of ctxviz, and is left untouched. "
            "Upgrade ctxviz, or set CTXVIZ_HOME to another folder."
        )
    return version


def _migrate(db: sqlite3.Connection, part: str, migrations: Sequence[str]) -> None:
    _use_write_ahead_log(db)
    db.execute("BEGIN IMMEDIATE")
    db.execute("CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)")
    for script in migrations[_version(db, part, migrations) :]:  # another process may have been quicker
        for statement in _statements(script):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (part, len(migrations)))
    db.commit()


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this switch needs, so two first starts must retry."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and a migration must be all or nothing."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


@contextmanager
def _refusing_plainly() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if remedy is None:
            raise
        raise CtxvizError(f"The workspace {database_path()} could not be used: {remedy}.") from error
    except OSError as error:
        raise cannot_write(error.filename or workspace_dir(), error) from error
