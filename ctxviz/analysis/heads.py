"""Sense separation by attention head. A head's output is its slice of the `attention` site."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ctxviz.analysis.estimates import MANY_WORDS, Estimate, stacked
from ctxviz.analysis.normalisation import Normalise, normalised, unit
from ctxviz.analysis.pairs import Pairs
from ctxviz.analysis.similarity import PairCosines, sense_separation
from ctxviz.extraction.vectors import Vectors
from ctxviz.runtime.progress import task

HELD_OUT_HEADS = 5


class HeadSeparation(NamedTuple):
    """How well each head tells senses apart.

    `table` has a row a head: `layer`, `head` (from 1), `auc` with `auc_low`, `auc_high` and `tied`. The heads that
    are best on half of the data also have their `rank` and `auc_picked` there, and from the other half `held_out`
    with its interval and `held_out_attention`, which is of all their layer's heads together.
    """

    table: pd.DataFrame
    auc: Estimate
    halves_of: str  # "words" or "uses"


def split_heads(attention: np.ndarray, heads: int) -> np.ndarray:
    """From (uses, heads * head width) to (heads, uses, head width).

    With grouped-query attention these are the query heads: they share keys and values, but each has its own output.
    """
    return np.ascontiguousarray(attention.reshape(len(attention), heads, -1).swapaxes(0, 1))


def head_separation(vectors: Vectors, pairs: Pairs, normalise: Normalise, seed: int) -> HeadSeparation:
    heads, uses = vectors.info.heads, vectors.data.uses
    sites = [site for site in vectors.sites if site.sublayer == "attention"]
    words = uses["word"].to_numpy(object)
    cosines_of = PairCosines(pairs, words)
    halves_of, in_first_half = halves(uses, pairs, seed)
    picking = in_first_half[pairs.first] & in_first_half[pairs.second]
    scoring = ~in_first_half[pairs.first] & ~in_first_half[pairs.second]
    overall, picked, held_out, together = [], [], [], []
    with task("Scoring each head", len(sites)) as advance:
        for site in sites:
            attention = normalised(vectors[site], normalise)
            cosines = np.stack([cosines_of(unit(each)) for each in (*split_heads(attention, heads), attention)])
            overall.append(sense_separation(cosines[:heads], pairs, words).estimate)
            picked.append(sense_separation(cosines[:heads, picking], pairs.where(picking), words).overall)
            other_half = sense_separation(cosines[:, scoring], pairs.where(scoring), words).estimate
            held_out.append(other_half.at(range(heads)))
            together.append(other_half.value[heads])
            advance(1)

    auc = stacked(overall)
    table = pd.DataFrame([(site.layer, head + 1) for site in sites for head in range(heads)], columns=["layer", "head"])
    table = table.assign(**auc.columns("auc"), tied=auc.tied())
    best = pd.DataFrame({"auc_picked": np.concatenate(picked), **stacked(held_out).columns("held_out")})
    best["held_out_attention"] = np.repeat(together, heads)
    best = best.dropna(subset=["auc_picked", "held_out"]).nlargest(HELD_OUT_HEADS, "auc_picked")
    best.insert(0, "rank", pd.array(range(1, len(best) + 1), "Int64"))
    return HeadSeparation(table.join(best), auc, halves_of)


def halves(uses: pd.DataFrame, pairs: Pairs, seed: int) -> tuple[str, np.ndarray]:
    """What is halved, and a mask of the uses in the first half: whole words if many have both kinds of pair."""
    random = np.random.default_rng(seed)
    kinds = pd.Series(pairs.same).groupby(uses["word"].to_numpy(object)[pairs.first]).nunique()
    words = kinds.index[kinds >= (1 if pairs.own else 2)]
    if len(words) >= MANY_WORDS:
        return "words", uses["word"].isin(random.permutation(words)[::2]).to_numpy()
    shuffled = uses.reindex(columns=["word", "sense"]).reset_index(drop=True).iloc[random.permutation(len(uses))]
    turns = shuffled.groupby(["word", "sense"], dropna=False).cumcount().sort_index()
    return "uses", (turns % 2 == 0).to_numpy()
