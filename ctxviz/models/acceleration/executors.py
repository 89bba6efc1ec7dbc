"""Executors that run a model's batches: inline, on one shared thread, or one thread a core.

On a CPU each core takes whole batches of its own. Sharing every operator among the cores, as torch does,
has them wait for each other hundreds of times a batch, which is ruinous once anything else wants a core.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
SINGLE_THREAD = "ctxviz-device"
_single_thread = ThreadPoolExecutor(1, SINGLE_THREAD)  # it starts with its first batch


class BatchExecutor:
    """Runs batches inline, on the caller's thread."""

    count = 1

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """The results in order. Only a few batches are computed ahead of the caller."""
        return map(work, items)

    def run(self, work: Callable[[], Answer]) -> Answer:
        (answer,) = self.map(lambda _: work(), [None])
        return answer


class SingleThreadExecutor(BatchExecutor):
    """Runs one batch at a time on one thread for the whole process, since two threads on MPS at once can kill it."""

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        if threading.current_thread().name.startswith(SINGLE_THREAD):
            return map(work, items)  # it would wait for itself
        return _in_order(_single_thread, work, items, most=1)


class PerCoreExecutor(BatchExecutor):
    """Runs a batch on each core. Each caller gets its own threads, so one sentence never waits for a long job."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or _cores()

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        items = iter(items)
        first = list(islice(items, self.count))
        # A few batches on many cores do share their operators, but a lone one leaves half the cores free.
        threads = max(1, self.count // max(2, len(first)))
        pool = ThreadPoolExecutor(self.count, "ctxviz-model")

        def in_thread(item: Item) -> Answer:
            return _with_threads(threads, lambda: work(item))

        try:
            yield from _in_order(pool, in_thread, chain(first, items), most=2 * self.count)
        finally:
            pool.shutdown(wait=False)


def _with_threads(count: int, work: Callable[[], Answer]) -> Answer:
    """torch's setting holds for the thread that makes it, and is also what later threads start with."""
    import torch

    cores = _cores()
    torch.get_num_threads()  # a thread takes over the default when it first asks, undoing an earlier setting
    torch.set_num_threads(count)
    try:
        return work()
    finally:
        torch.set_num_threads(cores)


@cache
def _cores() -> int:
    import torch

    return torch.get_num_threads()


def _in_order(pool: Executor, work: Callable[[Item], Answer], items: Iterable[Item], *, most: int) -> Iterator[Answer]:
    begun: deque[Future[Answer]] = deque()
    try:
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) == most:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        for future in begun:
            future.cancel()
