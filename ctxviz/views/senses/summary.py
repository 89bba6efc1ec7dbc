"""A word's entry: its senses, their definitions and frequencies, and the starred examples."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ctxviz.data.dataset import USE_COLUMNS, Dataset
from ctxviz.data.groups import checked_column, grouping_of
from ctxviz.data.marked_sentence import marked, marked_use
from ctxviz.data.marks import with_marks
from ctxviz.figures.senses import shares_figure
from ctxviz.figures.theme import Style
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted, percent
from ctxviz.views.base import Command, Result, option
from ctxviz.views.senses.base import (
    MODEL_OPTIONS,
    PAGE_OPTIONS,
    SENSES_COMMANDS,
    STEP_HELP,
    SenseView,
    Step,
    label_styles,
)
from ctxviz.views.sources import import_source
from ctxviz.workspace.labels.inventory import NOT_THIS_WORD, UNSURE
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot

MOST_BARS = 24
NO_VALUE = "(none)"


class WordEntry(NamedTuple):
    """One word's senses by the team's labels, or by the data where nobody has made any."""

    word: str
    uses: pd.DataFrame  # indexed by each use's sense, or ""
    definitions: dict[str, str]  # by sense, in order
    styles: dict[str, Style]
    stars: Collection[str] = ()  # use keys
    disputed: Collection[str] = ()
    by_team: bool = False


def groupings(data: Dataset) -> list[str]:
    return [name for name in data.uses if name not in USE_COLUMNS and data.uses[name].nunique() > 1]


def grouped(values: pd.Series) -> pd.Series:
    """Ordered categories, with many dates or numbers in bins. Values that fit no bin count as missing."""
    grouping = grouping_of(values, max_bins=MOST_BARS)
    names = list(dict.fromkeys([*grouping.names, NO_VALUE]))
    codes = grouping.codes(values)
    return pd.Series(pd.Categorical.from_codes(np.where(codes < 0, names.index(NO_VALUE), codes), pd.Index(names)))


def an_example_of_each(uses: pd.DataFrame, snapshot: AnnotationSnapshot) -> dict[str, str]:
    """By a sense's id, a short line: by the team's labels, else by the data's."""
    examples: dict[str, str] = {}
    for names in (uses["use_key"].map(snapshot.team), uses.get("sense", pd.Series())):
        for row, name in names.dropna().drop_duplicates().items():
            if sense := snapshot.inventory.find_former(name):
                use = uses.loc[[row]].iloc[0]
                examples.setdefault(sense, str(marked_use(use, context=28)))
    return examples


@dataclass(frozen=True, kw_only=True)
class SummaryView(SenseView):
    """Each sense with its definition, frequency and examples, or its counts by a column."""

    kind: ClassVar[str] = "senses-summary"
    commands = (
        Command(
            "summary",
            "Each sense with its definition, frequency and starred examples.",
            SENSES_COMMANDS,
            without=(*PAGE_OPTIONS, *MODEL_OPTIONS),
        ),
    )

    step: Step = option("inventory", STEP_HELP)
    by: str = option("", "A column, such as date, by which to count each sense.")

    def run_command(self, *, table_only: bool) -> Result:
        return self.with_source(import_source(self.data, self.language)).run()

    def run(self) -> Result:
        entries = self._team_entries() or self._own_entries()
        if not entries:
            raise CtxvizError("There are no senses yet. Accept a cluster as a sense, or import labels.")
        of = f" of “{entries[0].word}”" if len(entries) == 1 else ""
        if self.by:
            return self._by_column(entries, of)
        return Result(
            title=f"Senses{of}",
            summary=_summary(entries),
            table=pd.DataFrame([row for entry in entries for row in _rows(entry)]),
            typeset=TypesetTable(
                (
                    Cell("Sense"),
                    Cell("Definition and starred examples"),
                    Cell("Uses", number=True),
                    Cell("Share", number=True),
                ),
                tuple(block for entry in entries for block in _blocks(entry, name_word=len(entries) > 1)),
            ),
            caption=self.source_name,
        )

    def _team_entries(self) -> list[WordEntry]:
        if not (snapshots := [snapshot for snapshot in self.snapshots() if snapshot.inventory.senses]):
            return []
        # Labels count wherever they are, in the sample on screen or not.
        uses = replace(self, word=tuple(snapshot.word for snapshot in snapshots), limit=0).uses().uses
        return [_team_entry(uses[uses["word"] == snapshot.word], snapshot) for snapshot in snapshots]

    def _own_entries(self) -> list[WordEntry]:
        if self.source.is_corpus and not self.word:
            return []
        data = replace(self, limit=0).uses()
        entries = []
        for word, rows in data.uses.groupby("word").indices.items():
            if (own := data.take(rows)).has_senses:
                glosses = (
                    own.uses.reindex(columns=["sense", "gloss"])
                    .astype("str")
                    .groupby("sense")["gloss"]
                    .first()
                    .fillna("")
                )
                styles = self.sense_styles(own)
                definitions = {sense: str(glosses[sense]) for sense in styles if sense in glosses}
                entries.append(
                    WordEntry(str(word), own.uses.set_axis(own.uses["sense"].fillna("").tolist()), definitions, styles)
                )
        return entries

    def _by_column(self, entries: list[WordEntry], of: str) -> Result:
        column = checked_column(self.by, entries[0].uses)
        tables = {entry.word: _counts(entry, column) for entry in entries}
        table = pd.concat({word: one.stack() for word, one in tables.items()}, names=["word", "value", "label"])
        if table.empty:
            raise CtxvizError("No use has a sense yet. Label some first.")
        table = table.rename("uses").reset_index()
        table["share"] = table["uses"] / table.groupby(["word", "value"], observed=True)["uses"].transform("sum")
        counts = tables[entries[0].word]
        drawn = counts.loc[counts.index.isin(counts.sum(axis=1).nlargest(MOST_BARS).index)]
        sizes = pd.concat([each.sum(axis=1) for each in tables.values()])
        cut = f"The figure has the {MOST_BARS} commonest of {len(counts):,} values; the table has them all."
        return Result(
            title=f"Senses{of} by {self.by}",
            summary=f"Each sense's share of the uses that have one {_whose(entries)}, by {self.by}. "
            f"The smallest group has {counted(int(sizes.min()), 'use')} and the largest {sizes.max():,}.",
            table=table,
            figure=shares_figure(drawn, entries[0].styles, self.by) if len(entries) == 1 else None,
            notes=(cut,) if len(entries) == 1 and len(drawn) < len(counts) else (),
            caption=self.source_name,
        )


