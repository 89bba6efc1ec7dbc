"""Trains a biLM into a folder, going on from the folder's checkpoint if it has one."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from ctxviz.data.source import Source
from ctxviz.models.device_choice import best_working_device, checked_device
from ctxviz.models.device_setting import default_device
from ctxviz.models.devices import memory_errors_explained
from ctxviz.models.training.folder import RunRecord, claimed, resume, save
from ctxviz.models.training.network import SIZES
from ctxviz.models.training.text import UNKNOWN_ID, prepare_text, sentences_of
from ctxviz.models.training.trainer import Trainer
from ctxviz.runtime.progress import task

_CHECKPOINT_SECONDS, _EVALUATION_SECONDS = 60, 600  # and both at the end of each epoch
_PROGRESS_STEPS = 1000


@dataclass(frozen=True)
class Budget:
    """Training ends when the first of these is used up, counting what a resumed run had used before."""

    minutes: float = math.inf
    epochs: float = math.inf

    def share_used(self, run: RunRecord) -> float:
        return min(max(run.seconds / 60 / self.minutes, run.epochs / self.epochs), 1)


def train_bilm(
    sources: Sequence[Source],
    folder: Path,
    budget: Budget,
    *,
    size: str = "tiny",
    device: str | None = None,
    seed: int = 0,
    say: Callable[[str], object] = lambda message: None,
) -> RunRecord:
    """The folder is left with the weights that had the best held-out perplexity."""
    chosen = torch.device(_training_device(device, say))
    with claimed(folder), memory_errors_explained("the training"):
        text = prepare_text(sentences_of(sources), folder)
        trainer = Trainer(text, SIZES[size], chosen, seed)
        sizes = text.size(text.training), text.size(text.held_out), len(text.vocabulary)
        run = resume(
            folder, trainer, RunRecord(text.fingerprint, size, seed, [source.name for source in sources], *sizes)
        )
        save(folder, trainer, run)
        say(
            f"{run.training_tokens:,} tokens to train on ({chosen}), and {run.held_out_tokens:,} held out. "
            f"{run.vocabulary:,} words are predicted; the rarer ones, "
            f"{text.counts[UNKNOWN_ID] / run.training_tokens:.1%} of the tokens, count as one."
        )
        so_far = f"{run.epochs:.2f} epochs in {run.seconds / 60:.1f} minutes"
        if budget.share_used(run) == 1:
            say(f"This run has already done {so_far}. To train it further, ask for more than that in all.")
        elif run.steps:
            say(f"Going on from the checkpoint after {so_far}.")
        _train(trainer, run, folder, budget, say)
    return run


def _training_device(asked: str | None, say: Callable[[str], object]) -> str:
    if named := asked or default_device():
        return checked_device(named)
    best, notice = best_working_device()
    if notice:
        say(notice)
    return best


def _train(trainer: Trainer, run: RunRecord, folder: Path, budget: Budget, say: Callable[[str], object]) -> None:
    began, cpu_began = time.monotonic() - run.seconds, time.process_time() - run.cpu_seconds
    saved = evaluated = run.seconds
    plan, share = trainer.plan(run.epoch), budget.share_used(run)
    shown = int(_PROGRESS_STEPS * share)
    with task("Training", _PROGRESS_STEPS - shown) as advance:
        # Saving and evaluating take time too, but a run ends on a step, so that its last weights are evaluated.
        while share < 1:
            batch = trainer.batch(plan[run.batch])
            trainer.step(batch, run.steps, share)
            run.steps, run.batch, run.tokens = run.steps + 1, run.batch + 1, run.tokens + batch.tokens
            run.seconds, run.cpu_seconds = time.monotonic() - began, time.process_time() - cpu_began
            share = budget.share_used(run)
            if run.batch == len(plan):
                run.epoch, run.batch = run.epoch + 1, 0
                plan = trainer.plan(run.epoch)
            if is_due := run.batch == 0 or share == 1 or run.seconds - evaluated > _EVALUATION_SECONDS:
                run.evaluations.append({"steps": run.steps, "epochs": run.epochs, **trainer.perplexity()._asdict()})
                evaluated = run.seconds
            if is_due or run.seconds - saved > _CHECKPOINT_SECONDS:
                save(folder, trainer, run)
                saved = run.seconds
            if is_due:
                say(f"{in_words(run.evaluations[-1])} {run.tokens / run.seconds:,.0f} tokens a second.")
            advance(int(_PROGRESS_STEPS * share) - shown)
            shown = int(_PROGRESS_STEPS * share)


def in_words(evaluation: dict[str, float]) -> str:
    return "Epoch {epochs:.2f}: held-out perplexity {forward:.1f} forward, {backward:.1f} backward.".format(
        **evaluation
    )
