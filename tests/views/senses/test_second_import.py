"""Labels go out to a spreadsheet and come back, more than once, while work goes on in the app."""

import openpyxl
import pytest

from ctxviz import CtxvizError
from ctxviz.data.selection import Selection
from ctxviz.views.senses.agreement import agreement_table
from ctxviz.views.senses.exchange import LabelImport, bring_over, earlier_work, export_tables
from ctxviz.views.senses.labelling import store_event
from ctxviz.views.sources import import_source, open_source
from ctxviz.workspace.labels import read_snapshot, read_snapshots
from ctxviz.workspace.labels.editor import LabelEditor, preview_accept
from ctxviz.workspace.labels.inventory import Inventory
from ctxviz.workspace.labels.reader import read_label_file
from ctxviz.workspace.labels.writers import WRITERS
from tests.workspace.label_files import import_labels

both_versions = pytest.mark.parametrize("released", [False, True], ids=["current", "0.1.0"])


class Workbook:
    """An Excel export of the project. Version 0.1.0 wrote the same without the last two columns."""

    def __init__(self, project, released=False, name="labels.xlsx"):
        self.data, self.path = project.data, project.path.with_name(name)
        tables = export_tables(project.data, ["bank"], "en")
        self.path.write_bytes(WRITERS[".xlsx"](*(table.iloc[:, : -2 if released else None] for table in tables)))

    def edit(self, use, whose, sheet="Labels", **values):
        book = openpyxl.load_workbook(self.path)
        names = [cell.value for cell in book[sheet][1]]
        key = ("id", "annotator") if sheet == "Labels" else ("word", "label")
        row = next(row for row in book[sheet] if [row[names.index(name)].value for name in key] == [use, whose])
        for name, value in values.items():
            row[names.index(name)].value = value
            row[names.index(name)].data_type = "s"
        book.save(self.path)
        return self

    def import_(self):
        return import_labels(self.data, self.path, annotator="Ann")


def snapshot(project):
    return read_snapshot(project.data, "bank")


def label(project, row, annotator="Ann"):
    given = snapshot(project).by(annotator).get(project.uses["use_key"][row])
    return given and given.name


def test_accepting_clusters_again_spares_a_split_and_corrections_from_excel(project):
    cy, uses = LabelEditor(project.data, "bank", "Cy"), project.uses[:9]
    cy.accept_cluster(uses[:7], name="money")
    cy.label(uses[2:5], name="river", mode="bulk")
    Workbook(project).edit("05", "Cy", label="river").import_()
    preview = preview_accept(snapshot(project), "Cy", uses, name="finance")
    assert list(map(len, (preview.unlabelled, preview.accepted_before, preview.decided))) == [2, 3, 4]
    assert "3 as “money”" in preview.question and "4 labels that you chose yourself will stay" in preview.question
    assert cy.accept_cluster(uses, name="finance").description.endswith(
        "2 uses as “finance”; kept your other label on 7"
    )
    cy.accept_cluster(uses, name="finance", relabel=True)
    assert [label(project, row, "Cy") for row in range(9)] == ["finance"] * 2 + ["river"] * 4 + ["finance"] * 3
    again = cy.accept_cluster(uses, name="finance", relabel=True)
    assert (again.changed, again.kept, again.description) == (0, 4, "No label changed; kept your other label on 4")


@both_versions
@pytest.mark.parametrize("clock", ["2999-01-01T00:00:00Z", "2001-01-01T00:00:00Z"], ids=["later", "behind"])
def test_a_cell_can_be_corrected_again_and_again_and_a_repeat_changes_nothing(project, released, clock, monkeypatch):
    monkeypatch.setattr("ctxviz.workspace.labels.word_import.now", lambda: clock)
    book = Workbook(project, released)
    assert not book.import_().cells
    for name in ("=money", "unsure", None, "NA"):
        assert len(book.edit("05", "Ann", label=name).import_().of("added", "changed")) == 1
        assert label(project, 5) == name
        revision = snapshot(project).revision
        assert not book.import_().cells and snapshot(project).revision == revision


