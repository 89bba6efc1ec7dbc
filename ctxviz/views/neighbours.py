"""Nearest neighbours of a few source sentences: the "play" table, and their change through the layers."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import pandas as pd

from ctxviz.analysis.neighbours import nearest
from ctxviz.analysis.space import Normalise
from ctxviz.data.dataset import Dataset
from ctxviz.data.every_word import every_word
from ctxviz.extraction.static import static_neighbours
from ctxviz.figures.neighbours import ranks_figure
from ctxviz.figures.play_table import Block, play_table
from ctxviz.figures.theme import Style, category_styles
from ctxviz.figures.typeset import marked
from ctxviz.models.sites import EMBEDDING, Site, default_site, find_site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result, option
from ctxviz.views.data_view import DataView
from ctxviz.views.sources import open_source
from ctxviz.views.typed import examples, typed_uses

MOST_WORDS_SEARCHED = 20_000
_STATIC_WORDS = 10
_COLUMNS = ["query", "rank", "id", "word", "sentence", "start", "end", "sense", "similarity"]


@dataclass(frozen=True, kw_only=True)
class NeighboursView(DataView):
    kind = "neighbours"
    page = "neighbours"

    show: Literal["table", "layers", "static"] = option(
        "table", "The table, the change by layer, or the static row."
    )
    sentence: tuple[str, ...] = option(
        (), "A source sentence with its [[target]]. Without any, two from the data."
    )
    site: tuple[Site, ...] = option((), "Where to compare; repeat to set sites side by side.")
    also_model: tuple[str, ...] = option((), "A model that gets a block of its own.")
    k: int = option(5, "How many neighbours a source.")
    among: Literal["uses", "words"] = option(
        "uses", "Search the selected uses, or every word of the data's sentences."
    )
    normalise: Normalise = option("none", "Centre or standardise the vectors first.")

    def run(self) -> Result:
        data = self.uses()
        sentences = self.sentence or examples(data)
        sources = typed_uses(sentences)
        sites = [find_site(site, self.info.sites) for site in dict.fromkeys(self.site or [None])]
        pool = data if self.among == "uses" or self.show == "static" else self._every_word(data)
        result = (
            self._by_layer(sources, pool, sites[0])
            if self.show == "layers"
            else self._table(sources, pool, sites)
        )
        notes = (*result.notes, *self.sample_note(data)) if self.among == "uses" else result.notes
        return replace(result, notes=notes, caption=self.caption(data, *sites))

    def _every_word(self, data: Dataset) -> Dataset:
        return _words_with_senses(
            tuple(open_source(self.data).sentences(MOST_WORDS_SEARCHED // 4, self.seed)), data
        )

    def _search(
        self, sources: Dataset, pool: Dataset, sites: list[Site]
    ) -> tuple[list[pd.DataFrame], list[str]]:
        # All sites of a word's uses serve the other pages too; those of every word would fill the cache.
        query, vectors = (
            self.vectors_of(sources),
            self.vectors_of(pool, sites if self.among == "words" else None),
        )
        found = [
            nearest(query, vectors, site=site, k=self.k, normalise=self.normalise, other_sentences=self.among == "words")
            .assign(layer=site.layer, sublayer=site.sublayer, model=self.info.name)
            for site in sites
        ]
        return found, [*query.notices, *vectors.notices]

    def _table(self, sources: Dataset, pool: Dataset, sites: list[Site]) -> Result:
        blocks, contextual, static, notices = [], [], [], []
        views = [replace(self, model=model) for model in dict.fromkeys([self.model, *self.also_model])]
        for view in sorted(views, key=lambda view: view.info.depth):
            words = view._static_words(sources, pool)
            static += [words.assign(model=view.info.name)]
            rows = {query: list(near["word"]) for query, near in words.groupby("query", sort=False)}
            found = {}
            if view.info.depth and self.show == "table":
                own = list(dict.fromkeys(self._counterpart(site, view.info.sites) for site in sites))
                hits, said = view._search(sources, pool, own)
                found = {
                    f"layer {site.layer} {site.sublayer}": each for site, each in zip(own, hits, strict=True)
                }
                contextual += hits
                notices += said
            blocks.append(Block(view.info.name, rows, found))
        table = pd.concat(
            [*(each.assign(kind="contextual") for each in contextual), *static], ignore_index=True
        )
        table = table.reindex(columns=[*_COLUMNS, "layer", "sublayer", "model", "kind"])
        return Result(
            title="Nearest neighbours",
            reading=self._reading(
                next((hits for hits in contextual if (hits["model"] == self.info.name).all()), None), sources
            ),
            table=table.astype(dict.fromkeys(["start", "end", "layer"], "Int64")),
            typeset=play_table(blocks, sources.uses, self.sense_styles(self.uses())),
            notes=(*[self._searched(pool)] * bool(contextual), *dict.fromkeys(notices)),
        )

    def _static_words(self, sources: Dataset, pool: Dataset) -> pd.DataFrame:
        spelt = list(_vocabulary(pool))
        words = dict.fromkeys(form.casefold() for form in sources.forms)
        rows = [
            static_neighbours(self.model, word, _STATIC_WORDS, among=spelt).assign(
                query=word, rank=lambda t: t.index + 1
            )
            for word in words
        ]
        return pd.concat(rows, ignore_index=True).assign(kind="static")

    def _counterpart(self, site: Site, offered: list[Site]) -> Site:
        """Another model's site at the same relative depth."""
        if not self.info.depth:
            return default_site(offered)
        layer = site.layer / self.info.depth * max(each.layer for each in offered)
        alike = [each for each in offered if each.sublayer == site.sublayer] or [
            each for each in offered if each.sublayer == "output"
        ]
        return min(reversed(alike), key=lambda each: abs(each.layer - layer))

    def _reading(self, hits: pd.DataFrame | None, sources: Dataset) -> str:
        lead = "A static vector has the same neighbours in every sentence"
        if hits is None or hits.empty:
            return f"{lead}, and so mixes all of a word's senses."
        site = f"at layer {hits['layer'].iloc[0]}'s {hits['sublayer'].iloc[0]}"
        column = (
            "sense"
            if self.among == "uses" and hits["sense"].notna().any()
            else "word"
            if self.among == "words"
            else ""
        )
        if not column:
            return f"{lead}; {site} each source finds its own, with cosines up to {hits['similarity'].max():.2f}."
        parts = []
        for query in sources.uses["id"][:3]:
            own = hits.loc[hits["query"] == query, column]
            if len(counts := own.value_counts()):
                parts.append(f"{counts.iloc[0]} of {query}'s {len(own)} nearest are “{counts.index[0]}”")
        return (
            f"{lead}; {site}, {' and '.join(parts)}."
            if parts
            else f"{lead}; {site} each source finds its own."
        )

    def _searched(self, pool: Dataset) -> str:
        how = "" if self.normalise == "none" else f" of {self.normalise}d vectors"
        if self.among == "uses":
            return f"Cosine{how} in the full space, among {len(pool):,} uses; a source is never its own neighbour."
        return (
            f"Cosine{how} in the full space, among {len(pool):,} words of {pool.uses['sentence'].nunique():,} sentences "
            f"(a seeded sample beyond {MOST_WORDS_SEARCHED:,} words), outside the source's own sentence."
        )

    def _by_layer(self, sources: Dataset, pool: Dataset, site: Site) -> Result:
        sublayer = site.sublayer if site.layer else "output"
        sites = [
            each
            for each in self.info.sites
            if each.sublayer == sublayer or (each, sublayer) == (EMBEDDING, "output")
        ]
        found, _ = self._search(sources, pool, sites)
        hits = pd.concat(found, ignore_index=True)
        if len(sites) < 2 or hits.empty:
            raise CtxvizError(
                "Following neighbours through the layers takes a contextual model and at least two uses."
            )
        styles: dict[str, Style]
        if self.among == "words":
            frequent = hits["word"].value_counts().index[:8]
            groups, styles = (
                hits["word"].where(hits["word"].isin(frequent), "other words"),
                category_styles(frequent),
            )
        else:
            groups, styles = hits["sense"], self.sense_styles(pool)
        members = [set(zip(each["query"], each["id"], strict=True)) for each in found]
        fresh = [len(now - before) / len(now) for before, now in pairwise(members)]
        most = max(range(len(fresh)), key=fresh.__getitem__)
        lines = {
            use.id: marked(use.sentence, use.start, use.end, context=45) for use in sources.uses.itertuples()
        }
        return Result(
            title=f"Neighbours from layer to layer, at {sublayer}",
            reading="Each marker is a neighbour, and a line follows it while it stays among the nearest: the most are "
            f"replaced on the way to layer {sites[most + 1].layer} ({fresh[most]:.0%}).",
            table=hits,
            figure=ranks_figure(hits.assign(group=groups.astype(object)), lines, styles),
        )


