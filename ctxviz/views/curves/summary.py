"""Table 1 of Vijayakumar et al. (2023): each measure's mean over the layers, by sub-layer and model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ctxviz.analysis.estimates import Estimate, stacked
from ctxviz.analysis.paths import layer_stack, pair_distances
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.figures.curves import MEASURE_NAMES
from ctxviz.figures.theme import sublayer_style
from ctxviz.figures.typeset import Cell, TypesetTable, with_interval
from ctxviz.models.sites import default_sublayers, sublayers_of
from ctxviz.views.base import Result
from ctxviz.views.curves.model_curves import CHANCE, ModelCurves, contextual, in_model, static_notes
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.site_wording import listed, number_runs

_DISTANCES = MemoryCache(32)
MOST_PAIRS_FOR_PCA = 300
_ROUNDING = 1e-4
_MEANS = ("sublayersim", "wesim", "auc")
_COLUMNS = ["sublayersim", "wesim", "squared_l2", "auc", "best_auc", "best_layer"]
_ROWS = {
    "sublayersim": MEASURE_NAMES["sublayersim"],
    "wesim": MEASURE_NAMES["wesim"],
    "squared_l2": "Distance on a plane (squared L2)",
    "auc": MEASURE_NAMES["auc"],
    "best_auc": "Highest separation",
    "tied_layers": "Layers tied with the highest",
}


def summary(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    shown = contextual(models)
    means = [_means(view, model) for model in shown]
    sublayers = list(dict.fromkeys(name for each in means for name in each.index))
    header = [Cell(), *(Cell(name, colour=sublayer_style(name).colour, number=True) for name in sublayers)]
    blocks = [_block(each.reindex(sublayers)) for each in means]
    tables = [each.reset_index() for each in means]
    if len(shown) > 1:
        header.insert(0, Cell())
        for model, block, table in zip(shown, blocks, tables, strict=True):
            block[0] = (Cell(model.info.name, rows=len(block), strong=True), *block[0])
            table["model"] = model.info.name
    findings = [
        f"{_finding(model, list(each.index))}{in_model(model, models)}"
        for model, each in zip(shown, means, strict=True)
    ]
    note = "Brackets are 95% intervals. Distances are on one plane (PCA) through both uses' layers"
    if len(shown[0].pairs) > MOST_PAIRS_FOR_PCA:
        note += f", on a seeded sample of {MOST_PAIRS_FOR_PCA} pairs"
    return Result(
        title="Means over the layers",
        summary=f"Averaged over the layers, {'; '.join(findings)}.",
        table=pd.concat(tables, ignore_index=True).astype({"best_layer": "Int64"}),
        typeset=TypesetTable(tuple(header), tuple(map(tuple, blocks))),
        notes=(
            f"{note}. They grow with a sub-layer's scale, and likeness too has its own level in each.",
            *static_notes(models),
        ),
    )


def _finding(model: ModelCurves, sublayers: list[str]) -> str:
    def best(estimate: Estimate) -> str:
        tied = estimate.tied() | np.isclose(estimate.value, estimate.value.max(), atol=_ROUNDING)
        return "no one sub-layer" if tied.all() else listed(np.array(sublayers)[tied], "or")

    likeness, alone = _over_layers(model, "sublayersim", sublayers), len(sublayers) == 1
    finding = (
        f"the likeness of uses is {likeness.value[0]:.2f}" if alone else f"uses are least alike at {best(-likeness)}"
    )
    if not model.has("auc"):
        return finding
    auc = _over_layers(model, "auc", sublayers)
    if not auc.beats(CHANCE["auc"]):
        return f"{finding} and sense separation is nowhere clearly above chance"
    if alone:
        return f"{finding} and sense separation is {auc.value[0]:.2f}"
    return f"{finding} and senses are told apart best at {best(auc)}"


def _by_layer(model: ModelCurves, measure: str, sublayer: str) -> Estimate:
    return model.estimate(measure).at([row for row, site in enumerate(model.info.sites) if site.sublayer == sublayer])


def _over_layers(model: ModelCurves, measure: str, sublayers: Sequence[str]) -> Estimate:
    """The mean over the layers, with a row a sub-layer."""
    return stacked([_by_layer(model, measure, sublayer).mean() for sublayer in sublayers])


def _means(view: CurvesOptions, model: ModelCurves) -> pd.DataFrame:
    """A row for each usual sub-layer, and for any other that is drawn."""
    wanted = {*default_sublayers(model.info.sites), *view.sublayer}
    sublayers = [name for name in sublayers_of(model.info.sites) if name in wanted]
    means = pd.DataFrame(index=pd.Index(sublayers, name="sublayer"))
    for measure in _MEANS:
        means = means.assign(**_over_layers(model, measure, sublayers).columns(measure))
    key = partial(model_key, model.view, "mean PCA distance", data=model.data)
    means["squared_l2"] = [
        _DISTANCES.get(key(options=(model.view, name)), partial(_mean_distance, model, name)) for name in sublayers
    ]
    ranked = model.table.dropna(subset="auc").sort_values("auc", ascending=False, kind="stable")
    best = ranked.drop_duplicates("sublayer").set_index("sublayer")
    means = means.assign(best_auc=best["auc"], best_layer=best["layer"])
    means["tied_layers"] = [_tied_layers(model, name) for name in sublayers]
    return means[[*_COLUMNS, *(name for name in means if name not in _COLUMNS)]]


def _tied_layers(model: ModelCurves, sublayer: str) -> str | None:
    layers = np.array([site.layer for site in model.info.sites if site.sublayer == sublayer])
    return ", ".join(number_runs(layers[_by_layer(model, "auc", sublayer).tied()], "–")) or None


def _block(means: pd.DataFrame) -> list[tuple[Cell, ...]]:
    return [
        (Cell(name), *(Cell(_written(row, measure), number=True) for _, row in means.iterrows()))
        for measure, name in _ROWS.items()
        if means[measure].notna().any()
    ]


def _written(row: pd.Series, measure: str) -> str:
    if pd.isna(row[measure]):
        return "–"
    if measure in _MEANS:
        return with_interval(row[measure], row[f"{measure}_low"], row[f"{measure}_high"])
    return format(row[measure], {"squared_l2": ",.2f", "best_auc": ".3f"}.get(measure, ""))


def _mean_distance(model: ModelCurves, sublayer: str) -> float:
    observed = model.similarities.observe("sublayersim")
    if len(model.pairs) > MOST_PAIRS_FOR_PCA:
        # Words take turns, so that those with few pairs are not left out of a mean in which they count in full.
        shuffled = np.random.default_rng(model.view.seed).permutation(len(model.pairs))
        turn = pd.Series(shuffled).groupby(observed.word[shuffled]).cumcount().to_numpy()
        ordered = shuffled if observed.pooled else shuffled[np.argsort(turn, kind="stable")]
        observed = observed.where(ordered[:MOST_PAIRS_FOR_PCA])
    rows, ends = np.unique([observed.first, observed.second], return_inverse=True)
    stack = layer_stack(model.vectors(), sublayer, rows, model.view.normalise)
    distances = pair_distances(stack, *ends.reshape(2, -1))
    return float(replace(observed, values=distances).overall.mean())
