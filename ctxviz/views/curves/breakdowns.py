"""Curves' breakdowns: a measure word by word, by the word's position and by sentence length."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ctxviz.analysis.estimates import Observations
from ctxviz.analysis.similarity import site_frame
from ctxviz.data.tokens import word_spans
from ctxviz.figures.curves import MEASURE_NAMES, panels_figure
from ctxviz.figures.heatmaps import HeatmapPanel, words_heatmap
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.curves.model_curves import (
    NO_SENSES,
    WESIM_NOTE,
    ModelCurves,
    contextual,
    curve_panel,
    drawn_rows,
    drawn_sublayers,
    in_model,
    joined,
    static_notes,
)
from ctxviz.views.curves.options import CurvesOptions
from ctxviz.views.rare_senses import rare_senses_notes
from ctxviz.views.site_wording import listed

_MOST_WORDS = 60


def words(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    """A heatmap a model. The first model decides the order of the words."""
    shown, grids, tables, findings = contextual(models), [], [], []
    for model in shown:
        sublayer, by_word = drawn_sublayers(view, model)[-1], _observed(view, model).by_word
        rows = _layer_rows(model, sublayer)
        grid = by_word.iloc[rows].set_axis(model.table["layer"].iloc[rows].tolist()).T.dropna(how="all")
        if grid.empty:
            raise CtxvizError(WESIM_NOTE if view.measure == "wesim" else NO_SENSES)
        table = by_word.set_axis(pd.MultiIndex.from_frame(site_frame(model.info.sites))).rename_axis(columns="word")
        tables.append(table.stack().rename(view.measure).dropna().reset_index())
        findings.append(f"at {sublayer}{in_model(model, models)}, {extremes(grid.mean(axis=1))}")
        grids.append(grid)
    first = grids[0]
    keys = {"mean": first.mean(axis=1), "last": first.iloc[:, -1], "change": first.iloc[:, -1] - first.iloc[:, 0]}
    order = sorted(first.index, key=str.casefold) if view.order == "name" else keys[view.order].sort_values().index
    panels = [
        HeatmapPanel(model.info.name, grid.reindex(order[:_MOST_WORDS]))
        for model, grid in zip(shown, grids, strict=True)
    ]
    notes = [f"The first {_MOST_WORDS} of {len(first):,} words; the CSV has them all."] * (len(first) > _MOST_WORDS)
    words = models[0].data.uses["word"].nunique()
    if words > len(first):
        need = "pairs of one sense and of different senses" if view.measure == "auc" else "pairs"
        notes.append(f"Left out for lack of {need}: {words - len(first):,} of {words:,} words.")
    more = " Add words to compare them." * (words == 1)
    return Result(
        title="Word by word",
        summary=f"{MEASURE_NAMES[view.measure]}, a row a word: {'; '.join(findings)}.{more}",
        table=joined(shown, tables),
        shown=_words_by_layers(panels),
        figure=words_heatmap(panels, MEASURE_NAMES[view.measure]),
        notes=(*notes, *(rare_senses_notes(view) if view.measure == "auc" else ()), *static_notes(models)),
    )


def extremes(means: pd.Series) -> str:
    shown = means.map("{:z.2f}".format)

    def with_ties(word: Hashable) -> str:
        others = int((shown == shown[word]).sum()) - 1
        return f"“{word}” ({shown[word]}{f', like {others:,} more' * bool(others)})"

    if shown.nunique() > 1:
        return f"on average lowest for {with_ties(means.idxmin())} and highest for {with_ties(means.idxmax())}"
    return f"on average {means.min():.2f} for {f'“{means.index[0]}”' if len(means) == 1 else 'every word'}"


def _words_by_layers(panels: Sequence[HeatmapPanel]) -> pd.DataFrame:
    tables = [panel.values.rename_axis("word").reset_index().assign(model=panel.title) for panel in panels]
    return pd.concat(tables, ignore_index=True) if len(panels) > 1 else tables[0].drop(columns="model")


def split(view: CurvesOptions, models: Sequence[ModelCurves]) -> Result:
    """A panel for each group of uses, from the pairs that lie wholly in it."""
    shown, groups = contextual(models), _groups(models[0].data.uses, view.show)
    observed = [_observed(view, model) for model in shown]
    panels, tables, drawn = [], [], []
    means: list[list[str]] = [[] for _ in shown]
    left_out = []
    for name in groups.categories:
        inside = np.asarray(groups == name)
        estimates = [each.where(inside[each.first] & inside[each.second]).estimate for each in observed]
        if np.isnan(estimates[0].value).all():
            left_out += [name] * bool(inside.any())
            continue
        panel = curve_panel(view, shown, view.measure, estimates=estimates)
        panels.append(replace(panel, title=f"{name} ({inside.sum():,} uses)"))
        own, own_drawn = [], []
        for model, estimate, said in zip(shown, estimates, means, strict=True):
            own.append(
                site_frame(model.info.sites).assign(group=name, uses=inside.sum(), **estimate.columns(view.measure))
            )
            own_drawn.append(own[-1].iloc[drawn_rows(view, model)])
            if np.isfinite(mean := estimate.value[_layer_rows(model, drawn_sublayers(view, model)[-1])].mean()):
                said.append(f"{mean:.2f} for {name}")
        tables.append(joined(shown, own))
        drawn.append(joined(shown, own_drawn))
    if not panels:
        raise CtxvizError(f"No two paired uses are alike in {view.show}. Pair all uses, or pick more data.")
    findings = [
        f"at {drawn_sublayers(view, model)[-1]}{in_model(model, models)} averages {', '.join(said)}"
        for model, said in zip(shown, means, strict=True)
        if said
    ]
    notes = ["Only pairs whose two uses fall in the same group count, and groups differ in words and senses too."]
    if left_out:
        notes.append(f"Left out for lack of pairs to measure: {listed(left_out)}.")
    if len(panels) == 1:
        notes.append(f"With only one group, this data cannot show an effect of {view.show}.")
    return Result(
        title="By the word's position in its sentence" if view.show == "position" else "By sentence length",
        summary=f"{MEASURE_NAMES[view.measure]} {'; '.join(findings)}." if findings else WESIM_NOTE,
        table=pd.concat(tables, ignore_index=True),
        shown=pd.concat(drawn).dropna(subset=view.measure).drop(columns="depth", errors="ignore"),
        figure=panels_figure(panels, shared_y=True),
        notes=(*notes, *static_notes(models)),
    )


def _layer_rows(model: ModelCurves, sublayer: str) -> list[int]:
    return [row for row in model.rows_of(sublayer) if model.info.sites[row].layer > 0]


def _groups(uses: pd.DataFrame, by: str) -> pd.Categorical:
    spans = [word_spans(sentence) for sentence in uses["sentence"]]
    lengths = np.array([max(len(each), 1) for each in spans])
    if by == "position":
        before = [sum(end <= start for _, end in each) for each, start in zip(spans, uses["start"], strict=True)]
        thirds = np.minimum(3 * (np.array(before) + 0.5) // lengths, 2).astype(int)
        return pd.Categorical.from_codes(thirds, ["the first third", "the middle third", "the last third"])
    tops = np.unique(np.quantile(lengths, [1 / 3, 2 / 3, 1], method="lower"))
    bottoms = [lengths.min(), *(tops[:-1] + 1)]
    names = [f"{low}–{high} words" if low < high else f"{high} words" for low, high in zip(bottoms, tops, strict=True)]
    return pd.Categorical.from_codes(np.searchsorted(tops, lengths), names)


def _observed(view: CurvesOptions, model: ModelCurves) -> Observations:
    if not model.has(view.measure):
        raise CtxvizError(NO_SENSES)
    return model.similarities.observe(view.measure)
