"""A word's nearest neighbours among a model's static (context-free) word vectors."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ctxviz.cache import metadata_cache
from ctxviz.cache.key import CacheKey
from ctxviz.data.parts import GAP
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.models.base import Target

_ROWS_AT_ONCE = 50_000


def static_neighbours(model: str | Path, word: str, k: int = 10, *, among: Iterable[str] = ()) -> pd.DataFrame:
    """`word` and cosine `similarity`, nearest first; no rows where the model does not know the word.

    The candidates are the whole words of the model's own table. ELMo spells every word and has no table:
    its candidates are `among`. Spellings that differ only in letter case count once.
    """
    request = ExtractionRequest.checked(model)
    vocabulary = sorted(set(among)) if request.location.kind == "elmo" else []
    key = CacheKey("static neighbours", revision=request.info.revision, options=(k,), data=(word, vocabulary))
    nearest = metadata_cache.get(key, lambda: _nearest(request, word.strip(), k, vocabulary))
    return pd.DataFrame(nearest, columns=["word", "similarity"]).astype({"word": "str", "similarity": float})


def _nearest(request: ExtractionRequest, word: str, k: int, vocabulary: list[str]) -> list[tuple[str, float]]:
    if not word or k < 1:
        return []
    model = request.model()
    # The space makes it the word as it stands in the middle of a sentence.
    word = word.replace(GAP, " ")  # "picked … up"
    (item,) = model.tokenize([Target(f" {word}", 1, len(word) + 1)])
    words, table = model.word_table(vocabulary)
    if item.unknown or not words:
        return []
    site = request.info.sites[0]
    query = model.executor.run(lambda: model.read([item], [site], "exact"))[site][0]
    parts = (table[first : first + _ROWS_AT_ONCE] for first in range(0, len(table), _ROWS_AT_ONCE))
    cosines = np.concatenate(
        [part @ query / np.maximum(np.linalg.norm(part, axis=1) * np.linalg.norm(query), 1e-12) for part in parts]
    )
    nearest, seen = [], {word.casefold()}
    for row in np.argsort(-cosines, kind="stable"):
        if words[row].casefold() not in seen and not _is_foreign_sign(words[row], word):
            seen.add(words[row].casefold())
            nearest.append((words[row], float(cosines[row])))
            if len(nearest) == k:
                break
    return nearest


def _is_foreign_sign(candidate: str, word: str) -> bool:
    """Vocabularies hold single characters of many scripts, so little trained that they lie near any rare word."""
    scripts = {unicodedata.name(text[:1] or " ", "").partition(" ")[0] for text in (candidate, word)}
    return len(candidate) == 1 and len(scripts) > 1
