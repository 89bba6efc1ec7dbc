"""A least-recently-used cache in this process's memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from ctxviz.cache.key import CacheKey

T = TypeVar("T")

_short_lived: ContextVar[bool] = ContextVar("short-lived values", default=False)


@contextmanager
def short_lived_values() -> Iterator[None]:
    """What is cached inside this, such as the steps towards a result, pushes out no value that was cached outside."""
    token = _short_lived.set(True)
    try:
        yield
    finally:
        _short_lived.reset(token)


class MemoryCache:
    """Holds at most `capacity` values, and as many short-lived ones. Threads share them: treat them as read-only."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lasting: OrderedDict[str, Any] = OrderedDict()
        self._short_lived: OrderedDict[str, Any] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: CacheKey) -> bool:
        return key.digest in self._lasting or key.digest in self._values()

    def get(self, key: CacheKey, compute: Callable[[], T]) -> T:
        own = self._values()
        with self._lock:
            for values in (self._lasting, own):
                if key.digest in values:
                    values.move_to_end(key.digest)
                    return values[key.digest]
        value = compute()
        with self._lock:
            own[key.digest] = value
            if len(own) > self._capacity:
                own.popitem(last=False)
        return value

    def clear(self) -> None:
        with self._lock:
            self._lasting.clear()
            self._short_lived.clear()

    def _values(self) -> OrderedDict[str, Any]:
        return self._short_lived if _short_lived.get() else self._lasting
