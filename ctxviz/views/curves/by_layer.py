"""The figures of Curves that draw a measure against the layers: overview, senses, steps and ratings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ctxviz.figures.curves import CurvePanel, panels_figure
from ctxviz.figures.theme import GREY, Style
from ctxviz.models.sites import sublayers_of
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.curves.findings import PeakWording, drawn_table, peak_sentences
from ctxviz.views.curves.model_curves import (
    HEIGHTS_NOTE,
    NO_SENSES,
    WESIM_NOTE,
    ModelCurves,
    checked_pairs,
    curve_panel,
    curves_of,
    drawn_sublayers,
    full_table,
    in_model,
    sampling_note,
    sense_pairs,
    static_notes,
    table_of,
)
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.rare_senses import rare_senses_notes
from ctxviz.views.site_wording import listed

_MOST_PANELS = 4
_AUC = PeakWording(
    "Senses are told apart best",
    "No site drawn tells the senses apart clearly better than chance",
    "AUC",
    ", where 0.5 is chance",
)
_STEP = PeakWording("The steps are largest", "")
_RATINGS = PeakWording("They agree best", "No site drawn clearly does", "Spearman’s ρ")


def overview(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    first, sublayers = models[0], drawn_sublayers(view, models[0])
    measures = [measure for measure in view.panel if first.has(measure)] or ["sublayersim"]
    panels = [measure for measure in view.panel if first.has(measure) or _is_to_come(view, measure)] or measures
    scored = sense_pairs(first.data, first.pairs)
    pairs = scored if measures[0] == "auc" else first.pairs
    findings, notes = [], [sampling_note(first.data, pairs, first.estimate(measures[0]))]
    if "auc" in measures and len(scored) < len(pairs):
        words = first.data.uses["word"].iloc[scored.first].nunique()
        notes.append(
            f"Sense separation rests on only {len(scored):,} of those pairs, of {counted(words, 'word')}, since it "
            "needs labelled uses of two senses."
        )
    if "auc" in measures and first.estimate("auc").unit != first.estimate(measures[0]).unit:
        notes.append(
            f"The intervals of sense separation resample the {first.estimate('auc').unit}, for want of words or uses "
            "with two senses."
        )
    if "sublayersim" in measures:
        findings.append(f"The lower their likeness, the more a word’s uses differ: {_first_to_last(view, models)}.")
        notes += [HEIGHTS_NOTE] * (len(sublayers) > 1)
    if "auc" in measures:
        findings.append(peak_sentences(view, models, "auc", _AUC))
        notes[:0] = rare_senses_notes(view)
    if "wesim" in measures and {"attention", "activation"} & set(sublayers):
        notes.append(WESIM_NOTE)
    if not first.has("auc"):
        notes.append("Sense separation is not shown: it needs labelled pairs of one sense, and of different senses.")
    return Result(
        title="How alike the uses are, layer by layer",
        summary=" ".join(findings) or "The lower a curve, the further the uses have moved from the bare word.",
        table=full_table(models),
        shown=drawn_table(view, models, measures, ranked="auc" if "auc" in measures else ""),
        figure=panels_figure([curve_panel(view, models, measure) for measure in panels]),
        notes=tuple(notes),
    )


def _is_to_come(view: CurvesOptions, measure: str) -> bool:
    """The first uses may all have one sense. Their figure keeps the room for the separation of senses."""
    return bool(view.first) and measure == "auc" and {0, 1} <= set(checked_pairs(view, view.whole.uses()).same)


def _first_to_last(view: CurvesOptions, models: Sequence[ModelCurves]) -> str:
    parts, named = [], ""
    for model in models:
        sublayer = drawn_sublayers(view, model)[-1]
        first, last = model.table["sublayersim"].iloc[model.rows_of(sublayer)].iloc[[0, -1]]
        if model.info.is_static:
            parts.append(f"it stays at {last:.2f}{in_model(model, models)}")
        else:
            opening, named = "" if sublayer == named else f"at {sublayer} it goes ", sublayer
            parts.append(f"{opening}from {first:.2f} to {last:.2f}{in_model(model, models)}")
    return listed(parts)


def senses(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    """A panel for each sub-layer of each model, or for each model's last sub-layer if more would not fit."""
    if not models[0].has("auc"):
        raise CtxvizError(NO_SENSES)
    shown = [model for model in models if not model.info.is_static] or [models[0]]
    crowded = len(shown) > 1 and sum(len(drawn_sublayers(view, model)) for model in shown) > _MOST_PANELS
    last = drawn_sublayers(view, shown[0])[-1:]
    last = last if all(model.rows_of(*last) for model in shown) else ["output"]
    measures, panels = ["sublayersim_same", "sublayersim_cross"], []
    for model in shown:
        for sublayer in last if crowded else drawn_sublayers(view, model):
            same, cross = (curves_of(view, [model], [model.estimate(name)], [sublayer])[0] for name in measures)
            cross = replace(cross, name="different senses", style=Style(GREY, "circle-open"), dash="dash", last=True)
            title = f"{model.info.name} · {sublayer}" if len(models) > 1 else sublayer
            panels.append(CurvePanel(title, [replace(same, name=f"same sense, {sublayer}"), cross]))
    wording = PeakWording(
        f"At {last[0]} the gap is widest", f"At {last[0]} they do not clearly part", one_sublayer=True
    )
    return Result(
        title="Same sense against different senses",
        summary="Where the two lines clearly part, the model tells senses apart. "
        + peak_sentences(view, shown, "gap", wording, last),
        table=table_of(shown, [*measures, "auc"]),
        shown=drawn_table(view, shown, measures, sublayers=last if crowded else ()),
        figure=panels_figure(panels, shared_y=True, height=320),
        notes=(
            "Likeness, and so the gap, does not compare between sub-layers or models; sense separation (AUC) does.",
            *(static_notes(models) if len(shown) < len(models) else ()),
        ),
    )


