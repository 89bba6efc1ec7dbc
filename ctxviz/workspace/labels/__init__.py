"""People's sense labels. Read them here; change them through a `Desk`."""

import pandas as pd

from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace.labels.book import Book
from ctxviz.workspace.labels.history import History, annotators_of, datasets_with, last_action, transaction, words_of
from ctxviz.workspace.labels.inventory import checked_name, folded

TEAM = "team"


def read_book(data_id: str, word: str) -> Book:
    with transaction() as db:
        return Book(word, History(db, data_id, word).cells())


def read_books(data_id: str) -> dict[str, Book]:
    """By word, for the words that anyone has worked on."""
    with transaction() as db:
        return {word: Book(word, History(db, data_id, word).cells()) for word in words_of(db, data_id)}


def count_labels(data_id: str) -> int:
    return sum(len(book.labels) for book in read_books(data_id).values())


def remembered_uses(data_id: str, word: str) -> pd.DataFrame:
    """The uses that were ever worked on, as they were then."""
    with transaction() as db:
        return History(db, data_id, word).remembered()


def recent_actions(data_id: str, word: str, most: int) -> pd.DataFrame:
    with transaction() as db:
        return History(db, data_id, word).log(most)


def known_annotators() -> list[str]:
    with transaction() as db:
        return annotators_of(db)


def annotator_named(name: str, known: list[str] | None = None) -> str:
    """The name as it was first spelled, so that "ann" does not become a second "Ann"."""
    name = checked_name(name, "the annotator")
    if folded(name) == TEAM:
        raise CtxvizError(f"“{name}” stands for everyone's labels together. Choose another name.")
    spellings = known_annotators() if known is None else known
    return next((spelling for spelling in spellings if folded(spelling) == folded(name)), name)


def revision(data_id: str) -> int:
    """Grows with every change to a dataset's labels, so that what is computed from them can be cached."""
    with transaction() as db:
        return last_action(db, data_id)


def books_elsewhere(data_id: str, word: str) -> dict[str, Book]:
    """By dataset, the work on this word in every other one, deleted or not."""
    with transaction() as db:
        others = [other for other in datasets_with(db, word) if other != data_id]
        return {other: Book(word, History(db, other, word).cells()) for other in others}
