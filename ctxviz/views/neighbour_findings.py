"""Writes the Neighbours view's summary sentences from its tables of neighbours."""

from collections.abc import Mapping

import pandas as pd

from ctxviz.runtime.wording import counted, percent
from ctxviz.views.site_wording import layers_in_words, listed
from ctxviz.views.typed import LETTERS

_SAME_VECTOR = 0.99999
_ORDINALS = dict(
    zip(LETTERS, ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"), strict=True)
)


def finding(hits: pd.DataFrame, pool: pd.DataFrame, column: str, names: Mapping[str, str]) -> str:
    """The sense or word (`column`) of most of each source's neighbours; if that tells nothing, how far they overlap.

    `hits` is `nearest`'s table, from a search among the uses `pool`.
    """
    cosines = f"likeness up to {hits['similarity'].max():.2f}"
    if len(pool) <= hits.groupby("query").size().max() + 1:
        return f"with only {counted(len(pool), 'use')} to search, each source gets nearly all ({cosines})"
    if hits["similarity"].min() > _SAME_VECTOR:
        return "the neighbours have the same vector as their source, so their order means nothing"
    if column not in pool or pool[column].nunique() < 2 or hits[column].isna().all():
        return f"{_overlap(hits)} ({cosines})"
    parts, alone = [], set(hits["query"]) == {LETTERS[0]}
    for letter, own in hits.groupby("query")[column]:
        counts, source = own.value_counts(), "" if alone else f" for the {_ORDINALS[str(letter)]}"
        if 2 * counts.sum() <= len(own):
            parts.append(f"too seldom labelled to tell{source}")
        elif 2 * (count := counts.iloc[0]) <= len(own):
            parts.append(f"of no one {column}{source}")
        else:
            share = f"all {count}" if count == len(own) > 1 else f"{count} of {len(own)}"
            parts.append(f"“{names.get(counts.index[0], counts.index[0])}”{source} ({share})")
    return f"the nearest are {listed(parts)}"


def chance_notes(pool: pd.DataFrame, names: Mapping[str, str]) -> list[str]:
    """What neighbours drawn at random would be."""
    if "sense" not in pool or len(counts := pool["sense"].value_counts()) < 2:
        return []
    name = names.get(counts.index[0], counts.index[0])
    return [f"By chance, {percent(counts.iloc[0] / len(pool))} of the neighbours would be “{name}”."]


def _overlap(hits: pd.DataFrame) -> str:
    found = [set(ids) for _, ids in hits.groupby("query")["id"]]
    if len(found) == 1:
        return "the neighbours are listed nearest first"
    if all(each == found[0] for each in found):
        return "the sources find the same neighbours too"
    if shared := int((hits["id"].value_counts() > 1).sum()):
        return f"the sources share {shared} of their {hits['id'].nunique()} neighbours"
    return "each source finds its own"


def replacement_finding(new_by_layer: Mapping[int, float]) -> str:
    """From the share of the neighbours that are new in each layer."""
    if not (most := max(new_by_layer.values())):
        return "none is ever replaced"
    layers = [layer for layer, share in new_by_layer.items() if share == most]
    if len(layers) == len(new_by_layer):
        return f"{percent(most)} are replaced from one layer to the next"
    return f"the most are replaced on the way to {layers_in_words(layers)} ({most:.0%})"
