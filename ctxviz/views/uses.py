"""The Data page's view: the selected uses as a table, without any model."""

from dataclasses import dataclass, replace
from typing import ClassVar

import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.data.marked_sentence import marked_use
from ctxviz.data.source import ranked
from ctxviz.data.tokens import fold
from ctxviz.data.wordnet import lacks_glosses, sense_names
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Command, NavigationEntry, Result
from ctxviz.views.data_view import DataView

_LINES_ON_A_SLIDE = 8


@dataclass(frozen=True, kw_only=True)
class UsesView(DataView):
    """The selected uses, with a few of each sense typeset for a slide."""

    kind: ClassVar[str] = "uses"
    page: ClassVar[str] = "data"
    navigation = NavigationEntry("Data", 70, "Bring your own texts or tables, or open public data.")

    def run(self) -> Result:
        return self.result_for(self.uses())

    def result_for(self, data: Dataset) -> Result:
        words = data.uses["word"].unique()
        glosses = ("Open WordNet under Public data, and each sense key gets its gloss.",) if lacks_glosses(data) else ()
        excerpt = f"{_LINES_ON_A_SLIDE} of {len(data):,} uses" if len(data) > _LINES_ON_A_SLIDE else ""
        return Result(
            title=f"“{words[0]}” in {data.name}" if len(words) == 1 else f"{len(words):,} words in {data.name}",
            summary=_summary(data, balanced=self.balance and bool(data.total)),
            table=data.uses,
            typeset=self._first_lines(data),
            notes=glosses,
            caption=" · ".join(filter(None, [excerpt, data.credit])),
        )

    def _first_lines(self, data: Dataset) -> TypesetTable:
        """As many senses as possible get a line, the most frequent first."""
        by_sense = data.uses.reindex(columns=["id", "sense"]).groupby("sense", dropna=False)["id"]
        order = pd.DataFrame({"turn": by_sense.cumcount(), "rarity": -by_sense.transform("size")})
        shown = data.take(order.sort_values(["turn", "rarity"]).index[:_LINES_ON_A_SLIDE])
        styles, names = self.sense_styles(shown), sense_names(shown)
        rows = []
        for use in shown.uses.to_dict("records"):
            line = Cell(marked_use(use, context=60))
            sense = use.get("sense", "")
            label = Cell(names[sense], styles[sense].colour) if sense in names else Cell()
            rows.append((line, label) if names else (line,))
        return TypesetTable((Cell("Use"), Cell("Sense")) if names else (Cell("Use"),), (tuple(rows),))


@dataclass(frozen=True, kw_only=True)
class UsesCommandView(UsesView):
    """`ctxviz uses`, which lists every row that was left out."""

    commands = (
        Command(
            "uses",
            "The uses in a source, a row each, with any rows that could not be used on standard error.",
            without=("model", "pooling", "precision"),
        ),
    )

    def run(self) -> Result:
        data = self.uses()
        result = self.result_for(data)
        problems = [f"Left out {row}: {reason}." for row, reason in data.problems]
        notes = [*problems, result.summary, *self._forms(data), *result.notes, data.credit]
        return replace(result, notes=tuple(filter(None, notes)))

    def command_warnings(self) -> list[str]:
        return self.absent_form_warnings()

    def _forms(self, data: Dataset) -> list[str]:
        counts = ranked(pd.Series(map(fold, data.forms)))
        listed = ", ".join(f"{form} {count:,}" for form, count in counts.items())
        return [f"Forms: {listed}."] if self.word else []


def _summary(data: Dataset, *, balanced: bool) -> str:
    amount = f"A seeded sample of {len(data):,} of {data.total:,} uses" if data.total else counted(len(data), "use")
    if data.pairs is not None and len(data.pairs):
        amount += f" in {counted(len(data.pairs), 'pair')}"
    if not data.has_senses:
        return f"{amount}, with no sense labels."
    sizes = data.uses.groupby(["word", "sense"]).size().sort_values(ascending=False)
    some = f"{sizes.sum():,} of the uses " * bool(sizes.sum() < len(data))
    labelled = f"{amount}, {some}labelled with {counted(len(sizes), 'sense')}"
    if balanced:
        return f"{labelled} and balanced between them."
    if len(sizes) == 1 or sizes.iloc[0] == sizes.iloc[1] or data.uses["word"].nunique() > 1:
        return f"{labelled}."
    return f"{labelled}; the most frequent, with {sizes.iloc[0]:,}, is “{sense_names(data)[sizes.index[0][1]]}”."
