"""Which column of a source holds a task's labels, and what its cells say."""

import re
import unicodedata

import pandas as pd

from ctxviz.data.dataset import USE_COLUMNS
from ctxviz.data.parts import PARTS, VERB_PARTICLE
from ctxviz.data.tables.roles import NAMES, plain_name
from ctxviz.data.tables.table import cell_text
from ctxviz.data.targets import NUMBER
from ctxviz.runtime.errors import CtxvizError, suggest

MOST_LABELS = 200
PART_COLUMNS = ("split", "set", "subset", "partition", "file", "sheet", "test_set", "folder", "document")
_NEVER_LABELS = (*USE_COLUMNS, PARTS, VERB_PARTICLE, "id1", "id2", "sentence_number", "tree", "occurrences")
_USUAL = "ner nertags upos goldlabel label labels tags tag sense same pos postags chunk class sentiment category"
_NO_LABEL = ("", "-")  # SNLI writes a dash where its annotators did not agree
_NO_NUMBER = ("na", "n/a", "nan", "null")  # in lower case; among words, these are labels like any other


def label_texts(column: pd.Series) -> pd.Series:
    """The labels as text, and NA where a row has none."""
    values = column.dropna().unique().tolist()
    texts = {value: unicodedata.normalize("NFC", cell_text(value).strip()) for value in values}
    labels = {value: text for value, text in texts.items() if text not in _NO_LABEL}
    given = {value: text for value, text in labels.items() if text.lower() not in _NO_NUMBER}
    are_numbers = all(re.fullmatch(NUMBER, text) for text in given.values())
    return column.astype(object).map(given if are_numbers else labels)


def unlabelled_note(name: str, has_label: pd.Series) -> tuple[str, ...]:
    missing = int((~has_label).sum())
    return (f"Left out of {name} for having no label: {missing:,} of {len(has_label):,} examples.",) * bool(missing)


def label_columns(frame: pd.DataFrame, *, also: tuple[str, ...] = ()) -> list[str]:
    """The columns that a task could predict, the likeliest first. `also` are known to hold labels."""
    named = [
        name for name in frame if name not in _NEVER_LABELS and plain_name(name) not in map(plain_name, PART_COLUMNS)
    ]
    usable = [name for name in named if name in also or not _fault(frame[name])]
    return sorted(usable, key=lambda name: (name not in also, _rank(name)))


def chosen_label(name: str, frame: pd.DataFrame, asked: str, usable: list[str]) -> str:
    """`asked`, or else the likeliest column. A table's "label" column has become "sense" on reading."""
    if asked not in frame and "sense" in frame and plain_name(asked) in NAMES["sense"]:
        asked = "sense"
    if not asked:
        # A faulty column that is named as the labels must not give way to whichever other column would do.
        asked = min((*usable, *(column for column in frame if _is_usual(column))), key=_rank, default="")
        asked = asked or next((column for column in frame if _holds_scores(frame[column])), "")
        if len(usable) > 1 and not _is_usual(asked):
            raise CtxvizError(f"No column of {name} is named as its labels. Give --label. {suggest('', usable)}")
    if asked in usable:
        return asked
    remedy = suggest(asked, usable) if usable else "Give it a column called label."
    if not asked:
        raise CtxvizError(f"{name} has no column of labels, so there is nothing to learn. {remedy}")
    if asked not in frame or not (fault := _fault(frame[asked])):
        raise CtxvizError(f"{name} has no column of labels called {asked!r}. {remedy}")
    column = "The column of labels" if asked == "sense" else f"The column {asked!r}"
    raise CtxvizError(f"{column} of {name} {fault}. {remedy if usable else 'Correct it, or choose other data.'}")


def _is_usual(name: str) -> bool:
    return plain_name(name) in _USUAL.split()


def _rank(name: str) -> int:
    usual = _USUAL.split()
    return usual.index(plain_name(name)) if _is_usual(name) else len(usual)


def _holds_scores(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.dropna() % 1).any())


def _fault(column: pd.Series) -> str:
    """Why it cannot be predicted, or nothing."""
    count, filled = column.nunique(), column.count()
    if _holds_scores(column):
        return "holds scores, and a task needs classes: round them or put them into bands"
    if count > MOST_LABELS or count > max(filled / 2, 2):
        return f"has {count:,} different values in {filled:,} rows, and a task needs 2 to {MOST_LABELS} that recur"
    return "" if label_texts(column.drop_duplicates()).nunique() > 1 else "has fewer than two different labels"
