"""The public analyses of vectors."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ctxviz.analysis import patching
from ctxviz.analysis.change.ranking import change_between, change_by_column
from ctxviz.analysis.neighbours import nearest
from ctxviz.analysis.normalisation import Normalise
from ctxviz.analysis.pairs import pairs_of
from ctxviz.analysis.projection.project import project
from ctxviz.analysis.senses import suspects as suspicions
from ctxviz.analysis.senses import tagging, tree, verdict
from ctxviz.analysis.similarity import Similarities
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.base import Pooling
from ctxviz.models.sites import DEFAULT_MODEL, SiteLike
from ctxviz.runtime.errors import CtxvizError

__all__ = ["change", "cluster", "compare", "curves", "neighbours", "project", "suspects", "tag", "trace"]


def curves(
    vectors: Vectors,
    *,
    normalise: Normalise = "none",
    same_form: bool = False,
    all_pairs: bool = False,
    seed: int = 0,
    intervals: bool = False,
) -> pd.DataFrame:
    """How alike a word's uses are at each site, and how well that tells their senses apart.

    The measures are over the data's own pairs, each weighing the same. Without any, they are over every two uses of
    a word (at most 10,000 random pairs a word), and each word weighs the same.

    Args:
        vectors: From `ctxviz.extract`.
        normalise: "none", or "centre" or "standardise" each dimension over the uses first.
        same_form: Pair only uses that are written alike, not "ran" with "runs".
        all_pairs: Pair every two uses of a word even if the data has its own pairs.
        seed: Of the sample of pairs.
        intervals: Append a 95% jackknife interval for each measure but `baseline` (`auc_low`, `auc_high` and so on),
            and `tied`: whether the site's AUC cannot be told from the best. With fewer than ten words, both are
            about these words only.

    Returns:
        A row a site. A value is NaN where the data or the site cannot give it.

        layer, sublayer: The site.
        sublayersim: The mean cosine between the two uses of a pair.
        sublayersim_same, sublayersim_cross: The same over same-sense and over cross-sense pairs.
        wesim: The mean cosine between a use's vector and its own embedding in layer 0.
        auc: The chance that a same-sense pair has a higher cosine than a cross-sense pair; 0.5 is chance.
        spearman: The rank correlation of the cosines with the pairs' human ratings.
        step: The mean of 1 - cosine with the residual stream's vector just before.
        baseline: The mean cosine between uses of different words.
        adjusted: `sublayersim` less `baseline`.
    """
    _check(vectors)
    pairs = pairs_of(vectors.data, same_form=same_form, all_pairs=all_pairs, seed=seed)
    return Similarities(vectors, pairs, normalise).table(intervals=intervals)


def neighbours(
    query: Vectors,
    vectors: Vectors,
    *,
    site: SiteLike | None = None,
    k: int = 10,
    normalise: Normalise = "none",
) -> pd.DataFrame:
    """For each use of `query`, the uses of `vectors` with the highest cosine, never itself.

    Args:
        query, vectors: From `ctxviz.extract`, with one model.
        site: Such as "9:output"; by default the model's default site.
        k: The most neighbours a use.
        normalise: "none", or "centre" or "standardise" each dimension over the uses of `vectors` first.

    Returns:
        A row a neighbour, nearest first: `query` (that use's id), `rank` (from 1), the neighbour's `id`, `word`,
        `sentence`, `start`, `end` and `sense`, and `similarity`, the cosine.
    """
    _check(query, vectors)
    return nearest(query, vectors, site=site, k=k, normalise=normalise)


def compare(vectors: Vectors) -> pd.DataFrame:
    """The chance that two uses have one sense.

    It comes from the model's sense space. For a model without one it is less sure, and the first call also runs the
    model on 200 sentences of the starter set.

    Returns:
        A row for each of the data's pairs, or else for every two uses of a word (at most 20 million): `id1`, `id2`
        and `same`, the calibrated chance of one sense if one and two are equally likely beforehand.
    """
    _check(vectors)
    return verdict.compare(vectors)


def cluster(
    vectors: Vectors, *, site: SiteLike | None = None, k: int | None = None, detail: tree.Detail = "coarse"
) -> np.ndarray:
    """Propose senses by clustering each word's uses. Labels are not read, and the result is the same every time.

    Args:
        vectors: From `ctxviz.extract`.
        site: Read this site alone. By default the last two layers and the model's sense space are read.
        k: The number of coarse clusters a word. By default it is found, and may be 1. With `k`, no use is set apart,
            and a word gets fewer clusters only if it has fewer different vectors.
        detail: "coarse", or "fine": clusters that each lie inside a coarse one.

    Returns:
        An int64 array, one cluster for each row of `vectors.data.uses`. A word's clusters count from 0, largest
        first, so with several words a cluster is a (word, number). A use that fits nowhere is alone in its cluster.
    """
    _check(vectors)
    return tree.cluster(vectors, site=site, k=k, detail=detail)


def tag(vectors: Vectors, *, examples: Vectors) -> pd.DataFrame:
    """Give each use one of the senses of labelled examples.

    Args:
        vectors: The uses to tag, from `ctxviz.extract`.
        examples: Vectors of the same model and pooling, with a `sense` for some uses of every word. For people's
            labels, extract them from `ctxviz.read(name, labels="team")`.

    Returns:
        A row a use: `id`, `sense` (missing where none of the examples' senses fits) and `confidence`, the chance that
        the answer is right.
    """
    _check(vectors, examples)
    return tagging.tag(vectors, examples)


def suspects(vectors: Vectors) -> np.ndarray:
    """Find sense labels that are probably wrong, going by the word's other uses.

    Data without senses is refused, as is a word whose uses times senses pass 50 million.

    Returns:
        A float64 array with, for each row of `vectors.data.uses`, the chance that its `sense` is wrong. An unlabelled
        use scores 0, as does every use of a word with one sense.
    """
    _check(vectors)
    return suspicions.suspects(vectors)


def trace(
    data: Dataset,
    *,
    model: str | Path = DEFAULT_MODEL,
    by: Literal["head", "sublayer"] = "head",
    pooling: Pooling = "mean",
) -> pd.DataFrame:
    """Find where two uses part, by activation patching.

    The first use is run with one head or sub-layer at its target replaced by the second's. Uses that end at the same
    vector are refused, as is a model without the sites `attention` and `activation`.

    Args:
        data: Two uses, from `ctxviz.read` or `data.take([first, second])`.
        model, pooling: As for `ctxviz.extract`.
        by: "head", or "sublayer" for each layer's `attention` and `activation` (its feed-forward part).

    Returns:
        A row a part: `layer`, `sublayer`, `head` (from 1; missing by sub-layer) and `effect`, the exact share of the
        way to the second use that the first's last output then moves. Effects do not add up to 1.
    """
    return patching.trace(data, ExtractionRequest.checked(model, None, pooling), by)


def change(
    vectors: Vectors,
    *,
    by: str | None = None,
    against: Vectors | None = None,
    span: int | None = None,
    document: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Rank words by how much their senses differ between groups, such as periods or genres.

    Args:
        vectors: From `ctxviz.extract`.
        by: The column of the uses that holds the groups. Give this or `against`.
        against: A second group: vectors of the same model and pooling.
        span: The years in a bin of dates; by default there are about a dozen bins.
        document: The column that names each use's document, if it is not called so. Whole documents are resampled.
        seed: Of the resampling.

    Returns:
        A row a word, highest first. A word that is not in two groups has NaN.

        word, uses: The word, and how many of its uses were compared (at most 1,000).
        score: The Jensen-Shannon divergence in bits, adjusted for chance: about 0 where the groups use the senses
            equally often, and 1 where two groups share none.
        low, high: Its 95% interval.
        p, q: From shuffling the groups; `q` is corrected for the number of words.
    """
    _check(vectors)
    if by and against is None:
        return change_by_column(vectors, by, span=abs(span or 0), document=document or "", seed=seed)
    if by or against is None:
        raise CtxvizError("Give either `by`, the column that holds the groups, or `against`, a second set of vectors.")
    _check(against)
    return change_between(vectors, against, document=document or "", seed=seed)


def _check(*arguments: object) -> None:
    for argument in arguments:
        if not isinstance(argument, Vectors):
            raise CtxvizError(f"This takes vectors, not a {type(argument).__name__}. Call ctxviz.extract on it first.")
