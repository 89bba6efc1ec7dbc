"""The uses that a probe learns from and is scored on. The sample and the smallest sense never touch a test set."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ctxviz.analysis.probes.splits import FOLDS, Split, check_foldable, folds, held_out
from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.read import existing_path
from ctxviz.data.selection import Selection
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.probes.options import ProbeOptions

_PART_COLUMNS = ("split", "file", "test_set")
_MOST_PARTS = 10
_UNSAMPLED: dict[str, Any] = {"min_sense": 0, "limit": 0, "balance": False}


class LabelledUses(NamedTuple):
    """The uses that have a label. Without a `test` set, `train` is cross-validated. `notes` say what was left out."""

    train: Dataset
    test: Dataset | None
    notes: list[str]

    @property
    def method(self) -> str:
        if self.test is None:
            return f"{self.train.name}, {len(self.train):,} uses, {FOLDS}-fold cross-validation"
        return f"tested on {self.test.name}, {len(self.test):,} uses, after learning from {self.train.name}"

    @property
    def test_size(self) -> int:
        return 0 if self.test is None else len(self.test)

    def splits(self, uses: pd.DataFrame, strata: np.ndarray | pd.Series, seed: int) -> list[Split]:
        """For `uses` that end with the test uses, if there are any."""
        if self.test is None:
            return folds(uses["sentence"].tolist(), strata.tolist(), seed)
        return held_out(len(uses) - len(self.test), len(self.test))


def training_view(view: ProbeOptions) -> ProbeOptions:
    return replace(view, data=view.train or view.data)


def training_uses(view: ProbeOptions) -> Dataset:
    """Before any are held out."""
    return training_view(view).uses()


def labelled_uses(view: ProbeOptions, column: str) -> LabelledUses:
    train, test, notes = _train_and_test(view) if view.test else _cross_validated(view)

    def with_label(data: Dataset) -> Dataset:
        if column not in data.uses or not (known := data.uses[column].notna()).any():
            remedy = "Label some on the Senses page" if column == "sense" else "Name another column"
            raise CtxvizError(
                f"No use of {data.name} has a {column}, and a probe needs labels. {remedy}, or choose other data."
            )
        if missing := int((~known).sum()):
            notes.append(f"Left out of {data.name} for having no {column}: {missing:,} of {len(data):,} uses.")
        return data.take(known.to_numpy())

    train = with_label(train)
    if column == "sense":
        notes += training_view(view).label_notes(train)
    if test is None:
        check_foldable(train.uses["sentence"].nunique())
        return LabelledUses(train, None, notes)
    test = with_label(test)
    if twice := int(test.uses["sentence"].isin(train.uses["sentence"].unique()).sum()):
        notes.append(f"{twice:,} of the {len(test):,} test uses are in sentences that training has too.")
    return LabelledUses(train, test, notes)


def _cross_validated(view: ProbeOptions) -> LabelledUses:
    """Here every use is a test use too, so the notes say what the selection leaves out."""
    training = training_view(view)
    data = training.uses()
    notes = list(training.sample_note(data))
    if view.min_sense > 1:
        every = replace(training, min_sense=0).uses()
        total = every.total or len(every)
        if small := total - (data.total or len(data)):
            notes.append(
                f"Senses with fewer than {view.min_sense} uses are neither learned nor tested, which makes the task "
                f"easier: {small:,} of {total:,} uses are left out."
            )
    return LabelledUses(data, None, notes)


def _train_and_test(view: ProbeOptions) -> LabelledUses:
    training = training_view(view)
    train = training.uses()
    column, equals, value = view.test.partition("=")
    if equals and column not in train.uses and not existing_path(view.test):
        raise CtxvizError(f"{train.name} has no column {column!r} to hold uses out by. {suggest(column, train.uses)}")
    if equals and column in train.uses:
        rest, test = _held_out(replace(training, **_UNSAMPLED).uses(), column, value)
        selection = Selection(min_sense=view.min_sense, limit=view.limit, balance=view.balance, seed=view.seed)
        train = DatasetSource(rest).select(selection) if view.min_sense > 1 or view.limit else rest
    else:
        test = replace(view, data=view.test, **_UNSAMPLED).uses()
    notes = []
    narrowed = [f"a seeded sample of {len(train):,} of {train.total:,} uses"] if train.total else []
    narrowed += [f"senses with {view.min_sense} training uses or more"] * (view.min_sense > 1)
    if narrowed:
        notes.append(f"Training takes only {', from '.join(narrowed)}; the test set is not cut down so.")
    words = [", ".join(f"“{word}”" for word in view.word)] * bool(view.word)
    if filters := [*words, *replace(view.selection, min_sense=0).filters]:
        notes.append(f"Training and test set alike hold only: {'; '.join(filters)}.")
    return LabelledUses(train, test, notes)


def _held_out(data: Dataset, column: str, value: str) -> tuple[Dataset, Dataset]:
    """The rest, and the uses that have this value."""
    values, condition = data.uses[column].astype("str"), f"{column}={value}"
    held = (values == value).to_numpy()
    if not held.any():
        raise CtxvizError(f"No use of {data.name} has {condition}. {suggest(value, values.dropna().unique())}")
    if held.all():
        raise CtxvizError(f"Every use has {condition}, which leaves none to learn from. Choose more uses.")
    return replace(data.take(~held), name=f"the rest of {data.name}"), replace(data.take(held), name=condition)


def own_test_sets(data: Dataset) -> list[str]:
    """The parts that the data came in, each as the COLUMN=VALUE that holds it out."""
    parts = {
        column: data.uses[column].dropna().astype("str").unique() for column in _PART_COLUMNS if column in data.uses
    }
    return [
        f"{column}={value}" for column, values in parts.items() if 2 <= len(values) <= _MOST_PARTS for value in values
    ]


def sampled(data: Dataset, most: int, seed: int, notes: list[str]) -> Dataset:
    """At most so many uses, in their order. Where some are left out, a note is added."""
    if len(data) <= most:
        return data
    notes.append(f"A seeded sample of {most:,} of the {len(data):,} uses of {data.name} was taken.")
    return data.take(np.sort(np.random.default_rng(seed).choice(len(data), most, replace=False)))
