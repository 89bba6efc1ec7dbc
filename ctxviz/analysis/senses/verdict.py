"""The calibrated chance that two uses of a word have one sense."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.calibration import Calibration, calibrate
from ctxviz.analysis.senses.features import rows_by_word, sense_codes
from ctxviz.analysis.senses.space import PairScorer, side_by_side
from ctxviz.analysis.senses.space_files import space_of, why_no_space
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.names import STARTER
from ctxviz.data.read import read
from ctxviz.extraction.extract import extract_like
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import Site, default_site
from ctxviz.runtime.errors import CtxvizError

MOST_PAIRS = 20_000_000  # rows of the table: about 1 GB
REFERENCE_USES_A_WORD = 10  # of the starter set, on which the fallback is calibrated
_PAIRS_AT_ONCE = 8192
_FALLBACKS = MemoryCache(8)
_FALLBACK_NOTE = (
    "Without it, the chance of one sense comes from the model’s own vectors and is calibrated on the starter set "
    "(English, model-labelled), so it is less sure."
)


def compare(vectors: Vectors) -> pd.DataFrame:
    """`id1`, `id2` and `same` for each of the data's pairs, or else for every two uses of a word."""
    scorer, ids, listed = pair_scorer(vectors), vectors.data.uses["id"], vectors.data.pairs
    embedded = scorer.embed(vectors)
    if listed is not None and len(listed):
        first, second = (pd.Index(ids).get_indexer(listed[side]) for side in ("id1", "id2"))
        blocks = np.array_split(np.arange(len(first)), len(first) // _PAIRS_AT_ONCE + 1)
        cosines = np.concatenate([(embedded[first[rows]] * embedded[second[rows]]).sum(axis=1) for rows in blocks])
    else:
        first, second, cosines = _within_words(embedded, rows_by_word(vectors.data.uses))
    return pd.DataFrame(
        {"id1": ids.array.take(first), "id2": ids.array.take(second), "same": scorer.probability(cosines)}
    )


def pair_scorer(vectors: Vectors) -> PairScorer:
    """The sense space, or else a scorer on the model's own vectors, whose `note` says so."""
    if space := space_of(vectors):
        return space
    sites = list(dict.fromkeys([default_site(vectors.sites), vectors.sites[-1]]))
    key = model_key(vectors, "fallback pair scorer", options=tuple(sites))
    scorer = _FALLBACKS.get(key, lambda: _calibrated_on_starter(vectors, sites, key.digest))
    return replace(scorer, note=f"{why_no_space(vectors)} {_FALLBACK_NOTE}")


def _calibrated_on_starter(vectors: Vectors, sites: list[Site], scorer_id: str) -> PairScorer:
    starter = read(STARTER)
    # Keys are hashes, so the first of each word are a fixed random sample.
    sample = starter.take(starter.uses.sort_values("use_key").groupby("word").head(REFERENCE_USES_A_WORD).index)
    reference = extract_like(vectors, sample, sites)
    inputs = side_by_side(reference, sites)
    spread = inputs.std(axis=0)
    spread[spread < 1e-6] = np.inf  # a dimension that only varies by rounding would be blown up to noise
    scorer = PairScorer(
        id=scorer_id, sites=sites, mean=inputs.mean(axis=0), spread=spread, calibration=Calibration(0, 0)
    )
    senses = sense_codes(sample.uses["sense"])[0]
    return replace(scorer, calibration=calibrate(scorer.embed(reference), rows_by_word(sample.uses), senses))


def _within_words(embedded: np.ndarray, words: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two rows and the cosine of every pair of uses of one word."""
    if (count := sum(len(rows) * (len(rows) - 1) // 2 for rows in words)) > MOST_PAIRS:
        raise CtxvizError(
            f"These uses make {count:,} pairs, and at most {MOST_PAIRS:,} are compared. "
            "Take a sample of the uses, or list the pairs that you want."
        )
    firsts, seconds, cosines = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for rows in words:
        first, second = np.triu_indices(len(rows), 1)
        firsts.append(rows[first])
        seconds.append(rows[second])
        cosines.append((embedded[rows] @ embedded[rows].T)[first, second])
    return np.concatenate(firsts), np.concatenate(seconds), np.concatenate(cosines)
