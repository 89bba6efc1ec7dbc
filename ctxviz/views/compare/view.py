"""Compare as a view, and as the commands `ctxviz compare` and `ctxviz trace`."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Literal

from ctxviz.analysis.senses.verdict import compare, pair_scorer
from ctxviz.data.marks import with_marks
from ctxviz.data.names import STARTER
from ctxviz.models.sites import check_sublayers
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Command, NavigationEntry, Result, option
from ctxviz.views.compare import heads, hiding, lens, neurons, paths, similarity, sublayers
from ctxviz.views.compare.band import own_sample
from ctxviz.views.compare.comparison import Comparison, uses_of_targets
from ctxviz.views.compare.options import CompareOptions, Section
from ctxviz.views.data_view import DataNeeded
from ctxviz.views.influence import Influence
from ctxviz.views.neighbours import NeighboursView, about_its_targets
from ctxviz.views.typed import LETTERS, examples, is_marked

_SECTIONS: dict[Section, Callable[[Comparison], Result]] = {
    "verdict": similarity.verdict,
    "similarity": similarity.similarity,
    "sublayers": sublayers.sublayers,
    "heads": heads.heads,
    "head": heads.head,
    "neurons": neurons.neurons,
    "words": hiding.words,
    "lens": lens.lens,
    "paths": paths.paths,
}
_AT_THE_SITE = ("neurons", "words")
_SECOND_HELP = "A second [[marked]] sentence, if SOURCE is the first."


@dataclass(frozen=True, kw_only=True)
class CompareView(CompareOptions):
    """Runs the section of the Compare page that `show` names, on two or more sentences with marked targets."""

    kind = "compare"
    page = ""
    navigation = NavigationEntry("Compare", 10, "Do two uses of a word have one sense, and where do they part?")
    recomputable = True

    @property
    def data_needed(self) -> DataNeeded:
        if self.show == "neurons" and uses_of_targets(self) is None:
            return "source"
        if self.sentence and self.show in ("similarity", "verdict") and own_sample(self):
            return "source"  # for its band: a talk file then holds the picture, and none of the data's sentences
        return "selection" if not self.sentence or self.show in ("neurons", "neighbours") else "nothing"

    def run(self) -> Result:
        if self.show == "neighbours":
            return about_its_targets(self.neighbours()).run()
        if self.show == "words" and self.explain:
            return self.influence().run()
        comparison = Comparison(self)
        site = [f"site {comparison.site}"] * (self.show in _AT_THE_SITE)
        return replace(_SECTIONS[self.show](comparison), caption=" · ".join([self.model_in_caption(), *site]))

    def neighbours(self) -> NeighboursView:
        """Of the chosen pair, or of all the sentences."""
        sentences = self.sentence or examples(self.uses())
        chosen = [text for letter, text in zip(LETTERS, sentences, strict=False) if letter in (self.pair or LETTERS)]
        return self.turned_into(NeighboursView, sentence=tuple(chosen), site=(self.site,) if self.site else (), k=3)

    def influence(self) -> Influence:
        """Hidden words scored by any movement, which needs no second sentence."""
        sentences, sites = self.sentence or examples(self.uses()), (self.site,) if self.site else ()
        return self.turned_into(Influence, sentence=sentences, explain=self.explain, site=sites, sublayer=self.sublayer)


@dataclass(frozen=True, kw_only=True)
class CompareCommandView(CompareView):
    """`ctxviz compare`, which also takes its sentences as arguments, and scores all the pairs of a dataset."""

    commands = (
        Command(
            "compare",
            "Give the chance that two uses have one sense: for two [[marked]] sentences, or for the pairs of SOURCE. "
            "--show gives the other sections of Compare.",
            preset={"show": "verdict"},
        ),
    )

    second: str = option("", _SECOND_HELP, argument="SENTENCE")

    def run_command(self, *, table_only: bool) -> Result:
        view = self.with_arguments_as_sentences()
        if view.sentence or view.show != "verdict" or not table_only:
            check_sublayers(filter(None, (*view.sublayer, view.highlight)), view.info.sites)
            result = view.run()
            return replace(result, notes=(result.summary, *result.notes))
        vectors = view.vectors_of(view.uses())
        notes = filter(None, (pair_scorer(vectors).note, *vectors.notices, *view.sample_note(vectors.data)))
        return Result(title="The chance of one sense", summary="", table=compare(vectors), notes=tuple(notes))

    def with_arguments_as_sentences(self) -> CompareView:
        view = CompareView(**{field.name: getattr(self, field.name) for field in fields(CompareView)})
        if is_marked(self.data):
            return replace(view, data=STARTER, sentence=(self.data, *filter(None, [self.second]), *self.sentence))
        if self.second:
            raise CtxvizError("Give one source, or two sentences that each have a target marked [[like this]].")
        return view


@dataclass(frozen=True, kw_only=True)
class TraceCommandView(CompareCommandView):
    """`ctxviz trace`: the table of `ctxviz.trace`, or its figure."""

    commands = (
        Command(
            "trace",
            "Find where two uses part, by patching each head or sub-layer of the first with the second's. "
            "Give two [[marked]] sentences, or a SOURCE of two uses.",
            without=("show", "site", "sublayer", "highlight", "explain", "head", "planes", "exact", "precision"),
        ),
    )

    by: Literal["head", "sublayer"] = option("head", "What is patched at a time.")

    def traced(self) -> CompareView:
        """With the two sentences that are traced."""
        view = replace(
            self.with_arguments_as_sentences(), show="heads" if self.by == "head" else "sublayers", exact=True
        )
        if view.sentence:
            return view
        data = view.uses()
        both = data.uses.filter(["sentence", "start", "end", "parts"]).itertuples(index=False)
        return replace(view, sentence=tuple(with_marks(*use) for use in both) if len(data) == 2 else examples(data))

    def run_command(self, *, table_only: bool) -> Result:
        view, chosen = self.traced(), []
        if not self.with_arguments_as_sentences().sentence and (count := len(view.uses())) > 2:
            chosen = [f"Of {count:,} uses, these two are traced: {' | '.join(view.sentence)}"]
        Comparison(view).tracer.check_distinct()
        result = view.run()
        notes = (*chosen, result.summary, *result.notes)
        return replace(result, table=result.table.drop(columns="exact", errors="ignore"), notes=notes)
