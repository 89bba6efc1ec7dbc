"""Replaces a dataset's own senses by the team's or one annotator's labels."""

from dataclasses import replace

import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.workspace.labels import TEAM, read_snapshot, read_snapshots
from ctxviz.workspace.labels.inventory import NON_SENSES, NOT_THIS_WORD, folded
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot

IMPORTED_SENSE = "imported_sense"


def label_choices(data_id: str) -> list[str]:
    """Whose labels there are: "team", then each annotator. Empty while there are none."""
    return _choices(read_snapshots(data_id))


def _choices(snapshots: dict[str, AnnotationSnapshot]) -> list[str]:
    if not any(snapshot.labels for snapshot in snapshots.values()):
        return []
    return [TEAM, *sorted({name for snapshot in snapshots.values() for name in snapshot.annotators})]


def _checked_whose(snapshots: dict[str, AnnotationSnapshot], whose: str) -> str:
    if not (choices := _choices(snapshots)):
        raise CtxvizError("Nobody has labelled this dataset yet. Label it on the Senses page first.")
    for choice in choices:
        if folded(choice) == folded(whose):
            return choice
    raise CtxvizError(f"There are no labels by {whose!r} in this dataset. {suggest(whose, choices)}")


def _names_by_use(snapshot: AnnotationSnapshot, whose: str) -> dict[str, str]:
    return snapshot.team if whose == TEAM else {use: label.name for use, label in snapshot.by(whose).items()}


def label_order(data_id: str, word: str) -> list[str]:
    """A word's senses in the order they were added, which gives each a lasting colour."""
    return read_snapshot(data_id, word).inventory.colour_order


def with_labels(dataset: Dataset, data_id: str, whose: str) -> Dataset:
    """`sense` becomes the team's labels or one annotator's; the dataset's own moves to `imported_sense`.

    Uses that are unlabelled, unsure or disputed have no sense. Those that are "not this word" are left out.
    """
    snapshots = read_snapshots(data_id)
    whose = _checked_whose(snapshots, whose)
    names = {word: _names_by_use(snapshot, whose) for word, snapshot in snapshots.items()}
    uses = dataset.uses.rename(columns={"sense": IMPORTED_SENSE})
    uses = uses.loc[:, ~uses.columns.duplicated()]
    given = pd.Series(
        [names.get(word, {}).get(key) for word, key in zip(uses["word"], uses["use_key"], strict=True)],
        index=uses.index,
        dtype="str",
    )
    uses.insert(uses.columns.get_loc("end") + 1, "sense", given.mask(given.isin(NON_SENSES)))
    pairs = dataset.pairs
    if pairs is not None:
        senses = uses.set_index("id")["sense"]
        first, second = pairs["id1"].map(senses), pairs["id2"].map(senses)
        pairs = pairs.assign(same=(first == second).astype("boolean").mask(first.isna() | second.isna()))
    return replace(dataset, uses=uses, pairs=pairs).take((given != NOT_THIS_WORD).to_numpy())


def accepted_cluster_notes(dataset: Dataset, data_id: str, whose: str) -> list[str]:
    """A warning for scores on these labels, if nobody chose some of them one by one."""
    snapshots = read_snapshots(data_id)
    whose = _checked_whose(snapshots, whose)
    accepted = {
        (word, use)
        for word, snapshot in snapshots.items()
        for use, opinions in snapshot.opinions.items()
        if (given := [label for label in opinions.values() if whose in (TEAM, label.annotator)])
        and all(label.from_cluster for label in given)
        and not (whose == TEAM and use in snapshot.finals)
    }
    labelled = dataset.uses.dropna(subset="sense")
    if not (count := sum(use in accepted for use in zip(labelled["word"], labelled["use_key"], strict=True))):
        return []
    return [
        f"{count:,} of the {len(labelled):,} labels came from accepting a model's clusters, "
        "so they flatter how well it tells the senses apart."
    ]
