"""Tagging all of a word's uses in a source, a chunk at a time, and reading them back the same way."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.space_files import find_space
from ctxviz.analysis.senses.tagging import SenseTagger
from ctxviz.cache.key import model_key
from ctxviz.data.source import Source
from ctxviz.extraction.loader import Engine, VectorLoader
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.extraction.vectors import Vectors
from ctxviz.runtime.progress import task
from ctxviz.views.data_view import ModelView
from ctxviz.views.senses.tags.columns import CONFIDENCE, TAG, tag_files, with_tags
from ctxviz.views.senses.tags.examples import TagExamples
from ctxviz.views.senses.tags.files import NONE_OF_THESE, TagRun, WordTags

CHUNK = 512  # uses in memory at once, and the most work that stopping can lose
RAY_CHUNK = 8192  # enough to keep a cluster's workers busy
MOST_CACHED = 20_000  # the vectors of more uses would push everything else out of the cache
_EXPORTED_AT_ONCE = 20_000
_LEADING = ["id", "word", "sentence", "start", "end", TAG, CONFIDENCE, "tagged_by"]


def tag_word(
    source: Source,
    word: str,
    examples: TagExamples,
    model: ModelView,
    *,
    language: str = "en",
    engine: Engine = ExtractionRequest.run,
    chunk: int = CHUNK,
) -> WordTags:
    """Tags every use, whatever the filters and the sample. Work that was done before is not done again."""
    hits, files = source.find((word,), language), tag_files(source, word)
    total = len(hits.identities)
    tagger = SenseTagger(model.vectors_of(examples.data))
    run = TagRun(
        word=word,
        tagger=f"{tagger.id}:{language}",
        model=model.model_in_caption(),
        setting=tag_setting(model),
        in_space=tagger.in_space,
        examples=examples.digest,
        examples_from=examples.origin,
        senses=examples.senses,
    )
    if (earlier := files.read()) and earlier.run == run:
        return earlier
    request = ExtractionRequest.checked(model.model, tagger.sites, model.pooling, model.precision)
    with files.writing(run) as done, task(f"Tagging “{word}”", total - done) as advance:
        for first in range(done, total, chunk):
            positions = np.arange(first, min(first + chunk, total))
            data = hits.load(positions)
            loader = VectorLoader(request, targets_of(data), cache=total <= MOST_CACHED, engine=engine)
            senses, confidence = tagger.tag(Vectors(data, loader))
            names = pd.array([NONE_OF_THESE if sense is None else sense for sense in senses], dtype="str")
            table = pd.DataFrame({"sense": names, "confidence": confidence}, index=hits.identities[positions])
            table["is_example"] = data.uses["use_key"].isin(examples.data.uses["use_key"]).to_numpy()
            files.add(first, WordTags(run, table))
            advance(len(positions))
    finished = files.read()
    assert finished
    return finished


def tag_setting(model: ModelView) -> str:
    space = find_space(model.info, model.pooling)
    return model_key(model, "tags", options=(space and space.id,)).digest


def tagged_uses(source: Source, tags: WordTags, language: str) -> Iterator[pd.DataFrame]:
    """Every use with its tag, in the source's order, as tables for export that all have the same columns."""
    hits = with_tags(source).find((tags.run.word,), language)
    for first in range(0, len(hits.identities), _EXPORTED_AT_ONCE):
        uses = hits.load(np.arange(first, min(first + _EXPORTED_AT_ONCE, len(hits.identities)))).uses
        uses = uses.rename(columns={"tagged_by": "tagged_by (data)"}).assign(tagged_by=f"model {tags.run.model}")
        yield uses.reindex(columns=[*_LEADING, *(name for name in uses if name not in (*_LEADING, "use_key"))])


def least_sure(source: Source, tags: WordTags, language: str, *, count: int, below: float) -> pd.DataFrame:
    """At most `count` uses whose confidence is under `below`, the least sure first, with the tag's two columns."""
    hits = with_tags(source).find((tags.run.word,), language)
    unsure = tags.table[tags.table["confidence"] < below].nsmallest(count, "confidence")
    positions = np.flatnonzero(np.isin(hits.identities, unsure.index.to_numpy()))
    if not len(positions):
        return pd.DataFrame(columns=["id", "sentence", "start", "end", TAG, CONFIDENCE, "use_key"])
    return hits.load(positions).uses.sort_values([CONFIDENCE, "use_key"], ignore_index=True)