def steps(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    shown = [model for model in models if not model.info.is_static and model.has("step")]
    if not shown:
        raise CtxvizError(f"{models[0].info.name} has no layers that could move a word. Pick a contextual model.")
    parted = any("residual" in sublayers_of(model.info.sites) for model in shown)
    sublayers = ["residual", "output"] if parted else ["output"]
    panel = curve_panel(view, shown, "step", sublayers)
    if parted and len(shown) == 1:
        names = {"residual": "attention's step (to residual)", "output": "the feed-forward step (to output)"}
        panel = replace(panel, curves=[replace(curve, name=names[curve.name]) for curve in panel.curves])
    return Result(
        title="How far each step moves the word",
        summary="The higher a point, the more that step turns the word's vector. "
        + peak_sentences(view, shown, "step", _STEP, sublayers),
        table=table_of(shown, ["step"]).dropna(subset="step"),
        shown=drawn_table(view, shown, ["step"], ranked="step", sublayers=sublayers),
        figure=panels_figure([panel]),
        notes=(
            "A step includes any layer normalisation on its way, and is measured on the vectors as they are.",
            *static_notes(models),
        ),
    )


def ratings(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    first = models[0]
    if not any(model.has("spearman") for model in models):
        raise CtxvizError("These pairs have no human ratings. Open a dataset that has them, such as CPWS or DWUG.")
    rated = first.pairs.where(np.isfinite(first.pairs.rating))
    return Result(
        title="Agreement with people",
        summary="The higher a curve, the more the model ranks pairs as people do. "
        + peak_sentences(view, models, "spearman", _RATINGS),
        table=table_of(models, ["spearman"]),
        shown=drawn_table(view, models, ["spearman"], ranked="spearman"),
        figure=panels_figure([curve_panel(view, models, "spearman")]),
        notes=(sampling_note(first.data, rated, first.estimate("spearman")),),
    )
