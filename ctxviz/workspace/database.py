"""Transactions on the workspace's one SQLite file. Each part of it (datasets, labels, talks) has its own migrations."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ctxviz.runtime.errors import CtxvizError, cannot_write
from ctxviz.runtime.paths import workspace_dir
from ctxviz.runtime.sqlite_files import sqlite_uri
from ctxviz.workspace.database_copies import snapshot_before_migration, snapshot_daily, snapshot_paths

VERSION = 1  # of the whole workspace: raise it with any change that an older ctxviz must not work beside

_LOCK_TIMEOUT_SECONDS = 30
_REMEDIES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk reported an error, and may be full. Check it and try again",
    sqlite3.SQLITE_READONLY: "it is read-only. Make it writable, or set CTXVIZ_HOME to a folder that is",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check its permissions, or set CTXVIZ_HOME to another folder",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that program and try again",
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
    with _plain_errors(), closing(_open(part, migrations, write)) as db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db
        db.commit()


def _open(part: str, migrations: Sequence[str], write: bool) -> sqlite3.Connection:
    """A connection whose part is up to date. Reading creates nothing, so it works in a read-only or full home."""
    path = database_path()
    if write:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _closed_on_error(_connection(sqlite_uri(path))) as db:
            version = _version(db, part, migrations)
            db.execute("PRAGMA synchronous = FULL")
            snapshot_daily(path)
            if version < len(migrations):
                _migrate(db, part, migrations, path)
            return db
    with _closed_on_error(_connection(":memory:")) as memory:
        if path.exists():
            with _closed_on_error(_open_to_read(path)) as db:
                version = _version(db, part, migrations)
                if version == len(migrations) or (version and _try_to_migrate(db, part, migrations, path)):
                    memory.close()
                    return db
                if version:  # an older workspace that cannot be written is migrated in memory, each time it is read
                    db.backup(memory)
            db.close()
        _migrate(memory, part, migrations, None)
        return memory


def _open_to_read(path: Path) -> sqlite3.Connection:
    try:
        with _closed_on_error(_connection(sqlite_uri(path))) as db:
            db.execute("PRAGMA user_version")
            return db
    except sqlite3.OperationalError:
        # Even a reader makes files beside a database with a log. Where it cannot, and the log is empty,
        # the database itself has everything.
        log = path.with_name(f"{path.name}-wal")
        if log.exists() and log.stat().st_size:
            raise
        return _connection(sqlite_uri(path, immutable=1))


def _try_to_migrate(db: sqlite3.Connection, part: str, migrations: Sequence[str], path: Path) -> bool:
    try:
        _migrate(db, part, migrations, path)
    except (sqlite3.OperationalError, OSError):
        db.rollback()
        return False
    return True


@contextmanager
def _closed_on_error(db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    try:
        yield db
    except BaseException:
        db.close()
        raise


def _connection(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None)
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


def _migrate(db: sqlite3.Connection, part: str, migrations: Sequence[str], path: Path | None) -> None:
    """All or nothing. A database with a `path` is first copied to a snapshot, unless the part is new to it."""
    _use_write_ahead_log(db)
    db.execute("BEGIN IMMEDIATE")
    version = _version(db, part, migrations)  # another process may have been quicker
    if path and 0 < version < len(migrations):
        snapshot_before_migration(path, part)
    db.execute("CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)")
    for script in migrations[version:]:
        for statement in _statements(script):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (part, len(migrations)))
    db.commit()


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this switch needs, so two first starts must retry."""
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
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


def compact() -> None:
    """Rewrite the file and empty its log, so that nothing that was deleted is left in either."""
    with _plain_errors(), closing(_connection(sqlite_uri(database_path()))) as db:
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_damage(error: Exception) -> bool:
    return _error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def restore_advice() -> str:
    if not (snapshots := snapshot_paths()):
        return "Restore it from a backup."
    return (
        f"Restore it from a backup, or stop ctxviz, move {database_path().name} and its -wal and -shm files away, "
        f"and copy the snapshot {snapshots[-1]} to that name."
    )


def _error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Turns the faults of the disk and the file into a `CtxvizError` with the remedy."""
    try:
        yield
    except sqlite3.Error as error:
        if is_damage(error):
            raise CtxvizError(f"The workspace {database_path()} is damaged. {restore_advice()}") from error
        remedy = _REMEDIES.get(_error_code(error))
        if remedy is None:
            raise
        raise CtxvizError(f"The workspace {database_path()} could not be used: {remedy}.") from error
    except OSError as error:
        raise cannot_write(error.filename or workspace_dir(), error) from error
