"""A task's examples from a corpus whose documents have columns: the rows of a table, or sentiment trees."""

import re

import numpy as np
import pandas as pd

from ctxviz.data.corpus.search import Corpus
from ctxviz.data.tables.roles import plain_name
from ctxviz.data.tables.table import cell_text, typed
from ctxviz.data.targets import UnusableRow
from ctxviz.data.tasks.columns import MOST_LABELS, chosen_label, label_columns, label_texts, unlabelled_note
from ctxviz.data.tasks.examples import (
    WORD_KINDS,
    Example,
    ExamplePool,
    TaskKind,
    Text,
    are_span_tags,
    sentence_example,
    word_example,
)
from ctxviz.data.tokens import token_spans
from ctxviz.runtime.errors import CtxvizError, suggest

_FIRST_NAMES = ("premise", "sentence1", "sentencea", "text1", "texta", "question1")
_SECOND_NAMES = ("hypothesis", "sentence2", "sentenceb", "text2", "textb", "question2")
_ROWS_SEEN = 200  # to tell what a column holds


def document_labels(corpus: Corpus) -> list[str]:
    return label_columns(_columns(corpus), also=_tag_columns(corpus))


def pool_of_documents(corpus: Corpus, kind: TaskKind | None, label: str, second: str) -> ExamplePool:
    frame, name, tag_columns = _columns(corpus), corpus.name, _tag_columns(corpus)
    column = chosen_label(name, frame, label, label_columns(frame, also=tag_columns))
    labels, is_tags = label_texts(frame[column]), column in tag_columns
    if kind and is_tags != (kind in WORD_KINDS):
        raise CtxvizError(
            f"{name} has a label for each {'word' if is_tags else 'row'}, which makes no task of {kind}. Choose "
            "another kind of task. Labels of words are written as the text is, with a space between every two."
        )
    notes = unlabelled_note(name, labels.notna())
    if is_tags:
        is_tagged = are_span_tags(" ".join(labels.dropna().head(10 * _ROWS_SEEN)).split())
        if kind == "spans" and not is_tagged:
            raise CtxvizError(f"The labels of {name} do not mark spans. Write them as B-PER, I-PER and O.")
        kind, second = kind or ("spans" if is_tagged else "words"), ""
    else:
        second = "" if kind == "sentences" else _second_sentence(corpus, column, second, needed=kind == "pairs")
        kind = "pairs" if second else "sentences"
    if second:
        notes += (f"Each sentence of {name} is paired with its “{second}”.",)
    # The table's reader took either column of a pair as its text, and may take the other in a test file.
    comes_first = plain_name(second) in _FIRST_NAMES
    later = _SECOND_NAMES[_FIRST_NAMES.index(plain_name(second))] if comes_first else plain_name(second)

    def load(row: int) -> Example:
        sentence = corpus.document_text(row)
        if is_tags:
            words, tags = tuple(word.span() for word in re.finditer(r"\S+", sentence)), labels[row].split()
            if len(words) != len(tags):
                raise UnusableRow(f"it has {len(words)} words and {len(tags)} labels")
            return word_example(Text(sentence, words), tags)
        sentences = [sentence, *([" ".join(cell_text(frame[second].iloc[row]).split())] if second else [])]
        if not all(sentences):
            raise UnusableRow("a sentence is missing")
        texts = [Text(each, tuple(token_spans(each))) for each in sentences]
        return sentence_example(texts[::-1] if comes_first else texts, labels[row])

    shown = "label" if column == "sense" else column
    return ExamplePool(name, kind, shown, frame[labels.notna()], load, later, notes)


def _columns(corpus: Corpus) -> pd.DataFrame:
    """A table's reader keeps a column called label as text, where scores would pass for classes."""
    frame = corpus.documents
    return frame.assign(sense=typed(label_texts(frame["sense"]).astype("str"))) if "sense" in frame else frame


def _texts_seen(corpus: Corpus) -> dict[str, pd.Series]:
    """Some cells of each column of text, by their row."""
    frame = corpus.documents
    seen = frame.iloc[np.unique(np.linspace(0, len(frame) - 1, _ROWS_SEEN).astype(int))]
    texts = {name: column.dropna() for name, column in seen.items() if column.dtype == "str" and name != "document"}
    return {str(name): cells for name, cells in texts.items() if len(cells)}


def _tag_columns(corpus: Corpus) -> tuple[str, ...]:
    """Those whose cells hold a label for each word of the row's text."""
    found = []
    for name, cells in _texts_seen(corpus).items():
        tags = cells.str.split()
        distinct, total = tags.explode().nunique(), tags.str.len().sum()
        if total > 2 * len(cells) and 1 < distinct <= min(MOST_LABELS, total / 4):
            fitting = sum(len(corpus.document_text(row).split()) == len(own) for row, own in tags.items())
            found += [name] * (fitting > 0.8 * len(cells))
    return tuple(found)


def _second_sentence(corpus: Corpus, label: str, asked: str, *, needed: bool) -> str:
    """The column that is named as one of a pair, else the only other one that holds sentences, else nothing."""
    texts = {name: cells for name, cells in _texts_seen(corpus).items() if name != label}
    if asked:
        if asked not in texts:
            remedy = suggest(asked, texts) if texts else "It has no second column of text."
            raise CtxvizError(f"{corpus.name} has no column {asked!r} besides the first sentence's. {remedy}")
        return asked
    by_name = {plain_name(name): name for name in texts}
    named = [by_name[name] for name in (*_SECOND_NAMES, *_FIRST_NAMES) if name in by_name]
    prose = [
        name
        for name, cells in texts.items()
        if np.median([len(token_spans(cell)) for cell in cells]) >= 4
        and cells.str.contains(r"\s|[^\x00-\x7f]").mean() > 0.5  # an id or an address has many tokens too
        and cells.nunique() > len(cells) / 4
    ]
    if not named and len(prose) > 1:
        raise CtxvizError(
            f"{corpus.name} has several more columns of sentences: {', '.join(prose)}. Name a pair's second with "
            "--second, or give --task sentences to use none."
        )
    if needed and not named and not prose:
        raise CtxvizError(
            f"{corpus.name} has one column of sentences, and pairs need two. Name the other with --second."
        )
    return next(iter(named or prose), "")
