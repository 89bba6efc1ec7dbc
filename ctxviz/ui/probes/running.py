"""An experiment as a job: started, followed, cancelled, and found again later."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace

import streamlit as st

from ctxviz.cache import result_cache
from ctxviz.data.catalogue import CATALOGUE
from ctxviz.figures.html_table import table_html
from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.jobs import Job
from ctxviz.ui import text
from ctxviz.ui.job_progress import follow_job, start_job
from ctxviz.ui.probes.controls import takes_whole_source
from ctxviz.ui.probes.prepared import prepared
from ctxviz.ui.result import chart, show
from ctxviz.ui.state import PageState
from ctxviz.views.base import Result
from ctxviz.views.codec import from_query
from ctxviz.views.probes.experiment import MOST_UNASKED, Experiment
from ctxviz.views.probes.options import WHOLE_SOURCE
from ctxviz.views.probes.paper import NoPairs, Paper
from ctxviz.views.probes.task.scores import ON_MODELS
from ctxviz.views.probes.view import Probes
from ctxviz.views.sources import import_source, list_sources

MOST_LISTED = 12
_QUICK = 0.7  # seconds within which a job ends without a progress bar


def show_experiment(state: PageState[Probes]) -> Job | None:
    """The result, or what stands between the user and it. Gives the job whose progress it shows."""
    view = state.view
    try:
        experiment = prepared(view)
    except NoPairs as refusal:
        _offer_cpws(state, str(refusal))
        return None
    job = jobs.find(experiment.key.digest)
    if experiment.is_kept:
        _show_result(view, experiment.result())
        return job
    if job is None and not experiment.is_long:
        job = _start(experiment)
    if job is not None and job.wait(_QUICK) and job.status == "done":
        _show_result(view, experiment.result(job.result))
        if not experiment.is_kept:
            text.notice("This result could not be kept on disk, so it lasts only while the app runs. Save its table.")
        return job
    text.heading(experiment.title)
    if job is not None and job.status not in ("failed", "cancelled"):
        text.summary(f"{experiment.caption}.")
        follow_job(job)
        text.notes(["You can leave this page: the job goes on, and its result is kept."])
        return job
    if job is None:
        with st.spinner("Working out how long this takes"):
            forecast = experiment.forecast()
        text.summary(f"{experiment.caption}. {forecast}")
        if view.probe == "task":
            text.notes([ON_MODELS, *experiment.notes])
        elif view.precision == "exact":
            text.notes(["Fast precision, under More options, shortens that on most processors."])
    else:
        text.notice(str(job.error or "This job was cancelled."))

    def run() -> None:
        _start(experiment)

    st.button("Run" if job is None else "Run again", type="primary", icon=":material/play_arrow:", on_click=run)
    return None


def _offer_cpws(state: PageState[Probes], refusal: str) -> None:
    entry = CATALOGUE["cpws"]
    held = next((id for id, name in list_sources() if name.casefold().startswith("cpws")), None)
    text.heading(Paper.title)
    text.summary(refusal)
    if st.button("Use CPWS" if held else "Download CPWS", type="primary"):
        state.set(data=held or import_source("catalogue:cpws"), **WHOLE_SOURCE)
        st.rerun()
    text.notes([f"{entry.credit}."])


def _start(experiment: Experiment) -> Job:
    label = f"{experiment.title} · {experiment.caption}"
    return start_job(experiment.key.digest, label, experiment.tables, long=experiment.is_long)


def _show_result(view: Probes, result: Result) -> None:
    def draw(result: Result) -> None:
        chart(result, key=view.probe)
        if result.typeset is not None:
            st.html(table_html(result.typeset))

    show(view, key=view.probe, result=result, draw=draw)
    text.notes([result.caption])
    with st.expander("Table"):
        st.dataframe(result.table.round(3), hide_index=True)


def show_other_work(state: PageState[Probes], shown: Job | None) -> None:
    """Jobs that run for other choices, and the long results that can be reopened."""
    for job in jobs.active():
        if job is not shown:
            text.notes([f"Also running: {job.label}"])
            follow_job(job)
    if earlier := list(_reopenable())[:MOST_LISTED]:
        with st.expander("Kept results"):
            for record, view in earlier:
                label = f"{record.about['title']} · {record.about['caption']} · {record.when:%Y-%m-%d}"
                imposed = WHOLE_SOURCE if takes_whole_source(view) else ()
                st.button(
                    text.label(label),
                    key=record.key,
                    type="tertiary",
                    on_click=state.set,
                    kwargs={name: value for name, value in asdict(view).items() if name not in imposed},
                )


def _reopenable() -> Iterator[tuple[result_cache.SavedResult, Probes]]:
    """Long results whose data is in the workspace; a command may have read it from any path."""
    sources = {"", *dict(list_sources())}
    for record in result_cache.listed():
        with suppress(CtxvizError, KeyError):
            view = from_query(Probes, record.about["query"])
            if view.site or (record.about["uses"] <= MOST_UNASKED and view.probe != "task"):
                continue
            if {view.data, view.train, *view.also_data} <= sources and (view.test in sources or "=" in view.test):
                yield record, replace(view, wordnet="")
