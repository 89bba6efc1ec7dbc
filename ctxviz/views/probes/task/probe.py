"""The experiment behind `ctxviz probe task`: one or several tasks, measured once and shown as any of five figures."""

from dataclasses import replace
from functools import cached_property

from ctxviz.analysis.probes.mix import variants
from ctxviz.analysis.tasks.outcomes import summarise
from ctxviz.cache.key import CacheKey, model_key
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted, duration
from ctxviz.views.base import Result
from ctxviz.views.probes.experiment import Experiment, Tables
from ctxviz.views.probes.options import ProbeOptions
from ctxviz.views.probes.task.comparisons import COMPARISONS, comparison_result
from ctxviz.views.probes.task.scores import TaskScores
from ctxviz.views.probes.task.size import size_result
from ctxviz.views.probes.task.task import METHOD_VERSION, Task
from ctxviz.views.probes.task.weights import weights_result

FEWEST_SEEDS, MOST_SEEDS = 2, 20
MOST_TASKS = 6


class TaskProbe(Experiment):
    """A BiLSTM task model with and without the mix of a frozen model's layers, as in Peters et al. (2018)."""

    title = "The layer mix in a task model"

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        _check(view)
        self.tasks = _distinct([Task(each) for each in _task_views(view)])
        self.notes += dict.fromkeys(note for task in self.tasks for note in task.data.notes)
        seeds = f"seeds {view.seed} to {view.seed + view.seeds - 1}"
        self.caption = " · ".join([view.model_in_caption(), ", ".join(task.name for task in self.tasks), seeds])

    @property
    def size(self) -> int:
        """In words."""
        return sum(sum(task.data.words) for task in self.tasks)

    @property
    def is_long(self) -> bool:
        return True

    @cached_property
    def key(self) -> CacheKey:
        data = [task.data for task in self.tasks]
        options = (self.view.seed, self.view.seeds)
        return model_key(self.view, type(self).__name__, version=METHOD_VERSION, options=options, data=data)

    def forecast(self) -> str:
        unread, runs, seconds = {}, 0, 0.0
        for task in self.tasks:
            cached = task.cached_outcomes()
            if missing := [run for run in task.runs if run not in cached]:
                runs, seconds = runs + len(missing), seconds + task.training_seconds(missing)
                if not task.layers.is_cached:
                    task.layers.check_size()
                    unread[task.layers.path] = task
        if not runs:
            return "Its models are trained already, so this takes a moment."
        seconds += sum(task.extraction_seconds for task in unread.values())
        words = sum(task.layers.words for task in unread.values())
        reading = f"{self.view.info.name} reads {words:,} words once, and then " * bool(words)
        verb = "is" if runs == 1 else "are"
        return (
            f"This takes about {duration(seconds)} if nothing else is running: {reading}"
            f"{counted(runs, 'small model')} {verb} trained. That gives all five figures."
        )

    def measure(self) -> Tables:
        tables: Tables = {}
        for number, task in enumerate(self.tasks):
            tables |= {f"{name} {number}": table for name, table in summarise(task.data, task.outcomes()).items()}
        return tables

    def present(self, tables: Tables) -> Result:
        tasks = [
            TaskScores(
                task.name, task.metric, *(tables[f"{name} {i}"] for name in ("scores", "differences", "weights"))
            )
            for i, task in enumerate(self.tasks)
        ]
        if self.view.figure in COMPARISONS:
            return comparison_result(COMPARISONS[self.view.figure], tasks)
        return weights_result(tasks) if self.view.figure == "weights" else size_result(tasks)


def _check(view: ProbeOptions) -> None:
    if view.info.is_static or len({view.info.widths[site] for site in variants(view.info.sites)[-1].sites}) > 1:
        raise CtxvizError(f"{view.info.name} has no layers of one width to mix. Choose a contextual model.")
    if not FEWEST_SEEDS <= view.seeds <= MOST_SEEDS:
        raise CtxvizError(
            f"An interval needs several seeds, and each takes as long again. Choose {FEWEST_SEEDS} to {MOST_SEEDS}, "
            f"not {view.seeds}."
        )
    if (count := 1 + len(view.also_label) + len(view.also_data)) > MOST_TASKS:
        raise CtxvizError(f"A figure holds at most {MOST_TASKS} tasks, not {count}. Leave some out.")


def _task_views(view: ProbeOptions) -> list[ProbeOptions]:
    """Further columns share the first task's source and test set; further sources are read as they come."""
    columns = [replace(view, task="auto", label=label) for label in view.also_label]
    plain = replace(view, task="auto", test="", label="", second="", labels="")
    return [view, *columns, *(replace(plain, train=source) for source in view.also_data)]


def _distinct(tasks: list[Task]) -> list[Task]:
    """A task that was named twice counts once, and two that only share a name are numbered."""
    distinct = list({task.data.fingerprint: task for task in tasks}.values())
    names = [task.name for task in distinct]
    for position, task in enumerate(distinct):
        if names.count(task.name) > 1:
            task.name += f" {names[: position + 1].count(task.name)}"
    return distinct
