"""Writing a corpus's index: a SQLite file of its sentences, and of where each token stands in them.

A token's places are packed arrays, one for each chunk of sentences. So a word's true total, its counts by
form and a seeded sample all come without reading its sentences, which a full-text index could not give.
"""

import hashlib
import json
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from ctxviz.data.dataset import Problem
from ctxviz.data.source import worth_suggesting
from ctxviz.data.tokens import fold, tokens
from ctxviz.runtime.errors import CtxvizError

VERSION = 1
POSITION_BITS = 16  # a place is its sentence's number, then this many bits for its position there
_CHUNK_SENTENCES = 1 << 16  # so that a place within a chunk fits 32 bits
_CHUNK_CHARACTERS = 4_000_000
_SUGGESTIONS = 5000

_SCHEMA = f"""
PRAGMA user_version = {VERSION};
PRAGMA journal_mode = OFF;
CREATE TABLE about (key TEXT PRIMARY KEY, value);
CREATE TABLE sentences (number INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE repeats (number INTEGER PRIMARY KEY, earlier INTEGER NOT NULL);
CREATE TABLE places (token TEXT NOT NULL, first_sentence INTEGER NOT NULL, packed BLOB NOT NULL);
"""


@dataclass(frozen=True)
class Texts:
    documents: pd.DataFrame  # a row a document, with the columns that its uses will carry
    sentences: Iterable[Iterable[str]]  # those of each document, read once
    problems: tuple[Problem, ...] = ()


def write_index(db: sqlite3.Connection, texts: Texts) -> None:
    db.executescript(_SCHEMA)
    writer = _Writer(db)
    firsts = array("q")
    for sentences in texts.sentences:
        firsts.append(len(writer.hashes) + 1)
        for sentence in sentences:
            writer.add(sentence)
    writer.flush()
    if not writer.hashes:
        raise CtxvizError("There is no text in it. Give a file or a folder that holds sentences.")
    earlier = pd.Series(writer.hashes).groupby(np.array(writer.hashes)).cumcount()
    db.executemany("INSERT INTO repeats VALUES (? + 1, ?)", earlier[earlier > 0].items())
    db.execute("CREATE INDEX places_by_token ON places (token)")
    writer.digest.update(texts.documents.to_csv(lineterminator="\n").encode())
    about = {
        "size": len(writer.hashes),
        "fingerprint": writer.digest.hexdigest()[:24],
        "documents": texts.documents.reset_index(drop=True).to_parquet(),
        "first_sentences": np.array(firsts, dtype="<i8").tobytes(),
        "frequent": json.dumps(writer.frequent()),
        "problems": json.dumps(texts.problems),
    }
    db.executemany("INSERT INTO about VALUES (?, ?)", about.items())
    db.commit()


class _Writer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.hashes = array("q")  # of every sentence so far, to find the repeated ones
        self.digest = hashlib.sha256()
        self._counts: Counter[str] = Counter()
        self._chunk: list[str] = []
        self._characters = 0

    def add(self, sentence: str) -> None:
        self._chunk.append(sentence)
        self.hashes.append(hash(sentence))
        self._characters += len(sentence)
        if len(self._chunk) == _CHUNK_SENTENCES or self._characters > _CHUNK_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        first = len(self.hashes) - len(self._chunk) + 1
        self.db.executemany("INSERT INTO sentences VALUES (?, ?)", enumerate(self._chunk, first))
        self.digest.update("\n".join(self._chunk).encode())
        places = _places(self._chunk)
        rows = ((token, first, packed.tobytes()) for token, packed in places.items())
        self.db.executemany("INSERT INTO places VALUES (?, ?, ?)", rows)
        self._counts.update({token: len(packed) for token, packed in places.items()})
        self._chunk, self._characters = [], 0

    def frequent(self) -> list[tuple[str, int]]:
        return [entry for entry in self._counts.most_common(_SUGGESTIONS) if worth_suggesting(entry[0])]


def _places(sentences: list[str]) -> dict[str, np.ndarray]:
    split = [tokens(sentence) for sentence in sentences]
    lengths = np.array([len(sentence) for sentence in split], dtype=np.int64)
    if not lengths.any():
        return {}
    codes, written = pd.factorize(np.fromiter(chain.from_iterable(split), dtype=object))
    folded_codes, folded = pd.factorize(np.array([fold(token) for token in written], dtype=object))
    codes = folded_codes[codes]
    positions = np.arange(len(codes)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    places = (np.repeat(np.arange(len(split)), lengths) << POSITION_BITS | positions).astype("<u4")
    groups = np.split(places[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(folded, groups, strict=True))
