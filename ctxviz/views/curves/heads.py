"""Curves' Heads: how well each attention head tells senses apart, with held-out scores for the best."""

from functools import partial

import numpy as np
import pandas as pd

from ctxviz.analysis.heads import HeadSeparation, head_separation
from ctxviz.analysis.pairs import Pairs
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.dataset import Dataset
from ctxviz.figures.curves import MEASURE_NAMES
from ctxviz.figures.heatmaps import HeatmapPanel, heads_heatmap
from ctxviz.figures.typeset import Cell, TypesetTable, with_interval
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.curves.model_curves import (
    CHANCE,
    NO_SENSES,
    checked_pairs,
    sampling_note,
    sense_pairs,
    views_by_model,
)
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.map.view import MapView
from ctxviz.views.rare_senses import rare_senses_notes
from ctxviz.views.site_wording import layers_in_words

_SCORES = MemoryCache(12)


def heads(view: CurvesOptions) -> Result:
    data, models = view.uses(), _with_heads(view)
    pairs = checked_pairs(view, data)
    if not {0, 1} <= set(pairs.same):
        raise CtxvizError(NO_SENSES)
    scores: dict[str, HeadSeparation] = {}
    notices: list[str] = []
    for model in models:
        key = model_key(model, "heads", options=(model,), data=data)
        scores[model.info.name], own_notices = _SCORES.get(key, partial(_measure, model, data, pairs))
        notices += own_notices
    first, several = next(iter(scores.values())), len(scores) > 1
    if np.isnan(first.auc.value).all():
        raise CtxvizError(NO_SENSES)
    tables = [each.table.assign(model=name) if several else each.table for name, each in scores.items()]
    lacking = [each.info.name for each in views_by_model(view) if not each.info.heads]
    return Result(
        title="Sense separation by head",
        summary=" ".join(_finding(each, f" in {name}" if several else "") for name, each in scores.items()),
        table=pd.concat(tables, ignore_index=True),
        figure=heads_heatmap([_panel(name, each) for name, each in scores.items()], MEASURE_NAMES["auc"]),
        typeset=_held_out_table(scores),
        notes=(
            *rare_senses_notes(view),
            f"The best of {len(first.table):,} heads is partly lucky, so heads are picked on a seeded half of the "
            f"{first.halves_of} and scored on the other, as is their whole layer. "
            "The grid is of all the uses; an AUC of 0.5 is chance.",
            sampling_note(data, sense_pairs(data, pairs), first.auc),
            *(f"{name} has no attention heads to read, and is left out here." for name in lacking),
            *dict.fromkeys(notices),
        ),
    )


def map_of_head(view: CurvesOptions, panel: int, row: int, head: int) -> MapView:
    """The Map of a clicked cell. A map is of one word, so of several it takes the first that has two senses."""
    model = _with_heads(view)[panel]
    site = _attention_sites(model)[row]
    uses = view.uses().uses
    senses = uses.reindex(columns=["word", "sense"]).groupby("word", sort=False)["sense"].nunique()
    word = view.word if len(view.word) == 1 else (str((senses > 1).idxmax()),)
    return view.turned_into(MapView, model=model.model, word=word, site=(site,), head=head, normalise=view.normalise)


def _with_heads(view: CurvesOptions) -> list[CurvesOptions]:
    if models := [model for model in views_by_model(view) if model.info.heads]:
        return models
    raise CtxvizError(f"{view.info.name} has no attention heads to read. Choose a transformer such as BERT.")


def _attention_sites(model: CurvesOptions) -> list[Site]:
    return [site for site in model.info.sites if site.sublayer == "attention"]


def _measure(model: CurvesOptions, data: Dataset, pairs: Pairs) -> tuple[HeadSeparation, tuple[str, ...]]:
    vectors = model.vectors_of(data)  # at every site, which the other figures and the Map then find in the cache
    return head_separation(vectors, pairs, model.normalise, model.seed), vectors.notices


def _stands_out(scores: HeadSeparation) -> bool:
    return scores.auc.beats(CHANCE["auc"]) and not scores.table["tied"].all()


def _finding(scores: HeadSeparation, in_model: str) -> str:
    table = scores.table
    highest = f"the highest separation (AUC) is {table['auc'].max():.2f}"
    if table["auc_low"].isna().all():
        return f"These uses are too few to tell one head from another{in_model}; {highest}."
    held_out = "There are too few uses to check that on held-out ones."
    if table["rank"].notna().any():
        best = table.loc[table["rank"].idxmin()]
        held_out = (
            f"Picked as the best on half of the {scores.halves_of}, head {best['head']} of layer {best['layer']} "
            f"scores {best['held_out']:.2f} on the other half."
        )
    if not scores.auc.beats(CHANCE["auc"]):
        return f"No head{in_model} tells the senses apart clearly better than chance: {highest}. {held_out}"
    tied = table[table["tied"]]
    if len(tied) == len(table):
        return f"The data cannot tell the heads apart{in_model}; {highest}. {held_out}"
    if len(tied) == 1:
        which = f"Head {tied['head'].iloc[0]} of layer {tied['layer'].iloc[0]}{in_model} is clearly the best"
    else:
        layers = layers_in_words(tied["layer"])
        which = f"The {len(tied)} outlined heads{in_model}, in {layers}, cannot be told from the best"
    return f"{which} of {len(table):,} at telling senses apart (AUC {table['auc'].max():.2f}). {held_out}"


def _panel(name: str, scores: HeadSeparation) -> HeatmapPanel:
    table = scores.table
    tied = table.loc[table["tied"] & _stands_out(scores), ["layer", "head"]]
    grid = table.pivot(index="layer", columns="head", values="auc")
    return HeatmapPanel(name, grid, list(tied.itertuples(index=False, name=None)))


def _held_out_table(scores: dict[str, HeadSeparation]) -> TypesetTable | None:
    names = ("Layer", "Head", "Separation (AUC) where picked", "Held out", "Its whole layer")
    header = (*[Cell()] * (len(scores) > 1), *(Cell(name, number=True) for name in names))
    blocks = []
    for name, each in scores.items():
        rows: list[tuple[Cell, ...]] = [
            (
                Cell(str(head["layer"]), number=True),
                Cell(str(head["head"]), number=True),
                Cell(f"{head['auc_picked']:.3f}", number=True),
                Cell(with_interval(head["held_out"], head["held_out_low"], head["held_out_high"]), number=True),
                Cell(f"{head['held_out_attention']:.3f}", number=True),
            )
            for head in each.table.dropna(subset="rank").sort_values("rank").to_dict("records")
        ]
        if rows and len(scores) > 1:
            rows[0] = (Cell(name, rows=len(rows), strong=True), *rows[0])
        blocks += [tuple(rows)] * bool(rows)
    return TypesetTable(header, tuple(blocks)) if blocks else None
