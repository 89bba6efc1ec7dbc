"""Runs extraction's batches on a Ray cluster. Only this process writes the cache."""

import logging
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from ctxviz.extraction.loader import Engine
from ctxviz.extraction.request import Batch, Block, ExtractionRequest, batches
from ctxviz.models.base import Target, TokenizedTarget
from ctxviz.models.info import find
from ctxviz.runtime.errors import CtxvizError

_RETRIES = 5  # of a batch whose worker or node was lost
_QUEUED_A_WORKER = 2
_ON_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system: keep to 127.0.0.1, and look for no other address
}


def on_ray(model: str) -> Engine:
    """On the cluster that RAY_ADDRESS names, else on a Ray instance of its own. Each worker finds `model` itself."""
    _check_installed()

    def engine(request: ExtractionRequest, targets: Sequence[Target]) -> Iterator[tuple[list[int], Block]]:
        with ray_connection(model) as connected:
            yield from connected(request, targets)

    return engine


@contextmanager
def ray_connection(model: str) -> Iterator[Engine]:
    """Like `on_ray`, for many requests: the engine connects when first used, and stays connected within the block."""
    _check_installed()
    # A worker on another node has another working folder.
    model = str(Path(model).absolute()) if Path(model).exists() else model
    ray = None
    with ExitStack() as stack:

        def engine(request: ExtractionRequest, targets: Sequence[Target]) -> Iterator[tuple[list[int], Block]]:
            nonlocal ray
            waiting = batches(request.model(), targets)
            ray = ray or stack.enter_context(_connected(request))
            return _run(ray, model, request, waiting)

        yield engine


def _check_installed() -> None:
    if find_spec("ray") is None:
        raise CtxvizError("Ray is not installed. Add it with: pip install ray")


def _run(
    ray: Any, model: str, request: ExtractionRequest, waiting: Iterator[Batch]
) -> Iterator[tuple[list[int], Block]]:
    on_gpu = request.device != "cpu" and ray.cluster_resources().get("GPU", 0) > 0
    # Without max_calls Ray would start a new worker, and so load the model, for each batch on a GPU.
    read = ray.remote(num_cpus=1, num_gpus=int(on_gpu), max_calls=0, max_retries=_RETRIES)(_read)
    running: dict[Any, list[int]] = {}
    while True:
        workers = max(1, int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 0)))
        for rows, tokenized in islice(waiting, max(0, _QUEUED_A_WORKER * workers - len(running))):
            running[read.remote(model, request, tokenized)] = rows
        if not running:
            return
        for done in ray.wait(list(running), timeout=5)[0]:
            yield running.pop(done), _result(ray, done)


def _read(model: str, request: ExtractionRequest, tokenized: list[TokenizedTarget]) -> Block:
    location = find(model)
    if location.revision != request.location.revision:
        raise CtxvizError(
            f"A Ray worker has another version of {model} than this machine, so its vectors would differ. "
            "Put the same files on every node."
        )
    here = replace(request, location=location)
    loaded = here.model()
    return loaded.executor.run(lambda: here.read(loaded, tokenized))


def _result(ray: Any, done: Any) -> Block:
    try:
        return ray.get(done)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        if isinstance(cause, CtxvizError):
            raise CtxvizError(f"On a Ray worker: {cause}") from error
        reason = (str(cause).strip().splitlines() or [type(cause).__name__])[-1].rstrip(".")
        raise CtxvizError(
            f"Ray could not finish a batch: {reason}. Check that every node has this version of ctxviz and "
            "enough memory. What is done is cached, and the same command goes on from there."
        ) from error


@contextmanager
def _connected(request: ExtractionRequest) -> Iterator[Any]:
    address = os.environ.get("RAY_ADDRESS") or "local"
    # Ray prints news of lost workers where the command's table goes.
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        try:
            _check_reachable(address)
            own = {}
            if address == "local":
                own = stack.enter_context(on_loopback()) | {"num_cpus": _local_workers(request)}
            import ray

            stack.callback(ray.shutdown)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own)
        except (OSError, ValueError, RuntimeError, AttributeError) as error:
            attempt = "started here" if address == "local" else f"reached at {address!r}"
            reason = str(error).strip().partition("\n")[0][:200]
            raise CtxvizError(
                f"Ray could not be {attempt} ({reason}). Set RAY_ADDRESS to a running cluster, or leave out --engine."
            ) from error
        yield ray


def _check_reachable(address: str) -> None:
    """Ray itself keeps trying for minutes where nothing listens."""
    parts = urlsplit(address if "//" in address else f"//{address}")
    if parts.port:
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()


@contextmanager
def on_loopback() -> Iterator[dict[str, Any]]:
    """The arguments of, and the conditions for, a Ray that neither listens nor asks beyond loopback."""
    with (
        patch.dict(os.environ, _ON_LOOPBACK),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # in case Ray has read its settings already
        # Even with usage statistics off, Ray's API server asks each cloud's metadata address which cloud it is
        # in. No setting stops that, and tasks do not need the server.
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield {"_node_ip_address": "127.0.0.1", "include_dashboard": False}


def _local_workers(request: ExtractionRequest) -> int:
    """A core each, as far as there is room for a copy of the model in each."""
    from ctxviz.models.memory import budget

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, budget() // max(1, request.model().memory())))
