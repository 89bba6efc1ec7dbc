"""Naming data by path, name or id, and keeping it in the workspace."""

import pytest

import ctxviz
from ctxviz.data.selection import Selection
from ctxviz.runtime import access
from ctxviz.views.sources import import_source, list_sources, open_source, register, remove_for_good, source_id
from ctxviz.workspace import datasets

ROWS = ["bank,The bank shut.,01\n", "bank,A muddy bank.,NA\n", "bank,Two banks merged.,01\n", "bank,No such word.,x\n"]
BANK = Selection(word=("bank",))


@pytest.fixture
def path(tmp_path, home):
    path = tmp_path / "uses.csv"
    path.write_text("word,sentence,sense\n" + "".join(ROWS))
    return path


@pytest.mark.parametrize("text", [None, "The bank shut. It rained."])
def test_imported_data_outlives_its_file(path, text):
    if text:
        path = path.with_name("novel.txt")
        path.write_text(text)
    before = open_source(str(path)).select(BANK)
    data_id = import_source(str(path))
    path.unlink()
    for ref in (data_id, path.name, f"workspace:{path.name}"):
        after = open_source(ref).select(BANK)
        assert (after, after.problems, source_id(ref)) == (before, before.problems, data_id)


def test_a_path_has_its_id_before_it_is_imported_and_after_it_is_corrected(path, home):
    data_id = source_id(str(path))
    assert not (home / "workspace").exists()
    assert import_source(str(path)) == data_id
    datasets.rename(data_id, "Mine")
    path.write_text("word,sentence,sense\n" + "".join(ROWS[2::-1]) + "bank,A new bank.,01\n")
    assert source_id(str(path)) == import_source(str(path)) == data_id
    assert list_sources()[1:] == [(data_id, "Mine")] and open_source(data_id).size == 4


def test_other_data_under_an_old_path_is_another_dataset(path):
    first = import_source(str(path))
    path.write_text("word,sentence\nbat,A bat flew.\n")
    assert import_source(str(path)) != first
    assert [name for _, name in list_sources()[1:]] == ["uses.csv", "uses.csv (2)"]
    with pytest.raises(ctxviz.CtxvizError, match="Another dataset is called"):
        datasets.rename(first, "uses.csv (2)")


def test_deleting_can_be_undone_until_it_is_for_good(path, home):
    path = path.with_name("novel.txt")
    path.write_text("The bank shut.")
    data_id = import_source(str(path))
    datasets.delete(data_id)
    with pytest.raises(ctxviz.CtxvizError, match="was deleted"):
        open_source(data_id)
    datasets.restore(data_id)
    assert open_source(data_id).select(BANK).forms == ["bank"]
    with pytest.raises(ctxviz.CtxvizError, match="Delete it first"):
        remove_for_good(data_id)
    datasets.delete(data_id)
    remove_for_good(data_id)
    assert not datasets.stored_datasets(deleted=True) and not list((home / "workspace" / "corpora").iterdir())
    assert import_source(str(path)) == data_id


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"damaged" * 999)])
def test_a_lost_index_is_mended_by_importing_again(path, home, damage):
    path = path.with_name("novel.txt")
    path.write_text("The bank shut.")
    data_id = import_source(str(path))
    damage(next((home / "workspace" / "corpora").iterdir()))
    with pytest.raises(ctxviz.CtxvizError, match="Import the text again"):
        open_source(data_id)
    assert import_source(str(path)) == data_id and open_source(data_id).size == 1


@pytest.mark.parametrize("way", [open_source, import_source, source_id, ctxviz.read])
def test_visitors_of_a_shared_server_cannot_name_paths(path, monkeypatch, way):
    data_id = import_source(str(path))
    monkeypatch.setattr(access, "shared_server", lambda: True)
    for named in (path, path.with_name("absent.csv")):
        with pytest.raises(ctxviz.CtxvizError, match="opens no paths"):
            way(str(named))
    assert open_source(data_id).size == 3


def test_registered_data_keeps_the_order_of_its_senses():
    data = ctxviz.read("starter", word="bank")
    assert open_source(register(data, {"bank": ["z", "a"]})).senses("bank", "en") == ["z", "a"]
    assert set(open_source(register(data)).senses("bank", "en")) == set(data.uses["sense"])
