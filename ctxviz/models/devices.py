"""Trying a torch device, explaining its memory errors, and pooling its tensors into numpy arrays."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from ctxviz.models.acceleration.executors import BatchExecutor, SingleThreadExecutor
from ctxviz.models.base import TokenizedTarget
from ctxviz.models.device_setting import SETTING, device_from_environment
from ctxviz.runtime.errors import CtxvizError


def best_device() -> str:
    """By torch's own account, which also counts a card that its build has no kernels for."""
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def tried_device(name: str) -> str:
    """The device's full name, once it has multiplied two matrices rightly. "cuda" and "cuda:0" are one device."""

    def multiply() -> str:
        matrix = torch.arange(16.0).view(4, 4)
        there = matrix.to(name)
        if not torch.equal((there @ there).cpu(), matrix @ matrix):
            raise RuntimeError("it gave a wrong product")
        return str(there.device)

    try:
        return multiply() if name == "cpu" else SingleThreadExecutor().run(multiply)
    except Exception as error:  # each backend has its own
        raise UnusableDevice(name, first_line(error)) from error


class UnusableDevice(CtxvizError):
    """torch does not know the device, or cannot compute on it."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        remedy = f"Change or unset {SETTING}" if self.name == device_from_environment() else "Leave the device out"
        return (
            f"torch cannot use the device {self.name!r} on this machine ({self.reason}). "
            f"{remedy} to get the best there is, or choose cpu, cuda or mps."
        )


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")


def release_memory(device: str) -> None:
    """Frees the models that were dropped, and gives a card's memory back to other programs."""

    def release() -> None:
        gc.collect()  # modules and their hooks refer to each other
        if (kind := device.partition(":")[0]) in ("cuda", "mps"):
            getattr(torch, kind).empty_cache()

    (BatchExecutor() if device == "cpu" else SingleThreadExecutor()).run(release)


@contextmanager
def memory_errors_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not any(s in str(error) for s in ("out of memory", "allocate")):
            raise
        raise CtxvizError(
            f"There is not enough free memory to run {name}. Close other programs, choose a smaller model, "
            "or, if it was on a graphics card, choose the device cpu."
        ) from error


def mean_pool(rows: Tensor, batch: Sequence[TokenizedTarget]) -> np.ndarray:
    """From (all targets' positions, width) to (targets, width), by the mean over each target's positions."""
    values = rows.float().cpu().numpy()
    if len(values) == len(batch):
        return values
    counts = np.array([len(item.positions) for item in batch])
    return np.add.reduceat(values, counts.cumsum() - counts) / counts[:, None].astype(np.float32)
