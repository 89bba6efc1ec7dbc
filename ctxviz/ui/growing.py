"""Showing a view while its vectors come: a visit's work in the background, and the line that marks a partial result.

A page's script always runs to its end, since only then does the browser clear away what it showed before. A fragment
looks out for the next stage, and runs the page again.
"""

import html
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ctxviz.cache.memory_cache import short_lived_values
from ctxviz.extraction.staged import StagedExtraction
from ctxviz.figures.steady_axes import Ranges, hold_ranges
from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task
from ctxviz.runtime.wording import duration
from ctxviz.ui import text
from ctxviz.ui.present import presenting
from ctxviz.ui.state import run_again
from ctxviz.views.base import Result, View
from ctxviz.views.growing import GrowingView

G = TypeVar("G", bound=GrowingView)

_WORK = "growing-work"
_PATIENCE_SECONDS = 0.6  # work that is done by then is never shown in part
_LOOK_SECONDS = 0.5
_STAY_SECONDS = 1.2  # the least that a stage is shown for, since drawing takes the processor from the model


@dataclass
class _Work:
    """The vectors that a visit's page last needed. There is no job if they were there, or nearly."""

    key: Hashable
    extraction: StagedExtraction
    job: jobs.Job | None
    count: int  # of all the uses
    shown: int = 0
    shown_since: float = 0.0
    first_seen: tuple[float, int] | None = None  # a time, and the number of vectors that had come by then
    ranges: dict[View, Ranges] = field(default_factory=dict)
    is_on_page: bool = True

    @property
    def is_over(self) -> bool:
        return not (self.job and self.job.active) or self.extraction.ready == self.count

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()


@contextmanager
def so_far(view: G) -> Iterator[G]:
    """Gives the view of the uses that have their vectors, which is `view` itself once all have.

    with so_far(state.view) as view:
        show(view)

    If the first uses are refused, as when they all have one sense, the page says so and waits for more.
    """
    work = _work_for(view)
    _wait_for_first_stage(work)
    ready = work.extraction.ready
    if work.is_over:  # also after a failure, which the view then meets and explains
        yield view
        return
    work.shown = ready
    try:
        with short_lived_values():
            yield replace(view, first=ready)
    except CtxvizError as refusal:
        partial_line()
        text.notes([f"Nothing can be drawn from these yet. {refusal}"])
    work.shown_since = time.monotonic()


def partial_line() -> None:
    """Stands in place of a partial result's summary, since a finding on the first few uses could mislead."""
    _follow(st.session_state[_WORK])


def show_disabled_actions(key: str) -> None:
    """In place of the buttons that export a result and add it to a talk."""
    if presenting():
        return
    with st.container(horizontal=True, vertical_alignment="center", width="content", key=f"actions-{key}-off"):
        for label, icon in (("Export", ":material/download:"), ("Add to a talk", ":material/co_present:")):
            help = "Once every use is read."
            st.button(label, type="tertiary", icon=icon, help=help, disabled=True, key=f"{label}-{key}-off")


def hold_axes(view: View, result: Result) -> None:
    """Keeps the axes of a partial figure as they were at the stage before."""
    if result.figure is not None and isinstance(view, GrowingView):
        ranges = st.session_state[_WORK].ranges
        ranges[view.whole] = hold_ranges(result.figure, ranges.get(view.whole, {}))


@contextmanager
def cancelling_what_is_left() -> Iterator[None]:
    """Around every page: work goes on only while the page shows its view."""
    if work := st.session_state.get(_WORK):
        work.is_on_page = False
    yield
    if (work := st.session_state.get(_WORK)) and not work.is_on_page:
        st.session_state.pop(_WORK).cancel()


def _work_for(view: GrowingView) -> _Work:
    """Most pages need the same vectors, so the work goes on from one to the next."""
    stages, requests = view.stages(), [request for request in view.requests() if not request.info.is_static]
    key = (stages, *((each.info.revision, *each.sites, each.pooling, each.precision) for each in requests))
    if work := st.session_state.get(_WORK):
        if work.key == key and not (work.job and work.job.status == "cancelled"):
            work.is_on_page = True
            return work
        st.session_state.pop(_WORK).cancel()
    extraction = StagedExtraction(stages, requests)
    work = st.session_state[_WORK] = _Work(key, extraction, None, len(stages.data))
    if not extraction.is_brief:
        label = f"Running {requests[0].info.name}"
        work.job = jobs.start_own(key, label, extraction.run, is_wanted=_is_connected())
        work.job.wait(_PATIENCE_SECONDS)
    return work


def _is_connected() -> Callable[[], bool]:
    """Tells any thread whether this visit's browser is still there."""
    context = get_script_run_ctx()
    assert context
    return partial(runtime.get_instance().is_active_session, context.session_id)


def _wait_for_first_stage(work: _Work) -> None:
    def is_waiting() -> bool:
        return not (work.is_over or work.extraction.ready)

    def doing(job: jobs.Job) -> str:
        return next((step.label for step in job.steps if step.total is None), job.label)  # such as loading the model

    while work.job and is_waiting():
        with task(label := doing(work.job)) as advance:
            while is_waiting() and doing(work.job) == label:
                work.job.wait(0.02)
                advance(0)


@st.fragment(run_every=_LOOK_SECONDS)
def _follow(work: _Work) -> None:
    has_grown = work.extraction.ready > work.shown and time.monotonic() - work.shown_since > _STAY_SECONDS
    if (context := get_script_run_ctx()) and context.fragment_ids_this_run and (work.is_over or has_grown):
        run_again()
    share, seconds_left = _progress(work)
    left = f", about {duration(seconds_left)} left" if seconds_left else ""
    said = f"from the first {work.shown:,} of {work.count:,} uses. The model is reading the others{left}."
    st.html(
        f'<div class="cv-partial"><p><b>Partial:</b> {html.escape(said)}</p>'
        f'<progress value="{share:.3f}" aria-label="Uses read"></progress></div>'
    )


def _progress(work: _Work) -> tuple[float, float | None]:
    """The share of the missing vectors that is there, and the seconds left if that can be told."""
    if not (steps := work.job.steps if work.job else ()):
        return float(work.is_over), None
    done, total = sum(step.done for step in steps), steps[0].total or 1  # the finished stages, and the one in hand
    if done and not work.first_seen:  # timed from here, since the model may have had to load
        work.first_seen = (time.monotonic(), done)
    if not work.first_seen:
        return 0.0, None
    began, before = work.first_seen
    return min(done / total, 1), jobs.Step("", total - before, done - before, began).seconds_left
