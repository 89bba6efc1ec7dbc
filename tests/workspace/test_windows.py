"""Windows' rules for files, imposed here: an open file cannot be deleted or replaced, and paths may name a server."""

import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import psutil
import pytest

from ctxviz import CtxvizError
from ctxviz.data.selection import Selection
from ctxviz.runtime.sqlite_files import sqlite_uri
from ctxviz.views.senses.tags.files import tags_folder
from ctxviz.views.sources import import_source, open_source, remove_for_good
from ctxviz.workspace import datasets
from ctxviz.workspace.dataset_contents import index_path


@pytest.fixture
def corpus(home, tmp_path, monkeypatch):
    def refusing_open_files(operation):
        def checked(*paths, **options):
            if {file.path for file in psutil.Process().open_files()} & set(map(str, paths)):
                raise PermissionError(13, "The file is being used by another process")
            return operation(*paths, **options)

        return checked

    for name in ("unlink", "replace"):
        monkeypatch.setattr(Path, name, refusing_open_files(getattr(Path, name)))
    (tmp_path / "text.txt").write_text("The bank shut. A bank opened.\n")
    return datasets.find(import_source(str(tmp_path / "text.txt")))


def test_a_corpus_that_a_page_has_open_is_removed_for_good(corpus):
    held = open_source(corpus.id)
    datasets.delete(corpus.id)
    remove_for_good(corpus.id)
    assert not index_path(corpus.content).exists()
    with pytest.raises(CtxvizError, match="is missing"):
        held.select(Selection(word=("bank",)))


def test_a_file_that_another_program_holds_is_named_and_the_rest_is_removed(corpus):
    (tags := tags_folder(corpus.content)).mkdir(parents=True)
    datasets.delete(corpus.id)
    with index_path(corpus.content).open("rb"), pytest.raises(CtxvizError, match=f"{corpus.content}.* still holds"):
        remove_for_good(corpus.id)
    assert not tags.exists() and datasets.find(corpus.id) is None


def test_a_damaged_index_that_is_open_is_repaired(corpus, tmp_path):
    held, index = open_source(corpus.id), index_path(corpus.content)
    index.write_bytes(index.read_bytes()[:5000])
    assert import_source(str(tmp_path / "text.txt")) == corpus.id
    assert len(held.select(Selection(word=("bank",)))) == 2


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\server\share\my home\a.sqlite", "file:////server/share/my%20home/a.sqlite?mode=rw"),
        (r"C:\Users\Zoë #1\a.sqlite", "file:///C:/Users/Zo%C3%AB%20%231/a.sqlite?mode=rw"),
    ],
)
def test_windows_paths_as_uris(path, uri):
    assert sqlite_uri(PureWindowsPath(path), mode="rw") == uri


def test_sqlite_opens_a_network_path(tmp_path):
    """With its first folders read as a server and a share, a path here names the same file."""
    path = PureWindowsPath(f"/{tmp_path}/100% a?.sqlite")
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(path.as_uri(), uri=True)
    with closing(sqlite3.connect(sqlite_uri(path), uri=True)) as db:
        db.execute("CREATE TABLE t (x)")
    assert (tmp_path / "100% a?.sqlite").exists()
