"""A task's examples from a dataset: labels of its uses, or of its pairs of uses."""

import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.data.parts import Span
from ctxviz.data.targets import UnusableRow
from ctxviz.data.tasks.columns import chosen_label, label_columns, label_texts, unlabelled_note
from ctxviz.data.tasks.examples import (
    OUTSIDE,
    Example,
    ExamplePool,
    TaskKind,
    Text,
    are_span_tags,
    sentence_example,
    word_example,
)
from ctxviz.data.tokens import token_spans
from ctxviz.runtime.errors import CtxvizError


def use_labels(data: Dataset) -> list[str]:
    """The columns that could be predicted, those of the pairs first."""
    return list(dict.fromkeys([*_pair_labels(data), *label_columns(data.uses)]))


def _pair_labels(data: Dataset) -> list[str]:
    return [] if data.pairs is None else label_columns(data.pairs)


def pool_of_uses(data: Dataset, kind: TaskKind | None, label: str) -> ExamplePool:
    of_pairs = _pair_labels(data)
    if kind == "pairs" or (kind is None and of_pairs and (not label or label in of_pairs)):
        if data.pairs is None:
            raise CtxvizError(f"{data.name} has no pairs of sentences. Choose another kind of task, or other data.")
        return _pairs(data, data.pairs, chosen_label(data.name, data.pairs, label, of_pairs))
    column = chosen_label(data.name, data.uses, label, label_columns(data.uses))
    labels = label_texts(data.uses[column])
    is_tagged = are_span_tags(labels.dropna().unique())
    kind = kind or ("spans" if is_tagged else "words")
    # A treebank numbers its sentences, so that one which recurs is an example each time.
    sentence = data.uses.filter(["sentence_number", "sentence"])
    groups = list(sentence.groupby(list(sentence), sort=False, dropna=False).indices.values())
    groups.sort(key=lambda rows: rows[0])
    starts, ends, texts = data.uses["start"].to_numpy(), data.uses["end"].to_numpy(), labels.to_numpy()
    known = labels.notna().to_numpy()

    def load(number: int) -> Example:
        rows = groups[number]
        marked = [((int(starts[row]), int(ends[row])), texts[row] if known[row] else None) for row in rows]
        return _labelled(data.uses["sentence"].iloc[rows[0]], list(dict.fromkeys(marked)), kind, is_tagged=is_tagged)

    rows = data.uses.iloc[[rows[0] for rows in groups]].reset_index(drop=True)
    has_label = pd.Series([known[rows].any() for rows in groups], dtype=bool)
    return ExamplePool(data.name, kind, column, rows[has_label], load, notes=unlabelled_note(data.name, has_label))


def _labelled(sentence: str, marked: list[tuple[Span, str | None]], kind: TaskKind, *, is_tagged: bool) -> Example:
    if kind == "sentences":
        if len(labels := {label for _, label in marked if label is not None}) > 1:
            raise UnusableRow("its words have different labels")
        return sentence_example([Text(sentence, tuple(token_spans(sentence)))], labels.pop())
    if kind == "spans" and not is_tagged:
        marked = _as_tags(sentence, marked)
    words = sorted(_with_other_words(sentence, marked), key=lambda word: word[0])
    tags = [OUTSIDE if label is None and kind == "spans" else label for _, label in words]
    return word_example(Text(sentence, tuple(span for span, _ in words)), tags)


def _with_other_words(sentence: str, marked: list[tuple[Span, str | None]]) -> list[tuple[Span, str | None]]:
    """Adds what lies between the marked spans, as words without a label."""
    rest = list(sentence)
    for (start, end), _ in marked:
        rest[start:end] = " " * (end - start)
    return [*marked, *((span, None) for span in token_spans("".join(rest)))]


def _as_tags(sentence: str, marked: list[tuple[Span, str | None]]) -> list[tuple[Span, str | None]]:
    """From whole spans with their types to a B- or I- tag for each of their words."""
    tagged: list[tuple[Span, str | None]] = []
    reached = 0
    for (start, end), label in sorted((span, label) for span, label in marked if label is not None):
        if start < reached:
            raise UnusableRow("two of its spans overlap")
        reached = end
        words = token_spans(sentence[start:end])
        tagged += [((start + a, start + b), f"{'I' if i else 'B'}-{label}") for i, (a, b) in enumerate(words)]
    return tagged


def _pairs(data: Dataset, pairs: pd.DataFrame, column: str) -> ExamplePool:
    """The label is about the two targets, so the task model is told which words they are."""
    labels = label_texts(pairs[column]).reset_index(drop=True)
    sides = [pd.Index(data.uses["id"]).get_indexer(pd.Index(pairs[name])) for name in ("id1", "id2")]

    def load(number: int) -> Example:
        texts, targets = [], []
        for row in (side[number] for side in sides):
            sentence = data.uses["sentence"].iloc[row]
            words = tuple(token_spans(sentence))
            texts.append(Text(sentence, words))
            targets.append([i for i, (a, b) in enumerate(words) if any(a < e and b > s for s, e in data.spans[row])])
        if not all(targets):
            raise UnusableRow("one of its targets is no word")
        return sentence_example(texts, labels[number], targets)

    own = pairs.reset_index(drop=True)
    rows = own.join(data.uses.iloc[sides[0]].reset_index(drop=True).drop(columns=list(own), errors="ignore"))
    has_label = labels.notna()
    return ExamplePool(data.name, "pairs", column, rows[has_label], load, notes=unlabelled_note(data.name, has_label))
