"""One task: its examples, the frozen model's layers at their words, and its runs, each of which is cached."""

from contextlib import closing
from dataclasses import replace
from functools import cached_property

from ctxviz.analysis.probes.mix import variants
from ctxviz.analysis.tasks.outcomes import TaskOutcome
from ctxviz.analysis.tasks.scoring import counts
from ctxviz.analysis.tasks.variants import Run, planned_runs
from ctxviz.cache import metadata_cache
from ctxviz.cache.key import CacheKey, model_key
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.source import Source
from ctxviz.data.tasks.examples import ExamplePool
from ctxviz.data.tasks.splits import TaskData, distinct_texts, example_pool, split_task
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.extraction.word_layers import WordLayers
from ctxviz.models.sites import Site
from ctxviz.runtime.wording import counted
from ctxviz.views.probes.options import WHOLE_SOURCE, ProbeOptions
from ctxviz.views.sources import source_id
from ctxviz.workspace.labels import read_snapshots

METHOD_VERSION = 1  # raise it when the task model or its training changes


class Task:
    """The task that a view's `train` or `data`, `test`, `task`, `label` and `second` describe."""

    def __init__(self, view: ProbeOptions) -> None:
        self.view = view
        self.source = task_source(view)
        self.data = self._read()
        self.name = self.data.name + f" ({self.data.label})" * (self.data.label != "label")
        self.runs = planned_runs(len(self.data.train), range(view.seed, view.seed + view.seeds))

    def _read(self) -> TaskData:
        view = self.view
        label = view.label or "sense" * bool(view.labels)
        pool = example_pool(self.source, None if view.task == "auto" else view.task, label, view.second)
        test: ExamplePool | str = view.test
        if view.test in view.sources():
            other = task_source(replace(view, train=view.test, labels=""))
            test = example_pool(other, pool.kind, pool.label, view.second)
        return split_task(pool, test=test, words=view.train_words, seed=view.seed)

    @property
    def metric(self) -> str:
        return "entity F1" if self.data.kind == "spans" else "accuracy"

    @property
    def sites(self) -> list[Site]:
        """That of a word before any context, and then those that are mixed. ELMo's first two are the same."""
        static, *_, mixed = variants(self.view.info.sites)
        return [*static.sites, *mixed.sites]

    @cached_property
    def layers(self) -> WordLayers:
        request = ExtractionRequest.checked(self.view.model, self.sites, self.view.pooling, self.view.precision)
        return WordLayers(request, self.data.texts, sum(len(text.words) for text in distinct_texts(self.data.train)))

    @cached_property
    def extraction_seconds(self) -> float:
        from ctxviz.analysis.tasks.timing import extraction_seconds

        return extraction_seconds(self.layers)

    @cached_property
    def _seconds_by_run(self) -> dict[Run, float]:
        from ctxviz.analysis.tasks.timing import seconds_by_run

        return seconds_by_run(self.data, [self.view.info.widths[site] for site in self.sites], self.runs)

    def training_seconds(self, runs: list[Run]) -> float:
        from ctxviz.analysis.tasks.timing import side_by_side

        return side_by_side([self._seconds_by_run[run] for run in runs])

    def _key(self, run: Run) -> CacheKey:
        return model_key(self.view, "task run", version=METHOD_VERSION, options=(run,), data=self.data)

    def cached_outcomes(self) -> dict[Run, TaskOutcome]:
        found = {run: metadata_cache.find(self._key(run)) for run in self.runs}
        return {run: TaskOutcome(*stored) for run, stored in found.items() if stored}

    def outcomes(self) -> dict[Run, TaskOutcome]:
        """Trains whichever runs are not cached, so a cancelled experiment goes on where it stopped."""
        outcomes = self.cached_outcomes()
        if not (missing := [run for run in self.runs if run not in outcomes]):
            return outcomes
        from ctxviz.analysis.tasks.training import TaskTrainer

        by_site = dict(zip(self.layers.request.sites, self.layers.arrays(), strict=True))
        trainer = TaskTrainer(self.data, [by_site[site] for site in self.sites])
        label = f"Training {counted(len(missing), 'model')} on {self.name}"
        with closing(trainer.train_all(missing, label)) as ended:
            for run, trained in ended:
                right = counts(self.data.kind, self.data.test, trained.answers).tolist()
                outcomes[run] = TaskOutcome(right, trained.epoch, trained.weights, trained.gamma)
                metadata_cache.put(self._key(run), outcomes[run])
        return outcomes


def task_source(view: ProbeOptions) -> Source:
    """A task takes all of its source: a sample of each word's uses would leave holes in the sentences."""
    whole = replace(view, data=view.train or view.data, **WHOLE_SOURCE)
    if not view.labels:
        return whole.source
    # A corpus has uses only of the words that are asked for.
    labelled = tuple(read_snapshots(source_id(whole.data, view.language))) if whole.source.is_corpus else ()
    return DatasetSource(replace(whole, word=labelled).uses())
