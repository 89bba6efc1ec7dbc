"""Curves' Baseline: SubLayerSim beside the similarity of unrelated words (anisotropy), and their difference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ctxviz.analysis.estimates import Estimate
from ctxviz.analysis.normalisation import normalised, unit
from ctxviz.analysis.similarity import unrelated_cosine
from ctxviz.data.every_word import every_word
from ctxviz.figures.curves import panels_figure
from ctxviz.models.sites import in_words
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.curves.findings import depth_in_words
from ctxviz.views.curves.model_curves import (
    ModelCurves,
    curve_panel,
    drawn_rows,
    in_model,
    joined,
    on_relative_depth,
    with_intervals,
)
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.site_wording import listed

_MEASURES = ("sublayersim", "baseline", "adjusted")
CONTEXT_WORDS = 200
_NEGLIGIBLE = 0.05  # a mean cosine


def baseline(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    several_words = models[0].has("baseline")
    floors = [model.similarities.baseline if several_words else _from_context(model) for model in models]
    raw = [model.estimate("sublayersim") for model in models]
    estimates: dict[str, list[Estimate]] = {"sublayersim": raw, "baseline": [], "adjusted": []}
    for each, floor in zip(raw, floors, strict=True):
        estimates["baseline"].append(replace(each, value=floor, deviations=each.deviations * np.nan))
        estimates["adjusted"].append(replace(each, value=each.value - floor))
    tables = [
        with_intervals(model.table.assign(baseline=floor, **adjusted.columns("adjusted")), _MEASURES)
        for model, floor, adjusted in zip(models, floors, estimates["adjusted"], strict=True)
    ]
    drawn = [table.iloc[drawn_rows(view, model)] for model, table in zip(models, tables, strict=True)]
    source = f"With one word chosen, unrelated words are up to {CONTEXT_WORDS} others drawn from its sentences."
    return Result(
        title="Against unrelated words",
        summary=f"{_finding(models, drawn)}; the adjusted likeness is that of the uses, less this.",
        table=joined(models, tables),
        shown=joined(models, drawn).drop(columns="depth", errors="ignore"),
        figure=panels_figure(
            [curve_panel(view, models, name, (), estimates[name]) for name in _MEASURES], shared_y=True
        ),
        notes=(
            "Unrelated words are uses of different words of this selection." if several_words else source,
            "After Ethayarajh (2019). The bands take the baseline as known.",
        ),
    )


def _finding(models: Sequence[ModelCurves], drawn: Sequence[pd.DataFrame]) -> str:
    if (highest := max(table["baseline"].max() for table in drawn)) < _NEGLIGIBLE:
        return f"Unrelated words are hardly alike here, with a mean likeness (cosine) of at most {highest:.2f}"
    places = []
    for model, table in zip(models, drawn, strict=True):
        site = model.info.sites[int(table["baseline"].idxmax())]
        depth = f", {depth_in_words([site], model)}," if on_relative_depth(models) else ""
        where = "" if model.info.is_static else f" at {in_words(site)}{depth}"
        places.append(f"{table['baseline'].max():.2f}{where}{in_model(model, models)}".removesuffix(","))
    return f"Even unrelated words are alike to a degree: their mean likeness (cosine) reaches {listed(places)}"


def _from_context(model: ModelCurves) -> np.ndarray:
    """(sites,): the mean cosine between other words of the sentences, one from each."""
    view, data = model.view, model.data
    sentences = data.uses["sentence"].drop_duplicates().sample(frac=1, random_state=view.seed).head(CONTEXT_WORDS)
    words = every_word(sentences)
    others = words.uses[~words.uses["word"].isin({form.casefold() for form in data.forms})]
    drawn = words.take(others.sample(frac=1, random_state=view.seed).drop_duplicates("sentence").index)
    codes, distinct = pd.factorize(drawn.uses["word"])
    if len(distinct) < 2:
        raise CtxvizError("These sentences hold too few other words for a baseline. Pick a second word.")
    vectors = view.vectors_of(drawn)
    # Centred on the one word's uses, any other words would look alike merely by not being that word.
    prepared = (normalised(vectors[site], view.normalise) for site in vectors.sites)
    return np.array([unrelated_cosine(unit(each), codes) for each in prepared])
