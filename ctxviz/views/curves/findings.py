"""Sentences and tables on where a measure peaks among the drawn sites, with all that are tied for the peak."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctxviz.analysis.estimates import Estimate, stacked
from ctxviz.models.sites import Site
from ctxviz.views.curves.model_curves import (
    CHANCE,
    ModelCurves,
    drawn_rows,
    in_model,
    joined,
    on_relative_depth,
    with_intervals,
)
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.site_wording import layers_in_words, listed, sites_in_words


class PeakWording(NamedTuple):
    """The words for one measure's peak."""

    lead: str  # followed by "at" and the sites
    nowhere: str  # if no site beats chance; followed by the highest value
    name: str = ""  # of the measure, before its value
    scale: str = ""  # after the value, where there is one model
    one_sublayer: bool = False  # which `lead` names; each model then has an axis of its own


class ModelPeak(NamedTuple):
    """One model's drawn sites, and those among them that cannot be told from the best."""

    model: ModelCurves
    estimate: Estimate
    tied: list[Site]


def peak_sentences(
    view: CurvesOptions,
    models: Sequence[ModelCurves],
    measure: str,
    words: PeakWording,
    sublayers: Sequence[str] = (),
) -> str:
    relative = not words.one_sublayer and on_relative_depth(models)
    peaks = [peak for model in models if (peak := _peak(view, model, measure, sublayers))]
    if not peaks:
        return "Nothing can be measured at the sites drawn."

    def highest(peak: ModelPeak) -> str:
        value = f"{words.name} {'up to ' * (len(peak.tied) > 1)}{np.nanmax(peak.estimate.value):.2f}".lstrip()
        return value + words.scale * (len(models) == 1)

    every_highest = listed(f"{highest(peak)}{in_model(peak.model, models)}" for peak in peaks)
    if not all(np.isfinite(peak.estimate.band).any() for peak in peaks):
        return f"These uses are too few to tell one site from another ({every_highest})."
    found = [peak for peak in peaks if measure not in CHANCE or peak.estimate.beats(CHANCE[measure])]
    if not found:
        return f"{words.nowhere} ({every_highest})."
    places = []
    for peak in found:
        facts = [highest(peak)]
        if relative and not peak.model.info.is_static:
            facts.insert(0, depth_in_words(peak.tied, peak.model))
        places.append(f"at {_place(peak, words)} ({', '.join(facts)})")
    if len(models) == 1:
        tie = "; the data cannot tell these sites apart" if len(found[0].tied) > 1 else ""
        return f"{words.lead} {places[0]}{tie}."
    named = (f"in {peak.model.info.name} {place}" for peak, place in zip(found, places, strict=True))
    sentences = [f"{words.lead} {', and '.join(named)}"]
    if at_chance := [peak.model.info.name for peak in peaks if not any(peak is other for other in found)]:
        sentences.append(f"No site drawn of {listed(at_chance, 'or')} is clearly above chance")
    if len(found) > 1 and measure in ("auc", "spearman"):  # cosines are not comparable between models
        sentences.append(_between_models(found))
    return " ".join(f"{sentence}." for sentence in sentences)


def _peak(view: CurvesOptions, model: ModelCurves, measure: str, sublayers: Sequence[str]) -> ModelPeak | None:
    rows = [row for row in drawn_rows(view, model, sublayers) if np.isfinite(model.estimate(measure).value[row])]
    if not rows:
        return None
    estimate = model.estimate(measure).at(rows)
    return ModelPeak(model, estimate, [model.info.sites[row] for row in np.array(rows)[estimate.tied()]])


def _place(peak: ModelPeak, words: PeakWording) -> str:
    if peak.model.info.is_static:
        return "the word’s one vector"
    if words.one_sublayer:
        return layers_in_words(site.layer for site in peak.tied)
    if len(peak.tied) == len(peak.estimate.value) > 2:
        return "any site drawn"
    return sites_in_words(peak.tied)


def depth_in_words(sites: Sequence[Site], model: ModelCurves) -> str:
    """Where the sites lie on an axis of relative depth."""
    first, last = (f"{layer / model.info.depth:.0%}" for layer in (min(sites).layer, max(sites).layer))
    return f"{first if first == last else f'{first[:-1]}–{last}'} of the depth"


def _between_models(peaks: Sequence[ModelPeak]) -> str:
    tied = stacked([peak.estimate for peak in peaks]).tied()
    parts = np.split(tied, np.cumsum([len(peak.estimate.value) for peak in peaks])[:-1])
    ahead = [peak.model.info.name for peak, part in zip(peaks, parts, strict=True) if part.any()]
    behind = [peak.model.info.name for peak, part in zip(peaks, parts, strict=True) if not part.any()]
    if not behind:
        return "The data cannot tell which model’s best site is better"
    if len(ahead) == 1:
        return f"At its best site, {ahead[0]} is clearly ahead of {listed(behind)}"
    return f"At their best sites {listed(ahead)} cannot be told apart, and {listed(behind)} cannot be the best"


def drawn_table(
    view: CurvesOptions,
    models: Sequence[ModelCurves],
    measures: Sequence[str],
    *,
    ranked: str = "",
    sublayers: Sequence[str] = (),
) -> pd.DataFrame:
    """The sites and measures of a figure. `tied` is for the measure `ranked`, among a model's drawn sites."""
    tables = []
    for model in models:
        rows = drawn_rows(view, model, sublayers)
        table = with_intervals(model.table, measures).iloc[rows]
        tables.append(table.assign(tied=model.estimate(ranked).at(rows).tied()) if ranked else table)
    return joined(models, tables).dropna(subset=list(measures), how="all").drop(columns="depth", errors="ignore")
