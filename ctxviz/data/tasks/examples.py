"""The examples of a task: one or two sentences, with a label for each word or one for the whole."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from ctxviz.data.parts import Span

TaskKind = Literal["words", "spans", "sentences", "pairs"]
WORD_KINDS = ("words", "spans")  # these have a label for each word
MOST_WORDS = 150  # of one text; a longer one is cut
OUTSIDE = "O"
_SPAN_TAG = re.compile(r"O|[BIESLU](-.+)?")


class Text(NamedTuple):
    """A sentence and the spans of its words."""

    sentence: str
    words: tuple[Span, ...]


class Example(NamedTuple):
    """What a task model is given, and what it should answer."""

    texts: tuple[Text, ...]
    labels: tuple[str | None, ...]  # one in all, or one a word with None for a word that has none
    targets: tuple[tuple[int, ...], ...] = ()  # for each text, the words that the label is about; else all
    is_cut: bool = False

    @property
    def size(self) -> int:
        """In words."""
        return sum(len(text.words) for text in self.texts)


@dataclass(frozen=True)
class ExamplePool:
    """All the examples of a source. One is put together only when it is asked for, since most are never sampled."""

    name: str
    kind: TaskKind
    label: str  # the column that is predicted
    rows: pd.DataFrame  # a row an example, with the source's columns; the index is what `load` takes
    load: Callable[[int], Example]  # may raise UnusableRow
    second: str = ""  # in a table of pairs, the plain name of the second sentence's column
    notes: tuple[str, ...] = ()


def word_example(text: Text, labels: Sequence[str | None]) -> Example:
    first_labelled = next((position for position, label in enumerate(labels) if label is not None), 0)
    kept, first = _cut(text, first_labelled)
    return Example((kept,), tuple(labels[first : first + MOST_WORDS]), is_cut=kept is not text)


def sentence_example(texts: Sequence[Text], label: str, targets: Sequence[Sequence[int]] = ()) -> Example:
    cuts = [_cut(text, targets[side][0] if targets else 0) for side, text in enumerate(texts)]
    moved = (
        tuple(position - first for position in own if position < first + MOST_WORDS)
        for own, (_, first) in zip(targets, cuts, strict=False)
    )
    is_cut = any(len(text.words) > MOST_WORDS for text in texts)
    return Example(tuple(text for text, _ in cuts), (label,), tuple(moved), is_cut)


def _cut(text: Text, keeping: int) -> tuple[Text, int]:
    """At most MOST_WORDS words around that one, and the position of the first of them."""
    if len(text.words) <= MOST_WORDS:
        return text, 0
    first = max(0, min(keeping - MOST_WORDS // 2, len(text.words) - MOST_WORDS))
    words = text.words[first : first + MOST_WORDS]
    offset, end = words[0][0], max(end for _, end in words)
    return Text(text.sentence[offset:end], tuple((a - offset, b - offset) for a, b in words)), first


def are_span_tags(labels: Iterable[str]) -> bool:
    """Whether they are written B-PER, I-PER and O, or in the BIOES or BILOU manner."""
    distinct = set(labels)
    has_types = any("-" in label for label in distinct)
    return all(map(_SPAN_TAG.fullmatch, distinct)) and (has_types or {"B", "I"} <= distinct)
