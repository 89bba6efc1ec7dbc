"""A sense's link to WordNet goes out in an export and comes back, here or on another machine."""

import pandas as pd
import pytest

from ctxviz.views.senses.exchange import export_tables
from ctxviz.views.sources import import_source
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.writers import WRITERS
from tests.workspace.label_files import import_labels

SLOPE, FIRM, RIDGE = "bank%1:17:01::", "bank%1:14:00::", "bank%1:17:00::"


def sense(project, name="NA"):
    inventory = read_snapshot(project.data, "bank").inventory
    return inventory.sense(inventory.find(name))


def link(project, key, name="NA"):
    project.ann.link(sense(project, name).id, key, {})


def exported(project, name):
    path = project.path.with_name(name)
    path.write_bytes(WRITERS[path.suffix](*export_tables(project.data, ["bank"], "en")))
    return path


def imported(project, path):
    """The verdicts on links, and then the key of the sense NA."""
    report = import_labels(project.data, path, annotator="Ann")
    return [cell.verdict for cell in report.cells if cell.column == "wordnet_key"], sense(project).key


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_unlinking_and_linking_again_reach_another_machine_in_any_order(project, tmp_path, monkeypatch, ending):
    files = [exported(project, f"before{ending}")]
    for number, key in enumerate((SLOPE, "", SLOPE, RIDGE)):
        link(project, key)
        if key == RIDGE:
            link(project, SLOPE, "=money")
        files.append(exported(project, f"{number}{ending}"))
    before, linked, unlinked, linked_again, moved = files
    assert imported(project, unlinked) == (["ignored", "ignored"], RIDGE)

    monkeypatch.setenv("CTXVIZ_HOME", str(tmp_path / "elsewhere"))
    import_source(str(project.path))
    assert imported(project, linked) == ([], SLOPE)
    assert imported(project, before) == (["ignored"], SLOPE)
    project.ann.define(sense(project).id, "written here")
    assert imported(project, unlinked) == (["changed"], "")
    assert imported(project, linked) == (["ignored"], "")
    assert imported(project, linked_again) == (["added"], SLOPE)
    assert imported(project, moved) == (["changed", "added"], RIDGE) and sense(project, "=money").key == SLOPE
    project.ann.undo()
    link(project, FIRM)
    assert imported(project, moved) == (["added", "conflict"], FIRM)
    assert sense(project).definition == "written here"


def test_only_an_emptied_cell_unlinks(project, tmp_path):
    link(project, SLOPE)
    table = pd.read_csv(exported(project, "labels.csv"), dtype=str, keep_default_na=False)
    last = table.index == table.index[table["wordnet_key"] == SLOPE][-1]

    def saved(frame):
        frame.to_csv(tmp_path / "edited.csv", index=False)
        return tmp_path / "edited.csv"

    def with_key(key):
        return saved(table.assign(wordnet_key=table["wordnet_key"].mask(last, key)))

    assert imported(project, saved(table.drop(columns="wordnet_key"))) == ([], SLOPE)
    assert imported(project, with_key("bank 1")) == (["ignored"], SLOPE)
    assert imported(project, with_key("")) == (["changed"], "")
    assert imported(project, with_key("")) == ([], "")


def test_an_imported_link_does_not_let_the_next_import_replace_a_definition(project, tmp_path, monkeypatch):
    link(project, SLOPE)
    file = exported(project, "labels.xlsx")
    monkeypatch.setenv("CTXVIZ_HOME", str(tmp_path / "elsewhere"))
    import_source(str(project.path))
    project.ann.add_senses([("NA", "written here")])
    assert [imported(project, file) for _ in range(2)] == [(["added"], SLOPE), ([], SLOPE)]
    assert sense(project).definition == "written here"
