"""Compare's section on sub-layers: the effect of patching each layer's attention and feed-forward part."""

import pandas as pd

from ctxviz.analysis.patching import parts_frame, parts_in
from ctxviz.analysis.places import MOST_NAMED, places_that_matter
from ctxviz.analysis.senses.space import SenseSpace
from ctxviz.figures.model_diagram import model_diagram
from ctxviz.models.parts import sublayer_parts
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.site_wording import listed


def sublayers(comparison: Comparison) -> Result:
    tracer, info, (one, other) = comparison.tracer, comparison.info, comparison.letters
    if tracer.identical:
        table = parts_frame(sublayer_parts(info)).assign(effect=float("nan"))
        summary = f"There is nothing to locate: {comparison.why_identical}."
        notes = []
    else:
        table = tracer.sublayers()
        summary = _summary(comparison, table)
        notes = [
            f"{one} is run with one part at its target replaced by {other}’s (patching). A bar is the share of the way "
            f"to {other} that the target’s last output then moves. Parts build on each other, so the shares do not "
            "add up to 100%. Two uses of one sense give bars too, often in the same layers."
        ]
        if comparison.space:
            notes.append(sense_effect_note(comparison.space))
    return Result(
        title=_title(comparison, table),
        summary=summary,
        table=table,
        figure=model_diagram(table, comparison.site, faded=comparison.verdict == "one sense"),
        notes=tuple(notes),
        sentences=comparison.lines(),
    )


def sense_effect_note(space: SenseSpace) -> str:
    layers = listed([str(layer) for layer in sorted({site.layer for site in space.sites})])
    return (
        f"A diamond, the effect on sense, is that share in the sense space. The space reads layers {layers}, which "
        "favours early parts: a late one can move only some of what it reads."
    )


def _title(comparison: Comparison, table: pd.DataFrame) -> str:
    """Only a place that stands out in the sense space is a place of meaning."""
    if comparison.verdict != "two senses":
        return f"What each part does to {comparison.word}"
    if "sense_effect" in table and places_that_matter(table.assign(effect=table["sense_effect"])):
        return f"Where {comparison.word} takes on its meaning"
    return f"Where the two uses of {comparison.word} part"


def _summary(comparison: Comparison, table: pd.DataFrame) -> str:
    if comparison.verdict == "one sense":
        return (
            "The two read as one sense, so there is no place where their senses part. The bars show only how their "
            "contexts differ."
        )
    if "sense_effect" not in table:
        return comparison.caveat + _finding(comparison, table, "effect", "Its vector")
    # Any two contexts move the vector at much the same places, so only the sense space speaks for the sense.
    sense = _finding(comparison, table, "sense_effect", "Its sense")
    return f"{comparison.caveat}{sense} {_finding(comparison, table, 'effect', 'Its whole vector')}"


def _finding(comparison: Comparison, table: pd.DataFrame, measure: str, subject: str) -> str:
    """A sentence on the places that stand out in the column `measure`."""
    (one, other), parts, effects = comparison.letters, parts_in(table), table[measure]
    rows, lead = places_that_matter(table.assign(effect=effects)), effects.idxmax()
    if not rows:
        return (
            f"{subject} has no one place: the work is spread out, and no part moves {one} more than "
            f"{effects.max():z.0%} of the way to {other}."
        )
    together = comparison.tracer.effects([tuple(parts[row] for row in rows)])[measure][0]
    if len(rows) > MOST_NAMED:
        first, last = parts[min(rows)].layer, parts[max(rows)].layer
        places = f"layers {first} to {last}" + (f", led by {parts[lead]} ({effects[lead]:.0%})" if lead in rows else "")
    else:
        places = listed([str(parts[row]) for row in rows])
    return (
        f"{subject} moves most in {places}: swapping {'them together' if len(rows) > 1 else 'it'} for {other}’s "
        f"takes {one} {together:z.0%} of the way to {other}."
    )
