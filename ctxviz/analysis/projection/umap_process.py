"""The program that runs UMAP for `umap_worker`: pickled requests in, pickled answers out.

It is run as a script and imports nothing of ctxviz.
"""

import functools
import inspect
import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from typing import IO, Any
from unittest import mock


@functools.cache
def import_umap() -> Any:
    """Importing it compiles every function that declares its types, for about a minute, and few are needed.

    Without the declarations, Numba compiles a function when it is first called. It also keeps them all on
    disk, and compiles none for several threads, which is slow to compile and would not be seeded.
    """
    import numba

    njit = numba.njit

    def lazy_njit(first: Any = None, **options: Any) -> Any:
        options |= {"cache": True, "parallel": False}
        return njit(first, **options) if inspect.isfunction(first) else njit(**options)

    with mock.patch.object(numba, "njit", lazy_njit):
        import umap
    return umap


def lay_out(umap: Any, *, rows: Any, distances: Any, start: Any, seed: int, **settings: Any) -> Any:
    model = umap.UMAP(
        n_neighbors=rows.shape[1],
        precomputed_knn=(rows, distances),
        init=start,
        random_state=seed,
        n_jobs=1,
        compatibility_layout=True,
        **settings,
    )
    # Given the neighbours and a start, UMAP reads nothing of the data but its length.
    return model.fit_transform(start.copy())


def listen(pipe: IO[bytes], requests: queue.SimpleQueue) -> None:
    """The pipe closes when the parent ends, however it ends; so does this process, even in mid-layout."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    if "--background" in sys.argv and hasattr(os, "nice"):
        os.nice(5)
    # The pipes move off the standard streams, where a library could print into them or block on them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=listen, args=(incoming, requests), daemon=True).start()
    while True:
        request = requests.get()
        try:
            answer = lay_out(import_umap(), **request)
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        pickle.dump(answer, outgoing)
        outgoing.flush()


if __name__ == "__main__":
    main()
