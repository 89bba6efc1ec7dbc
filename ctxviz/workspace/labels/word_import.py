"""The three-way merge of one word's rows: the cell in the file, what it held when exported, and the value here.

| In the file | Here | Outcome |
|---|---|---|
| edited | as exported | changed |
| edited | changed too | conflict |
| not edited | had that value, and has moved on | ignored |
| not edited | never had it (another machine's work) | added; of two labels the later stands |

Each edit that is taken is also stored as an "import" record. When that person imports the same export again, it
stands in for what was exported, so a cell can be corrected twice, and importing a file twice changes nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from ctxviz.data.dataset import Problem
from ctxviz.workspace.labels.baseline import name_checksum, text_checksum
from ctxviz.workspace.labels.file_cells import EMPTY, CellReader, FileCell, text_of
from ctxviz.workspace.labels.history import RecordKey, Value, now
from ctxviz.workspace.labels.inventory import NON_SENSES, folded
from ctxviz.workspace.labels.link_import import FileLink, file_links, merge_links
from ctxviz.workspace.labels.pending_action import PendingAction
from ctxviz.workspace.labels.report import BOTH_CHANGED, OUTDATED, TAKE, CellChange, Decision, ImportReport
from ctxviz.workspace.labels.rows import LabelRow, SenseRow
from ctxviz.workspace.labels.snapshot import label_value
from ctxviz.workspace.labels.typos import TypoFinder
from ctxviz.workspace.labels.versions import RecordVersion, RecordVersions


class WordImport:
    """Applies one word's rows to a pending action, and lists every differing cell in the report."""

    def __init__(
        self,
        action: PendingAction,
        report: ImportReport,
        *,
        importer: str,
        file_name: str,
        overwrite: Callable[[CellChange], bool],
    ) -> None:
        self._action, self._report, self._inventory = action, report, action.inventory
        self._importer, self._file_name, self._overwrite = importer, file_name, overwrite
        self._versions = RecordVersions(action.history, action.before.inventory)
        self._team = action.before.team
        self._typos = TypoFinder([*NON_SENSES, *(sense.name for sense in self._inventory.senses)])
        self._is_other_copy = False

    def run(self, rows: Sequence[LabelRow], listed: Sequence[SenseRow]) -> None:
        reader = CellReader(rows, self._action, self._versions)
        cells = self._one_per_record([*reader.labels(), *reader.comments_and_stars()])
        self._is_other_copy = self._drops_every_earlier_edit(cells)
        links, known = file_links(rows, listed), self._action.before.inventory
        self._merge_links(link for link in links if known.find(link.sense))
        for sense in listed:
            was_here = name_checksum(sense.label) in self._versions.sense_names  # and perhaps renamed or removed
            if not was_here and not self._inventory.find_key(sense.key or ""):
                self._action.find_or_add_sense(sense.label)
        self._typos.add(sense.label for sense in listed)
        self._typos.add(cell.text for cell in cells if cell.column == "label" and not cell.is_edited)
        self._apply(cells)
        self._team = self._action.snapshot().team
        self._apply(self._one_per_record(reader.team_labels()))
        self._apply(self._one_per_record(reader.definitions(listed)))
        self._merge_links(link for link in links if not known.find(link.sense))
        added = self._inventory.senses[len(self._action.before.inventory.senses) :]
        self._report.new_senses += [sense.name for sense in added]

    def _merge_links(self, links: Iterable[FileLink]) -> None:
        self._report.cells += merge_links(links, self._action, self._versions, self._overwrite)

    def _one_per_record(self, cells: Iterable[FileCell]) -> list[FileCell]:
        """Of several rows that speak of one thing, an edited one wins, then the latest, then the first."""
        groups = defaultdict(list)
        for cell in cells:
            groups[cell.column, cell.record].append(cell)
        chosen = []
        for group in groups.values():
            first = max(group, key=lambda cell: (cell.is_edited, bool(cell.text), not cell.time, cell.time))
            chosen.append(first)
            for other in group:
                is_rival = other.is_edited == first.is_edited and (other.time == first.time or other.column != "label")
                if is_rival and other.text and other.checksum != first.checksum:
                    reason = f"{first.row} gives another {first.column} for the same thing, which was taken"
                    self._report.problems.append(Problem(other.row, reason))
        return chosen

    def _drops_every_earlier_edit(self, cells: list[FileCell]) -> bool:
        """Whether the file has new edits but none of those imported before: a colleague's copy of the same export."""
        edited = [self._earlier_import(cell) is not None for cell in cells if cell.is_edited]
        return bool(edited) and not any(edited)

    def _apply(self, cells: list[FileCell]) -> None:
        for cell in cells:
            if (decision := self._decide(cell)) is None:
                continue
            here, (verdict, reason) = self._text_here(cell), decision
            if verdict == "changed" and (intended := self._intended_sense(cell)):
                verdict, reason = "conflict", f"No sense has this name. Did you mean “{intended}”?"
            word = self._action.before.word
            change = CellChange(
                verdict, cell.row, cell.column, word, cell.record, cell.subject, here, cell.text, reason
            )
            if verdict == "changed" or (verdict == "conflict" and self._overwrite(change)):
                self._store(cell)
                change = change._replace(verdict="changed" if here else "added", reason=cell.note)
            self._report.cells.append(change)

    def _intended_sense(self, cell: FileCell) -> str | None:
        is_name = cell.column in ("label", "team_label") and cell.text and cell.is_edited
        return self._typos.intended(cell.text) if is_name and not self._inventory.find_former(cell.text) else None

    def _decide(self, cell: FileCell) -> Decision:
        if self._is_here_already(cell):
            return self._note_agreement(cell)
        if cell.refusal:
            return "ignored", cell.refusal
        if cell.record.kind == "blind" and cell.is_edited and self._action.get(cell.record):
            return "ignored", "An import never changes a blind label."
        if cell.exported is None:
            return self._decide_typed(cell)
        earlier = self._earlier_import(cell)
        if earlier and earlier["checksum"] == cell.checksum:
            return "ignored", "Imported before, and changed here since."
        if cell.is_edited:
            return self._decide_edited(cell, frozenset({earlier["checksum"]}) if earlier else None)
        if earlier and earlier["file"] == self._file_name:
            if self._is_other_copy:
                return "conflict", "An earlier copy of this file changed it, and this one has it as exported."
            return self._decide_edited(cell, frozenset({earlier["checksum"]}))
        return self._decide_unedited(cell)

    def _decide_edited(self, cell: FileCell, imported_before: frozenset[str] | None) -> Decision:
        value = self._action.get(cell.record)
        if cell.column == "team_label" and value is None:
            return TAKE if cell.text else ("ignored", "The team's label follows from the annotators' own labels.")
        if not self._versions.of(cell.record):
            return TAKE
        if imported_before is None and not cell.is_certain:
            return TAKE if _is_rewording(self._text_here(cell), cell.text) else BOTH_CHANGED
        return TAKE if self._checksums(cell, value) & (imported_before or cell.exported or EMPTY) else BOTH_CHANGED

    def _decide_unedited(self, cell: FileCell) -> Decision:
        versions = self._versions.of(cell.record)
        if cell.column == "team_label":
            return None
        if not cell.text:
            unclear = "An export of version 0.1.0 does not say whether this was emptied, or set here later."
            return None if cell.is_certain or cell.column == "definition" else ("conflict", unclear)
        if cell.column == "label":
            for version in self._versions.labels_at(cell.record, cell.time):
                if version.value and cell.checksum in self._versions.names_ever_shown(version.value["sense"]):
                    return OUTDATED
            return self._decide_by_time(cell)
        if any(cell.checksum in self._checksums(cell, version.value) for version in versions):
            return OUTDATED
        if not any(text_of(cell.column, version.value) for version in versions):
            return TAKE
        if not (last := self._last_change(cell)).is_imported:
            return BOTH_CHANGED
        return TAKE if cell.export >= (last.value or {}).get("export", "") else OUTDATED

    def _decide_by_time(self, cell: FileCell) -> Decision:
        """For a label that was given on another machine."""
        if not (versions := self._versions.of(cell.record)):
            return TAKE
        value, is_imported = versions[-1].value, versions[-1].is_imported
        time_here = value["at"] if value else versions[-1].time
        if cell.time < time_here:
            return "ignored", f"{'Labelled' if value else 'Cleared'} here later."
        if cell.time == time_here and not is_imported:
            return BOTH_CHANGED
        if value and value["mode"] == "single" and cell.mode == "bulk":
            return "conflict", "Labelled singly here, and later in bulk in the file."
        if value and value["mode"] == "final" and value["by"] != cell.annotator:
            return "conflict", f"Settled by {value['by']} here, and later by {cell.annotator} in the file."
        if value and value["mode"] == "blind" and not is_imported:
            return "conflict", "Labelled blind twice. The first answer counts for agreement."
        return TAKE

    def _decide_typed(self, cell: FileCell) -> Decision:
        """A table that is no export may replace what such a table or a cluster gave, but nothing chosen on the page."""
        versions, value = self._versions.of(cell.record), self._action.get(cell.record) or {}
        if cell.column == "label" and cell.time:
            return self._decide_by_time(cell)
        if not versions or "cluster" in value or (cell.column == "definition" and not value["definition"]):
            return TAKE
        if self._last_change(cell).is_imported and value.get("mode", "bulk") in ("bulk", cell.mode):
            return TAKE
        return "conflict", f"{'Set' if value else 'Cleared'} here by a person, and the file is no export of that."

    def _last_change(self, cell: FileCell) -> RecordVersion:
        """The version that set what is here. A sense's record also changes with its name and its link."""
        *earlier, last = self._versions.of(cell.record)
        while cell.column == "definition" and earlier:
            if text_of(cell.column, earlier[-1].value) != text_of(cell.column, last.value):
                break
            last = earlier.pop()
        return last

    def _is_here_already(self, cell: FileCell) -> bool:
        here = self._text_here(cell)
        if cell.column not in ("label", "team_label") or not (here and cell.text):
            return text_checksum(here) == cell.checksum
        if cell.is_edited:
            return self._inventory.find_former(cell.text) == self._inventory.find(here)
        return cell.checksum in self._versions.names_of(self._inventory.find(here) or here) | {name_checksum(here)}

    def _note_agreement(self, cell: FileCell) -> Decision:
        value = self._action.get(cell.record)
        if cell.column != "label" or value is None:
            return None
        if cell.is_edited and cell.exported and folded(cell.text) != folded(self._text_here(cell)):
            return "ignored", "That is a former name of the same sense."
        self._report.same += 1
        # The same label, given again elsewhere, gets its later time, or an older one from a third file would win.
        is_news = cell.time > value["at"] and not self._versions.labels_at(cell.record, cell.time)
        if is_news and cell.record.kind == "label":
            mode = cell.mode if value["mode"] == "bulk" else value["mode"]
            self._action.set(cell.record, label_value(value["sense"], value["by"], cell.time, mode))
        return None

    def _text_here(self, cell: FileCell) -> str:
        value = self._action.get(cell.record)
        if cell.column == "team_label":
            return self._team.get(cell.record.key, "")
        if cell.column == "label":
            return self._inventory.name(value["sense"]) if value else ""
        return text_of(cell.column, value)

    def _checksums(self, cell: FileCell, value: Value | None) -> set[str]:
        """The checksums that a value of the cell's record may have in a file."""
        if cell.column in ("label", "team_label"):
            return self._versions.names_of(value["sense"]) if value else {""}
        return {text_checksum(text_of(cell.column, value))}

    def _import_record(self, cell: FileCell) -> RecordKey:
        return RecordKey("import", "/".join((cell.export, cell.column, *cell.record)), self._importer)

    def _earlier_import(self, cell: FileCell) -> Value | None:
        return self._action.get(self._import_record(cell))

    def _store(self, cell: FileCell) -> None:
        is_edit = cell.is_edited or self._earlier_import(cell) is not None
        if is_edit and cell.export:
            taken = {"checksum": cell.checksum, "file": self._file_name}
            self._action.set(self._import_record(cell), taken)
        self._action.set(cell.record, self._new_value(cell, is_edit))

    def _new_value(self, cell: FileCell, is_edit: bool) -> Value | None:
        old = self._action.get(cell.record) or {}
        if cell.column == "definition":
            return old | {"definition": cell.text, "export": cell.export}
        if not cell.text:
            return None
        if cell.column in ("comment", "starred"):
            return {"text": cell.text, "export": cell.export} if cell.column == "comment" else {"starred": True}
        sense = self._inventory.find_former(cell.text) or self._action.find_or_add_sense(cell.text)
        if cell.column == "team_label":
            return label_value(sense, self._importer or cell.annotator, now(), "final")
        if not (is_edit and cell.export):
            return label_value(sense, cell.annotator, cell.time or now(), cell.mode)
        # Whoever corrects a label in a spreadsheet has looked at that use.
        mode = "single" if cell.mode == "bulk" and cell.exported != EMPTY else cell.mode
        return label_value(sense, cell.annotator, max(now(), cell.time), mode) | {"edited": True}


def _is_rewording(here: str, in_file: str) -> bool:
    return SequenceMatcher(None, here[:500], in_file[:500]).ratio() > 0.6