@both_versions
def test_an_unedited_export_brings_back_nothing_that_was_cleared_or_corrected(project, released):
    book, find = Workbook(project, released), snapshot(project).inventory.find
    project.ann.clear(project.uses[5:6], "single")
    project.ann.comment(project.uses[1:2], "check this")
    project.ann.star(project.uses[4:5], False)
    project.ann.remove(find("01"))
    project.ann.define(find("NA"), "a shore")
    revision, report = snapshot(project).revision, book.import_()
    assert [cell.column for cell in report.of("ignored")] == ["label", "comment", "starred", "definition"]
    assert (snapshot(project).revision, report.has_changes, report.of("conflict")) == (revision, False, [])


@both_versions
def test_edits_of_every_column_are_applied(project, released):
    project.ann.label(project.uses[8:9], name="NA", mode="single")  # dates an export that has no checksums
    book = Workbook(project, released).edit("01", "Ann", comment="see that").edit("04", "Ann", starred=None)
    book.edit("03", "Ann", team_label="NA").edit("08", "+Bø", comment=None).edit("06", "Ann", label="ice")
    report = book.edit("bank", "NA", sheet="Senses", definition="a shore").import_()
    after, keys = snapshot(project), project.uses["use_key"]
    assert (list(after.comments.values()), after.stars) == (["see that"], set())
    assert (after.team[keys[3]], after.finals[keys[3]].annotator, len(after.finals)) == ("NA", "Ann", 2)
    assert [sense.definition for sense in after.inventory.senses if sense.name in ("NA", "ice")] == ["a shore", ""]
    assert (report.new_sense_names, report.of("conflict", "ignored")) == ("New sense: “ice”.", [])


@both_versions
def test_an_import_never_rewrites_a_blind_label(project, released):
    before = agreement_table([snapshot(project)])
    report = Workbook(project, released).edit("03", "+Bø", label="NA").edit("00", "+Bø", label=None).import_()
    assert agreement_table([snapshot(project)]).equals(before)
    assert {one.name for one in snapshot(project).blind_by("+Bø").values()} == {"=money"}
    assert (label(project, 3, "+Bø"), label(project, 0, "+Bø")) == ("NA", "=money")
    assert [cell.reason for cell in report.of("ignored")] == ["An import never changes a blind label."]


def test_conflicts_and_typos_are_listed_and_wait_for_overwrite_and_all_can_be_undone(project, cli):
    book = Workbook(project).edit("04", "Ann", label="=money").edit("05", "Ann", label="=monye")
    book.edit("00", "Ann", label="NA")
    project.ann.label(project.uses[4:5], name="01", mode="single")
    command = ("senses", "import", project.path, book.path)

    def labels():
        return [label(project, row) for row in (0, 4, 5)]

    said = cli(*command, "--dry-run").err
    assert "Ann's label “=money” → “NA”" in said and "Did you mean “=money”?" in said and "Changed both" in said
    assert labels() == ["=money", "01", "NA"]
    assert "1 changed, 2 in conflict" in cli(*command).err and labels() == ["NA", "01", "NA"]
    assert "took back 1 change." in cli(*command, "--undo").err and labels() == ["=money", "01", "NA"]
    assert "nothing to take back" in cli(*command, "--undo").err
    assert "New sense: “=monye”" in cli(*command, "--overwrite").err and labels() == ["NA", "=money", "=monye"]


def test_a_colleagues_copy_of_the_same_export_takes_back_no_edit(project):
    ours, theirs, same_name = Workbook(project), Workbook(project, name="bo.xlsx"), Workbook(project)
    untouched = ours.path.read_bytes()
    ours.edit("00", "Ann", label="NA").import_()
    theirs.edit("04", "Ann", label="=money").import_()
    same_name.path.write_bytes(untouched)
    assert len(same_name.edit("05", "Ann", label="01").import_().of("conflict")) == 1
    assert [label(project, row) for row in (0, 4, 5)] == ["NA", "=money", "01"]


def test_nothing_is_overwritten_that_the_preview_did_not_show(project):
    (path := project.path.with_name("typed.csv")).write_text("id,label\n07,NA\n08,NA\n")
    pending = LabelImport(project.data, read_label_file(path), annotator="Ann")
    preview = pending.preview()
    project.ann.accept_cluster(project.uses[8:9], name="01")
    with pytest.raises(CtxvizError, match="after the preview"):
        pending.apply(previewed=preview)
    assert (label(project, 7), label(project, 8)) == (None, "01")


def test_a_typed_table_does_not_overwrite_what_was_chosen_on_the_page(project):
    (path := project.path.with_name("typed.csv")).write_text("id,label\n06,NA\n")
    assert len(import_labels(project.data, path, annotator="Ann").of("conflict")) == 1
    assert label(project, 6) == "not this word"


