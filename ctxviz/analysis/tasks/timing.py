"""How long a task's experiment will take, from a second or two of the same work on this machine's idle cores."""

import time
from collections.abc import Sequence

import numpy as np

from ctxviz.analysis.tasks.training import TaskTrainer, work
from ctxviz.analysis.tasks.variants import Run
from ctxviz.data.tasks.splits import TaskData
from ctxviz.extraction.word_layers import WordLayers
from ctxviz.models.acceleration.executors import PerCoreExecutor
from ctxviz.models.base import Target

_TIMED_WORDS = 250  # for each core
_BUSY_SHARE = 0.9  # of its time that a core trains; for the rest it waits for Python's lock, or for the last run


def extraction_seconds(layers: WordLayers) -> float:
    """The model is timed on a few of the texts with their words reversed, so that no text itself is read twice."""
    cores = layers.request.model().executor.count
    count = max(2, round(_TIMED_WORDS * cores * len(layers.texts) / layers.words))
    targets = []
    for text in layers.texts[:: max(1, len(layers.texts) // count)]:
        words = [text.sentence[start:end] for start, end in reversed(text.words)]
        ends, sentence = np.cumsum([len(word) + 1 for word in words]) - 1, " ".join(words)
        targets += [Target(sentence, int(end) - len(word), int(end)) for word, end in zip(words, ends, strict=True)]
    list(layers.request.run([Target("A first call prepares the model.", 0, 1)]))
    began, used = time.perf_counter(), time.process_time()
    list(layers.request.run(targets))
    # Whatever else runs now lengthens the one if it is another process, and the other if it is in this one.
    seconds = min(time.perf_counter() - began, (time.process_time() - used) / cores)
    return seconds * layers.words / len(targets)


def seconds_by_run(data: TaskData, widths: Sequence[int], runs: Sequence[Run]) -> dict[Run, float]:
    """On one core. A step takes as long whatever the vectors are, so the model need not have run."""
    trainer = TaskTrainer(data, [np.zeros((sum(data.words), width), np.float16) for width in widths])
    pace = {variant: trainer.seconds_a_word(variant) for variant in {run.variant for run in runs}}
    return {run: work(data, run) * pace[run.variant] for run in runs}


def side_by_side(seconds: Sequence[float]) -> float:
    """For runs that take so long each, when every core takes its share."""
    return max(sum(seconds) / PerCoreExecutor().count / _BUSY_SHARE, *seconds)
