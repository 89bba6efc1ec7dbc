"""Index files on disk: whole or not there, and kept for large texts that were only read."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ctxviz.data.corpus.index import VERSION, Texts, write_index
from ctxviz.data.corpus.search import Corpus
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import cache_dir

_KEPT_INDEXES = 4


def cached_corpus(texts: Texts, name: str, key: str) -> Corpus:
    """`key` stands for the content: the text is read only if no index under it is left from before."""
    path = cache_dir() / "corpora" / f"{key}-{VERSION}.sqlite"
    with suppress(CtxvizError, OSError):
        os.utime(path)
        return Corpus.at(path, name)
    with appearing_whole(path) as draft, closing(sqlite3.connect(draft)) as db:
        write_index(db, texts)
    with suppress(OSError):  # another process may be using one, or removing it
        for old in sorted(path.parent.glob("*.sqlite"), key=os.path.getmtime)[:-_KEPT_INDEXES]:
            old.unlink()
    return Corpus.at(path, name)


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
