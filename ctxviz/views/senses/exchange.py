"""Exports a dataset's labels to tables, and imports them from a file or from another dataset."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from ctxviz.data.corpus.search import Corpus
from ctxviz.data.dataset import USE_COLUMNS, Problem
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task
from ctxviz.views.replacement import uses_of_words
from ctxviz.views.senses.word_search import words_of_rows
from ctxviz.views.sources import open_source, source_id
from ctxviz.workspace.labels import read_snapshots, remembered_uses, snapshots_in_other_datasets
from ctxviz.workspace.labels.importing import import_rows
from ctxviz.workspace.labels.reader import LabelFile
from ctxviz.workspace.labels.report import CellChange, ImportReport
from ctxviz.workspace.labels.rows import LabelRow, Row, UseFinder, read_rows, read_sense_row
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot, Label, label_key
from ctxviz.workspace.labels.table import label_table, sense_table

_MOST_SENTENCES_A_ROW = 10


def every_use(data_id: str, words: Iterable[str], language: str) -> pd.DataFrame:
    """All uses of these words, whatever the page's filters or sample."""
    return uses_of_words(open_source(data_id), words, language)


def _worked_on(data_id: str, snapshot: AnnotationSnapshot) -> pd.DataFrame:
    uses = remembered_uses(data_id, snapshot.word).assign(word=snapshot.word)
    return uses[uses["use_key"].isin(snapshot.touched)]


def _orphaned(data_id: str, snapshot: AnnotationSnapshot, present: pd.DataFrame) -> pd.DataFrame:
    uses = _worked_on(data_id, snapshot)
    return uses[~uses["use_key"].isin(present.loc[present["word"] == snapshot.word, "use_key"])]


def orphans(data_id: str, language: str) -> pd.DataFrame:
    """The labels whose uses are no longer in the dataset, as a label table."""
    snapshots = read_snapshots(data_id).values()
    present = every_use(data_id, [snapshot.word for snapshot in snapshots], language)
    lost = [_orphaned(data_id, snapshot, present) for snapshot in snapshots]
    return label_table(pd.concat([present[list(USE_COLUMNS)].head(0), *lost]), snapshots)


def is_running_text(source: Source) -> bool:
    """False for a table without targets, which is a corpus too, with a short document in each row."""
    if not isinstance(source, Corpus):
        return False
    return len(source.documents) == 1 or source.size > _MOST_SENTENCES_A_ROW * len(source.documents)


