"""Trains task models, one on each core. Importing this imports torch."""

import math
import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ctxviz.analysis.tasks.batches import NO_LABEL, Batcher, TaskBatch
from ctxviz.analysis.tasks.network import TaskModel
from ctxviz.analysis.tasks.scoring import counts, ratio
from ctxviz.analysis.tasks.variants import (
    BATCH_WORDS,
    EPOCHS,
    FEWEST_STEPS,
    LEARNING_RATE,
    MIX_LEARNING_RATE,
    Run,
    Variant,
)
from ctxviz.data.tasks.examples import Example
from ctxviz.data.tasks.splits import TaskData
from ctxviz.models.acceleration.executors import PerCoreExecutor
from ctxviz.runtime.progress import task

_SCORED_AT_ONCE = 1024  # words
_SCORING_COST = 0.3  # of a word, against learning from it
_LARGEST_GRADIENT = 5.0
_FULL_RATE_INPUTS = 64
_TIMED_STEPS = 3


class Trained(NamedTuple):
    """A model as it was after the epoch with the best development score."""

    answers: list[list[str]]  # for each test example
    epoch: int
    weights: list[float]  # of its first mix, if it has one
    gamma: float | None


class _Stopped(Exception):
    """Nobody waits for this run any more."""


class TaskTrainer:
    """Trains any variant on one task. `frozen` has x_k and then each layer, at the words of `data.texts`."""

    def __init__(self, data: TaskData, frozen: Sequence[np.ndarray]) -> None:
        self._data, self._batcher = data, Batcher(data)
        self._frozen = [torch.from_numpy(array) for array in frozen]

    @cached_property
    def _dev(self) -> list[TaskBatch]:
        return self._batcher.batches(self._data.dev, _SCORED_AT_ONCE)

    @cached_property
    def _test(self) -> list[TaskBatch]:
        return self._batcher.batches(self._data.test, _SCORED_AT_ONCE)

    def train_all(self, runs: Sequence[Run], label: str) -> Generator[tuple[Run, Trained], None, None]:
        """In the order in which they end. Progress is reported, and so cancelled, on the caller's thread."""
        stop, done = threading.Event(), queue.SimpleQueue[int]()

        def on_one_core(run: Run) -> Trained:
            an_epoch = work(self._data, run) // EPOCHS

            def report(epochs: int) -> None:
                if stop.is_set():
                    raise _Stopped
                done.put(epochs * an_epoch)

            return PerCoreExecutor(1).run(lambda: self.train(run, report))

        pool = ThreadPoolExecutor(PerCoreExecutor().count, "ctxviz-task")
        try:
            with task(label, sum(work(self._data, run) for run in runs)) as advance:
                waiting = {pool.submit(on_one_core, run): run for run in runs}
                while waiting:
                    for future in wait(waiting, 0.2, FIRST_COMPLETED).done:
                        yield waiting.pop(future), future.result()
                    advance(sum(done.get() for _ in range(done.qsize())))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def train(self, run: Run, report: Callable[[int], object] = lambda epochs: None) -> Trained:
        """`report` is called at every step, with the number of epochs that have ended since."""
        random = np.random.default_rng(run.seed)
        batches = self._batches(run)
        steps = max(len(batches), FEWEST_STEPS)
        model = self._model(run)
        learn = _learner(model, run.variant, batches, EPOCHS * steps)
        best, best_epoch, best_state = (-math.inf, -math.inf), 0, {}
        for epoch in range(1, EPOCHS + 1):
            model.train()
            for position in np.resize(random.permutation(len(batches)), steps):
                report(0)
                learn(batches[position])
            answers, loss = self._answers(model, self._data.dev, self._dev)
            if (reached := (ratio(counts(self._data.kind, self._data.dev, answers)), -loss)) > best:
                best, best_epoch, best_state = reached, epoch, deepcopy(model.state_dict())
            report(1)
        model.load_state_dict(best_state)
        answers, _ = self._answers(model, self._data.test, self._test)
        if (mix := next(iter(model.mixes.values()), None)) is None:
            return Trained(answers, best_epoch, [], None)
        return Trained(answers, best_epoch, mix.weights.tolist(), mix.gamma.item())

    def seconds_a_word(self, variant: Variant) -> float:
        """Of one core's time, from a few steps on short, middling and long examples."""

        def timed() -> float:
            run = Run(variant, 0, len(self._data.train))
            batches = self._batches(run)
            chosen = [batches[int((i + 0.5) * len(batches) / _TIMED_STEPS)] for i in range(_TIMED_STEPS)]
            learn = _learner(self._model(run), variant, chosen, 1)
            learn(chosen[-1])  # the first step allocates
            began = time.thread_time()
            for batch in chosen:
                learn(batch)
            return (time.thread_time() - began) / sum(len(batch.rows) for batch in chosen)

        return PerCoreExecutor(1).run(timed)

    def _batches(self, run: Run) -> list[TaskBatch]:
        train = self._data.train
        return self._batcher.batches([train[position] for position in run.positions(len(train))], BATCH_WORDS)

    def _model(self, run: Run) -> TaskModel:
        generator = torch.Generator().manual_seed(run.seed)
        return TaskModel(self._data.kind, len(self._batcher.labels), run.variant, self._frozen, generator)

    @torch.no_grad()
    def _answers(
        self, model: TaskModel, examples: list[Example], batches: list[TaskBatch]
    ) -> tuple[list[list[str]], float]:
        """Each example's likeliest labels, and the loss."""
        model.eval()
        answers: list[list[str]] = [[] for _ in examples]
        loss = 0.0
        for batch in batches:
            logits = model(batch)
            loss += cross_entropy(logits, batch.labels, reduction="sum").item()
            guesses = iter(logits.argmax(dim=1).tolist())
            for position in batch.examples:
                answers[position] = [self._batcher.labels[next(guesses)] for _ in examples[position].labels]
        return answers, loss


