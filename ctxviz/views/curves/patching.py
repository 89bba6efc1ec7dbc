"""Curves' Patching section: mean effects over a sample of cross-sense pairs, beside two controls."""

import numpy as np
import pandas as pd

from ctxviz.analysis import statistics
from ctxviz.analysis.estimates import Estimate, Observations
from ctxviz.analysis.patching import parts_frame
from ctxviz.analysis.patching_sample import TracedPairs, trace_sample
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.patching import why_no_parts
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.figures.curves import Curve, CurvePanel
from ctxviz.figures.patching import patching_figure
from ctxviz.figures.theme import UNLABELLED, Style, sublayer_style
from ctxviz.models.parts import PART_NAMES, Part, sublayer_parts
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.site_wording import listed

MOST_PAIRS = 500
_MOST_NAMED = 4
_CROSS, _SAME = "cross-sense", "same-sense"
_ALIKE = 0.8  # the correlation from which two profiles are called alike


def patching(view: CurvesOptions) -> Result:
    """The table has a row for each kind of pair and each part, sum of parts or group of heads."""
    info, data = view.info, view.uses()
    if problem := why_no_parts(info):
        raise CtxvizError(problem)
    if not 1 <= view.pairs <= MOST_PAIRS:
        raise CtxvizError(
            f"Patching takes at most {MOST_PAIRS} pairs of each kind, and a few at least, not {view.pairs}."
        )
    request = ExtractionRequest.checked(view.model, None, view.pooling)
    traced = trace_sample(request, data, view.pairs, view.seed, find_space(info, view.pooling))
    parts, effects = sublayer_parts(info), traced.sublayers["effect"]
    means = {kind: _mean(traced, data, effects, kind) for kind in _kinds(traced)}
    on_sense = (
        _mean(traced, data, traced.sublayers["sense_effect"], _CROSS) if "sense_effect" in traced.sublayers else None
    )
    table = pd.concat([_table(traced, data, parts, kind) for kind in means], ignore_index=True)
    count = int((traced.pairs.same == 0).sum())
    return Result(
        title="Where uses part, found by swapping (patching)",
        summary=_summary(parts, means, on_sense, table, count, traced.group_size),
        table=table,
        figure=patching_figure(
            _panels(parts, means, on_sense), _groups(table), f"{counted(traced.group_size, 'head')} together"
        ),
        notes=(
            *_notes(traced, means[_CROSS], table),
            *[f"Only {info.name} is patched."] * (len(view.models_shown) > 1),
        ),
        caption=f"{len(traced.pairs)} pairs patched",
    )


def _kinds(traced: TracedPairs) -> list[str]:
    return [_CROSS, *[_SAME] * bool((traced.pairs.same == 1).any())]


def _mean(traced: TracedPairs, data: Dataset, values: np.ndarray, kind: str) -> Estimate:
    """`values` has shape (pairs, measures)."""
    pairs, words = traced.pairs, data.uses["word"].to_numpy(object)
    observed = Observations(statistics.mean, values.T, pairs.same, pairs.first, pairs.second, words[pairs.first], True)
    return observed.where(pairs.same == (kind == _SAME)).estimate


def _table(traced: TracedPairs, data: Dataset, parts: list[Part], kind: str) -> pd.DataFrame:
    def rows(what: str, places: pd.DataFrame, values: dict[str, np.ndarray]) -> pd.DataFrame:
        for name, each in values.items():
            if name == "effect" or kind == _CROSS:
                places = places.assign(**_mean(traced, data, each, kind).columns(name))
        return places.assign(pairs=kind, patched=what)

    attention = np.array([part.sublayer == "attention" for part in parts], float)
    weights = np.stack([attention, 1 - attention, 2 * attention - 1], axis=1)
    sums = pd.DataFrame({"sublayer": [*PART_NAMES, "attention - activation"]})
    heads, one = traced.head_effects, pd.DataFrame({"sublayer": ["attention"]})
    tables = [
        rows("sublayer", parts_frame(parts), traced.sublayers),
        rows("sum over layers", sums, {name: values @ weights for name, values in traced.sublayers.items()}),
        rows("best heads", one, {"effect": heads[:, :1]}),
        rows("random heads", one, {"effect": heads[:, 1:2]}),
        rows("head", parts_frame(traced.first_heads), {"effect": heads[:, 2:]}),
    ]
    table = pd.concat(tables, ignore_index=True).astype({"layer": "Int64"})
    return table[["pairs", "patched", *table.columns.drop(["pairs", "patched"])]]