def export_tables(
    data_id: str, words: Sequence[str], language: str, *, unlabelled: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The label table and the sense table of `words`, or of every word that was worked on. Orphans come last.

    Unlabelled uses are included, to be filled in. In running text they can be millions, so there it takes
    `unlabelled`, or a word that has no labels yet.
    """
    source, snapshots = open_source(data_id), read_snapshots(data_id)
    if words or not (snapshots or source.is_corpus):
        uses = source.select(Selection(word=tuple(words), language=language)).uses
        asked = set(uses["word"])
        snapshots = {word: snapshot for word, snapshot in snapshots.items() if word in asked}
    else:
        uses = every_use(data_id, snapshots, language)
    lost = [one for snapshot in snapshots.values() if len(one := _orphaned(data_id, snapshot, uses))]
    if is_running_text(source) and snapshots and not unlabelled:
        uses = uses[uses["use_key"].isin({key for snapshot in snapshots.values() for key in snapshot.touched})]
    if lost:  # else whole numbers would gain a decimal point beside the orphans' gaps
        uses = uses.astype({name: object for name in uses if name not in USE_COLUMNS})
    return label_table(pd.concat([uses, *lost]), snapshots.values()), sense_table(snapshots.values())


class LabelImport:
    """A label file matched to a dataset's uses, ready to be previewed and applied any number of times.

    `annotator` is the name for rows that give none, and the person who can undo the import. `words` are where to
    look first for rows that name no word.
    """

    def __init__(
        self, data: str, file: LabelFile, *, annotator: str = "", language: str = "en", words: Sequence[str] = ()
    ) -> None:
        self.name, self._annotator = file.name, annotator
        self._data_id, source = source_id(data, language), open_source(data, language)
        uses = _candidate_uses(source, list(file.rows.values()), [*words, *read_snapshots(self._data_id)], language)
        with task(f"Reading {file.name}"):
            read = list(read_rows(file.rows, UseFinder(uses), annotator))
        self._rows = [row for row in read if isinstance(row, LabelRow)]
        self._problems = [*file.problems, *(problem for problem in read if isinstance(problem, Problem))]
        known, is_export = {*uses["word"], *(row.use.word for row in self._rows)}, any(r.is_export for r in self._rows)
        self._senses = [
            read_sense_row(number, row, is_export=is_export)
            for number, row in file.senses.items()
            if row["word"] in known
        ]
        filled = [row for row in self._rows if row.says_anything]
        self._orphans = sum(not row.is_in_dataset for row in filled)
        if filled and not any(row.is_in_dataset for row in self._rows):
            raise CtxvizError(
                f"No label in {self.name} belongs to a use in {source.name}. Choose the dataset that it was made for."
            )
        # Senses alone are worth having: that is how a team on several machines agrees on them.
        if not (filled or self._senses or self.preview().cells):
            raise CtxvizError(self._why_nothing())

    def _why_nothing(self) -> str:
        if self._problems:
            row, reason = self._problems[0]
            return f"No row of {self.name} could be imported ({row}: {reason})."
        return f"{self.name} has no labels: its column “label” is empty. Fill it in, and import it again."

    def preview(self, overwrite: Callable[[CellChange], bool] = lambda _: False) -> ImportReport:
        """What `apply` would do. Nothing is stored."""
        return self._run(overwrite, dry_run=True, previewed=None)

    def apply(
        self, overwrite: Callable[[CellChange], bool] = lambda _: False, *, previewed: ImportReport | None = None
    ) -> ImportReport:
        """`overwrite` picks the conflicts that the file wins. With `previewed`, only what that showed may go."""
        return self._run(overwrite, dry_run=False, previewed=previewed)

    def _run(
        self, overwrite: Callable[[CellChange], bool], *, dry_run: bool, previewed: ImportReport | None
    ) -> ImportReport:
        report = ImportReport(orphans=self._orphans, problems=list(self._problems))
        import_rows(
            self._data_id,
            self._rows,
            self._senses,
            report,
            importer=self._annotator,
            file_name=self.name,
            overwrite=overwrite,
            dry_run=dry_run,
            previewed=previewed,
        )
        return report


def _candidate_uses(source: Source, rows: list[Row], likely_words: Sequence[str], language: str) -> pd.DataFrame:
    """The uses among which the rows' own are to be found."""
    named = dict.fromkeys(row.get("word", "").strip() for row in rows)
    uses = uses_of_words(source, filter(None, named), language)
    if not source.is_corpus and named.keys() - set(uses["word"]):  # a row with no word, or a mistyped one
        uses = pd.concat([source.select(Selection(language=language)).uses, uses])
    if unnamed := [row for row in rows if row["label"].strip() and not row.get("word", "").strip()]:
        found = words_of_rows(source, unnamed, uses, likely_words, language)
        uses = pd.concat([uses, uses_of_words(source, found, language)])
    return uses.drop_duplicates(["word", "use_key"] if source.is_corpus else "use_key")


def _not_here(theirs: AnnotationSnapshot, here: AnnotationSnapshot, keys: set[str]) -> list[Label]:
    """Their labels of these uses that were never given here, nor given and cleared."""
    return [
        label
        for label in theirs.labels
        if label.use_key in keys and not here.was_ever_set(label_key(label.use_key, label.annotator, label.mode))
    ]


def earlier_work(data_id: str, snapshot: AnnotationSnapshot, uses: pd.DataFrame) -> dict[str, int]:
    """By dataset, how many labels it has for these very uses that are not here.

    That is what remains when a changed file is imported as a new dataset.
    """
    others = snapshots_in_other_datasets(data_id, snapshot.word)
    counts = {other: len(_not_here(theirs, snapshot, set(uses["use_key"]))) for other, theirs in others.items()}
    return {other: count for other, count in counts.items() if count}


def bring_over(data_id: str, other: str, word: str, *, annotator: str, language: str) -> ImportReport:
    """Copy those labels, with their senses, comments and stars. It only adds."""
    theirs, here = read_snapshots(other)[word], read_snapshots(data_id).get(word, AnnotationSnapshot(word, {}))
    uses = _worked_on(other, theirs)
    table = label_table(uses[uses["use_key"].isin(every_use(data_id, [word], language)["use_key"])], [theirs])
    wanted = {(label.use_key, label.annotator, label.mode) for label in _not_here(theirs, here, set(uses["use_key"]))}
    rows = {
        number: row
        for number, row in _as_text(table).items()
        if not row["label"] or (row["use_key"], row["annotator"], row["mode"]) in wanted
    }
    if not rows:
        return ImportReport()
    file = LabelFile("another dataset", rows, _as_text(sense_table([theirs])), [])
    return LabelImport(data_id, file, annotator=annotator, language=language).apply()


def _as_text(table: pd.DataFrame) -> dict[str, Row]:
    return {f"row {n}": row for n, row in enumerate(table.astype("str").fillna("").to_dict("records"), start=1)}
