"""Which words changed: the choice of words, the job that scores them, and the ranking as a result."""

import time
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ctxviz.analysis.change.ranking import CLEAR, LEVEL, METHOD_VERSION, MIN_GROUP, embedded, rank_words
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.analysis.senses.verdict import pair_scorer
from ctxviz.cache import result_cache
from ctxviz.cache.key import CacheKey, model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.inflection import words_for
from ctxviz.data.source import Source
from ctxviz.data.word_frequency import FUNCTION_WORDS, word_frequencies
from ctxviz.extraction.loader import VectorLoader, uncached
from ctxviz.extraction.ray_engine import on_ray
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.change import ranking_figure
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.change.grouped import are_periods, grouped_uses, quoted_list, sources_of
from ctxviz.views.change.options import ChangeOptions
from ctxviz.views.sense_space import scorer_sites
from ctxviz.views.site_wording import static_warning

MAX_TARGET_WORDS = 1000  # a dataset with more, such as a treebank, is ranked as a corpus is
WORDS_DRAWN = 30
FEW_USES = 20  # of a word; with fewer, finding no difference says little
_CANDIDATES = 5000  # written forms
_FUNCTION_WORD_SHARE = 1e-3  # of running text, in a language for which there is no list of them
_TIMED_USES = 48
_SPEEDS = MemoryCache(8)


