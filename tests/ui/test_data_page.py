"""The parts of the Data page that need the catalogue or the server changed, run without a browser."""

from unittest import mock

import pytest
from streamlit.testing.v1 import AppTest

from ctxviz.data.catalogue import CATALOGUE
from ctxviz.data.read import open_data
from ctxviz.runtime import access
from ctxviz.views.sources import import_source, open_source
from ctxviz.workspace import datasets
from ctxviz.workspace.labels.editor import LabelEditor
from tests.data.publisher import closed_port, entry_at, publishing
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("home")


def data_page(way="Files", **query):
    page = AppTest.from_file(str(ROOT / "pages" / "data.py"), default_timeout=120)
    page.session_state["way-0"] = way
    page.query_params.update(query)
    return page.run()


def text_of(page):
    assert not page.exception
    return " ".join(element.proto.body for element in page.get("html"))


def test_one_click_downloads_public_data_or_says_how_else_to_get_it(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with closed_port() as port, mock.patch.dict(CATALOGUE, {"banks": entry_at(port)}, clear=True):
        page = data_page("Public data")
        assert "Licence: CC0" in text_of(page)
        assert f"get http://127.0.0.1:{port}/banks.csv another way" in text_of(page.button("get-banks").click().run())
        with publishing() as server:
            CATALOGUE["banks"] = entry_at(server.server_port)
            assert "“bank” in Banks" in text_of(page.button("get-banks").click().run())
    assert [stored.size for stored in datasets.stored_datasets()] == [100]


def test_a_path_is_opened_unless_the_server_is_shared(tmp_path, monkeypatch):
    (tmp_path / "novel.txt").write_text("The bank shut. It rained.")
    page = data_page("Path")
    assert "It rained." in text_of(page.text_input("Path-0").set_value(str(tmp_path / "novel.txt")).run())
    monkeypatch.setattr(access, "shared_server", lambda: True)
    assert "It rained." not in text_of(page.run())
    assert "Path-0" not in [field.key for field in page.text_input]


def test_a_corpus_opens_in_its_language_and_a_stale_filter_is_taken_off():
    data_id = datasets.store(open_data(["Ils vont loin.", "Il faut aller."]), language="fr")
    shown = text_of(data_page(data=data_id, word="aller", where="pos=verb"))
    assert "2 uses, with no sense labels" in shown and "A filter was taken off" in shown


def test_a_changed_file_replaces_its_dataset_only_after_a_preview_and_that_can_be_undone(tmp_path):
    (path := tmp_path / "uses.csv").write_text("sentence\nA [[bank]] shut.\nA [[bank]] opened.\nA [[bank]] fell.\n")
    data_id = import_source(str(path))
    LabelEditor(data_id, "bank", "Ann").label(open_source(data_id).dataset.uses, name="money", mode="bulk")
    path.write_text("sentence\nA [[bank]] shut.\nA [[bank]] opened.\n")
    page = data_page("Path").text_input("Path-0").set_value(str(path)).run()
    assert "It loses 1 of its 3 labelled uses" in text_of(page) and open_source(data_id).size == 3
    assert "differs from “uses.csv”, Import adds it as a second dataset" in text_of(page.checkbox[0].uncheck().run())
    page.checkbox[0].check().run()
    next(button for button in page.button if button.label == "Replace").click().run()
    assert "Replaced “uses.csv”" in text_of(page) and open_source(data_id).size == 2
    assert "The earlier version is back" in text_of(page.button("undo-replace").click().run())
    assert open_source(data_id).size == 3


def test_a_refused_name_leaves_its_field_and_removing_for_good_says_what_stays():
    first, second = (datasets.store(open_data([f"A [[bank]] {name}."]), name=name) for name in ("One", "Two"))
    LabelEditor(second, "bank", "Ann").label(open_source(second).dataset.uses, name="money", mode="single")
    page = data_page(data=second).text_input(f"name-{first}-One").set_value("Two").run()
    assert "Another dataset is called" in text_of(page) and page.text_input(f"name-{first}-One").value == "One"
    datasets.delete(second)
    shown = text_of(page.run())
    assert shown.count("was deleted") == 1 and "The sentences of 1 labelled use stay" in shown


def test_getting_wordnet_keeps_ones_own_data_and_word_open(tmp_path):
    own = datasets.store(open_data(["A bat flew.", "The bank shut."]), name="Mine")
    (folder := tmp_path / "dict").mkdir()
    (folder / "index.sense").write_text("bat%1:05:00:: 00000000 1 0\n")
    for part in ("noun", "verb", "adj", "adv"):
        (folder / f"data.{part}").write_text('00000000 05 n 01 bat 0 000 | a mammal; "the bat hung there"\n')
    page = data_page("Path", data=own, word="bank").text_input("Path-0").set_value(str(folder)).run()
    shown = text_of(next(button for button in page.button if button.label == "Import").click().run())
    assert "now offered on the Senses page" in shown and "“bank” in Mine" in shown


@pytest.mark.parametrize("senses, shown", [(("", ""), "team"), (("old", "older"), "")])
def test_the_teams_labels_are_shown_unasked_only_for_a_word_that_came_without_senses(tmp_path, senses, shown):
    path = tmp_path / "uses.csv"
    path.write_text("sentence,sense\nA [[bank]] shut.,{}\nA [[bank]] opened.,{}\n".format(*senses))
    data_id = import_source(str(path))
    LabelEditor(data_id, "bank", "Ann").label(open_source(data_id).dataset.uses, name="money", mode="bulk")
    page = data_page()
    next(box for box in page.selectbox if box.label == "Data").set_value(data_id).run()
    box = next(box for box in page.selectbox if box.label == "Senses")
    assert box.value == shown and ("labelled with 1 sense" in text_of(page)) == bool(shown)
    assert "labelled with 1 sense" not in text_of(box.set_value("").run())
    linked = data_page(data=data_id, word="bank")
    assert "labelled with 1 sense" not in text_of(linked) + text_of(linked.run())
