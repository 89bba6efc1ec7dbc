"""Background jobs, with progress and cancellation. A job goes on when the page that started it is left."""

import contextvars
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal

from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import Advance, reporting_to

LONG_AT_ONCE = 1  # a long job takes gigabytes and every core, so the next one waits
SHORT_AT_ONCE = 3
MOST_ENDED = 32

Status = Literal["waiting", "running", "done", "failed", "cancelled"]


class _Cancelled(BaseException):
    """Not an Exception, so that no `except Exception` inside the work can swallow it."""


@dataclass
class Step:
    """The progress of one `task` inside a job."""

    label: str
    total: int | None
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    @property
    def fraction(self) -> float:
        return min(1.0, self.done / self.total) if self.total else 0.0

    @property
    def seconds_left(self) -> float | None:
        """None until enough is done to tell."""
        spent = time.monotonic() - self.began
        return spent * (1 / self.fraction - 1) if spent > 3 and self.fraction > 0.02 else None


class Job:
    """Work on a background thread. `result` is set when the status is "done", and `error` when it is "failed"."""

    def __init__(self, key: Hashable, label: str, *, long: bool, is_wanted: Callable[[], bool] = lambda: True) -> None:
        self.key = key
        self.label = label
        self.long = long
        self.status: Status = "waiting"
        self.result: Any = None
        self.error: CtxvizError | None = None
        self.steps: tuple[Step, ...] = ()  # outermost first
        self._is_wanted = is_wanted
        self._stop = threading.Event()
        self._ended = threading.Event()

    @property
    def active(self) -> bool:
        return not self._ended.is_set()

    @property
    def stopping(self) -> bool:
        return self.active and self._stop.is_set()

    def cancel(self) -> None:
        """The work stops at its next report of progress."""
        self._stop.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended, one way or another."""
        return self._ended.wait(seconds)

    def _check(self) -> None:
        if self._stop.is_set() or not self._is_wanted():
            raise _Cancelled

    @contextmanager
    def _report(self, label: str, total: int | None) -> Iterator[Advance]:
        step = Step(label, total)

        def advance(amount: int) -> None:
            step.done += amount
            self._check()

        self._check()
        self.steps = (*self.steps, step)
        try:
            yield advance
        finally:
            self.steps = tuple(other for other in self.steps if other is not step)

    @contextmanager
    def _slot(self) -> Iterator[None]:
        while not _slots[self.long].acquire(timeout=0.1):
            self._check()
        try:
            yield
        finally:
            _slots[self.long].release()

    def _begin(self, work: Callable[[], Any], slot: AbstractContextManager[None]) -> "Job":
        # The caller's context goes along, and with it a ban on downloads.
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._run, work, slot), name="ctxviz-job", daemon=True).start()
        return self

    def _run(self, work: Callable[[], Any], slot: AbstractContextManager[None]) -> None:
        try:
            with slot, reporting_to(self._report):
                self.status = "running"
                self.result = work()
            self.status = "done"
        except _Cancelled:
            self.status = "cancelled"
        except Exception as error:
            self.error = _as_user_error(error)
            self.status = "failed"
        finally:
            self._ended.set()


_jobs: dict[Hashable, Job] = {}
_lock = threading.Lock()
_slots = {True: threading.Semaphore(LONG_AT_ONCE), False: threading.Semaphore(SHORT_AT_ONCE)}


def start(key: Hashable, label: str, work: Callable[[], Any], *, long: bool = False) -> Job:
    """Begin `work`, or join the job that is already doing it. A short job never waits for a long one."""
    with _lock:
        if (running := _jobs.get(key)) and running.active:
            return running
        _jobs.pop(key, None)
        for old in [job for job in _jobs.values() if not job.active][:-MOST_ENDED]:
            del _jobs[old.key]
        job = _jobs[key] = Job(key, label, long=long)
    return job._begin(work, job._slot())


def start_own(key: Hashable, label: str, work: Callable[[], Any], *, is_wanted: Callable[[], bool]) -> Job:
    """Work that the caller would otherwise do itself: it waits for no other job, and is not listed or joined.

    It is cancelled at the first report of progress at which it is no longer wanted.
    """
    return Job(key, label, long=False, is_wanted=is_wanted)._begin(work, nullcontext())


def find(key: Hashable) -> Job | None:
    """The latest job with this key, running or ended."""
    with _lock:
        return _jobs.get(key)


def active() -> list[Job]:
    """Oldest first."""
    with _lock:
        return [job for job in _jobs.values() if job.active]


def _as_user_error(error: Exception) -> CtxvizError:
    if isinstance(error, CtxvizError):
        # Its traceback would keep the work's arrays alive for as long as the job is remembered.
        error.__cause__ = error.__context__ = None
        return error.with_traceback(None)
    if isinstance(error, MemoryError):
        return CtxvizError("Memory ran out. Choose fewer uses or a smaller model.")
    logging.getLogger(__name__).error("A job failed", exc_info=error)
    return CtxvizError(f"The job failed unexpectedly ({type(error).__name__}). The server's log has the details.")