class Ranking:
    """Making one reads and samples the data. `table` runs the model, unless the result was saved before."""

    def __init__(self, view: ChangeOptions) -> None:
        self.view = view
        words, self.chosen_how = _words_to_rank(view)
        self.limit = min(filter(None, (view.limit, view.sample)), default=0)
        self.uses = grouped_uses(view, words, self.limit)
        self.words = self.uses.data.uses["word"].nunique()
        self._request = ExtractionRequest.checked(view.model, scorer_sites(view), view.pooling, view.precision)

    @cached_property
    def key(self) -> CacheKey:
        space, uses = find_space(self.view.info, self.view.pooling), self.uses
        data = (uses.data, uses.groups, uses.documents.numbers)
        return model_key(
            self.view, "change", version=METHOD_VERSION, options=(space and space.id, self.view.seed), data=data
        )

    @property
    def is_saved(self) -> bool:
        return result_cache.load(self.key) is not None

    @cached_property
    def uncached_rows(self) -> np.ndarray:
        return uncached(self._request, targets_of(self.uses.data))

    def seconds_needed(self) -> float:
        """The model's time for the uses that are not cached, judged from a few of them."""
        data, rows = self.uses.data, self.uncached_rows

        def seconds_a_character() -> float:
            timed = data.take(rows[:: 1 + len(rows) // _TIMED_USES])
            self._request.model()
            began = time.perf_counter()
            VectorLoader(self._request, targets_of(timed))
            return (time.perf_counter() - began) / timed.uses["sentence"].drop_duplicates().str.len().sum()

        characters = data.uses["sentence"].iloc[rows].drop_duplicates().str.len().sum()
        return float(characters and characters * _SPEEDS.get(model_key(self.view, "speed"), seconds_a_character))

    def tables(self) -> dict[str, pd.DataFrame]:
        if (saved := result_cache.load(self.key)) is not None:
            return saved
        engine = on_ray(self.view.model) if self.view.engine == "ray" else ExtractionRequest.run
        vectors = Vectors(self.uses.data, VectorLoader(self._request, targets_of(self.uses.data), engine=engine))
        uses, scorer = self.uses, pair_scorer(vectors)
        points = embedded(vectors, scorer)
        tables = {
            "ranking": rank_words(uses.data.uses, points, scorer, uses.groups, uses.documents.numbers, self.view.seed),
            "notices": pd.DataFrame({"text": [*filter(None, [scorer.note]), *vectors.notices]}, dtype="str"),
        }
        with suppress(OSError):  # the vectors are cached, so scoring them again is quick
            result_cache.save(self.key, tables, {})
        return tables

    @property
    def title(self) -> str:
        return f"Which words {'changed' if are_periods(self.uses.grouping) else 'differ'} {self.uses.between}"

    def result(self, tables: dict[str, pd.DataFrame] | None = None) -> Result:
        tables = tables or self.tables()
        table = tables["ranking"]
        scored = table.dropna(subset="score")
        if scored.empty:
            raise CtxvizError(
                f"No word has {MIN_GROUP} uses in each of two groups, so none can be compared. "
                "Choose other words, wider bins or another column."
            )
        verdicts = np.select([scored["q"] >= LEVEL, scored["score"] < CLEAR], ["chance", "slight"], "differs")
        scored = scored.assign(verdict=verdicts)
        drawn = scored.head(WORDS_DRAWN)
        notes = [
            "The score is about 0 where the groups use a word's senses equally often, and rises toward 1 as they "
            "share fewer. Lines are 95% intervals.",
            f"Chance is judged allowing for the number of words (false discovery rate {LEVEL:.0%}). A score under "
            f"{CLEAR} is slight: topic or style alone can give as much, and at times more.",
            *self.uses.listed,
            self.uses.documents.note,
            *self.chosen_how,
            *self.uses.notes,
            *tables["notices"]["text"],
        ]
        if len(drawn) < len(scored):
            notes.append(f"The figure has the first {len(drawn)} words, and the table all.")
        if unscored := table.loc[table["score"].isna(), "word"].tolist():
            notes.append(f"Not scored, for lack of {MIN_GROUP} uses in each of two groups: {quoted_list(unscored)}.")
        return Result(
            title=self.title,
            summary=static_warning(self.view.info) if self.view.info.is_static else ranking_summary(scored),
            table=table,
            figure=ranking_figure(
                drawn, "Change score" if are_periods(self.uses.grouping) else "Score of the difference"
            ),
            notes=tuple(notes),
            caption=self.view.caption(self.uses.data),
        )


def ranking_summary(scored: pd.DataFrame) -> str:
    """From the rows of the scored words, each with its `verdict`."""
    few = int(((scored["verdict"] == "chance") & (scored["uses"] < FEW_USES)).sum())
    which = "It has" if len(scored) == 1 else f"{counted(few, 'word')} {'has' if few == 1 else 'have'}"
    return _finding(scored) + f" {which} under {FEW_USES} uses, so even a large difference may not show." * bool(few)


def _finding(scored: pd.DataFrame) -> str:
    clear, slight = (scored[scored["verdict"] == verdict] for verdict in ("differs", "slight"))
    if len(scored) == 1:
        (row,) = scored.itertuples()
        verdict = "differs" if len(clear) else "differs slightly" if len(slight) else "differs no more than by chance"
        return f"“{row.word}” {verdict}: it scores {row.score:.2f} ({row.low:.2f} to {row.high:.2f})."
    if clear.empty and slight.empty:
        return f"None of the {len(scored):,} words differs between the groups by more than chance would give."
    if clear.empty:
        return f"{len(slight):,} of {len(scored):,} words {_differ(len(slight))} between the groups, but only slightly."
    rest = f"; {len(slight):,} more {_differ(len(slight))} slightly" if len(slight) else ""
    first = clear.iloc[0]
    lead = f"“{first['word']}”{' scores highest' * (len(clear) > 1)}, at {first['score']:.2f}"
    return f"{len(clear):,} of {len(scored):,} words {_differ(len(clear))} ({lead}){rest}."


def _differ(count: int) -> str:
    return "differs" if count == 1 else "differ"


def _words_to_rank(view: ChangeOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words, none meaning all of a dataset's, and any note on how they were chosen."""
    if named := view.rank or view.word:
        return tuple(dict.fromkeys(named)), ()
    sources = sources_of(view)
    targets = [source.words(MAX_TARGET_WORDS + 1).index for source in sources if not source.is_corpus]
    if listed := [words for words in targets if len(words) <= MAX_TARGET_WORDS]:
        return (() if len(listed) == len(sources) else tuple(listed[0])), ()
    words = _content_words(sources, view.language)[: view.top or None]
    if not words:
        raise CtxvizError("No content word is frequent enough here to be ranked. Name the words to compare.")
    shared = " that both share" if len(sources) > 1 else ""
    return words, (f"These are the {counted(len(words), 'most frequent content word')}{shared}.",)


@lru_cache(maxsize=4)
def _content_words(sources: tuple[Source, ...], language: str) -> tuple[str, ...]:
    """Most frequent first, with a word's forms counted together. Of two sources, the lower count decides."""
    counts = pd.concat([source.words(_CANDIDATES) for source in sources], axis=1).fillna(0)
    words = words_for(counts.index, language)
    common = {} if language == "en" else word_frequencies(language)
    function_words = FUNCTION_WORDS | {word for word, share in common.items() if share > _FUNCTION_WORD_SHARE}
    counts = counts[
        [form.replace(" ", "").isalpha() and not {form, words[form]} & function_words for form in counts.index]
    ]
    totals = counts.groupby(counts.index.map(words), sort=True).sum().min(axis=1)
    return tuple(totals[totals >= MIN_GROUP].sort_values(ascending=False, kind="stable").index)
