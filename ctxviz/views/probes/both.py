"""Both probes in one figure: where a model holds syntax, and where meaning."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from ctxviz.cache.key import CacheKey
from ctxviz.figures.probes import scores_figure
from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task
from ctxviz.views.base import Result
from ctxviz.views.probes.experiment import Experiment, Tables
from ctxviz.views.probes.labels import LinearProbe
from ctxviz.views.probes.options import ProbeOptions
from ctxviz.views.probes.ranking import DIGITS, SiteRanking
from ctxviz.views.probes.senses import SenseProbe


class BothProbes(Experiment):
    """The sense probe and the linear probe. Each saves its own result, so one that was run alone is not run again."""

    title = "Both probes"

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        if view.label_test and not view.label_train:
            raise CtxvizError("The linear probe has its own test set but none to learn from. Give it both.")
        self.senses = SenseProbe(replace(view, probe="wsd"))
        self.labels = LinearProbe(replace(view.for_labels(), probe="pos"))
        methods = self.senses.method
        if self.labels.method != methods:
            methods = f"senses: {methods} · {self.labels.subject}: {self.labels.method}"
        self.caption = f"{view.model_in_caption()} · {methods} · seed {view.seed}"

    @property
    def size(self) -> int:
        return max(self.senses.size, self.labels.size)

    @cached_property
    def key(self) -> CacheKey:
        return CacheKey(type(self).__name__, data=(self.senses.key, self.labels.key))

    @property
    def is_kept(self) -> bool:
        return self.senses.is_kept and self.labels.is_kept

    def measure(self) -> Tables:
        return _once(self.senses) | {f"labels {name}": table for name, table in _once(self.labels).items()}

    def tables(self) -> Tables:
        return self.measure()

    def present(self, tables: Tables) -> Result:
        subject, senses = self.labels.subject, self.senses.ranking(tables)
        labels = self.labels.ranking({name: tables[f"labels {name}"] for name in ("scores", "uncertainty")})
        panels = [
            self.senses.panel(senses, "Word sense, %"),
            self.labels.panel(labels, f"{subject[0].upper()}{subject[1:]}, %"),
        ]
        return Result(
            title=self.title,
            summary=both_summary(senses, labels, subject),
            table=_side_by_side(senses.table, labels.table).round(DIGITS),
            shown=_side_by_side(senses.drawn, labels.drawn),
            figure=scores_figure(panels, self.view.drawn(self.view.sites)),
            notes=tuple(dict.fromkeys([*senses.notes, *labels.notes, *self.senses.notes, *self.labels.notes])),
        )


def both_summary(senses: SiteRanking, labels: SiteRanking, subject: str) -> str:
    return f"The {subject} (below) {_finding(labels)}; the sense (above) {_finding(senses)}.{_order(senses, labels)}"


def _finding(ranking: SiteRanking) -> str:
    if ranking.beats_baseline:
        return f"is read {ranking.place} ({ranking.score})"
    return f"is nowhere read clearly better than by guessing ({ranking.score})"


def _order(senses: SiteRanking, labels: SiteRanking) -> str:
    """One comes later than the other only if all its best sites do."""
    if not (senses.beats_baseline and labels.beats_baseline):
        return ""
    if min(senses.tied).layer > max(labels.tied).layer:
        return " The sense comes later."
    if max(senses.tied).layer < min(labels.tied).layer:
        return " The sense comes earlier."
    return " The data does not show that either comes later."


def _side_by_side(senses: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    table = senses[["layer", "sublayer"]].assign(
        wsd=senses["score"],
        wsd_baseline=senses["baseline"],
        pos=labels["score"],
        pos_baseline=labels["baseline"],
        pos_control=labels["control"],
    )
    for name, scores in (("wsd", senses), ("pos", labels)):
        table[[f"{name}_low", f"{name}_high", f"{name}_tied"]] = scores[["score_low", "score_high", "tied"]]
    return table


def _once(probe: Experiment) -> Tables:
    """A job that is running this probe alone is about to keep its result, so that is waited for."""
    if (job := jobs.find(probe.key)) and job.status == "running":
        with task(f"Waiting for “{probe.title}”") as advance:
            while not job.wait(0.2):
                advance(0)
    return probe.tables()
