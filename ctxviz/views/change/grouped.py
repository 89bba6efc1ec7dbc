"""The uses that the Change page compares: sampled evenly from the groups of a column, or from two sources."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from ctxviz.analysis.change.resampling import Documents, documents_to_shuffle
from ctxviz.data.corpus.search import Corpus
from ctxviz.data.dataset import USE_COLUMNS, Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.filtering import Hits, narrow
from ctxviz.data.groups import (
    DATE_NAME,
    MAX_GROUPS,
    Grouping,
    checked_column,
    comparable,
    documents_of_all,
    grouping_of,
)
from ctxviz.data.source import Source, UnknownWord
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.change.options import ChangeOptions

DATASET = "dataset"  # the grouping of two sources
_NO_GROUPS = (
    "{name} has no groups to compare. Bring a table with a column of dates, periods or genres; or a folder of texts "
    "with a subfolder for each group, or a year in each file’s name; or a second dataset to set against it."
)
_READY_MADE = ("grouping", "period", "epoch", "decade", "group", "folder")
_LIKELY = (*_READY_MADE, "year", "date", "genre", "register", "corpus")
_PERIODS = ("period", "epoch", "era", "decade", "century")  # columns whose values need not be dates
_ABOUT_THE_WORD = re.compile(r"(imported_)?sense.*|gloss|lemma|form|[ux]?pos|feats|deprel|parts|indexes_.*|sentence_.*")


@dataclass(frozen=True)
class GroupedUses:
    """Uses with, for each, its group's place in `grouping.names` and its source's place in `sources`."""

    data: Dataset
    grouping: Grouping
    groups: np.ndarray
    sources: tuple[str, ...]
    source_numbers: np.ndarray
    documents: Documents
    is_sample: bool
    notes: tuple[str, ...]

    def take(self, rows: np.ndarray) -> "GroupedUses":
        return replace(
            self,
            data=self.data.take(rows),
            groups=self.groups[rows],
            source_numbers=self.source_numbers[rows],
            documents=self.documents._replace(numbers=self.documents.numbers[rows]),
        )

    @property
    def between(self) -> str:
        """The groups, as the end of a sentence."""
        names = [self.grouping.names[group] for group in np.unique(self.groups[self.groups >= 0])]
        if len(names) == 2:
            column = f"{self.grouping.column} " if all(len(name) < 4 for name in names) else ""
            return f"between {column}{names[0]} and {names[1]}"
        return "over time" if self.grouping.is_time else f"by {self.grouping.column}"

    @property
    def listed(self) -> tuple[str, ...]:
        """A note that names the groups, where `between` does not."""
        names = [self.grouping.names[group] for group in np.unique(self.groups[self.groups >= 0])]
        if len(names) <= 2:
            return ()
        which = f"run from {names[0]} to {names[-1]}" if self.grouping.ordered else f"are {quoted_list(names)}"
        return (f"The {len(names)} groups {which}.",)


def are_periods(grouping: Grouping) -> bool:
    """Only between periods is a difference called a change."""
    return grouping.is_time or grouping.column.lower() in _PERIODS


def halves_in_words(grouping: Grouping) -> str:
    """The two halves of groups that have an order."""
    return "the earlier and the later" if are_periods(grouping) else "the lower and the upper"


def sources_of(view: ChangeOptions) -> tuple[Source, ...]:
    return tuple(replace(view, data=ref).source for ref in (view.data, view.against) if ref)


def columns_of(source: Source) -> pd.DataFrame:
    """A row a use, or for a corpus a row a document."""
    if isinstance(source, Corpus):
        return source.documents
    assert isinstance(source, DatasetSource)
    return source.dataset.uses


@lru_cache(maxsize=8)
def groupings_of(source: Source) -> dict[str, Grouping]:
    """By column, every grouping that is worth offering, the likeliest first."""
    table = columns_of(source)
    names = [name for name in table if name not in USE_COLUMNS and not _ABOUT_THE_WORD.fullmatch(name.lower())]
    found = sorted((grouping_of(table[name]) for name in names), key=_preference)
    return {each.column: each for each in found if len(each.names) <= MAX_GROUPS and _splits_a_word(each, table)}


def _preference(grouping: Grouping) -> tuple[int, int]:
    """Lowest for groups that the data's maker drew up; then come dates, under any usual name, and then the rest."""
    name = grouping.column.lower()
    kind = 0 if name in _READY_MADE else 1 if grouping.is_time and DATE_NAME.search(name) else 2
    return kind, _LIKELY.index(name) if name in _LIKELY else len(_LIKELY)


