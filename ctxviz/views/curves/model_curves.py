"""One model's similarity measures on one dataset, and the curves and tables that the figures make of them."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ctxviz.analysis.estimates import Estimate, stacked
from ctxviz.analysis.pairs import Pairs, pairs_of
from ctxviz.analysis.similarity import Similarities
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.curves import MEASURE_NAMES, Curve, CurvePanel
from ctxviz.figures.theme import DASHES, category_styles, sublayer_style
from ctxviz.models.sites import default_sublayers, sites_along, sublayers_of
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.curves.options import CurvesOptions

_CURVES = MemoryCache(12)
CHANCE = {"auc": 0.5, "spearman": 0.0, "gap": 0.0}
NO_SENSES = "This needs pairs of the same sense and pairs of different senses. Label some uses on the Senses page."
HEIGHTS_NOTE = (
    "In some parts of a layer (sub-layers) any two words look more alike than in others, so compare the shapes of "
    "the likeness curves, not their heights."
)
WESIM_NOTE = (
    "Likeness to the bare word (WESim) cannot be measured at activation, and at attention it is near zero whatever "
    "the context, since neither has the embedding’s axes."
)


class ModelCurves:
    """Every measure at every site of one model. A row is a position in `info.sites`."""

    def __init__(self, view: CurvesOptions, data: Dataset) -> None:
        self.view, self.data, self.info = view, data, view.info
        self.pairs = checked_pairs(view, data)
        vectors = self.vectors()
        self.notices = vectors.notices
        self.similarities = Similarities(vectors, self.pairs, view.normalise)

    def vectors(self) -> Vectors:
        """Not kept, since live vectors cannot be evicted from the cache."""
        return self.view.vectors_of(self.data)

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.similarities.table(intervals=True)

    def estimate(self, measure: str) -> Estimate:
        return self.similarities.estimate(measure)

    def has(self, measure: str) -> bool:
        return bool(self.table[measure].notna().any())

    def rows_of(self, *sublayers: str) -> list[int]:
        """The rows that these sub-layers' curves pass through."""
        drawn = {site for sublayer in sublayers for site in sites_along(self.info.sites, sublayer)}
        return [row for row, site in enumerate(self.info.sites) if site in drawn]


def checked_pairs(view: CurvesOptions, data: Dataset) -> Pairs:
    pairs = pairs_of(data, same_form=view.same_form, all_pairs=view.all_pairs, seed=view.seed)
    if not len(pairs):
        alike = " in the same written form" if view.same_form else ""
        raise CtxvizError(f"Curves compare uses of one word, and no word here has two{alike}. Pick another.")
    return pairs


def sense_pairs(data: Dataset, pairs: Pairs) -> Pairs:
    """Those that sense separation is over: their senses are known and, if words are scored singly, of both kinds."""
    kinds = pd.Series(pairs.same).groupby(data.uses["word"].to_numpy(object)[pairs.first]).transform("nunique")
    return pairs.where(np.isfinite(pairs.same) & (pairs.own | (kinds.to_numpy() > 1)))


def sampling_note(data: Dataset, pairs: Pairs, estimate: Estimate) -> str:
    """What the measures are over, and what their intervals are about."""
    words = data.uses["word"].iloc[pairs.first].nunique()
    whose = counted(len(pairs), "listed pair") if pairs.own else counted(len(pairs), "pair")
    uses = len(np.union1d(pairs.first, pairs.second))
    over = f"{uses:,} uses" if words == 1 else f"{words:,} words{'' if pairs.own else ', each weighing the same'}"
    if not np.isfinite(estimate.band).any():
        return f"Over {whose} of {over}: too few for an interval."
    if estimate.unit == "words":
        return f"Over {whose} of {over}. The 95% intervals resample the words, so they are about words like these."
    these = "this word" if words == 1 else "these words"
    return f"Over {whose} of {over}. The 95% intervals resample the uses, so they are about {these} and no others."


def views_by_model(view: CurvesOptions) -> list[CurvesOptions]:
    """For each model shown, only the options that change its numbers, so that they can key a cache."""
    shared = {
        name: getattr(view, name) for name in ("pooling", "precision", "normalise", "same_form", "all_pairs", "seed")
    }
    return [CurvesOptions(model=model, **shared) for model in view.models_shown]


def curves_by_model(view: CurvesOptions) -> list[ModelCurves]:
    data = view.uses()
    return [
        _CURVES.get(model_key(each, "curves", options=(each,), data=data), partial(ModelCurves, each, data))
        for each in views_by_model(view)
    ]


