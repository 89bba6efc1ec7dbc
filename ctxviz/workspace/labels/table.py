"""The tables of an export: a row for each label and for each use that has none, and a row for each sense."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from ctxviz.workspace.labels.baseline import BASELINE_COLUMN, Baseline, link_history, name_checksum, text_checksum
from ctxviz.workspace.labels.inventory import Sense
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot

FORMAT_VERSION = 1
LABEL_COLUMNS = ("label", "annotator", "labelled_at", "mode", "comment", "starred", "team_label", "definition")
VERSION_COLUMN = "label_format"
KEY_COLUMN = "wordnet_key"
STARRED = "yes"
_LEADING = ("id", "word", "sentence", "start", "end")


def label_table(uses: pd.DataFrame, snapshots: Collection[AnnotationSnapshot]) -> pd.DataFrame:
    """`uses` keep their order and all their columns; one named like one of ours gains " (data)"."""
    rows = [row for snapshot in snapshots for row in _label_rows(snapshot)]
    labels = pd.DataFrame(rows, columns=["word", "use_key", *LABEL_COLUMNS, KEY_COLUMN], dtype="str")
    ours = {*LABEL_COLUMNS, VERSION_COLUMN, BASELINE_COLUMN, KEY_COLUMN}
    uses = uses.rename(columns=lambda name: _free_name(name, uses) if name.strip().lower() in ours else name)
    table = uses.merge(labels, on=["word", "use_key"], how="left")
    own = [name for name in uses if name not in (*_LEADING, "use_key")]
    table[VERSION_COLUMN] = FORMAT_VERSION
    table[BASELINE_COLUMN] = _baselines(table, snapshots)
    # Columns that version 0.1.0 lacked come last, so that the others keep their places.
    return table[[*_LEADING, *LABEL_COLUMNS, *own, "use_key", VERSION_COLUMN, KEY_COLUMN, BASELINE_COLUMN]]


def _free_name(name: str, uses: pd.DataFrame) -> str:
    while name in uses:
        name += " (data)"
    return name


def _label_rows(snapshot: AnnotationSnapshot) -> list[tuple[str | None, ...]]:
    senses = {sense.name: (sense.definition or None, sense.key or None) for sense in snapshot.inventory.senses}
    comments = dict(snapshot.comments)  # each goes on its author's first row, or else on a row of its own
    by_use: dict[str, list[tuple[str | None, ...]]] = defaultdict(list)
    for label in snapshot.labels:
        comment = comments.pop((label.use_key, label.annotator), None)
        by_use[label.use_key].append((label.name, label.annotator, label.time, label.mode, comment))
    for (use, annotator), comment in comments.items():
        by_use[use].append((None, annotator, None, None, comment))
    return [
        (
            snapshot.word,
            use,
            *given,
            STARRED if use in snapshot.stars else None,
            snapshot.team.get(use),
            *senses.get(given[0] or "", (None, None)),
        )
        for use in sorted(snapshot.touched)
        for given in by_use[use] or [(None,) * 5]
    ]


def _export_id(snapshot: AnnotationSnapshot) -> str:
    return f"{re.sub(r'[^0-9]', '', snapshot.changed_at)}-{snapshot.revision}"


def _links(snapshot: AnnotationSnapshot, sense: Sense) -> str:
    return link_history(snapshot.inventory.values[sense.id])


def _baselines(table: pd.DataFrame, snapshots: Collection[AnnotationSnapshot]) -> list[str]:
    export_ids = {snapshot.word: _export_id(snapshot) for snapshot in snapshots}
    links = {(one.word, sense.name): _links(one, sense) for one in snapshots for sense in one.inventory.senses}
    return [
        str(
            Baseline(
                export_ids.get(row["word"], "-0"),
                row["mode"],
                row["use_key"][:8],
                name_checksum(row["annotator"]),
                name_checksum(row["label"]),
                text_checksum(row["comment"]),
                text_checksum(row["starred"]),
                name_checksum(row["team_label"]),
                text_checksum(row["definition"]),
                links.get((row["word"], row["label"]), ""),
            )
        )
        for row in table[["word", "use_key", *LABEL_COLUMNS]].fillna("").to_dict("records")
    ]


def sense_table(snapshots: Iterable[AnnotationSnapshot]) -> pd.DataFrame:
    rows = [
        (
            snapshot.word,
            sense.name,
            sense.definition,
            snapshot.sizes[sense.name],
            sense.key,
            str(
                Baseline(
                    _export_id(snapshot), definition=text_checksum(sense.definition), links=_links(snapshot, sense)
                )
            ),
        )
        for snapshot in snapshots
        for sense in snapshot.inventory.senses
    ]
    return pd.DataFrame(rows, columns=["word", "label", "definition", "uses", KEY_COLUMN, BASELINE_COLUMN])
