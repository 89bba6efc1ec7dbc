"""Each sense's share of one word's uses in each group, and the senses whose share differs between groups."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import scipy

from ctxviz.analysis.change.resampling import Design, permutation_p

LEVEL = 0.05
MIN_SENSE = 3  # uses of a sense that is tested, drawn and dated
SHUFFLES = 999
_CELLS_AT_ONCE = 1 << 22
_ABSENT_SHARE, _ABSENT_AMONG = 0.02, 20  # a sense is absent from a group with at most this share of at least this many

Trend = Literal["gained", "lost", "rose", "fell", "only", "commoner"]


class SenseChange(NamedTuple):
    """A sense whose share differs. `groups` are the later ones, or without an order the one where it is commonest."""

    sense: int
    trend: Trend
    groups: tuple[int, ...]
    share_there: float
    share_elsewhere: float
    p: float  # corrected for the number of senses


def sense_shares(senses: np.ndarray, groups: np.ndarray, documents: np.ndarray) -> pd.DataFrame:
    """A row for each group and sense that occur: `group`, `sense`, `uses`, `of`, `share`, `low` and `high`.

    The interval is Clopper and Pearson's at 95%, on a number of uses that is reduced as far as the uses of one
    document share a sense (Korn and Graubard 1998).
    """
    counts = pd.crosstab(pd.Series(groups, name="group"), pd.Series(senses, name="sense"))
    table = counts.stack().rename("uses").reset_index()
    table["of"] = table["group"].map(counts.sum(axis=1))
    table["share"] = share = table["uses"] / table["of"]
    per_document = pd.Series(1, index=[groups, documents]).groupby(level=[0, 1]).size()
    typical_size = (per_document**2).groupby(level=0).sum() / counts.sum(axis=1)
    inflation = 1 + _within_document_correlation(senses, groups, documents) * (typical_size - 1)
    size = table["of"] / table["group"].map(inflation)
    hits, misses = (share * size).to_numpy(), ((1 - share) * size).to_numpy()
    table["low"] = np.where(hits > 0, scipy.special.betaincinv(np.maximum(hits, 1e-9), misses + 1, LEVEL / 2), 0.0)
    table["high"] = np.where(
        misses > 0, scipy.special.betaincinv(hits + 1, np.maximum(misses, 1e-9), 1 - LEVEL / 2), 1.0
    )
    return table


def _within_document_correlation(senses: np.ndarray, groups: np.ndarray, documents: np.ndarray) -> float:
    """How much more often two uses agree in sense within a document than within their group, from 0 to 1."""
    frame = pd.DataFrame({"group": groups, "document": documents, "sense": senses})

    def pairs(*columns: str) -> pd.Series:
        sizes = frame.groupby(["group", *columns]).size()
        return (sizes * (sizes - 1)).groupby(level=0).sum()

    inside, agreeing_inside = pairs("document"), pairs("document", "sense")
    between = (pairs("sense") - agreeing_inside) / (pairs() - inside)
    expected = (between.fillna(0) * inside).sum()
    if inside.sum() <= expected:
        return 0.0
    return float(np.clip((agreeing_inside.sum() - expected) / (inside.sum() - expected), 0, 1))


def sense_changes(
    senses: np.ndarray, groups: np.ndarray, documents: np.ndarray, sure: np.ndarray, *, ordered: bool, seed: int
) -> list[SenseChange]:
    """The largest difference first. Groups with an order are compared as an earlier and a later half.

    Each sense's chi-square is set against the largest of any sense under shuffled groups (Westfall and Young 1993).
    One use that is not `sure` cannot keep a sense from being absent; several can, as a rare sense has few sure uses.
    """
    present = np.unique(groups)
    tested = np.flatnonzero(np.bincount(senses) >= MIN_SENSE)
    if len(present) < 2 or not len(tested):
        return []
    compared = groups
    if ordered:
        later = present[1:][np.argmin([abs((groups < first).mean() - 0.5) for first in present[1:]])]
        compared = (groups >= later).astype(int)
    design, has = Design(compared, documents), (senses[:, None] == tested).astype(np.float32)
    rng, step = np.random.default_rng(abs(seed)), max(1, _CELLS_AT_ONCE // len(senses))
    batches = (design.shuffles(min(step, SHUFFLES - done), rng) for done in range(0, SHUFFLES, step))
    largest = np.concatenate([_chi_squares(has, batch, design.count).max(axis=1) for batch in batches])
    p = permutation_p(_chi_squares(has, design.groups[None], design.count)[0], largest[:, None])
    changes = []
    for sense, chance in zip(tested[p < LEVEL], p[p < LEVEL], strict=True):
        own = senses == sense
        excess = pd.Series(own - own.mean()).groupby(groups).agg(lambda each: each.sum() / np.sqrt(len(each)))
        there = compared == 1 if ordered else groups == excess.idxmax()
        inside, outside = float(own[there].mean()), float(own[~there].mean())
        rarer = ~there if inside > outside else there
        remaining = own[rarer].sum() - int((own & ~sure)[rarer].any())
        absent = rarer.sum() >= _ABSENT_AMONG and remaining <= _ABSENT_SHARE * rarer.sum()
        trend = _trend(ordered=ordered, higher=inside > outside, absent=bool(absent))
        changes.append(SenseChange(int(sense), trend, tuple(np.unique(groups[there])), inside, outside, float(chance)))
    return sorted(changes, key=lambda change: -abs(change.share_there - change.share_elsewhere))


def _trend(*, ordered: bool, higher: bool, absent: bool) -> Trend:
    if not ordered:
        return "only" if absent else "commoner"
    if higher:
        return "gained" if absent else "rose"
    return "lost" if absent else "fell"


def _chi_squares(has: np.ndarray, groupings: np.ndarray, count: int) -> np.ndarray:
    """(groupings, senses), from `has` (uses, senses) and `groupings` (groupings, uses)."""
    overall = has.mean(axis=0, dtype=np.float64)
    total = np.zeros((len(groupings), has.shape[1]))
    for group in range(count):
        members = (groupings == group).astype(np.float32)
        sizes = members.sum(axis=1, keepdims=True)
        total += (members @ has - sizes * overall) ** 2 / np.maximum(sizes, 1)
    return total / np.maximum(overall * (1 - overall), 1e-9)
