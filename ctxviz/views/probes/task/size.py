"""The score against the amount of training data, with and without the mix."""

from collections.abc import Sequence

from ctxviz.analysis.tasks.outcomes import TRIVIAL
from ctxviz.analysis.tasks.variants import AT_INPUT, BASELINE
from ctxviz.figures.tasks import size_figure
from ctxviz.views.base import Result
from ctxviz.views.probes.task import published
from ctxviz.views.probes.task.scores import DIGITS, ON_INTERVALS, TaskScores, by_task, score_table
from ctxviz.views.site_wording import listed

_HEADINGS = {TRIVIAL: "Trivial guess", BASELINE.name: "Baseline", AT_INPUT.name: "With the mix"}


def size_result(tasks: Sequence[TaskScores]) -> Result:
    table = score_table(
        task.row(variant, BASELINE.name, size) for task in tasks for size in task.sizes for variant in _HEADINGS
    )
    comparisons = sum(len(task.sizes) for task in tasks)
    return Result(
        title="How much training data is needed?",
        summary=by_task({task.name: _finding(task, comparisons) for task in tasks}),
        table=table.round(DIGITS),
        figure=size_figure(table, _HEADINGS),
        notes=(
            "Each seed draws its own smaller training sets; the development and test sets stay whole. Smaller sets "
            "also get fewer steps of training, which can hold their scores down.",
            ON_INTERVALS,
            published.ON_SIZE,
        ),
    )


def _finding(task: TaskScores, comparisons: int) -> str:
    mix, baseline, sizes = AT_INPUT.name, BASELINE.name, task.sizes
    learned = {
        (name, size): task.beats_trivial(name, 2 * comparisons, size) for name in (mix, baseline) for size in sizes
    }
    if not any(learned.values()):
        return "neither model clearly beats a trivial guess with any amount of this data"

    def ahead(one: str, other: str) -> list[int]:
        return [
            size for size in sizes if learned[one, size] and task.difference(one, other, size).sign(comparisons) > 0
        ]

    def amounts(chosen: list[int]) -> str:
        if len(chosen) == len(sizes) > 1:
            return "every amount of data"
        return f"{listed([f'{size:,}' for size in chosen])} examples"

    helps, hurts = ahead(mix, baseline), ahead(baseline, mix)
    clauses = [f"the mix clearly beats both baseline and trivial guess with {amounts(helps)}"] if helps else []
    clauses += [f"the baseline clearly beats the mix with {amounts(hurts)}"] if hurts else []
    finding = (
        ", and ".join(clauses)
        or "the mix is not clearly ahead of both baseline and trivial guess with any amount of data"
    )
    enough = [
        size
        for size in helps
        if size < sizes[-1] and task.difference(mix, baseline, size, against_all=True).sign(comparisons) > 0
    ]
    if enough:
        finding += f"; with {enough[0]:,} examples it already beats the baseline with all {sizes[-1]:,}"
    return finding
