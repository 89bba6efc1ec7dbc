"""Occlusion as a view: each context word is hidden in turn, and scored by how far the target's vector moves."""

from dataclasses import dataclass, replace

import pandas as pd

from ctxviz.analysis.probes.influence import influence
from ctxviz.data.marks import Span, parse_marked
from ctxviz.data.parts import spans_of, written_form
from ctxviz.data.tokens import word_spans
from ctxviz.extraction.masking import OccludedVectors, hide_each
from ctxviz.figures.influence import influence_figure
from ctxviz.models.sites import Site, check_sublayers, default_sublayers, find_site, find_sites, in_words, sublayers_of
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.progress import task
from ctxviz.views.base import Command, Result, option
from ctxviz.views.data_view import WORD_OR_DATA, DataNeeded, DataView, ModelView
from ctxviz.views.typed import typed_uses

MOST_USES = 200
MOST_WORDS = 100  # of one sentence, each of which costs a pass through the model
_LEAST_NAMED = 0.0005  # a smaller distance would read as 0.000


@dataclass(frozen=True, kw_only=True)
class Influence(DataView):
    """The table has every site of every use explained; the figure and the summary are of the first use."""

    kind = "influence"
    page = ""
    commands = (
        Command("influence", "Measure how far hiding each word moves the target. SOURCE may be a [[marked]] sentence."),
    )
    recomputable = True

    sentence: tuple[str, ...] = option(
        (), "A sentence with its target marked [[like this]], in place of SOURCE.", reset_by=WORD_OR_DATA
    )
    explain: str = option("", "The id of the one use to explain; sentences are A, B and so on.")
    site: tuple[Site, ...] = option((), "A site to report; repeat for several. Without it, every site.", follows=True)
    sublayer: tuple[str, ...] = option((), "A sub-layer to draw; repeat for several.")

    @property
    def data_needed(self) -> DataNeeded:
        return "nothing" if self.sentence else "selection"

    def run(self) -> Result:
        info = self.info
        if info.is_static:
            raise CtxvizError(f"{info.name} gives a word one vector whatever its context. Choose another model.")
        site = find_site(self.site[0] if self.site else None, info.sites)
        uses, tables, notes = self.explained(), [], [info.hiding]
        with task("Hiding each word in turn", len(uses)) as advance:
            for use in uses.itertuples():
                if (table := self._table_of(use.sentence, spans_of(use._asdict()), notes)) is not None:
                    tables.append((use, table))
                advance(1)
        if not tables:
            raise CtxvizError("There is no word to hide besides the target. Give it some context.")
        if len(tables) < len(uses):
            notes.append(f"{len(uses) - len(tables)} of {len(uses)} uses have no other word to hide.")
        if info.left_to_right:
            notes.append(f"{info.name} reads left to right, so no word after the target can move it.")
        use, first = tables[0]
        if len(tables) > 1:
            notes.append(f"The figure is of the first of {len(tables)} uses; the table has them all.")
        target = written_form(use.sentence, spans_of(use._asdict()))
        wanted = {*(self.sublayer or default_sublayers(info.sites)), site.sublayer}
        drawn = [sublayer for sublayer in sublayers_of(info.sites) if sublayer in wanted]
        return Result(
            title="Which word does it, and where",
            summary=f"The stronger the colour, the further “{target}” moves (1 − cosine) "
            "when that word is hidden. " + _finding(first, site),
            table=pd.concat([table.assign(id=use.id)[["id", *table]] for use, table in tables], ignore_index=True),
            figure=influence_figure(first, (target, use.start), drawn or sublayers_of(info.sites), site),
            notes=(*dict.fromkeys(notes), "Each sub-layer has its own colour scale.", *info.notices),
            caption=f"{self.model_in_caption()} · site {site}",
        )

    def with_argument_as_sentence(self) -> "Influence":
        is_sentence = bool(parse_marked(self.data)[1])
        return replace(self, data="starter", sentence=(self.data, *self.sentence)) if is_sentence else self

    def run_command(self, *, table_only: bool) -> Result:
        view = self.with_argument_as_sentence()
        check_sublayers(view.sublayer, view.info.sites)
        sites = find_sites(view.site, view.info.sites)
        result = view.run()
        if not sites:
            return result
        asked_for = pd.MultiIndex.from_frame(result.table[["layer", "sublayer"]]).isin(sites)
        return replace(result, table=result.table[asked_for])

    def explained(self) -> pd.DataFrame:
        uses = (typed_uses(self.sentence) if self.sentence else self.uses()).uses
        if self.explain:
            if self.explain not in set(uses["id"]):
                raise CtxvizError(f"No use here has the id {self.explain!r}. {suggest(self.explain, uses['id'])}")
            return uses[uses["id"] == self.explain]
        if len(uses) > MOST_USES:
            raise CtxvizError(
                f"Influence runs the model once for every word, so it takes at most {MOST_USES} uses, not "
                f"{len(uses):,}. Give a --sentence, or choose fewer with --word and --limit."
            )
        return uses

    def _table_of(self, sentence: str, parts: tuple[Span, ...], notes: list[str]) -> pd.DataFrame | None:
        if not (hidden := hide_words(self, sentence, parts, notes)):
            return None
        spans, found = hidden
        return influence(sentence, spans, found.base, found.hidden)


def hide_words(
    view: ModelView, sentence: str, parts: tuple[Span, ...], notes: list[str]
) -> tuple[list[Span], OccludedVectors] | None:
    """The words around a target, and its vectors with each hidden in turn. None if it has no words around it."""
    (start, end), later = parts[0], parts[1:]
    if not (spans := [span for span in words_to_hide(sentence, start, end, notes) if span not in later]):
        return None
    return spans, hide_each(
        sentence, start, end, spans, later_parts=later, model=view.model, pooling=view.pooling, precision=view.precision
    )


def words_to_hide(sentence: str, start: int, end: int, notes: list[str]) -> list[Span]:
    """The words around the target. Where they are too many, that is added to `notes`."""
    spans = [span for span in word_spans(sentence) if span[1] <= start or span[0] >= end]
    if len(spans) > MOST_WORDS:
        notes.append(f"In a longer sentence, only the {MOST_WORDS} words nearest the target are hidden.")
        return sorted(sorted(spans, key=lambda span: max(start - span[1], span[0] - end))[:MOST_WORDS])
    return spans


def at_site(table: pd.DataFrame, site: Site) -> pd.DataFrame:
    return table[(table["layer"] == site.layer) & (table["sublayer"] == site.sublayer)]


def _finding(table: pd.DataFrame, site: Site) -> str:
    strongest = at_site(table, site).nlargest(2, "distance")
    named = [f"“{row.word}” ({row.distance:.3f})" for row in strongest.itertuples() if row.distance > _LEAST_NAMED]
    finding = f"it depends most on {', then '.join(named)}" if named else "no word moves it by as much as 0.001"
    return f"At {in_words(site)} {finding}."
