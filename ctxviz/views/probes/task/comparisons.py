"""The three tables of the ELMo paper that compare variants of a task model, with measured rows above quoted ones."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from ctxviz.analysis.tasks.outcomes import TRIVIAL
from ctxviz.analysis.tasks.variants import AT_BOTH, AT_INPUT, AT_OUTPUT, BASELINE, LAST_LAYER, NEAR_AVERAGE
from ctxviz.figures.tasks import changes_figure, scores_figure
from ctxviz.figures.typeset import Cell, TypesetTable, with_interval
from ctxviz.views.base import Result
from ctxviz.views.probes.task import published
from ctxviz.views.probes.task.scores import DIGITS, ON_INTERVALS, ON_MODELS, TaskScores, by_task, score_table
from ctxviz.views.site_wording import listed


class VariantComparison(NamedTuple):
    """Variants that are compared with each other. The figure shows changes from the first."""

    title: str
    compared: dict[str, tuple[str, str]]  # by variant, its heading and its name in a sentence
    published: published.Published
    note: str


_BASELINE = {BASELINE.name: ("Baseline", "the baseline alone")}
GAIN = VariantComparison(
    "Does the layer mix help?",
    {**_BASELINE, AT_INPUT.name: ("With the mix", "the model with the mix")},
    published.GAIN,
    ON_MODELS,
)
COMPARISONS = {
    "gain": GAIN,
    "layers": VariantComparison(
        "The last layer, or all layers?",
        {
            LAST_LAYER.name: ("Last layer", "the last layer alone"),
            NEAR_AVERAGE.name: ("All, λ = 1", "the mix at λ = 1"),
            AT_INPUT.name: ("All, λ = 0.001", "the mix at λ = 0.001"),
        },
        published.LAYERS,
        "λ pulls the weights towards the plain average of the layers: at 1 they stay near it, at 0.001 they are free.",
    ),
    "place": VariantComparison(
        "Where should the mix go in?",
        {
            AT_INPUT.name: ("Input", "the mix at the input"),
            AT_BOTH.name: ("Input and output", "the mix at both"),
            AT_OUTPUT.name: ("Output", "the mix at the output"),
        },
        published.PLACE,
        "At the input the mix joins each word before the task’s LSTM, and at the output it joins the LSTM’s state. "
        "Each place has weights of its own.",
    ),
}


def comparison_result(comparison: VariantComparison, tasks: Sequence[TaskScores]) -> Result:
    first = next(iter(comparison.compared))
    headings = {TRIVIAL: "Trivial guess"} | {name: own[0] for name, own in (_BASELINE | comparison.compared).items()}
    measured = [task.row(variant, first) for task in tasks for variant in headings]
    quoted = [
        {"source": "quoted", "task": task, "metric": published.METRICS[task], "variant": variant, "score": score}
        | ({} if variant == first else {"against": first, "change": score - scores[first]})
        for task, scores in comparison.published.items()
        for variant, score in scores.items()
    ]
    table = score_table([*measured, *quoted])
    quotation = f"Quoted from {published.SOURCE}, not run"
    if comparison is GAIN:
        figure = scores_figure(table, headings, quotation)
    else:
        others = {name: headings[name] for name in comparison.compared if name != first}
        figure = changes_figure(table, others, quotation, f"Points above {comparison.compared[first][1]}")
    return Result(
        title=comparison.title,
        summary=by_task({task.name: _finding(comparison, task, len(tasks)) for task in tasks}),
        table=table.round(DIGITS),
        figure=figure,
        typeset=_typeset(table, headings, with_change=comparison is GAIN),
        notes=(comparison.note, ON_INTERVALS, published.NOT_RUN),
    )


def _finding(comparison: VariantComparison, task: TaskScores, tasks: int) -> str:
    names = {variant: name for variant, (_, name) in comparison.compared.items()}
    if not any(task.beats_trivial(variant, len(names) * tasks) for variant in names):
        return "none of these models clearly beats a trivial guess"
    pairs = math.comb(len(names), 2)
    winners: dict[tuple[str, ...], list[str]] = {}  # by the variants that they beat
    for one in names:
        others = (other for other in names if other != one)
        if beaten := tuple(other for other in others if task.difference(one, other).sign(pairs * tasks) > 0):
            winners.setdefault(beaten, []).append(names[one])
    clauses = [
        f"{listed(better)} beat{'s' * (len(better) == 1)} {listed([names[other] for other in beaten])}"
        for beaten, better in sorted(winners.items(), key=lambda item: -len(item[0]))
    ]
    finding = ", and ".join(clauses) or f"there is no clear difference between {listed(names.values())}"
    if 0 < sum(len(beaten) * len(better) for beaten, better in winners.items()) < pairs:
        finding += "; no other difference is clear"
    if comparison is GAIN and tasks == 1:
        with_mix, baseline, trivial = (task.score(name)[0] for name in (AT_INPUT.name, BASELINE.name, TRIVIAL))
        finding += (
            f": {task.metric} is {with_mix:.1f} with the mix and {baseline:.1f} without, and a trivial guess gets "
            f"{trivial:.1f}"
        )
    return finding


def _typeset(table: pd.DataFrame, headings: dict[str, str], *, with_change: bool) -> TypesetTable:
    """The change is given as in the paper: in points, and unless it may be none, as a share of the errors."""
    blocks: dict[str, list[tuple[Cell, ...]]] = {}
    for (source, task, metric), rows in table.groupby(["source", "task", "metric"], sort=False):
        by_variant = {row.variant: row for row in rows.itertuples()}
        numbers = [_score(by_variant[name]) if name in by_variant else "–" for name in headings]
        if with_change:
            mix, errors = by_variant[AT_INPUT.name], 100 - by_variant[BASELINE.name].score
            numbers.append(with_interval(mix.change, mix.change_low, mix.change_high, digits=1))
            share = f"{mix.change / errors:.0%}".replace("-", "−") if errors else "–"
            numbers.append("unclear" if errors and mix.change_low <= 0 <= mix.change_high else share)
        name = f"{task} (quoted)" if source == "quoted" else f"{task}, {metric}"
        blocks.setdefault(source, []).append((Cell(name), *(Cell(text, number=True) for text in numbers)))
    names = [*headings.values(), *["Change", "Fewer errors"] * with_change]
    return TypesetTable(
        (Cell("Task"), *(Cell(name, number=True) for name in names)), tuple(map(tuple, blocks.values()))
    )


def _score(row: Any) -> str:
    """A quoted score keeps the digits that it was published with."""
    if row.source == "quoted":
        return str(row.score)
    return with_interval(row.score, math.nan if row.variant == TRIVIAL else row.score_low, row.score_high, digits=1)