def contextual(models: Sequence[ModelCurves]) -> list[ModelCurves]:
    """Those with layers; refuses if there are none."""
    if found := [model for model in models if not model.info.is_static]:
        return found
    raise CtxvizError(f"{models[0].info.name} has no layers to go through. Pick a contextual model.")


def static_notes(models: Sequence[ModelCurves]) -> list[str]:
    return [f"{model.info.name} has no layers, and is left out here." for model in models if model.info.is_static]


def drawn_sublayers(view: CurvesOptions, model: ModelCurves) -> list[str]:
    offered = sublayers_of(model.info.sites)
    usual = ["output"] if view.also_model else default_sublayers(model.info.sites)
    return [name for name in offered if name in (view.sublayer or usual)] or ["output"]


def drawn_rows(view: CurvesOptions, model: ModelCurves, sublayers: Sequence[str] = ()) -> list[int]:
    rows = model.rows_of(*sublayers or drawn_sublayers(view, model))
    return rows[-1:] if model.info.is_static else rows


def on_relative_depth(models: Sequence[ModelCurves]) -> bool:
    """Whether the axis is a share of the depth. Models of one depth share their layers' numbers instead."""
    return any(model.info.is_static or model.info.depth != models[0].info.depth for model in models)


def in_model(model: ModelCurves, models: Sequence[ModelCurves]) -> str:
    """Words that name the model, if there are others to tell it from."""
    return f" in {model.info.name}" if len(models) > 1 else ""


def curves_of(
    view: CurvesOptions, models: Sequence[ModelCurves], estimates: Sequence[Estimate], sublayers: Sequence[str] = ()
) -> list[Curve]:
    """From an estimate a model. Colour tells sub-layers apart and dashes models; with one sub-layer, colour does."""
    drawn = [(i, name) for i, model in enumerate(models) for name in sublayers or drawn_sublayers(view, model)]
    by_model = len(models) > 1 and len({name for _, name in drawn}) == 1
    model_styles = category_styles(view.models_shown)
    curves = []
    for i, sublayer in drawn:
        model = models[i]
        if not (rows := model.rows_of(sublayer)):
            continue
        x = model.table["layer"].to_numpy()[rows]
        if model.info.is_static:  # a static model is the same at every depth
            rows, x = rows[-1:] * 2, np.array([0, 1])
        elif on_relative_depth(models):
            x = x / model.info.depth
        name = sublayer if len(models) == 1 else f"{model.info.name} · {sublayer}"
        curves.append(
            Curve(
                model.info.name if by_model else name,
                x,
                estimates[i].value[rows],
                model_styles[model.view.model] if by_model else sublayer_style(sublayer),
                dash="solid" if by_model else DASHES[i % len(DASHES)],
                band=estimates[i].band[:, rows],
                faded=view.highlight not in ("", sublayer),
            )
        )
    return curves


def curve_panel(
    view: CurvesOptions,
    models: Sequence[ModelCurves],
    measure: str,
    sublayers: Sequence[str] = (),
    estimates: Sequence[Estimate] = (),
) -> CurvePanel:
    """`estimates`, one a model, replace the models' own."""
    relative = on_relative_depth(models)
    return CurvePanel(
        MEASURE_NAMES[measure],
        curves_of(view, models, estimates or [model.estimate(measure) for model in models], sublayers),
        chance=CHANCE.get(measure),
        x_title="Relative depth" if relative else "Layer",
        marks=[site.layer / (models[0].info.depth if relative else 1) for site in view.site],
    )


def with_intervals(table: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """The sites and these measures, followed by their intervals."""
    bounds = [f"{measure}_{end}" for measure in measures for end in ("low", "high")]
    return table[["layer", "sublayer", *measures, *(name for name in bounds if name in table)]]


def joined(models: Sequence[ModelCurves], tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """From a table a model. With several, it gains the `model` and the relative `depth`."""
    if len(models) == 1:
        return tables[0].copy()
    return pd.concat(
        [
            table.assign(model=model.info.name, depth=table["layer"] / model.info.depth)
            for model, table in zip(models, tables, strict=True)
        ],
        ignore_index=True,
    )


def table_of(models: Sequence[ModelCurves], measures: Sequence[str]) -> pd.DataFrame:
    """A row for every site."""
    return joined(models, [with_intervals(model.table, measures) for model in models])


def full_table(models: Sequence[ModelCurves]) -> pd.DataFrame:
    """Every measure. `tied` compares a site's AUC with its own model's best, `tied_across_models` with any model's."""
    table = joined(models, [model.table for model in models])
    if len(models) > 1:
        table["tied_across_models"] = stacked([model.estimate("auc") for model in models]).tied()
    return table
