"""The Neighbours view: the uses nearest to a few source sentences, and how they change from layer to layer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import pandas as pd

from ctxviz.analysis.neighbours import nearest
from ctxviz.analysis.normalisation import Normalise
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.data.dataset import Dataset
from ctxviz.data.every_word import every_word
from ctxviz.data.marked_sentence import marked
from ctxviz.data.stages import Stages
from ctxviz.data.wordnet import sense_names
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.extraction.static import static_neighbours
from ctxviz.figures.neighbours import ranks_figure
from ctxviz.figures.play_table import ModelRows, play_table
from ctxviz.figures.theme import category_styles
from ctxviz.models.info import describe
from ctxviz.models.sites import Site, counterpart, default_site, find_site, in_words, sites_along
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Command, NavigationEntry, Result, option
from ctxviz.views.data_view import WORD_OR_DATA, DataNeeded
from ctxviz.views.growing import GrowingView, first_uses
from ctxviz.views.neighbour_findings import chance_notes, finding, replacement_finding
from ctxviz.views.sense_space import SENSE_SPACE, has_sense_space, sense_space_vectors
from ctxviz.views.typed import examples, typed_uses

MOST_WORDS_SEARCHED = 20_000
_STATIC_WORDS = 10
_GLOSS_LENGTH = 30  # characters
_STATIC_SUMMARY = "Without context (a static vector), a written form has the same neighbours in every sentence"
_BEFORE_CONTEXT = "no context has arrived, so only form and position decide"
_COLUMNS = (
    *("query", "rank", "id", "word", "sentence", "start", "end", "sense", "similarity"),
    *("layer", "sublayer", "model", "kind"),
)


@dataclass(frozen=True, kw_only=True)
class NeighboursView(GrowingView):
    """The nearest uses to each source sentence, beside the nearest static words."""

    kind = "neighbours"
    page = "neighbours"
    navigation = NavigationEntry("Neighbours", 40, "Which uses does the model find closest to a sentence?")
    commands = (
        Command(
            "neighbours",
            "The nearest uses to source sentences, then the nearest static words. Repeat --model for a block each.",
        ),
    )
    recomputable = True

    show: Literal["table", "layers", "static"] = option("table", "The table, the change by layer, or the static row.")
    sentence: tuple[str, ...] = option(
        (), "A source sentence with its [[target]]. Without any, two from the data.", reset_by=WORD_OR_DATA
    )
    site: tuple[Site, ...] = option((), "Where to compare; repeat to set sites side by side.", follows=True)
    also_model: tuple[str, ...] = option(
        (), "A model that gets a block of its own.", follows=True, names="model", extends="model"
    )
    sense_space: bool = option(False, "Search in the model's sense space too, beside the sites.")
    k: int = option(5, "How many neighbours a source.")
    among: Literal["uses", "words"] = option("uses", "Search the selected uses, or every word of the data's sentences.")
    normalise: Normalise = option("none", "Centre or standardise the vectors first.", follows=True)

    @property
    def data_needed(self) -> DataNeeded:
        return "source" if self.among == "words" else "selection"

    def uses(self) -> Dataset:
        """In a search among every word, it is those words that grow."""
        return self.whole.uses() if self.first and self.among == "words" else super().uses()

    def stages(self) -> Stages:
        if self.among == "uses" or self.show == "static":
            return super().stages()
        sentences = self.source.sentences(MOST_WORDS_SEARCHED // 4, self.seed)
        return _stages_of_words(tuple(sentences), self.uses(), self.seed)

    def requests(self) -> list[ExtractionRequest]:
        if self.show == "static":
            return []
        if self.among == "uses":
            return super().requests()
        return [self.request(model, self._sites_of_words(model)) for model in self.models_shown]

    def _sites_of_words(self, model: str) -> list[Site]:
        """Those of the table, and of the figure by layer that follows it: one pass through the model gives both."""
        info = describe(model)
        sites = self._sites_in(info.sites, self._chosen_sites())
        along = sites_along(info.sites, sites[0].sublayer if sites[0].layer else "output") * (model == self.model)
        space = find_space(info, self.pooling) if self.sense_space else None
        return [site for site in info.sites if site in (*sites, *along, *(space.sites if space else ()))]

    def _chosen_sites(self) -> list[Site]:
        return [find_site(site, self.info.sites) for site in dict.fromkeys(self.site or [None])]

    def _pool(self) -> Dataset:
        """What is searched."""
        if self.among == "uses" or self.show == "static":
            return self.uses()
        return first_uses(self.stages(), self.first) if self.first else self.stages().data

    def run(self) -> Result:
        data, sites, pool = self.whole.uses(), self._chosen_sites(), self._pool()
        sources = typed_uses(self.sentence or examples(data))
        result = self._by_layer(sources, pool, sites[0]) if self.show == "layers" else self._table(sources, pool, sites)
        if self.show == "static":
            return replace(result, caption=", ".join(result.table["model"].unique()))
        notes = (*result.notes, *self.sample_note(pool))
        captioned = replace(self, also_model=()) if self.show == "layers" else self
        return replace(result, notes=notes, caption=captioned.caption(data, *sites))

    def _search(self, sources: Dataset, pool: Dataset, sites: list[Site]) -> tuple[list[pd.DataFrame], list[str]]:
        """The neighbours at each site, and what a reader should know of the vectors."""
        every = self.among == "words"
        query = self.vectors_of(sources)
        # All sites of a word's uses serve the other pages too; those of every word would fill the cache.
        vectors = self.vectors_of(pool, sites if every else None)
        found = []
        for site in sites:
            hits = nearest(query, vectors, site=site, k=self.k, normalise=self.normalise, other_sentences=every)
            found.append(hits.assign(layer=site.layer, sublayer=site.sublayer, model=self.info.name))
        return found, [*query.notices, *vectors.notices]

    def _search_sense_space(self, sources: Dataset, pool: Dataset) -> tuple[pd.DataFrame, list[str]]:
        query, vectors = sense_space_vectors(self, sources), sense_space_vectors(self, pool)
        every, (layer, sublayer) = self.among == "words", vectors.sites[0]
        hits = nearest(query, vectors, site=None, k=self.k, normalise=self.normalise, other_sentences=every)
        caution = ["It was not trained to compare different words."] if every else []
        return hits.assign(layer=layer, sublayer=sublayer, model=self.info.name), [*vectors.notices, *caution]

    def _table(self, sources: Dataset, pool: Dataset, sites: list[Site]) -> Result:
        blocks, contextual, static, notes = [], [], [], []
        findings: dict[str, str] = {}
        names = sense_names(self.uses(), characters=_GLOSS_LENGTH)
        views = [replace(self, model=model) for model in self.models_shown]
        for view in sorted(views, key=lambda view: (not view.info.is_static, view.info.depth)):
            static.append(words := view._static_words(sources))
            found = {}
            if self.show == "table" and not view.info.is_static:
                own = self._sites_in(view.info.sites, sites)
                hits, notices = view._search(sources, pool, own)
                found = {f"layer {site.layer} {site.sublayer}": each for site, each in zip(own, hits, strict=True)}
                if self.sense_space and (view.model == self.model or has_sense_space(view)):
                    found[SENSE_SPACE], of_space = view._search_sense_space(sources, pool)
                    notices += of_space
                contextual += [each.assign(kind="contextual") for each in found.values()]
                notes += [self._searched(pool), *notices]
                if len(hits[0]):
                    where = in_words(own[0]) + (f" in {view.info.name}" if len(views) > 1 else "")
                    said = finding(hits[0], pool.uses, self._grouped_by, names) if own[0].layer else _BEFORE_CONTEXT
                    findings[view.model] = f"at {where}, {said}"
                    notes += chance_notes(pool.uses, names) if self.among == "uses" else []
                if view.info.depth != self.info.depth and not self.info.is_static:
                    notes.append(self._depth_note(view, sites))
            rows = {query: list(near["word"]) for query, near in words.groupby("query", sort=False)}
            blocks.append(ModelRows(view.info.name, rows, found))
        table = pd.concat([*contextual, *static], ignore_index=True)
        table = table.reindex(columns=[*_COLUMNS, *table.filter(["parts"])])
        said = "".join(f"; {findings[model]}" for model in self.models_shown if model in findings)
        return Result(
            title="Nearest neighbours",
            summary=f"{_STATIC_SUMMARY}{said or ', whatever the sense'}.",
            table=table.astype(dict.fromkeys(["start", "end", "layer"], "Int64")),
            typeset=play_table(blocks, sources.uses, self.sense_styles(self.uses()), names),
            notes=tuple(dict.fromkeys(notes)),
        )

    def _static_words(self, sources: Dataset) -> pd.DataFrame:
        """The neighbours of each form as written. Forms that the model does not tell apart are listed once."""
        rows: dict[tuple[str, ...], pd.DataFrame] = {}
        for word in sorted(dict.fromkeys(sources.forms), key=str.islower, reverse=True):
            near = static_neighbours(self.model, word, _STATIC_WORDS, among=self.whole._vocabulary())
            rows.setdefault((word.casefold(), *near["word"]), near.assign(query=word, rank=near.index + 1))
        return pd.concat(rows.values(), ignore_index=True).assign(kind="static", model=self.info.name)

    def _vocabulary(self) -> Iterator[str]:
        """The candidates for a model that spells its words and has no table of them. Others never list them."""
        yield from _words_in(self._pool())

    def _sites_in(self, offered: list[Site], sites: list[Site]) -> list[Site]:
        if self.info.is_static:
            return [default_site(offered)]
        return list(dict.fromkeys(counterpart(site, self.info.depth, offered) for site in sites))

    @property
    def _grouped_by(self) -> str:
        return "word" if self.among == "words" else "sense"

    def _depth_note(self, other: "NeighboursView", sites: list[Site]) -> str:
        matched = (f"{counterpart(site, self.info.depth, other.info.sites).layer} for {site.layer}" for site in sites)
        return (
            f"{other.info.name} has {other.info.depth} layers to {self.info.name}’s {self.info.depth}, so it is read "
            f"at the same share of its depth: layer {', '.join(dict.fromkeys(matched))}."
        )

    def _searched(self, pool: Dataset) -> str:
        measure = "Likeness (cosine)" + ("" if self.normalise == "none" else f" of {self.normalise}d vectors")
        if self.among == "uses":
            return f"{measure} in the full space, among {counted(len(pool), 'use')}; no source is its own neighbour."
        return (
            f"{measure} in the full space, among {len(pool):,} words of {pool.uses['sentence'].nunique():,} sentences "
            f"(a seeded sample beyond {MOST_WORDS_SEARCHED:,} words), outside the source's own sentence."
        )

    def _by_layer(self, sources: Dataset, pool: Dataset, site: Site) -> Result:
        sublayer = site.sublayer if site.layer else "output"
        # Before any context all uses of a form tie, and their order there would mean nothing.
        sites = [each for each in sites_along(self.info.sites, sublayer) if each.layer]
        found, _ = self._search(sources, pool, sites)
        hits = pd.concat(found, ignore_index=True)
        if len(sites) < 2 or hits.empty:
            raise CtxvizError("Following neighbours through the layers takes a model of several, and two uses or more.")
        names = sense_names(self.uses(), characters=_GLOSS_LENGTH)
        groups = hits["sense"].map(names)
        styles = {names[sense]: style for sense, style in self.sense_styles(self.uses()).items() if sense in names}
        if self.among == "words":
            frequent = hits["word"].value_counts().index[:8]
            groups, styles = hits["word"].where(hits["word"].isin(frequent), "other words"), category_styles(frequent)
        members = [set(zip(each["query"], each["id"], strict=True)) for each in found]
        fresh = [len(now - before) / len(now) for before, now in pairwise(members)]
        others = [describe(model).name for model in self.models_shown[1:]]
        lines = {
            use.id: marked(use.sentence, use.start, use.end, getattr(use, "parts", None), context=45)
            for use in sources.uses.itertuples()
        }
        return Result(
            title=f"Neighbours from layer to layer, at {sublayer}",
            summary="Each marker is a neighbour, and a line follows it while it stays among the nearest: "
            f"{replacement_finding({site.layer: share for site, share in zip(sites[1:], fresh, strict=True)})}.",
            notes=(f"This follows {self.info.name} alone, not {' or '.join(others)}.",) * bool(others),
            table=hits,
            figure=ranks_figure(hits.assign(group=groups.astype(object)), lines, styles),
        )


def about_its_targets(view: NeighboursView) -> NeighboursView:
    """On a page, typed sentences search among the uses of their own targets, whichever word is picked."""
    known = {form.casefold() for form in view.uses().forms}
    words: list[str] = []
    for form in dict.fromkeys(form.casefold() for form in typed_uses(view.sentence).forms):
        with suppress(CtxvizError):  # the data has no such word
            words += view.word if form in known else replace(view, word=(form,)).uses().uses["word"].unique().tolist()
    if words or view.among == "words":
        return replace(view, word=tuple(dict.fromkeys(words)) or view.word)
    return replace(view, show="static")


@lru_cache(maxsize=4)
def _stages_of_words(sentences: tuple[str, ...], labelled: Dataset, seed: int) -> Stages:
    return Stages.by_sentence(_words_with_senses(sentences, labelled), seed)


def _words_with_senses(sentences: tuple[str, ...], labelled: Dataset) -> Dataset:
    words = every_word(sentences, most=MOST_WORDS_SEARCHED)
    if not labelled.has_senses:
        return words
    span = ["sentence", "start", "end"]
    return Dataset.build(words.uses.merge(labelled.uses[[*span, "sense"]].drop_duplicates(span), on=span, how="left"))


@lru_cache(maxsize=8)
def _words_in(data: Dataset) -> tuple[str, ...]:
    return tuple(every_word(data.uses["sentence"].unique(), most=MOST_WORDS_SEARCHED).uses["word"].unique())