def _panels(parts: list[Part], means: dict[str, Estimate], on_sense: Estimate | None) -> list[CurvePanel]:
    panels = []
    for sublayer, name in PART_NAMES.items():
        rows = [row for row, part in enumerate(parts) if part.sublayer == sublayer]
        style, layers = sublayer_style(sublayer), [parts[row].layer for row in rows]
        drawn = [
            (f"{name}, across senses", means[_CROSS], style, "solid"),
            ("effect on sense", on_sense, Style("#8f7ad6", "diamond"), "solid"),
            ("same-sense pairs (control)", means.get(_SAME), UNLABELLED, "dash"),
        ]
        curves = [
            Curve(label, layers, mean.value[rows], look, dash, band=mean.band[:, rows], last=look != style)
            for label, mean, look, dash in drawn
            if mean is not None
        ]
        panels.append(CurvePanel(name.capitalize(), curves))
    return panels


def _groups(table: pd.DataFrame) -> pd.DataFrame:
    labels = {
        (_CROSS, "best heads"): "best, held out",
        (_SAME, "best heads"): "best, same sense",
        (_CROSS, "random heads"): "random",
    }
    rows = table.set_index(["pairs", "patched"]).sort_index()
    groups = [
        rows.loc[[key]].assign(label=label, control=i > 0)
        for i, (key, label) in enumerate(labels.items())
        if key in rows.index
    ]
    return pd.concat(groups)


def _summary(
    parts: list[Part], means: dict[str, Estimate], on_sense: Estimate | None, table: pd.DataFrame, count: int, size: int
) -> str:
    summary = f"Over {count} cross-sense pairs, the effect on the vector is {_largest(parts, means[_CROSS])}"
    if _SAME in means and len(parts) > 2:
        summary += f". {against_control(np.corrcoef(means[_CROSS].value, means[_SAME].value)[0, 1])}"
    if on_sense is not None:
        summary += f". The effect on sense is {_largest(parts, on_sense)}"
    return f"{summary}. {heads_finding(table, size)}"


def heads_finding(table: pd.DataFrame, size: int) -> str:
    """The effect of the best heads, beside both of its controls."""
    best, random = (_across_senses(table, name).iloc[0] for name in ("best heads", "random heads"))
    heads, control = (f"{size} heads together move", "random ones") if size > 1 else ("head moves", "a random one")
    said = f"The best {heads} a held-out pair’s vector {best:z.0%} of the way, and {control} {random:z.0%}."
    by_kind = table[table["patched"] == "best heads"].set_index("pairs")
    if _SAME not in by_kind.index:
        return said
    same = by_kind.loc[_SAME]
    if by_kind.loc[_CROSS]["effect_low"] > same["effect_high"]:
        return f"{said} A same-sense pair moves less with the best, {same['effect']:z.0%}."
    return f"{said} A same-sense pair moves {same['effect']:z.0%} with the best, so this may be context, not sense."


def against_control(correlation: float) -> str:
    """From the correlation, over the parts, of the effects on cross-sense and on same-sense pairs."""
    said = f"The profile of same-sense pairs correlates with that by {correlation:z.2f}"
    return f"{said}, so it may show any change of context, not of sense" if correlation >= _ALIKE else said


def _across_senses(table: pd.DataFrame, patched: str) -> pd.Series:
    return table.loc[(table["pairs"] == _CROSS) & (table["patched"] == patched), "effect"]


def _largest(parts: list[Part], mean: Estimate) -> str:
    tied = sorted(np.flatnonzero(mean.tied()), key=lambda row: -mean.value[row])
    if len(tied) > _MOST_NAMED:
        top = f"{mean.value.max():.0%}"
        return f"not clearly largest anywhere: {len(tied)} of {len(parts)} parts cannot be told from the top ({top})"
    named = [f"{parts[row]} ({mean.value[row]:.0%})" for row in tied]
    return f"largest in {listed(named, 'or')}"


def _notes(traced: TracedPairs, mean: Estimate, table: pd.DataFrame) -> list[str]:
    checked = _across_senses(table, "head")
    first = listed([f"{head.name} ({effect:z.1%})" for head, effect in zip(traced.first_heads, checked, strict=True)])
    about = "words like these" if mean.unit == "words" else "these words"
    notes = [
        "One use is run with a part at its target replaced by the other’s, and the effect is the share of the way to "
        f"the other that its last output moves. Pairs are a seeded sample of uses written alike; "
        f"bands are 95% intervals about {about}.",
        "Heads are ranked by a gradient estimate on one half of the pairs, and patched exactly on the other half. "
        f"Ranked on all pairs and patched alone, the first (as layer.head) are {first}.",
    ]
    if "sense_effect" in traced.sublayers:
        notes.append(
            "The effect on sense is that share in the sense space, which also reads middle layers and so favours "
            "early parts. It has no same-sense control."
        )
    return (
        notes if _SAME in _kinds(traced) else [*notes, "The data has no same-sense pairs, so that control is missing."]
    )
