"""Agreement between annotators. Blind labels count apart, since accepting the same cluster inflates agreement."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ctxviz.analysis.senses.agreement import krippendorff_alpha, pairwise_kappa
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted, percent
from ctxviz.views.base import Command, Result, option
from ctxviz.views.senses.base import MODEL_OPTIONS, PAGE_OPTIONS, SENSES_COMMANDS, STEP_HELP, SenseView, Step
from ctxviz.views.sources import import_source
from ctxviz.workspace.labels.inventory import UNSURE
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot, Label

COLUMNS = ["word", "labels", "annotator1", "annotator2", "uses", "agreement", "kappa", "alpha"]
_FEW_USES = 20
# In the order of how much they prove.
_GROUPS = {"blind": "Labelling blind", "one blind": "With one of them blind", "open": "With nobody blind"}


def _answers(snapshot: AnnotationSnapshot) -> dict[str, pd.DataFrame]:
    """A row a use and a column an annotator. Each use is in one group, by how many labelled it blind."""
    blind = _table({name: snapshot.blind_by(name) for name in snapshot.annotators})
    latest = _table({name: snapshot.by(name) | snapshot.blind_by(name) for name in snapshot.annotators})
    blind_labels = blind.count(axis=1).reindex(latest.index, fill_value=0)
    groups = blind, latest[blind_labels == 1], latest[blind_labels == 0]
    return {name: answers.dropna(thresh=2) for name, answers in zip(_GROUPS, groups, strict=True)}


def _table(labels: dict[str, dict[str, Label]]) -> pd.DataFrame:
    columns = {
        name: pd.Series({use: one.name for use, one in given.items() if one.name != UNSURE}, dtype=object)
        for name, given in labels.items()
    }
    return pd.DataFrame(columns)


def agreement_table(snapshots: Iterable[AnnotationSnapshot]) -> pd.DataFrame:
    """A row for each two annotators; `alpha` is over everyone, so it repeats."""
    parts = [
        pairwise_kappa(answers).assign(word=snapshot.word, labels=group, alpha=krippendorff_alpha(answers))
        for snapshot in snapshots
        for group, answers in _answers(snapshot).items()
        if len(answers)
    ]
    return pd.concat(parts, ignore_index=True)[COLUMNS] if parts else pd.DataFrame(columns=COLUMNS)


@dataclass(frozen=True, kw_only=True)
class AgreementView(SenseView):
    """Kappa and alpha for each word and each two annotators."""

    kind: ClassVar[str] = "senses-agreement"
    commands = (
        Command(
            "agreement",
            "Cohen's kappa and Krippendorff's alpha, for blind labels apart from the rest.",
            SENSES_COMMANDS,
            without=(*PAGE_OPTIONS, *MODEL_OPTIONS, "where", "without_form"),
        ),
    )

    step: Step = option("agreement", STEP_HELP)

    def run_command(self, *, table_only: bool) -> Result:
        return self.with_source(import_source(self.data, self.language)).run()

    def run(self) -> Result:
        table = agreement_table(self.snapshots())
        if table.empty:
            raise CtxvizError(
                "No use has been labelled by two people yet. Have each annotator label the blind sample "
                "under their own name, or import a colleague's labels."
            )
        words = table["word"].unique()
        notes = [
            "1 is perfect agreement and 0 is chance. Blind labels are the real test: the others were given "
            "with clusters or suggestions in view. “Unsure” counts as no label."
        ]
        if table[["kappa", "alpha"]].isna().any(axis=None):
            notes.append("A measure is undefined (–) where only one sense was ever given.")
        return Result(
            title=f"Agreement on “{words[0]}”" if len(words) == 1 else "Agreement",
            summary=agreement_summary(table),
            table=table,
            typeset=_typeset(table),
            notes=tuple(notes),
            caption=self.source_name,
        )


def agreement_summary(table: pd.DataFrame) -> str:
    group = next(name for name in _GROUPS if name in set(table["labels"]))
    rows = table[table["labels"] == group]
    share = (rows["agreement"] * rows["uses"]).sum() / rows["uses"].sum()
    agreed = f"annotators agree in {percent(share)} of {counted(rows['uses'].sum(), 'comparison')}"
    if (alphas := rows["alpha"].dropna()).empty:
        return f"{_GROUPS[group]}, {agreed}, but only one sense was ever given, so chance would do as well."
    low, high = f"{alphas.min():z.2f}", f"{alphas.max():z.2f}"
    alpha = low if low == high else f"{low} to {high}, by word"
    is_rough = rows.groupby("word")["uses"].max().min() < _FEW_USES
    caution = f" With under {_FEW_USES} shared uses of a word, one label moves it a long way." if is_rough else ""
    return f"{_GROUPS[group]}, {agreed}. Their agreement beyond chance (Krippendorff's alpha) is {alpha}.{caution}"


def _typeset(table: pd.DataFrame) -> TypesetTable:
    def measure(value: float, rows: int = 1) -> Cell:
        return Cell("–" if pd.isna(value) else f"{value:.2f}", number=True, rows=rows)

    several = table["word"].nunique() > 1
    blocks = []
    for (word, group), pairs in table.groupby(["word", "labels"], sort=False):
        rows = [
            (
                Cell(f"{pair['annotator1']} and {pair['annotator2']}"),
                Cell(f"{pair['uses']:,}", number=True),
                Cell(percent(pair["agreement"]), number=True),
                measure(pair["kappa"]),
            )
            for pair in pairs.to_dict("records")
        ]
        title = Cell(f"{word}: {group}" if several else str(group).capitalize(), rows=len(rows), strong=True)
        blocks.append(((title, *rows[0], measure(pairs["alpha"].iloc[0], len(rows))), *rows[1:]))
    numbers = ("Uses", "Same label", "Cohen's kappa", "Krippendorff's alpha")
    return TypesetTable(
        (Cell("Labels"), Cell("Annotators"), *(Cell(name, number=True) for name in numbers)), tuple(blocks)
    )
