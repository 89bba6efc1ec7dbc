"""Connections to corpus indexes. Windows cannot delete or replace an open file, so those to one file can be closed."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.sqlite_files import sqlite_uri

_connections: "weakref.WeakSet[IndexConnection]" = weakref.WeakSet()
_connections_lock = threading.Lock()


class IndexConnection:
    """Opens its file when it is next used, for one thread at a time. With no path, the index is in memory."""

    def __init__(self, path: Path | None, name: str) -> None:
        self.path, self._name = path, name
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        with _connections_lock:
            _connections.add(self)

    @contextmanager
    def using(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._db is None:
                if self.path and not self.path.is_file():
                    raise CtxvizError(
                        f"The index of {self._name} is missing from {self.path.parent}. Import the text again."
                    )
                uri = sqlite_uri(self.path, immutable=1) if self.path else ":memory:"
                self._db = sqlite3.connect(uri, uri=True, check_same_thread=False)
                weakref.finalize(self, self._db.close)
            yield self._db

    def close(self) -> None:
        with self._lock:
            if self._db is not None:
                self._db.close()
                self._db = None


def close_index(path: Path) -> None:
    """Close this process's connections to the file."""
    with _connections_lock:
        connections = [connection for connection in _connections if connection.path == path]
    for connection in connections:
        connection.close()


def delete_index(path: Path) -> None:
    close_index(path)
    path.unlink(missing_ok=True)
