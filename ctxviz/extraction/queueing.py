"""When several threads want the same vectors at once, one computes them and the others find them cached."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary

from ctxviz.runtime.progress import task

_locks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_bookkeeping = threading.Lock()


@contextmanager
def one_at_a_time(request: Hashable, label: str) -> Iterator[None]:
    with _bookkeeping:
        lock = _locks.setdefault(request, threading.Lock())
    held = lock.acquire(blocking=False)
    try:
        if not held:
            with task(label) as advance:
                while not (held := lock.acquire(timeout=0.2)):
                    advance(0)  # whoever waits may give up
        yield
    finally:
        if held:
            lock.release()