def about_its_targets(view: NeighboursView) -> NeighboursView:
    """On a page, typed sentences search among the uses of their own targets, whichever word is picked."""
    known = {form.casefold() for form in view.uses().forms}
    words = []
    for form in dict.fromkeys(form.casefold() for form in typed_uses(view.sentence).forms):
        with suppress(CtxvizError):  # the data has no such word
            words += (
                view.word
                if form in known
                else replace(view, word=(form,)).uses().uses["word"].unique().tolist()
            )
    if words or view.among == "words":
        return replace(view, word=tuple(dict.fromkeys(words)) or view.word)
    return replace(view, show="static")


@lru_cache(maxsize=4)
def _words_with_senses(sentences: tuple[str, ...], labelled: Dataset) -> Dataset:
    words = every_word(sentences, most=MOST_WORDS_SEARCHED)
    if not labelled.has_senses:
        return words
    span = ["sentence", "start", "end"]
    return Dataset.build(
        words.uses.merge(labelled.uses[[*span, "sense"]].drop_duplicates(span), on=span, how="left")
    )


@lru_cache(maxsize=8)
def _vocabulary(data: Dataset) -> frozenset[str]:
    """The candidates for a model that spells its words and has no table of them."""
    return frozenset(every_word(data.uses["sentence"].unique(), most=MOST_WORDS_SEARCHED).uses["word"])
