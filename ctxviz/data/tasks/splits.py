"""A source's examples as training, development and test sets, each a seeded sample of bounded size."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ctxviz.cache.key import digest_of
from ctxviz.data.corpus.search import Corpus
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.source import Source
from ctxviz.data.tables.roles import plain_name
from ctxviz.data.targets import UnusableRow
from ctxviz.data.tasks.columns import MOST_LABELS, PART_COLUMNS
from ctxviz.data.tasks.examples import MOST_WORDS, WORD_KINDS, Example, ExamplePool, TaskKind, Text
from ctxviz.data.tasks.from_documents import document_labels, pool_of_documents
from ctxviz.data.tasks.from_uses import pool_of_uses, use_labels
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.wording import counted

SHARES = {"train": 1, "dev": 1 / 6, "test": 0.6}  # the most words of each set, against the training set's
FEWEST = {"train": 20, "dev": 5, "test": 10}  # examples
_SET_NAMES = {"train": "training", "dev": "development", "test": "test"}
_PART_WORDS = {
    "train": "train|training",
    "dev": "dev|devel|development|val|valid|validation|testa",
    "test": "test|testb",
}
_MOST_PARTS = 20
_DEALING = ("train", "test", "train", "dev", "train", "train", "test", "train", "train", "train")


@dataclass(frozen=True, eq=False)
class TaskData:
    """Three sets of examples: to learn from, to choose the best epoch, and to be scored on."""

    name: str
    kind: TaskKind
    label: str
    train: list[Example]
    dev: list[Example]
    test: list[Example]
    notes: tuple[str, ...] = ()
    tested_on: str = ""  # where the test set comes from, in words
    is_sample: bool = False

    @cached_property
    def texts(self) -> list[Text]:
        """Each once, those of the training set first."""
        return distinct_texts([*self.train, *self.dev, *self.test])

    @cached_property
    def words(self) -> list[int]:
        """In the training, development and test set."""
        return [sum(example.size for example in examples) for examples in (self.train, self.dev, self.test)]

    @cached_property
    def fingerprint(self) -> str:
        return digest_of([self.kind, self.train, self.dev, self.test])


def distinct_texts(examples: list[Example]) -> list[Text]:
    return list(dict.fromkeys(text for example in examples for text in example.texts))


def task_labels(source: Source) -> list[str]:
    """The columns of a source that a task could predict, the likeliest first."""
    if isinstance(source, DatasetSource):
        return use_labels(source.dataset)
    assert isinstance(source, Corpus)
    return document_labels(source)


def example_pool(source: Source, kind: TaskKind | None = None, label: str = "", second: str = "") -> ExamplePool:
    """Whatever is not given is told from the source's columns."""
    if isinstance(source, Corpus):
        return pool_of_documents(source, kind, label, second)
    assert isinstance(source, DatasetSource)
    if second:
        raise CtxvizError(f"{source.name} is read as uses of words, so --second names nothing in it. Leave it out.")
    return pool_of_uses(source.dataset, kind, label)