def test_another_machine_follows_corrections_and_can_import_again_what_it_undid(project, tmp_path, monkeypatch):
    first = Workbook(project, name="first.xlsx")
    project.ann.comment(project.uses[1:2], "check this")
    project.ann.label(project.uses[:1], name="01", mode="single")
    project.ann.add_senses([("bank.n.1", "a slope", "bank%1:17:01::")])
    second = Workbook(project, name="second.xlsx")
    monkeypatch.setenv("CTXVIZ_HOME", str(tmp_path / "elsewhere"))
    import_source(str(project.path))
    first.import_()
    project.ann.undo()
    for book in (first, second, first):
        assert not book.import_().of("conflict")
    assert (label(project, 0), snapshot(project).comments[project.uses["use_key"][1], "Ann"]) == ("01", "check this")
    assert snapshot(project).inventory.senses[-1][1:] == ("bank.n.1", "a slope", "bank%1:17:01::")


def test_a_cleared_label_is_not_offered_from_another_dataset_again(project, tmp_path):
    project.table[4:6].to_csv(tmp_path / "copy.csv", index=False)
    copy = import_source(str(tmp_path / "copy.csv"))
    bring_over(copy, project.data, "bank", annotator="Ann", language="en")
    LabelEditor(copy, "bank", "Ann").clear(project.uses[4:5], "single")
    assert earlier_work(copy, read_snapshot(copy, "bank"), project.uses[4:6]) == {}
    assert not bring_over(copy, project.data, "bank", annotator="Ann", language="en").has_changes


def test_clearing_a_blind_label_says_that_it_stays(project):
    event = {"type": "clear", "token": "t", "client": "c", "seen": None, "uses": [project.uses["use_key"][0]]}
    assert store_event(project.bo, "concordance", event, project.uses[:1]).startswith("1 blind label not cleared")
    assert store_event(project.bo, "concordance", event, project.uses[5:6]) == "There was no label to clear."


def test_an_unmarked_sheet_is_exported_with_its_unlabelled_uses_to_fill_in(home, cli, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(
        "text,year\n" + "".join(f"We play game {n}.,199{n}\n" for n in range(4))
    )
    data = import_source(str(sheet))
    empty = cli("senses", "export", sheet)
    assert (empty.code, len(empty.table())) == (0, 0) and "add --word" in empty.err
    uses = open_source(data).select(Selection(word=("play",))).uses
    LabelEditor(data, "play", "Ann").label(uses[:1], name="compete", mode="single")
    cli("senses", "export", sheet).table().fillna({"label": "other"}).to_csv(tmp_path / "filled.csv", index=False)
    assert (
        "3 labels and 1 sense added" in cli("senses", "import", sheet, tmp_path / "filled.csv", "--annotator", "Bo").err
    )


def test_rows_of_only_id_and_label_find_their_word_in_plain_text(home, cli, tmp_path):
    (text := tmp_path / "novel.txt").write_text("They played well. A play began. She plays chess. It rained.")
    uses = cli("uses", text, "--word", "play").table()
    uses[["id"]].assign(label=["game", "drama", "game"]).to_csv(tmp_path / "typed.csv", index=False)
    assert cli("senses", "import", text, tmp_path / "typed.csv", "--annotator", "Ann").code == 0
    assert {word: dict(one.sizes) for word, one in read_snapshots(import_source(str(text))).items()} == {
        "play": {"game": 2, "drama": 1}
    }


def test_importing_and_undoing_many_senses_is_linear(home, tmp_path, monkeypatch):
    (sheet := tmp_path / "uses.csv").write_text(
        "id,sentence\n" + "".join(f"u{n},A [[bank]] {n}.\n" for n in range(300))
    )
    (typed := tmp_path / "typed.csv").write_text("id,label\n" + "".join(f"u{n},sense {n}\n" for n in range(300)))
    puts, put = [], Inventory.put
    monkeypatch.setattr(Inventory, "put", lambda *arguments: puts.append(put(*arguments)))
    data = import_source(str(sheet))
    assert len(import_labels(data, typed, annotator="Ann").new_senses) == 300
    assert LabelEditor(data, "bank", "Ann").undo().changed == 600
    assert len(puts) < 10 * 300