def work(data: TaskData, run: Run) -> int:
    """About how many words a run learns from, counting every pass, and those that it is scored on at their cost."""
    train, dev, test = data.words
    own = train * run.examples / len(data.train)
    an_epoch = max(own, FEWEST_STEPS * min(own, BATCH_WORDS))
    return round(EPOCHS * an_epoch + _SCORING_COST * (EPOCHS * dev + test))


def _learner(model: TaskModel, variant: Variant, batches: list[TaskBatch], steps: int) -> Callable[[TaskBatch], None]:
    """Takes one step of Adam, whose rate falls to nothing in so many steps."""
    logits = [mix.logits for mix in model.mixes.values()]
    by_rate: dict[float, list[torch.Tensor]] = {}
    for parameter in model.parameters():
        # Adam moves every weight alike, so a unit with many inputs would move too far and saturate the LSTM.
        rate = LEARNING_RATE * min(1, _FULL_RATE_INPUTS / (parameter.shape[1] if parameter.ndim == 2 else 1))
        # The few weights of a mix must be able to move far in a short training.
        by_rate.setdefault(MIX_LEARNING_RATE if any(parameter is own for own in logits) else rate, []).append(parameter)
    groups = [{"params": parameters, "lr": rate} for rate, parameters in by_rate.items()]
    optimiser = torch.optim.Adam(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    labels_a_batch = sum(int((batch.labels != NO_LABEL).sum()) for batch in batches) / len(batches)

    def learn(batch: TaskBatch) -> None:
        loss = cross_entropy(model(batch), batch.labels, reduction="sum") / labels_a_batch
        optimiser.zero_grad()
        (loss + variant.penalty * sum(mix.penalty() for mix in model.mixes.values())).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), _LARGEST_GRADIENT, foreach=True)
        optimiser.step()
        schedule.step()

    return learn