def split_task(pool: ExamplePool, *, test: ExamplePool | str = "", words: int = 0, seed: int = 0) -> TaskData:
    """`test` is another source's examples, or COLUMN=VALUE. `words` bounds the training set; 0 takes everything.

    Without `test`, parts that are named train, dev and test serve as such. A set that is still lacking is dealt
    out of the training examples, and all examples that share a sentence go to the same set.
    """
    own = _named_parts(pool)
    rest, sets, origin = pool.rows.index, {}, "held out at random"
    if isinstance(test, ExamplePool):
        _check_alike(pool, test)
        sets["test"], origin = (test, _named_parts(test).get("test", test.rows.index)), test.name
    elif test:
        sets["test"], origin = (pool, _held_out(pool, test)), test
    elif len(own) > 1:
        name = "test" if "test" in own else "dev"
        sets["test"], origin = (pool, own[name]), f"its {_SET_NAMES[name]} part"
    if "test" in sets and sets["test"][0] is pool:
        rest = rest.difference(sets["test"][1])
    if {"train", "dev"} <= own.keys() and len(dev := rest.intersection(own["dev"])) and len(dev) < len(rest):
        sets["dev"], rest = (pool, dev), rest.difference(dev)

    sampler = _Sampler(words, seed)
    for name, (source, rows) in sets.items():
        sampler.fill((name,), source, rows)
    sampler.fill(tuple(name for name in _DEALING if name not in sets), pool, rest)
    train, dev_set, test_set = (sampler.sets[name] for name in SHARES)
    notes = [
        f"{pool.name}: {len(train):,} examples to learn from, {len(dev_set):,} to choose the best epoch, and "
        f"{len(test_set):,} to be scored on ({origin}){'; these are seeded samples' * sampler.is_sample}.",
        *pool.notes,
        *(test.notes if isinstance(test, ExamplePool) else ()),
        *sampler.notes(),
    ]
    _check(pool, sampler)
    notes += _overlap(train, test_set) + _doubtful_labels(pool.kind, [*train, *dev_set, *test_set])
    return TaskData(pool.name, pool.kind, pool.label, train, dev_set, test_set, tuple(notes), origin, sampler.is_sample)


class _Sampler:
    """Takes examples in a seeded order until each set has its words."""

    def __init__(self, words: int, seed: int) -> None:
        self.sets: dict[str, list[Example]] = {name: [] for name in SHARES}
        self.is_sample = False
        self._room = {name: share * words or np.inf for name, share in SHARES.items()}
        self._seed = seed
        self._unusable: list[str] = []
        self._between = 0  # pairs whose sentences are in two different sets

    def fill(self, turns: tuple[str, ...], pool: ExamplePool, rows: pd.Index) -> None:
        """The sets take turns, but an example follows any earlier one with which it shares a sentence."""
        homes: dict[str, str] = {}
        dealt = 0
        for example in self._shuffled(pool, rows):
            sentences = [text.sentence for text in example.texts]
            own = {homes[sentence] for sentence in sentences if sentence in homes}
            if len(own) > 1:
                self._between += 1
                continue
            if not (name := next(iter(own), "")):
                name, dealt = turns[dealt % len(turns)], dealt + 1
            for sentence in sentences:
                homes.setdefault(sentence, name)
            if not self._is_full(name):
                self.sets[name].append(example)
                self._room[name] -= example.size
                continue
            self.is_sample = True
            if all(map(self._is_full, turns)):
                return

    def _is_full(self, name: str) -> bool:
        return self._room[name] <= 0 and len(self.sets[name]) >= FEWEST[name]

    def _shuffled(self, pool: ExamplePool, rows: pd.Index) -> Iterator[Example]:
        for row in map(int, np.random.default_rng(self._seed).permutation(rows)):
            try:
                yield pool.load(row)
            except UnusableRow as reason:
                self._unusable.append(f"example {row + 1:,} of {pool.name}: {reason}")

    def notes(self) -> list[str]:
        cut = sum(example.is_cut for examples in self.sets.values() for example in examples)
        notes = [f"The text of {counted(cut, 'example')} was cut to {MOST_WORDS} words."] * bool(cut)
        if self._between:
            notes.append(f"Left out so that no sentence is in two sets: {counted(self._between, 'pair')}.")
        if self._unusable:
            notes.append(f"{counted(len(self._unusable), 'example')} could not be used, such as {self._unusable[0]}.")
        return notes


