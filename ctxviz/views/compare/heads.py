"""Compare's sections on attention heads: the effect of patching each, and the words that one of them draws on."""

import re

import pandas as pd

from ctxviz.analysis.patching import CHECKED_HEADS, parts_frame, parts_in
from ctxviz.extraction.head_sources import head_sources
from ctxviz.figures.head_grid import head_grid
from ctxviz.figures.word_bars import WordBars, word_bars_figure
from ctxviz.models.parts import Part, head_parts
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.site_wording import listed
from ctxviz.views.typed import LETTERS

_NAMED = 3
_LEAST_NAMED = 0.005  # of the way; less would read as 0%
_BESIDE_THE_FIRST = 0.5  # a word is named if it adds this share of what the first does
_QUIET = 0.35  # of what the head adds in the other sentence


def heads(comparison: Comparison) -> Result:
    table, (one, other) = _effects(comparison), comparison.letters
    notes = []
    if comparison.tracer.identical:
        summary = f"No head tells the two apart: {comparison.why_identical}."
    elif comparison.verdict == "one sense":
        summary = f"{comparison.caveat}No head is named, since there are no senses to tell apart."
    elif (strongest := _strongest(table[table["exact"]], "effect")).empty:
        summary = f"{comparison.caveat}No head by itself moves {one} even 1% of the way to {other}.{_on_sense(table)}"
    else:
        together = comparison.tracer.effects([tuple(parts_in(strongest))])["effect"][0]
        summary = (
            f"{comparison.caveat}Of {len(table)} heads, those that move {one} furthest toward {other} are "
            f"{_with_shares(strongest, 'effect')}. Together they move it {together:z.0%} of the way."
            f"{_on_sense(table)}"
        )
    if not comparison.tracer.identical:
        notes.append(f"A cell is the effect of swapping one head for {other}’s (patching); 11.8 is head 8 of layer 11.")
        if not table["exact"].all():
            notes.append(
                f"Patching every head would be slow here, so effects are estimated from gradients. The {CHECKED_HEADS} "
                "largest, marked with dots, were then patched exactly."
            )
    return Result(
        title="Through which heads" if comparison.verdict == "two senses" else "What each head does",
        summary=summary,
        table=table,
        figure=head_grid(table, chosen_head(comparison), comparison.site.layer),
        notes=tuple(notes),
        sentences=comparison.lines(),
    )


def head(comparison: Comparison) -> Result:
    part, tables, panels, findings = chosen_head(comparison), [], [], []
    found = {
        row: head_sources(comparison.request, comparison.targets[row], part.layer, part.head)
        for row in sorted(comparison.rows)
    }
    largest = max(1e-30, *(words["added"].sum() for words in found.values()))
    for row, words in found.items():
        letter, start = LETTERS[row], comparison.targets[row].start
        tables.append(words.assign(id=letter, layer=part.layer, head=part.head)[["id", "layer", "head", *words]])
        panels.append(WordBars(row, words.assign(bar=words["added"] / largest, mark=words["attention"]), start))
        findings.append(f"in {letter} it {draws_on(words, start, largest)}")
    notes = [
        "What a word adds is its attention times the length of its value after the output projection, as a share of "
        "the larger of the two sentences’ totals."
    ]
    if comparison.info.left_to_right:
        notes.append(f"{comparison.info.name} reads left to right, so no head sees a word after the target.")
    return Result(
        title=f"What head {part.name} draws on",
        summary=f"I{'; '.join(findings)[1:]}.{_own_effect(comparison, part)}",
        table=pd.concat(tables, ignore_index=True),
        figure=word_bars_figure(panels, bar_name="what the word adds", mark_name="raw attention"),
        notes=tuple(notes),
    )


def draws_on(words: pd.DataFrame, target_start: int, largest_total: float) -> str:
    """From a table of `head_sources`."""
    if words["added"].sum() < _QUIET * largest_total:
        return "adds little"
    first = words[words["added"] >= _BESIDE_THE_FIRST * words["added"].max()].sort_values("added", ascending=False)
    if len(first) > _NAMED:
        return f"draws on {len(first)} words much alike"
    names = [
        "the target itself" if is_target else f"“{word}”"
        for word, is_target in zip(first["word"], first["start"].fillna(-1) == target_start, strict=True)
    ]
    return f"draws most on {listed(names)}"


def _strongest(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    return table[table[measure] > _LEAST_NAMED].nlargest(_NAMED, measure)


def _on_sense(table: pd.DataFrame) -> str:
    if "sense_effect" not in table or (strongest := _strongest(table, "sense_effect")).empty:
        return ""
    among = "" if table["exact"].all() else ", of those patched exactly,"
    return f" The heads that move its sense most{among} are {_with_shares(strongest, 'sense_effect')}."


def _with_shares(rows: pd.DataFrame, measure: str) -> str:
    return listed([f"{part.name} ({share:z.0%})" for part, share in zip(parts_in(rows), rows[measure], strict=True)])


def _own_effect(comparison: Comparison, part: Part) -> str:
    """The bars fill their panel for any head, so the summary says how much this one matters."""
    if comparison.tracer.identical:
        return ""
    (one, other), effect = comparison.letters, comparison.tracer.effects([(part,)])["effect"][0]
    way = f"{-effect:.1%} away from" if round(effect, 3) < 0 else f"{effect:z.1%} of the way to"
    return f" Patching this head moves {one} {way} {other}."


def chosen_head(comparison: Comparison) -> Part:
    """The view's head, or else the one with the largest effect."""
    info, text = comparison.info, comparison.view.head
    if not text or not info.heads:
        table = _effects(comparison)
        exact = table[table["exact"]]
        return parts_in(exact.nlargest(1, "effect") if len(exact) else table)[0]
    match = re.fullmatch(r"([0-9]{1,4})[.:]([0-9]{1,4})", text.strip())
    if not match or (part := Part(int(match[1]), "attention", int(match[2]))) not in head_parts(info):
        raise CtxvizError(f"{info.name} has no head {text!r}. Write LAYER.HEAD, from 1.1 to {info.depth}.{info.heads}.")
    return part


def _effects(comparison: Comparison) -> pd.DataFrame:
    tracer = comparison.tracer
    if tracer.identical:
        return parts_frame(head_parts(comparison.info)).assign(effect=float("nan"), exact=False)
    return tracer.heads().assign(exact=True) if comparison.view.exact else tracer.quick_heads()
