"""Filters a word's uses by form, column values and sense size, and draws a seeded sample of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.data.selection import Selection
from ctxviz.data.tables.table import cell_text
from ctxviz.data.tokens import fold
from ctxviz.runtime.errors import CtxvizError, suggest

_RANGE = re.compile(r"([-\d.: ]*?\d)?\.\.([-\d.: ]*\d)?")  # of numbers, or of dates as in 2024-01-31
ISO_DATE = r"\d{4}-\d\d(-\d\d.*)?"


@dataclass(frozen=True)
class Hits:
    """Search results, an entry a use, whose sentences are loaded only on demand: a frequent word has a million."""

    words: pd.Series
    forms: pd.Series  # folded
    identities: np.ndarray  # uint64, a stable number for each use, which decides its rank in a sample
    columns: Sequence[str]
    column: Callable[[str], pd.Series]
    load: Callable[[np.ndarray], Dataset]  # from ascending positions


class FilteredUses(NamedTuple):
    """The positions in `Hits` of the uses that a selection keeps."""

    positions: np.ndarray
    total: int  # before sampling


def narrow(hits: Hits, selection: Selection, groups: np.ndarray | None = None) -> FilteredUses:
    """With `groups`, a number for each hit, those of group -1 are left out and the others sampled in turn."""
    keep = ~hits.forms.isin([fold(form) for form in selection.without_form]).to_numpy()
    if not keep.any():
        raise CtxvizError("Every form of the word is switched off. Switch one on again.")
    for name, values in conditions_of(selection.where, hits.columns).items():
        column = hits.column(name)
        matching = _matching(column, values)
        if not (keep & matching).any():
            present = [cell_text(value) for value in column[keep].value_counts().index[:200]]
            raise CtxvizError(f"No use is left with {name}={values[0]}. {suggest(values[0], present)}")
        keep &= matching
    if selection.min_sense > 1 and "sense" in hits.columns:
        keep[keep] = _in_large_senses(hits.words[keep], hits.column("sense")[keep], selection.min_sense)
    positions = np.flatnonzero(keep if groups is None else keep & (groups >= 0))
    if not 0 < selection.limit < len(positions):
        return FilteredUses(positions, len(positions))
    ranks, words = sample_ranks(hits, positions, selection, groups), hits.words.iloc[positions]
    by_word = words.groupby(words.array, observed=True).indices.values()
    drawn = [own[np.argpartition(ranks[own], min(selection.limit, len(own)) - 1)[: selection.limit]] for own in by_word]
    return FilteredUses(positions[np.sort(np.concatenate(drawn))], len(positions))


def sample_ranks(
    hits: Hits, positions: np.ndarray, selection: Selection, groups: np.ndarray | None = None
) -> np.ndarray:
    """A number for each of these hits. A sample takes those of a word that have the lowest."""
    ranks = _random_ranks(hits.identities[positions], selection.seed)
    if groups is not None:
        return in_turn(ranks, hits.words.iloc[positions].to_numpy(), groups[positions])
    if selection.balance and "sense" in hits.columns:
        return in_turn(ranks, hits.words.iloc[positions].to_numpy(), hits.column("sense").iloc[positions].to_numpy())
    return ranks


def conditions_of(where: Sequence[str], columns: Sequence[str]) -> dict[str, list[str]]:
    names = {fold(name): name for name in columns} | {name: name for name in columns}
    conditions: dict[str, list[str]] = {}
    for condition in where:
        given, equals, value = condition.partition("=")
        if not equals:
            raise CtxvizError(f"The filter {condition!r} has no '='. Write it as COLUMN=VALUE, like pos=noun.")
        name = names.get(given) or names.get(fold(given.strip()))
        if name is None:
            raise CtxvizError(f"There is no column {given!r} to filter by. {suggest(given, columns)}")
        conditions.setdefault(name, []).append(value)
    return conditions


def _matching(column: pd.Series, values: list[str]) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    texts = pd.Series([cell_text(value) for value in distinct], dtype="str")
    wanted = np.zeros(len(texts), dtype=bool)
    for value in values:
        if (exact := texts == value).any():
            wanted |= exact.to_numpy()
        elif (bounds := _RANGE.fullmatch(value)) and value != "..":
            wanted |= _between(texts, bounds[1] or "", bounds[2] or "").to_numpy()
        else:
            wanted |= (texts.map(fold) == fold(value.strip())).to_numpy()
    return np.append(wanted, "" in values)[codes]  # an empty cell has the code -1


def _between(texts: pd.Series, low: str, high: str) -> pd.Series:
    """Both ends count. A date is compared as far as the bound goes, so 2020..2021 is two whole years."""
    if texts.str.fullmatch(ISO_DATE).any():
        return (texts >= low) & (texts.str[: len(high)] <= high)
    return pd.to_numeric(texts, errors="coerce").between(
        *pd.to_numeric([low or "-inf", high or "inf"], errors="coerce")
    )


def _in_large_senses(words: pd.Series, senses: pd.Series, least: int) -> np.ndarray:
    """Uses without a sense stay: they may be of any."""
    frame = pd.DataFrame({"word": words.to_numpy(), "sense": senses.to_numpy()})
    sizes = frame.groupby(["word", "sense"])["word"].transform("size")
    large = ~(sizes < least).to_numpy()
    if not large.any():
        raise CtxvizError(f"No sense has {least} uses; the largest has {sizes.max():.0f}. Lower the minimum.")
    return large


def in_turn(ranks: np.ndarray, *strata: np.ndarray) -> np.ndarray:
    """New ranks that put the first use of every stratum before any second. Missing values are one more stratum."""
    frame = pd.DataFrame(dict(enumerate(strata))).iloc[np.argsort(ranks)]
    turns = frame.groupby(list(frame), dropna=False).cumcount().sort_index().to_numpy()
    return np.argsort(np.lexsort((ranks, turns)))


def _random_ranks(identities: np.ndarray, seed: int) -> np.ndarray:
    """SplitMix64 hashes. A use's rank depends on no other use, so a larger sample contains a smaller one."""
    mixed = identities.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> 31)
