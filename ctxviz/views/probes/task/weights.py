"""The weights that each task gives each layer, at the task model's input and at its output."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ctxviz.analysis.tasks.outcomes import TRIVIAL
from ctxviz.analysis.tasks.uncertainty import ScoreEstimate
from ctxviz.analysis.tasks.variants import AT_INPUT, AT_OUTPUT
from ctxviz.figures.tasks import weights_figure
from ctxviz.figures.typeset import Cell, TypesetTable, with_interval
from ctxviz.views.base import Result
from ctxviz.views.probes.task import published
from ctxviz.views.probes.task.scores import TaskScores, by_task

_PLACES = {"input": AT_INPUT.name, "output": AT_OUTPUT.name}
_CLEAR_SHIFT = 0.2  # of the way from the middle layer to either end
_HEADINGS = ("Heaviest layer", "Its weight, %", "Mean layer", "γ", "Score", "Trivial guess")


def weights_result(tasks: Sequence[TaskScores]) -> Result:
    table = pd.DataFrame([row for place in _PLACES for task in tasks for row in _rows(task, place)])
    header = (Cell("Task"), Cell("Mix at the"), *(Cell(name, number=True) for name in _HEADINGS))
    depth = int(table["layer"].max())
    return Result(
        title="What each task takes from each layer",
        summary=by_task({task.name: _finding(task, len(tasks)) for task in tasks}),
        table=table.round(4),
        figure=weights_figure(table),
        typeset=TypesetTable(header, tuple(tuple(_cells(task, place) for task in tasks) for place in _PLACES)),
        notes=(
            f"Each row sums to 100%, and starts out even, at {1 / (depth + 1):.1%} a layer and a mean layer of "
            f"{depth / 2:g}; λ is 0.001. The intervals of weights are 95% over the seeds, on this one training set. "
            "A weight says what a model used, not what a layer holds.",
            published.ON_WEIGHTS,
        ),
    )


def _by_seed(task: TaskScores, place: str, column: str = "weight") -> np.ndarray:
    """(seeds, layers)."""
    rows = task.weights[task.weights["variant"] == _PLACES[place]]
    return rows.pivot(index="seed", columns="layer", values=column).to_numpy()


def _mean_layer(weights: np.ndarray) -> ScoreEstimate:
    return ScoreEstimate.over_seeds(weights @ np.arange(weights.shape[1]))


def _bounded(weights: np.ndarray) -> tuple[float, float, float]:
    """One layer's mean weight, and its interval."""
    estimate = ScoreEstimate.over_seeds(weights)
    low, high = estimate.interval()
    return estimate.mean, max(low, 0.0), min(high, 1.0)


def _rows(task: TaskScores, place: str) -> list[dict[str, object]]:
    gamma = _by_seed(task, place, "gamma").mean()
    return [
        {"task": task.name, "place": place, "layer": layer}
        | dict(zip(("weight", "weight_low", "weight_high"), _bounded(weights), strict=True))
        | {"gamma": gamma}
        for layer, weights in enumerate(_by_seed(task, place).T)
    ]


def _cells(task: TaskScores, place: str) -> tuple[Cell, ...]:
    weights = _by_seed(task, place)
    heaviest, mean = int(weights.mean(axis=0).argmax()), _mean_layer(weights)
    weight, low, high = (100 * value for value in _bounded(weights[:, heaviest]))
    lowest, highest = mean.interval()
    numbers = (
        str(heaviest),
        with_interval(weight, low, high, digits=0),
        with_interval(mean.mean, max(lowest, 0), min(highest, weights.shape[1] - 1), digits=1),
        f"{_by_seed(task, place, 'gamma').mean():.2f}",
        *(f"{task.score(variant)[0]:.1f}" for variant in (_PLACES[place], TRIVIAL)),
    )
    return (Cell(task.name), Cell(place), *(Cell(text, number=True) for text in numbers))


def _finding(task: TaskScores, tasks: int) -> str:
    if not task.beats_trivial(AT_INPUT.name, tasks):
        return "the model with the mix does not clearly beat a trivial guess, so its weights mean little"
    weights = _by_seed(task, "input")
    mean, middle = _mean_layer(weights), (weights.shape[1] - 1) / 2
    leaning = "does not clearly lean to the lower or the upper layers"
    if side := mean.sign(tasks, against=middle):
        slightly = " only slightly" * (abs(mean.mean - middle) < _CLEAR_SHIFT * middle)
        leaning = f"leans{slightly} to the {'upper' if side > 0 else 'lower'} layers"
    favourites = set(weights.argmax(axis=1).tolist())
    favourite = f", and gives layer {favourites.pop()} the most with every seed" if len(favourites) == 1 else ""
    return f"the mix at the input {leaning}{favourite * (tasks == 1)}"
