"""What an import of labels would do, or did: a line for each cell of the file that differs from the workspace."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from ctxviz.data.dataset import Problem
from ctxviz.runtime.wording import counted
from ctxviz.workspace.labels.history import RecordKey

Column = Literal["label", "team_label", "comment", "starred", "definition", "wordnet_key"]
Verdict = Literal["added", "changed", "conflict", "ignored"]
Decision = tuple[Verdict, str] | None  # with its reason; None where there is nothing to do or say
TAKE: Decision = ("changed", "")
OUTDATED: Decision = ("ignored", "Changed here since the export.")
BOTH_CHANGED: Decision = ("conflict", "Changed both here and in the file.")
_NOUNS = {"team_label": "final label", "comment": "comment", "starred": "star", "wordnet_key": "WordNet link"}
_SENSES_NAMED = 10


class CellChange(NamedTuple):
    """One differing cell. A conflict is left as it is here, unless the person asks for the file's value."""

    verdict: Verdict
    row: str
    column: Column
    word: str
    record: RecordKey
    subject: str  # the use's sentence, or the sense's name
    here: str
    in_file: str
    reason: str = ""

    @property
    def id(self) -> tuple[str, str, str, str]:
        """The same in a preview and in the import that follows it, unless the value here changed between them."""
        return self.row, self.column, self.here, self.in_file

    def __str__(self) -> str:
        here, in_file = (f"“{text}”" if text else "none" for text in (self.here, self.in_file))
        what = f"{self.record.owner}'s {self.column}" if self.record.owner else self.column
        if self.verdict in ("added", "changed"):
            said = f"{what} {here} → {in_file}"
        else:
            said = f"{'in conflict' if self.verdict == 'conflict' else 'ignored'}, {what} stays {here}, not {in_file}"
        return f"{self.row}: {said}. {self.reason}".strip()


@dataclass
class ImportReport:
    """The outcome of one file."""

    cells: list[CellChange] = field(default_factory=list)
    new_senses: list[str] = field(default_factory=list)
    same: int = 0  # labels that are here already
    orphans: int = 0  # rows whose use is not in the dataset
    problems: list[Problem] = field(default_factory=list)  # rows that could not be read

    def extend(self, other: "ImportReport") -> None:
        self.cells += other.cells
        self.new_senses += other.new_senses
        self.same += other.same
        self.problems += other.problems

    def of(self, *verdicts: Verdict) -> list[CellChange]:
        return [cell for cell in self.cells if cell.verdict in verdicts]

    @property
    def has_changes(self) -> bool:
        return bool(self.new_senses or self.of("added", "changed"))

    def table(self, *verdicts: Verdict) -> pd.DataFrame:
        rows = [
            (cell.row, cell.column, cell.record.owner, cell.here or "–", cell.in_file or "–", cell.reason, cell.subject)
            for cell in self.of(*verdicts)
        ]
        return pd.DataFrame(rows, columns=["Row", "Column", "Annotator", "Here", "In the file", "Why", "Use or sense"])

    def __str__(self) -> str:
        added = Counter(cell.column for cell in self.of("added"))
        things = [counted(count, _NOUNS.get(column, column)) for column, count in added.items() if column != "label"]
        things += [counted(added["label"], "label")] if added["label"] or not things else []
        things += [counted(len(self.new_senses), "sense")] if self.new_senses else []
        said = [" and ".join(filter(None, (", ".join(things[:-1]), things[-1]))) + " added"]
        counts = {
            "changed": len(self.of("changed")),
            "in conflict": len(self.of("conflict")),
            "ignored": len(self.of("ignored")),
            "here already": self.same,
            "kept although the use is not in this dataset": self.orphans,
        }
        said += [f"{count:,} {what}" for what, count in counts.items() if count]
        if self.problems:
            said.append(f"{counted(len(self.problems), 'row')} not usable")
        return f"{', '.join(said)}."

    @property
    def new_sense_names(self) -> str:
        names = ", ".join(f"“{name}”" for name in self.new_senses[:_SENSES_NAMED])
        more = f" and {len(self.new_senses) - _SENSES_NAMED:,} more" if len(self.new_senses) > _SENSES_NAMED else ""
        return names and f"New {'sense' if len(self.new_senses) == 1 else 'senses'}: {names}{more}."
