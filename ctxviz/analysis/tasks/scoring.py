"""Accuracy and entity F1 from counts by example, and the trivial baseline."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ctxviz.data.tasks.examples import WORD_KINDS, Example, TaskKind

Labels = Sequence[str | None]


def entities(tags: Labels) -> set[tuple[int, int, str]]:
    """(first word, last word, type) of each span. As in CoNLL's scorer, an I- tag that continues nothing begins one."""
    found: list[tuple[int, int, str]] = []
    is_open = False
    for position, tag in enumerate(tags):
        mark, _, name = (tag or "O").partition("-")
        if mark in ("I", "E", "L") and is_open and found[-1][2] == name:
            found[-1] = (found[-1][0], position, name)
        elif mark != "O":
            found.append((position, position, name))
        is_open = mark in ("B", "I")
    return set(found)


def counts(kind: TaskKind, examples: Sequence[Example], answers: Sequence[Labels]) -> np.ndarray:
    """(examples, 2): a numerator and a denominator, whose sums' ratio is the accuracy or, for spans, the F1."""
    rows = []
    for example, answer in zip(examples, answers, strict=True):
        if kind == "spans":
            true, found = entities(example.labels), entities(answer)
            rows.append((2 * len(true & found), len(true) + len(found)))
        else:
            hits = [label == guess for label, guess in zip(example.labels, answer, strict=True) if label is not None]
            rows.append((sum(hits), len(hits)))
    return np.array(rows, dtype=np.int64)


def trivial_counts(kind: TaskKind, train: Sequence[Example], test: Sequence[Example]) -> np.ndarray:
    """Of always giving the commonest label, or, if that does better, each word's commonest label in training.

    The commonest label is the test set's, so that no guessing that ignores the text can beat it but by luck.
    """
    commonest = _commonest(Counter(label for example in test for label in example.labels if label is not None))
    constant = counts(kind, test, [[commonest] * len(example.labels) for example in test])
    if kind not in WORD_KINDS:
        return constant
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for example in train:
        for word, label in zip(_words(example), example.labels, strict=True):
            if label is not None:
                by_word[word][label] += 1
    usual = {word: _commonest(labels) for word, labels in by_word.items()}
    looked_up = counts(kind, test, [[usual.get(word, commonest) for word in _words(example)] for example in test])
    return max(looked_up, constant, key=ratio)


def ratio(counts: np.ndarray) -> float:
    right, total = counts.sum(axis=0)
    return right / max(total, 1)


def _commonest(labels: Counter[str]) -> str:
    return labels.most_common(1)[0][0]


def _words(example: Example) -> list[str]:
    (text,) = example.texts
    return [text.sentence[start:end].lower() for start, end in text.words]
