"""The whole workspace as one zip file, consistent even while the app is in use."""

import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import home, workspace_dir
from ctxviz.runtime.progress import task

_SQLITE_COMPANIONS = ("-wal", "-shm", "-journal")


def back_up(target: Path) -> None:
    """Unpacked into an empty CTXVIZ_HOME, the zip is a working workspace."""
    target = target.absolute()
    if target.exists():
        raise CtxvizError(f"{target} exists already, and a backup never replaces a file. Choose another name.")
    if target.resolve().is_relative_to(workspace_dir().resolve()):
        raise CtxvizError(f"{target} is inside the workspace. Choose a place outside it, best on another disk.")
    files = [
        path
        for path in sorted(workspace_dir().rglob("*"))
        if path.is_file() and not path.name.endswith(_SQLITE_COMPANIONS)
    ]
    if not files:
        raise CtxvizError(f"There is nothing to back up in {workspace_dir()}. Is CTXVIZ_HOME set as usual?")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".ctxviz-") as scratch:
            _pack(files, Path(scratch)).replace(target)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise CtxvizError(f"Could not write the backup {target}: {reason}. Check the folder and the disk.") from error


def _pack(files: list[Path], scratch: Path) -> Path:
    packed = scratch / "backup.zip"
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        task("Backing up", len(files)) as advance,
    ):
        for path in files:
            archive.write(_steady(path, scratch), path.relative_to(home()).as_posix())
            advance(1)
    return packed


def _steady(path: Path, scratch: Path) -> Path:
    """A database's latest changes are in its log, so SQLite itself must make the copy."""
    if path.suffix != ".sqlite":
        return path
    copy = scratch / "copy.sqlite"
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as destination:
        source.backup(destination)
    return copy
