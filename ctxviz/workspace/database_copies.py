"""Checked copies of the workspace database, and the dated snapshots that are kept without being asked for."""

import logging
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from datetime import date, datetime
from pathlib import Path

from ctxviz.runtime.atomic_files import atomic_write
from ctxviz.runtime.paths import home
from ctxviz.runtime.sqlite_files import sqlite_uri

SNAPSHOTS_KEPT = 5  # of each kind: daily, and before a migration
_ABANDONED_SECONDS = 3600

_log = logging.getLogger(__name__)
_attempted: set[Path] = set()


class DamagedDatabase(sqlite3.DatabaseError):
    """A database that SQLite's own check finds fault with."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def copy_database(path: Path, copy: Path) -> None:
    """A consistent, checked copy in one file, even while others write, and from a folder that cannot be written."""
    try:
        with closing(sqlite3.connect(sqlite_uri(path, mode="rw"), uri=True)) as source:
            source.execute("SELECT count(*) FROM sqlite_master")
            with closing(sqlite3.connect(copy)) as destination:
                source.backup(destination)
    except sqlite3.OperationalError:
        # Even a reader must make files beside the database. Where it cannot, nobody is writing either.
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
    with closing(sqlite3.connect(copy)) as db:
        if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise DamagedDatabase(verdict)
        db.execute("PRAGMA journal_mode = DELETE")


def snapshot_paths() -> list[Path]:
    """Oldest first."""
    return sorted(_folder().glob("*.sqlite"))


def snapshot_before_migration(database: Path, part: str) -> None:
    """Raises where no copy can be made, and then the migration must not run."""
    _take_snapshot(database, f"{datetime.now():%Y-%m-%d_%H%M%S%f}-{part}", "before-upgrade")


def snapshot_daily(database: Path) -> None:
    """Before the day's first change. A failure is logged, and does not keep anyone from saving."""
    path = _folder() / f"{date.today()}-daily.sqlite"
    if path in _attempted or path.exists() or not database.exists() or not database.stat().st_size:
        return
    _attempted.add(path)
    try:
        _take_snapshot(database, str(date.today()), "daily")
    except (OSError, sqlite3.Error) as error:
        _log.warning("No snapshot of the workspace was taken today: %s", error)


def _take_snapshot(database: Path, stamp: str, kind: str) -> None:
    with atomic_write(_folder() / f"{stamp}-{kind}.sqlite") as temporary:
        copy_database(database, temporary)
    with suppress(OSError):
        for old in sorted(_folder().glob(f"*-{kind}.sqlite"))[:-SNAPSHOTS_KEPT]:
            old.unlink()
        for partial in _folder().glob("*.draft*"):
            if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()


def _folder() -> Path:
    return home() / "snapshots"
