"""Proposed senses: the view behind the cards, their CSV file and `ctxviz senses cluster`."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from ctxviz.analysis.projection.nearest import first_copies
from ctxviz.analysis.senses.cards.quotations import own_sentence
from ctxviz.analysis.senses.clusters import FEWEST_TO_CUT
from ctxviz.analysis.senses.features import rows_by_word
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.dataset import Dataset
from ctxviz.data.wordnet import WordNet, find_wordnet
from ctxviz.models.sites import Site
from ctxviz.runtime.progress import task
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Command, Result, option
from ctxviz.views.data_view import ModelView
from ctxviz.views.growing import GrowingView
from ctxviz.views.senses.base import PAGE_OPTIONS, SENSES_COMMANDS, SenseView, word_of
from ctxviz.views.senses.word_analysis import SET_APART, NumberedCard, WordAnalysis, card_numbers
from ctxviz.views.site_wording import static_warning

Detail = Literal["coarse", "fine"]
_WORDS_SUMMARISED = 20  # each in a note of its own
_ANALYSES = MemoryCache(12)


@dataclass(frozen=True, kw_only=True)
class ClustersView(GrowingView, SenseView):
    """A row a use, with its `cluster` from 0, and the numbers of its `card` and finest `part` as the page has them."""

    kind: ClassVar[str] = "senses-clusters"

    site: Site | None = option(None, "Cluster at this site of the model. Without it, in the model's sense space.")
    k: int = option(0, "The number of clusters a word; 0 to let the data decide.")

    @property
    def model_view(self) -> ModelView:
        return ModelView(model=self.model, pooling=self.pooling, precision=self.precision)

    def analysis(self, data: Dataset) -> WordAnalysis:
        """Of the uses of one word. A partial one leaves the model to the uses, and asks it for no substitutes."""
        space = find_space(self.info, self.pooling)
        guessing = not self.first
        options = (self.model, space and space.id, self.site, self.language, guessing)
        key = model_key(self, "word analysis", options=options, data=data)
        return _ANALYSES.get(key, lambda: WordAnalysis(data, self.model_view, self.site, self.language, guessing))

    def clusters_caption(self, data: Dataset) -> str:
        return self.caption(data, *([self.site] if self.site else []))

    def run(self) -> Result:
        return self._by_use("coarse")

    def _by_use(self, detail: Detail) -> Result:
        data = self.uses()
        notices = self.vectors_of(data).notices  # all the words in one run of the model
        words = rows_by_word(data.uses)
        clusters = np.zeros(len(data), dtype=np.int64)
        cards, parts = np.empty((2, len(data)), dtype=object)
        notes: list[str] = []
        with task("Clustering", len(words)) as advance:
            for rows in words:
                analysis = self.analysis(data.take(rows) if len(words) > 1 else data)
                tree = analysis.tree(self.k)
                clusters[rows] = tree.numbers(detail)
                cards[rows], parts[rows] = card_numbers(tree)
                notes += [clusters_summary(analysis, self.k)] if len(words) <= _WORDS_SUMMARISED else []
                advance(1)
        ours = ("cluster", "card", "part")
        table = data.uses.drop(columns="use_key").rename(columns={name: f"{name} (data)" for name in ours})
        table.insert(table.columns.get_loc("end") + 1, "cluster", clusters)
        table = table.assign(card=pd.array(cards, dtype="str"), part=pd.array(parts, dtype="str"))
        apart = table["card"] == SET_APART.lower()
        found = counted(len(table.loc[~apart, ["word", "cluster"]].drop_duplicates()), "cluster")
        return Result(
            title="Clusters",
            summary=f"{counted(len(data), 'use')} in {found}"
            + (f", {apart.sum():,} set apart." if apart.any() else "."),
            table=table,
            notes=(*notes, *less_sure_note(analysis), *notices),
            caption=self.clusters_caption(data),
        )


@dataclass(frozen=True, kw_only=True)
class ClustersCommandView(ClustersView):
    """`ctxviz senses cluster`, which can also list the cards themselves."""

    commands = (
        Command(
            "cluster",
            "Propose senses: each use with its cluster, counted from 0, and with its card and part as on the page.",
            SENSES_COMMANDS,
            without=PAGE_OPTIONS,
        ),
    )

    detail: Detail = option("coarse", "Whether the column cluster has the senses or their finer parts.")
    cards: bool = option(False, "A row for each cluster and part, with its name, collocates and examples.")

    def run(self) -> Result:
        result = self._by_use(self.detail)
        if not self.cards:
            return result
        data, wordnet, records = self.uses(), find_wordnet(), []
        words = rows_by_word(data.uses)
        for rows in words:
            records += _card_records(self.analysis(data.take(rows) if len(words) > 1 else data), self.k, wordnet)
        return replace(result, table=pd.DataFrame(records))


def clusters_summary(analysis: WordAnalysis, k: int) -> str:
    tree, data = analysis.tree(k), analysis.data
    sample = f" (a sample of {data.total:,})" if data.total else ""
    uses, count = f"{counted(len(data), 'use')} of “{word_of(data)}”{sample}", int(tree.coarse.max(initial=-1)) + 1
    if analysis.info.is_static:
        found = f"{uses} in {counted(count, 'cluster')}. {static_warning(analysis.info)}"
    elif tree.one_sense and len(np.unique(first_copies(analysis.features))) < FEWEST_TO_CUT:
        found = f"{uses}: the model sees too few different ones to divide them into senses."
    elif tree.one_sense:
        kinds = len(tree.parts(0))
        found = f"The model finds one sense in {uses}" + (f", with {kinds} kinds of use." if kinds > 1 else ".")
    else:
        found = f"{uses} in {counted(count, 'cluster')}."
    apart = int(tree.outliers.sum())
    return f"{found} {counted(apart, 'use')} {'fits' if apart == 1 else 'fit'} nowhere." if apart else found


def all_labelled(data: Dataset, *, filtered: bool) -> str:
    which = f" in this sample of {data.total:,}" if data.total else " that the filters keep" * filtered
    return f"You have labelled all {counted(len(data), 'use')} of “{word_of(data)}”{which}."


def less_sure_note(analysis: WordAnalysis) -> tuple[str, ...]:
    return (f"These clusters are less sure. {analysis.less_sure}",) if analysis.less_sure else ()


def _card_records(analysis: WordAnalysis, k: int, wordnet: WordNet | None) -> list[dict[str, object]]:
    word, records = word_of(analysis.data), []
    for coarse, numbered in enumerate(analysis.cards(k)):
        parts = analysis.cards(k, within=coarse) if numbered.parts else []
        records += [{"word": word, **_card_record(analysis, each, wordnet)} for each in (numbered, *parts)]
    if len(apart := np.flatnonzero(analysis.tree(k).outliers)):
        examples = _examples(analysis, apart[:3].tolist())
        records.append({"word": word, "card": SET_APART.lower(), "uses": len(apart), "examples": examples})
    return records


def _card_record(analysis: WordAnalysis, numbered: NumberedCard, wordnet: WordNet | None) -> dict[str, object]:
    card = numbered.card
    record: dict[str, object] = {
        "card": numbered.number,
        "uses": len(card.rows),
        "suggested_name": card.name,
        "part_of_speech": card.part_of_speech,
        "collocates": ", ".join(card.collocates),
        "patterns": "; ".join(map(str, card.patterns)),
        "substitutes": ", ".join(card.substitutes),
        "note": numbered.form_note,
        "examples": _examples(analysis, card.examples),
    }
    for sense, _ in analysis.ranked_wordnet_senses(wordnet, card)[:1] if wordnet else ():
        record |= {"suggested_sense_key": sense.key, "suggested_gloss": sense.gloss}
    return record


def _examples(analysis: WordAnalysis, rows: list[int]) -> str:
    return " | ".join(str(own_sentence(*analysis.contexts.spans[row])) for row in rows)