def _named_parts(pool: ExamplePool) -> dict[str, pd.Index]:
    """The rows of the parts that a column's values, or the files' names, call train, dev and test."""
    columns = {plain_name(name): name for name in pool.rows}
    for column in (pool.rows[columns[name]] for name in map(plain_name, PART_COLUMNS) if name in columns):
        values = column.dropna().unique().tolist()
        named: dict[str, list[object]] = {}
        for value in values if len(values) <= _MOST_PARTS else ():
            for part, words in _PART_WORDS.items():
                if re.search(rf"(?<![a-z])({words})(?![a-z])", str(value).lower()):
                    named.setdefault(part, []).append(value)
        if named and max(Counter(value for own in named.values() for value in own).values()) == 1:
            return {part: column.index[column.isin(own)] for part, own in named.items()}
    return {}


def _held_out(pool: ExamplePool, condition: str) -> pd.Index:
    column, _, value = condition.partition("=")
    if column not in pool.rows:
        raise CtxvizError(f"{pool.name} has no column {column!r} to hold examples out by. {suggest(column, pool.rows)}")
    values = pool.rows[column].astype("str")
    if not (held := values == value).any():
        raise CtxvizError(
            f"No example of {pool.name} has {condition}. {suggest(value, values.dropna().unique()[:999])}"
        )
    return values.index[held]


def _check_alike(pool: ExamplePool, test: ExamplePool) -> None:
    if pool.second != test.second:
        raise CtxvizError(
            f"The second sentence is “{pool.second}” in {pool.name} and “{test.second}” in {test.name}. Give both "
            "the same columns, and name the first sentence's with --column sentence=COLUMN."
        )


def _labels(examples: list[Example]) -> set[str]:
    return {label for example in examples for label in example.labels if label is not None}


def _check(pool: ExamplePool, sampler: _Sampler) -> None:
    for name, examples in sampler.sets.items():
        if len(examples) < FEWEST[name]:
            said = " ".join([*pool.notes, *sampler.notes(), "Give it more labelled examples that differ."])
            raise CtxvizError(
                f"{pool.name} leaves {counted(len(examples), 'example')} for the {_SET_NAMES[name]} set, and a "
                f"task model needs {FEWEST[name]} at the very least. {said}"
            )
    learned, tested = _labels(sampler.sets["train"]), _labels(sampler.sets["test"])
    if not 2 <= len(learned) <= 4 * MOST_LABELS:
        raise CtxvizError(
            f"The training examples of {pool.name} have {counted(len(learned), 'label')}, which makes no task. "
            "Choose another column or another test set."
        )
    if learned.isdisjoint(tested):
        raise CtxvizError(
            f"The training and test examples of {pool.name} have no label in common, as “{min(learned)}” against "
            f"“{min(tested)}”. Write the labels alike in both."
        )
    if pool.kind == "spans" and tested == {"O"}:
        raise CtxvizError(f"The test examples of {pool.name} have no span to find. Take more words, or other data.")


def _overlap(train: list[Example], test: list[Example]) -> list[str]:
    notes, seen, learned = [], {example.texts for example in train}, _labels(train)
    if twice := sum(example.texts in seen for example in test):
        notes.append(f"The training examples include {twice:,} of the test examples too.")
    if new := _labels(test) - learned:
        notes.append(f"The training set lacks {counted(len(new), 'label')} of the test set, such as “{min(new)}”.")
    return notes


def _doubtful_labels(kind: TaskKind, examples: list[Example]) -> list[str]:
    """Typing errors and rows of totals become classes. Only the user knows whether they are meant to."""
    counts = Counter(label for example in examples for label in example.labels if label is not None)
    spellings: dict[str, list[str]] = {}
    for label in sorted(counts):
        spellings.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip(".") or label, []).append(label)
    notes = []
    if alike := [own for own in spellings.values() if len(own) > 1]:
        one, other, *_ = alike[0]
        notes.append(f"Labels such as “{one}” and “{other}” count as two. If they are one, write them alike.")
    single = [own[0] for own in spellings.values() if len(own) == 1 and counts[own[0]] == 1]
    if single and kind not in WORD_KINDS:  # a tagset has rare tags
        notes.append(f"Check the labels that occur only once: {len(single):,}, such as “{single[0]}”.")
    return notes
