import threading
from contextlib import suppress
from contextvars import ContextVar

import pytest

from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task

PATIENCE = 30


class Work:
    """Reports a quarter done, then goes on reporting until it is let go."""

    def __init__(self):
        self.began, self.go, self.cleaned = threading.Event(), threading.Event(), False

    def __call__(self):
        try:
            with task("Outer"), task("Counting", 4) as advance:
                advance(1)
                self.began.set()
                while not self.go.wait(0.005):
                    with suppress(Exception):
                        advance(0)
            return "answer"
        finally:
            self.cleaned = True


def test_a_job_shows_its_progress_is_joined_by_a_second_asker_and_keeps_its_result():
    work = Work()
    job = jobs.start(work, "Count", work)
    assert work.began.wait(PATIENCE)
    assert [(step.label, step.fraction) for step in job.steps] == [("Outer", 0), ("Counting", 0.25)]
    assert jobs.start(work, "Count", pytest.fail) is job
    assert job in jobs.active()
    work.go.set()
    assert job.wait(PATIENCE)
    assert (jobs.find(work).status, jobs.find(work).result) == ("done", "answer")
    assert job not in jobs.active()


def test_cancelling_gets_past_a_broad_except_cleans_up_and_allows_another_try():
    work = Work()
    job = jobs.start(work, "Count", work)
    assert work.began.wait(PATIENCE)
    job.cancel()
    assert job.wait(PATIENCE)
    assert (job.status, job.result, work.cleaned) == ("cancelled", None, True)
    again = jobs.start(work, "Count", lambda: 2)
    assert again.wait(PATIENCE)
    assert again.result == 2


def test_long_jobs_take_turns_but_hold_up_no_short_one():
    first, dropped = Work(), Work()
    running = jobs.start(first, "First", first, long=True)
    assert first.began.wait(PATIENCE)
    cancelled = jobs.start(dropped, "Dropped", dropped, long=True)
    second = jobs.start(object(), "Second", lambda: first.cleaned, long=True)
    assert jobs.start(object(), "Short", lambda: 1).wait(PATIENCE)
    assert second.status == "waiting"
    cancelled.cancel()
    assert cancelled.wait(PATIENCE)
    assert not dropped.began.is_set()
    first.go.set()
    assert running.wait(PATIENCE) and second.wait(PATIENCE)
    assert second.result is True


@pytest.mark.parametrize(
    ("error", "message"),
    [(CtxvizError("No data."), "No data."), (MemoryError(), "Memory ran out"), (KeyError("x"), "(KeyError)")],
)
def test_a_failure_becomes_a_plain_message(error, message):
    def fail():
        raise error

    job = jobs.start(fail, "Fail", fail)
    assert job.wait(PATIENCE)
    assert job.status == "failed"
    assert message in str(job.error)


def test_a_job_runs_under_the_rules_of_whoever_started_it():
    rule = ContextVar("rule", default="allowed")
    rule.set("forbidden")
    job = jobs.start(rule, "Ask", rule.get)
    assert job.wait(PATIENCE)
    assert job.result == "forbidden"
