"""Labels that version 0.1.0 stored on sentences which are now read differently. Never write these files again.

The backup holds the two files beside it as that version read them ("zu der Bank", "inter-national"). The sentences
are model-written and the labels model-labelled, under a made-up name.
"""

import shutil
from pathlib import Path

import pytest

from ctxviz.views.data_view import DataView
from ctxviz.views.sources import import_source, remove_for_good
from ctxviz.workspace import datasets

STORED = Path(__file__).parent / "stored" / "0.1.0-corrected-text"
CASES = {
    "banks.conllu": ("Bank", ["money", "bench", "money"], "Er geht zu der Bank.", "Er geht zur Bank."),
    "report.txt": ("bank", ["money", "money", "river", "money"], "inter-national bank", "international bank"),
}


@pytest.fixture
def ids(home):
    shutil.unpack_archive(STORED / "backup.zip", home)
    return {item.name: item.id for item in datasets.stored_datasets()}


def labelled(data, word):
    return DataView(data=str(data), word=(word,), labels="Ann").uses().uses


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("is_removed", [False, True])
def test_labels_follow_their_uses_into_the_corrected_sentences(ids, name, is_removed):
    word, senses, as_stored, as_written = CASES[name]
    before = labelled(ids[name], word)
    assert before["sense"].tolist() == senses and as_stored in before["sentence"][0]
    if is_removed:
        datasets.delete(ids[name])
        remove_for_good(ids[name])
    assert labelled(STORED / name, word)["sense"].tolist() == senses
    assert import_source(str(STORED / name)) == ids[name]
    after = labelled(ids[name], word)
    assert after["sense"].tolist() == senses and as_written in after["sentence"][0]


def test_a_label_on_a_word_inside_a_contraction_is_exported_with_the_written_sentence(ids, cli):
    import_source(str(STORED / "banks.conllu"))
    (row,) = cli("senses", "export", ids["banks.conllu"], "--word", "in").table().to_dict("records")
    assert (row["label"], row["sentence"][row["start"] : row["end"]]) == ("place", "im")
