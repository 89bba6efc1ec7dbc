"""Compare's occlusion section: hides each context word, and measures how far the target moves toward the other use."""

import numpy as np
import pandas as pd

from ctxviz.analysis.patching import coincide, movement
from ctxviz.analysis.probes.influence import influence
from ctxviz.figures.word_bars import WordBars, word_bars_figure
from ctxviz.models.sites import Site, in_words
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.influence import at_site, hide_words
from ctxviz.views.typed import LETTERS

_LEAST_NAMED = 0.02  # of the way


def words(comparison: Comparison) -> Result:
    info, site, rows = comparison.info, comparison.site, sorted(comparison.rows)
    notes = [info.hiding]
    tables = {row: _table(comparison, row, other, notes) for row, other in (rows, rows[::-1])}
    tables = {row: table for row, table in tables.items() if len(table)}
    if not tables:
        raise CtxvizError("There is no word to hide besides the targets. Give them some context.")
    panels = []
    for row, table in tables.items():
        target, shown = comparison.targets[row], at_site(table, site)
        shown = shown.assign(bar=shown["toward"].fillna(0))
        if "sense_toward" in shown:
            shown = shown.assign(mark=shown["sense_toward"])
        itself = pd.DataFrame({"word": [comparison.data.forms[row]], "start": [target.start]})
        panels.append(WordBars(row, pd.concat([shown, itself]).sort_values("start"), target.start))
    if info.left_to_right:
        notes.append(f"{info.name} reads left to right, so no word after the target can move it.")
    at_the_site = f"the other sentence’s vector at {in_words(site)}: {_first_words(panels, 'bar')}."
    # At a site, a neighbouring function word often outranks the cue to the sense, so the sense space comes first.
    in_space = f"the other sense: {_first_words(panels, 'mark')}. Toward " if comparison.space else ""
    summary = f"{comparison.caveat}Hiding these words moves the target furthest toward {in_space}{at_the_site}"
    shares = pd.concat(panel.words for panel in panels).filter(["bar", "mark"])
    named = bool((shares >= _LEAST_NAMED).any(axis=None))
    if comparison.verdict == "identical":
        summary = f"There is no other reading to move toward: {comparison.why_identical}."
    elif not site.layer:
        summary = "Layer 0 comes before any context, so no word moves it. Choose a later site."
    elif not named:
        summary = (
            f"{comparison.caveat}At {in_words(site)}, hiding any one word moves neither target even "
            f"{_LEAST_NAMED:.0%} of the way to the other."
        )
    decisive = comparison.verdict == "two senses" and named and site.layer
    return Result(
        title="Which words decide it" if decisive else "What each context word does",
        summary=summary,
        table=pd.concat(tables.values(), ignore_index=True),
        figure=word_bars_figure(
            panels, bar_name=f"toward the other, at {in_words(site)}", mark_name="in the sense space"
        ),
        notes=tuple(dict.fromkeys(notes)),
    )


def _first_words(panels: list[WordBars], column: str) -> str:
    findings = []
    for panel in panels:
        first = panel.words[panel.words[column] >= _LEAST_NAMED].nlargest(2, column)
        named = [f"“{word}” ({share:.0%})" for word, share in zip(first["word"], first[column], strict=True)]
        findings.append(f"in {LETTERS[panel.number]}, {' and '.join(named) or 'no single word'}")
    return "; ".join(findings)


def _table(comparison: Comparison, row: int, other: int, notes: list[str]) -> pd.DataFrame:
    """A row for each hidden word at each site: the columns of `influence`, `toward` and perhaps `sense_toward`."""
    sentence, start, end, _, later_parts = comparison.targets[row]
    if not (hidden := hide_words(comparison.view, sentence, ((start, end), *later_parts), notes)):
        return pd.DataFrame()
    spans, found = hidden

    def toward(site: Site) -> np.ndarray:
        own, goal = found.base[site], comparison.vectors[site][other]
        return np.full(len(spans), np.nan) if coincide(own, goal) else movement(found.hidden[site], own, goal)

    table = influence(sentence, spans, found.base, found.hidden)
    table = table.assign(id=LETTERS[row], toward=np.stack([toward(site) for site in found.base], axis=1).ravel())
    if space := comparison.space:
        moved = movement(space.embed(found.hidden), *space.embed(comparison.vectors)[[row, other]])
        table = table.assign(sense_toward=moved.repeat(len(found.base)))
    return table[["id", *table.columns.drop("id")]]