def _splits_a_word(grouping: Grouping, table: pd.DataFrame) -> bool:
    """Whether some word has uses in two groups. A column that describes whole words has nothing to compare."""
    if len(grouping.names) < 2 or "use_key" not in table:
        return len(grouping.names) >= 2
    codes = pd.Series(grouping.codes(table[grouping.column]), table.index)
    return bool((codes[codes >= 0].groupby(table["word"], observed=True).nunique() > 1).any())


def grouped_uses(view: ChangeOptions, words: Sequence[str], limit: int) -> GroupedUses:
    """At most `limit` uses of each word, or all for 0. Quick when repeated."""
    names = ("data", "by", "against", "span", "document", "language", "without_form", "where", "seed")
    relevant = ChangeOptions(**{name: getattr(view, name) for name in names}, word=tuple(words), limit=limit)
    return _grouped_uses(relevant, sources_of(view))


@lru_cache(maxsize=6)
def _grouped_uses(view: ChangeOptions, sources: tuple[Source, ...]) -> GroupedUses:
    words, limit = view.word, view.limit
    grouping, frames, groups, total = _grouping(view, sources), [], [], 0
    lacking = {}
    for number, source in enumerate(sources):
        known = _known_words(source, words, view.language)
        lacking[source.name] = [word for word in words if word not in known]
        hits = source.find(known, view.language)
        codes = np.full(len(hits.words), number) if view.against else _codes(grouping, hits)
        selection = replace(view.selection, limit=0)
        kept = np.zeros(len(codes), bool)
        kept[narrow(hits, selection).positions] = True
        total += int(kept.sum())
        if (ungrouped := int((codes[kept] < 0).sum())) == kept.sum():
            raise CtxvizError(f"None of these uses has a {grouping.column}. Choose another column or word.")
        positions = narrow(hits, replace(selection, limit=-(-limit // len(sources))), codes).positions
        frames.append(hits.load(positions).uses)
        groups.append(codes[positions])
    numbers = np.repeat(np.arange(len(sources)), [len(frame) for frame in frames])
    uses, group_codes = pd.concat(frames, ignore_index=True), np.concatenate(groups)
    if view.against:
        uses["id"] = [f"{number + 1}/{id}" for number, id in zip(numbers, uses["id"], strict=True)]
    name = " and ".join(grouping.names) if view.against else sources[0].name
    notes = [f"{name} has no use of {quoted_list(absent)}." for name, absent in lacking.items() if absent]
    if ungrouped:
        missing = f"readable date under “{grouping.column}”" if grouping.is_time else grouping.column
        notes.append(f"Left out for having no {missing}: {counted(ungrouped, 'use')}.")
    if is_sample := total - ungrouped > len(uses):
        notes.append(f"A seeded sample of {len(uses):,} of {total - ungrouped:,} uses, drawn evenly from the groups.")
    shuffled = documents_to_shuffle(uses, group_codes, documents_of_all(frames, view.document))
    refs = tuple(ref for ref in (view.data, view.against) if ref)
    return GroupedUses(
        Dataset.build(uses, name=name), grouping, group_codes, refs, numbers, shuffled, is_sample, tuple(notes)
    )


def _grouping(view: ChangeOptions, sources: Sequence[Source]) -> Grouping:
    if view.against:
        if view.by:
            raise CtxvizError("Compare by a column or against a second source, not both. Leave one out.")
        first, second = (source.name for source in sources)
        return Grouping(DATASET, (first, second) if first != second else (f"{first} (1)", f"{second} (2)"), {})
    table, offered = columns_of(sources[0]), groupings_of(sources[0])
    if not view.by and not offered:
        raise CtxvizError(_NO_GROUPS.format(name=sources[0].name))
    column = checked_column(view.by, table) if view.by else next(iter(offered))
    return offered[column] if column in offered and not view.span else comparable(table[column], view.span)


def _known_words(source: Source, words: tuple[str, ...], language: str) -> tuple[str, ...]:
    """Those that the source has; it refuses if it has none."""
    try:
        source.find(words, language)
    except UnknownWord:
        known = []
        for word in words:
            with suppress(UnknownWord):
                source.find((word,), language)
                known.append(word)
        if not known:
            raise
        return tuple(known)
    return words


def _codes(grouping: Grouping, hits: Hits) -> np.ndarray:
    if grouping.column not in hits.columns:
        return np.full(len(hits.words), -1)
    return grouping.codes(hits.column(grouping.column))


def quoted_list(words: list[str]) -> str:
    return ", ".join(f"“{word}”" for word in words[:8]) + (f" and {len(words) - 8:,} more" if len(words) > 8 else "")
