"""The folder that training writes: ELMo's two files, a record of the run, and a checkpoint to go on from."""

import io
import json
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import h5py
import torch
from filelock import FileLock, Timeout

from ctxviz.models.training.trainer import Trainer
from ctxviz.runtime.atomic_files import atomic_write
from ctxviz.runtime.errors import CtxvizError

VERSION = 1
CHECKPOINT, RECORD, _LOCK = "checkpoint.pt", "training.json", "training.lock"


@dataclass
class RunRecord:
    """What is being trained, and how far it has come."""

    text: str  # its fingerprint
    size: str
    seed: int
    sources: list[str]
    training_tokens: int
    held_out_tokens: int
    vocabulary: int
    steps: int = 0
    epoch: int = 0
    batch: int = 0  # the next, within the epoch
    tokens: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    evaluations: list[dict[str, float]] = field(default_factory=list)  # steps, epochs, forward and backward

    @property
    def epochs(self) -> float:
        return self.tokens / self.training_tokens

    @property
    def best(self) -> dict[str, float]:
        """The evaluation whose weights the folder holds."""
        return min(self.evaluations, key=lambda found: found["forward"] * found["backward"])


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out of it. One with anything but a run of ours in it is refused."""
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        others = [file for file in folder.iterdir() if file.name[0] != "." and file.name != _LOCK]
        if any(file.suffix != ".draft" for file in others) and not (folder / CHECKPOINT).is_file():
            raise CtxvizError(
                f"{folder} is not empty, and has no {CHECKPOINT} to go on from. Choose a new folder for --out."
            )
        lock.acquire()
    except Timeout:
        raise CtxvizError(f"Another run is training in {folder}. Wait for it, or choose another --out.") from None
    except OSError as fault:
        raise CtxvizError(f"Cannot write to {folder}: {fault.strerror}. Choose another folder for --out.") from None
    try:
        for draft in folder.glob(f"{'[0-9a-f]' * 32}.draft"):  # of a run that was killed as it wrote
            draft.unlink()
        yield
    finally:
        lock.release()
        if not (folder / CHECKPOINT).exists():  # refused before it began
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()


def resume(folder: Path, trainer: Trainer, asked: RunRecord) -> RunRecord:
    """The folder's run, with its state loaded into `trainer`; `asked` itself if there is none."""
    path = folder / CHECKPOINT
    if not path.is_file():
        return asked
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        if saved["version"] > VERSION:
            raise CtxvizError(f"{path} was written by a newer version of ctxviz. Upgrade ctxviz to go on from it.")
        run = RunRecord(**saved["run"])
        if run.text != asked.text:
            raise CtxvizError(
                f"The run in {folder} was started on other text ({', '.join(run.sources)}), or that has changed since. "
                "Give the same sources in the same order, or choose a new folder for --out."
            )
        if (run.size, run.seed) != (asked.size, asked.seed):
            raise CtxvizError(
                f"The run in {folder} has --size {run.size} and --seed {run.seed}. "
                "Give those to go on with it, or choose a new folder for --out."
            )
        trainer.network.load_state_dict(saved["network"])
        trainer.optimiser.load_state_dict(saved["optimiser"])
    except (OSError, RuntimeError, EOFError, KeyError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise CtxvizError(f"{path} is damaged, or is no checkpoint. Choose a new folder for --out.") from error
    return run


def save(folder: Path, trainer: Trainer, run: RunRecord) -> None:
    """The checkpoint, and the model if it has just been found the best so far.

    A run that is killed between the two writes the model when it goes on, since it starts by saving.
    """
    state = {"network": trainer.network.state_dict(), "optimiser": trainer.optimiser.state_dict()}
    _write(folder / CHECKPOINT, lambda file: torch.save({"version": VERSION, "run": asdict(run), **state}, file))
    if run.evaluations and run.best["steps"] == run.steps:
        _save_model(folder, trainer)
    _write_json(folder / RECORD, {"version": VERSION, **asdict(run)})


def _save_model(folder: Path, trainer: Trainer) -> None:
    def write_weights(file: Any) -> None:
        with h5py.File(file, "w") as weights:
            weights.update(trainer.network.official_weights())

    _write_json(folder / "options.json", trainer.network.options)
    _write(folder / "weights.hdf5", write_weights)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    _write(path, lambda file: file.write(json.dumps(content, indent=2).encode() + b"\n"))


def _write(path: Path, write: Callable[[Any], object]) -> None:
    """Through memory, since torch and h5py each report a full disk in a way of their own."""
    write(content := io.BytesIO())
    try:
        with atomic_write(path) as draft, draft.open("wb") as file:
            file.write(content.getbuffer())
            file.flush()
            os.fsync(file.fileno())
    except OSError as fault:
        raise CtxvizError(
            f"Cannot write {path}: {fault.strerror}. Put that right, and the same command goes on from the last "
            "checkpoint."
        ) from None
