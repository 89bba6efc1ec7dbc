"""The outcomes of a task's runs, and the tables of scores, differences and weights that sum them up."""

from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctxviz.analysis.tasks.scoring import trivial_counts
from ctxviz.analysis.tasks.uncertainty import Score, ScoreEstimate, jackknife_units
from ctxviz.analysis.tasks.variants import AT_INPUT, AT_OUTPUT, BASELINE, Run
from ctxviz.data.tasks.splits import TaskData

TRIVIAL = "trivial"  # among the names of variants


class TaskOutcome(NamedTuple):
    """What is kept of a run."""

    counts: list[list[int]]  # for each test example, as `scoring.counts` gives them
    epoch: int
    weights: list[float]
    gamma: float | None


def summarise(data: TaskData, outcomes: Mapping[Run, TaskOutcome]) -> dict[str, pd.DataFrame]:
    """`scores` has a row for each variant and number of training examples, and `weights` one for each seed and layer.

    `differences` has a row for every two variants with the same examples, and for the mix with each number of
    examples against the baseline with all. Both take the same seeds and test examples, which makes them paired.
    """
    by_setting: dict[tuple[str, int], list[np.ndarray]] = {}
    for run in sorted(outcomes, key=lambda run: run.seed):
        by_setting.setdefault((run.variant.name, run.examples), []).append(np.array(outcomes[run].counts))
        if run.variant == BASELINE:
            train = [data.train[position] for position in run.positions(len(data.train))]
            by_setting.setdefault((TRIVIAL, run.examples), []).append(trivial_counts(data.kind, train, data.test))
    units = jackknife_units(data.test)
    scores = {setting: Score.of(np.stack(by_setting[setting]), units) for setting in sorted(by_setting)}
    whole = (BASELINE.name, len(data.train))
    compared = [
        (one, other)
        for one, other in permutations(scores, 2)
        if one[1] == other[1] or (one[0] == AT_INPUT.name and other == whole)
    ]
    weights = [
        (run.variant.name, run.seed, layer, weight, outcome.gamma)
        for run, outcome in sorted(outcomes.items())
        if run.variant in (AT_INPUT, AT_OUTPUT) and run.examples == len(data.train)
        for layer, weight in enumerate(outcome.weights)
    ]
    return {
        "scores": pd.DataFrame(
            [(*setting, score.estimate.mean, *score.bounds()) for setting, score in scores.items()],
            columns=["variant", "examples", "score", "score_low", "score_high"],
        ),
        "differences": pd.DataFrame(
            [(*one, *other, *(scores[one] - scores[other]).estimate) for one, other in compared],
            columns=["variant", "examples", "against", "against_examples", *ScoreEstimate._fields],
        ),
        "weights": pd.DataFrame(weights, columns=["variant", "seed", "layer", "weight", "gamma"]),
    }
