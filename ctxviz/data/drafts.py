"""Files that are whole or not there."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ctxviz.runtime.errors import CtxvizError


@contextmanager
def appearing_whole(path: Path) -> Iterator[Path]:
    """A draft to write to, which becomes `path` if nothing goes wrong."""
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except (OSError, sqlite3.OperationalError) as error:
        raise CtxvizError(
            f"Could not write to {path.parent}: {getattr(error, 'strerror', None) or error}. "
            "Check the disk and the permissions, or set CTXVIZ_HOME to another folder."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
