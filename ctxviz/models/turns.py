"""A lock that serves threads in the order they came."""

import threading
from collections import deque


class Turns:
    """With a plain lock, a long job takes it straight back after each batch and others starve."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()

    def __enter__(self) -> None:
        me = threading.get_ident()
        with self._changed:
            self._queue.append(me)
            try:
                self._changed.wait_for(lambda: self._queue[0] == me)
            except BaseException:
                self.__exit__()
                raise

    def __exit__(self, *exception: object) -> None:
        with self._changed:
            self._queue.remove(threading.get_ident())
            self._changed.notify_all()

    @property
    def waiting(self) -> int:
        return max(0, len(self._queue) - 1)