def _team_entry(uses: pd.DataFrame, snapshot: AnnotationSnapshot) -> WordEntry:
    return WordEntry(
        snapshot.word,
        uses.set_axis([snapshot.team.get(key, "") for key in uses["use_key"]]),
        {sense.name: sense.definition for sense in snapshot.inventory.senses},
        label_styles(snapshot),
        snapshot.stars,
        set(snapshot.disputed) - snapshot.finals.keys(),
        by_team=True,
    )


def _whose(entries: list[WordEntry]) -> str:
    return "by the team's labels" if entries[0].by_team else "in the data itself"


def _counts(entry: WordEntry, by: str) -> pd.DataFrame:
    names = list(entry.definitions)
    labelled = entry.uses[entry.uses.index.isin(names)]
    counts = pd.crosstab(grouped(labelled[by]).array, labelled.index.to_numpy())
    return counts.reindex(columns=names, fill_value=0)


def _rows(entry: WordEntry) -> list[dict[str, Any]]:
    sizes = entry.uses.index.value_counts().reindex(list(entry.definitions), fill_value=0)
    starred = _starred(entry)
    return [
        {
            "word": entry.word,
            "label": sense,
            "definition": definition,
            "uses": int(sizes[sense]),
            "share": sizes[sense] / max(sizes.sum(), 1),
            "examples": "\n".join(with_marks(*use) for use in starred.get(sense, ())),
        }
        for sense, definition in entry.definitions.items()
    ]


def _starred(entry: WordEntry) -> dict[object, list[tuple[Any, ...]]]:
    """By sense: sentence, start and end, and the parts if any use has several."""
    rows = entry.uses[entry.uses["use_key"].isin(entry.stars)].filter(["sentence", "start", "end", "parts"])
    return {sense: list(own.itertuples(index=False)) for sense, own in rows.groupby(level=0)}


def _blocks(entry: WordEntry, *, name_word: bool) -> list[tuple[tuple[Cell, ...], ...]]:
    blocks, starred = [], _starred(entry)
    for (sense, definition), row in zip(entry.definitions.items(), _rows(entry), strict=True):
        lines = [Cell(definition)] if definition else []
        lines += [Cell(marked(*use, context=110)) for use in starred.get(sense, ())]
        first, *rest = lines or [Cell()]
        name = f"{entry.word}: {sense}" if name_word else sense
        rows = 1 + len(rest)
        numbers = (Cell(text, number=True, rows=rows) for text in (f"{row['uses']:,}", percent(row["share"])))
        head = (Cell(name, colour=entry.styles[sense].colour, rows=rows, strong=True), first, *numbers)
        blocks.append((head, *((line,) for line in rest)))
    return blocks


def _summary(entries: list[WordEntry]) -> str:
    labels = pd.Series([label for entry in entries for label in entry.uses.index])
    disputed = sum(entry.uses["use_key"].isin(entry.disputed).sum() for entry in entries)
    others = {
        "unsure": (labels == UNSURE).sum(),
        "not this word": (labels == NOT_THIS_WORD).sum(),
        "disputed": disputed,
        "unlabelled": (labels == "").sum() - disputed,
    }
    rest = ", ".join(f"{count:,} {what}" for what, count in others.items() if count)
    count = len(labels) - sum(others.values())
    with_sense = f"{count:,} of {counted(len(labels), 'use')} {'has' if count == 1 else 'have'} a sense"
    return f"{with_sense} {_whose(entries)}{f' ({rest})' if rest else ''}."
