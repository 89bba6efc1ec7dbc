"""What version 0.1.0 wrote must open for good. Never write these files again: add a later version's beside them.

The sentences are model-written and the labels model-labelled, under two made-up names.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from ctxviz.views.codec import from_json
from ctxviz.views.data_view import DataView
from ctxviz.views.talk import file as talk_file
from ctxviz.workspace import datasets, talks
from ctxviz.workspace.database_copies import snapshot_paths
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from tests.workspace.disks import read_only
from tests.workspace.label_files import import_labels

STORED = Path(__file__).parent / "stored" / "0.1.0"


@pytest.fixture
def ids(home):
    shutil.unpack_archive(STORED / "backup.zip", home)
    return {item.name: item.id for item in datasets.stored_datasets()}


def senses(data, whose, word="bank"):
    return DataView(data=data, word=(word,), labels=whose).uses().uses["sense"].fillna("").tolist()


def test_its_datasets_open(ids):
    assert list(ids) == ["Banks", "Novel"]
    assert [item.name for item in datasets.stored_datasets(deleted=True)] == ["Seals"]
    uses = DataView(data=ids["Banks"]).uses().uses
    assert uses[["id", "sentence", "sense", "year"]].iloc[4].tolist() == [
        "e",
        "Reeds hid the far bank near the café.",
        "river",
        2010,
    ]
    assert DataView(data=ids["Novel"], word=("play",)).uses().forms == ["played", "play"]


def test_its_labels_find_their_uses(ids):
    assert senses(ids["Banks"], "team") == ["money", "money", "river", "river", "river", ""]
    assert senses(ids["Banks"], "Bo") == ["money", "river", "", "", "", ""]
    assert senses(ids["Novel"], "Ann", "play") == ["", "theatre"]
    snapshot = read_snapshot(ids["Banks"], "bank")
    assert [sense[1:3] for sense in snapshot.inventory.senses] == [("money", ""), ("river", "the side of a river")]
    assert (len(snapshot.blind_by("Bo")), len(snapshot.finals), len(snapshot.stars)) == (2, 1, 1)
    assert list(snapshot.comments.values()) == ["A verb."]


def test_its_history_goes_on(ids):
    editor = LabelEditor(ids["Banks"], "bank", "Ann")
    editor.redo()
    assert senses(editor.data, "Ann")[4:] == ["river", "rely"]
    editor.undo()
    assert editor.undo().description == "Merged “shore” into “river”"
    assert senses(editor.data, "Ann")[4:] == ["shore", ""]


def test_its_export_holds_the_same_labels(ids):
    assert str(import_labels(ids["Banks"], STORED / "labels.csv")) == "0 labels added, 9 here already."


def test_its_export_can_be_corrected_twice(ids, tmp_path):
    text, row = (STORED / "labels.csv").read_text(encoding="utf-8"), "loan.,4,8,{},Ann"
    for name in ("river", "unsure"):
        (tmp_path / "labels.csv").write_text(text.replace(row.format("money"), row.format(name)), encoding="utf-8")
        assert str(import_labels(ids["Banks"], tmp_path / "labels.csv")) == "0 labels added, 1 changed, 8 here already."
    assert senses(ids["Banks"], "Ann")[0] == ""


def test_it_is_copied_as_it_was_before_it_is_migrated(ids):
    with closing(sqlite3.connect(snapshot_paths()[0])) as db:
        assert db.execute("SELECT DISTINCT version FROM versions").fetchall() == [(1,)]
        assert db.execute("SELECT count(*) FROM datasets").fetchone() == (3,)


def test_it_opens_where_it_cannot_be_migrated(ids, monkeypatch):
    expected = senses(ids["Banks"], "team")
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(STORED / "backup.zip", folder)
        monkeypatch.setenv("CTXVIZ_HOME", folder)
        with read_only(Path(folder)):
            assert senses(ids["Banks"], "team") == expected


def test_its_talk_opens_from_the_workspace_and_from_a_file(ids):
    (talk,) = talks.talks()
    title, from_file = talk_file.read((STORED / "talk.json").read_bytes(), "talk.json")
    assert talk.title == title == "Banks"
    for opening, table, figure in (talks.entries(talk.id), from_file):
        assert opening.slide.notes == "Say hello."
        assert [block[0][0].text for block in table.slide.picture.table.blocks] == ["money", "river"]
        assert [bar["name"] for bar in figure.slide.picture.figure["data"]] == ["money", "river"]
        assert from_json(table.recipe["view"]).run().table["uses"].tolist() == [2, 3]
