"""An indexed corpus, which can be searched for a word or a phrase."""

import io
import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ctxviz.data.corpus.index import LEMMA_MARK, POSITION_BITS, VERSION, Texts, write_index
from ctxviz.data.corpus.index_connection import IndexConnection
from ctxviz.data.corpus.matching import Match, matches
from ctxviz.data.corpus.mending import span_before_mending
from ctxviz.data.dataset import Dataset, Problem, use_keys
from ctxviz.data.filtering import Hits
from ctxviz.data.parts import PARTS, parts_text
from ctxviz.data.source import Source, sampled_positions
from ctxviz.data.tokens import fold, token_spans
from ctxviz.runtime.errors import CtxvizError


class Corpus(Source):
    """Reads the index that `write_index` wrote. A place packs a sentence's number and a token's position."""

    is_corpus = True

    def __init__(self, index: IndexConnection, name: str, credit: str = "") -> None:
        super().__init__()
        self.name, self.credit = name, credit
        self._index = index
        self.version: int = self._query("PRAGMA user_version")[0][0]
        if self.version > VERSION:
            raise CtxvizError(f"{name} was indexed by a newer version of ctxviz. Upgrade ctxviz to open it.")
        self.size: int = self._about("size")
        self.fingerprint: str = self._about("fingerprint")
        self.problems = tuple(Problem(*problem) for problem in json.loads(self._about("problems")))

    @classmethod
    def in_memory(cls, texts: Texts, name: str) -> "Corpus":
        index = IndexConnection(None, name)
        with index.using() as db:
            write_index(db, texts)
        return cls(index, name)

    @classmethod
    def at(cls, path: Path, name: str, credit: str = "") -> "Corpus":
        return cls(IndexConnection(path, name), name, credit)

    def copy_to(self, path: Path) -> None:
        with self._index.using() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    def words(self, most: int) -> pd.Series:
        """Each written form counts by itself here."""
        return pd.Series(dict(json.loads(self._about("frequent"))[:most]), dtype="int64")

    def sentences(self, most: int, seed: int) -> list[str]:
        return list(dict.fromkeys(self.texts(sampled_positions(self.size, most, seed) + 1).values()))

    def among_sentences(self, sentences: set[str]) -> set[str]:
        sql = "SELECT DISTINCT text FROM sentences WHERE text IN (SELECT value FROM json_each(?))"
        return {text for (text,) in self._query(sql, json.dumps(list(sentences)))}

    def surroundings(self, document: str, sentence_number: int, reach: int) -> list[tuple[int, str]]:
        numbers = np.arange(sentence_number - reach, sentence_number + reach + 1)
        rows, own = self._document_of(numbers), self._document_of(sentence_number)
        is_near = rows == own
        if "document" in self.documents:  # a transcript has a row for each turn
            names = self.documents["document"]
            is_near |= (names.iloc[rows] == names.iloc[own]).to_numpy(dtype=bool, na_value=False)
        return list(self.texts(numbers[is_near]).items())

    def texts(self, numbers: np.ndarray) -> dict[int, str]:
        """The sentences with these numbers."""
        return self._by_number("text", "sentences", numbers)

    def document_text(self, row: int) -> str:
        """The sentences of this row of `documents`, joined by spaces."""
        firsts = self._first_sentences
        end = firsts[row + 1] if row + 1 < len(firsts) else self.size + 1
        return " ".join(self.texts(np.arange(firsts[row], end)).values())

    def places(self, token: str) -> np.ndarray:
        """Where this folded token stands, in ascending order."""
        return _unpacked(self._query("SELECT first_sentence, packed FROM places WHERE token = ? ORDER BY rowid", token))

    def tagged_forms(self, lemma: str) -> dict[str, np.ndarray]:
        """Where each form stands that the corpus's own lemma column files under this lemma."""
        prefix = f"{LEMMA_MARK}{lemma}{LEMMA_MARK}"
        sql = "SELECT DISTINCT token FROM places WHERE token > ? AND token < ? ORDER BY token"
        return {
            key.removeprefix(prefix): self.places(key) for (key,) in self._query(sql, prefix, prefix + "\U0010ffff")
        }

    def _search(self, words: tuple[str, ...], language: str) -> Hits:
        if not words:
            examples = ", ".join(self.words(5).index)
            raise CtxvizError(
                f"{self.name} is text with no targets. Name the word to look for, or mark targets [[like this]]."
                + (f" Frequent words: {examples}." if examples else "")
            )
        asked = list(dict.fromkeys(" ".join(fold(word).split()) for word in words))
        groups = [match for word in asked for match in self._matches(word, language)]
        groups.sort(key=lambda match: match.particles is None)  # "pick … up" takes its verb from "pick"
        places = np.concatenate([match.places for match in groups])
        particles = np.concatenate([np.zeros_like(m.places) if m.particles is None else m.particles for m in groups])
        group = np.repeat(np.arange(len(groups)), [len(match.places) for match in groups])
        lengths = np.array([match.length for match in groups])
        # In reading order; where two of the words share a form, the use goes to the first.
        _, order = np.unique(places * 64 + np.minimum(lengths[group], 63), return_index=True)
        places, particles, group = places[order], particles[order], group[order]
        found_words = pd.Series(pd.Categorical([match.word for match in groups])[group])
        documents = self._document_of(places >> POSITION_BITS)
        all_tags = cache(lambda: self._tags(places))

        def load(positions: np.ndarray) -> Dataset:
            uses = self._uses(places[positions], lengths[group[positions]], particles[positions])
            uses["word"] = found_words.iloc[positions].astype("str").array
            about = self.documents.iloc[documents[positions]].reset_index(drop=True)
            tags = self._tags(places[positions])
            return Dataset.build(pd.concat([uses, tags, about.drop(columns=list(tags), errors="ignore")], axis=1))

        def column(name: str) -> pd.Series:
            values = all_tags()[name] if name in self._tag_names else self.documents[name].iloc[documents]
            return values.reset_index(drop=True)

        return Hits(
            words=found_words,
            forms=pd.Series(pd.Categorical([match.form for match in groups])[group]),
            identities=places,
            columns=[*self._tag_names, *self.documents],
            column=column,
            load=load,
        )

    def _matches(self, word: str, language: str) -> list[Match]:
        if not (found := matches(self, word, language)):
            raise self.no_such_word(word)
        return found

    def _uses(self, places: np.ndarray, lengths: np.ndarray, particles: np.ndarray) -> pd.DataFrame:
        numbers, positions = np.divmod(places, 1 << POSITION_BITS)
        distinct = np.unique(numbers)
        sentences, repeats = self.texts(distinct), self._by_number("earlier", "repeats", distinct)
        unmended = self._by_number("text", "unmended", distinct) if self.version > 1 else {}
        rows, keyed = [], []
        for number, position, length, particle in np.column_stack([numbers, positions, lengths, particles]).tolist():
            spans = token_spans(text := sentences[number])
            span = spans[position][0], spans[position + length - 1][1]
            rows.append((text, *span, parts_text([span, spans[particle]]) if particle else None))
            if number in unmended:
                text, span = unmended[number], span_before_mending(text, span, unmended[number])
            keyed.append((text, *span))
        uses = pd.DataFrame(rows, columns=["sentence", "start", "end", PARTS]).dropna(axis=1, how="all")
        earlier = (repeats.get(number, 0) for number in numbers.tolist())
        return uses.assign(sentence_number=numbers, use_key=_keys_in_whole_corpus(keyed, earlier))

    def _tags(self, places: np.ndarray) -> pd.DataFrame:
        """A row for each of these ascending places, with the tags of the token there."""
        if not self._tag_names:
            return pd.DataFrame(index=range(len(places)))
        firsts = np.array([first for (first,) in self._query("SELECT first_sentence FROM tags ORDER BY 1")])
        frames = []
        for first in np.unique(firsts[np.searchsorted(firsts, places >> POSITION_BITS, "right") - 1]).tolist():
            frame = pd.read_parquet(io.BytesIO(self._query("SELECT frame FROM tags WHERE rowid = ?", first)[0][0]))
            frame.index += first << POSITION_BITS
            frames.append(frame[frame.index.isin(places)])
        return pd.concat(frames).reindex(index=places, columns=self._tag_names).astype("str").reset_index(drop=True)

    def _by_number(self, column: str, table: str, numbers: np.ndarray) -> dict[int, Any]:
        sql = f"SELECT number, {column} FROM {table} WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number"
        return dict(self._query(sql, json.dumps(numbers.tolist())))

    @cached_property
    def _tag_names(self) -> list[str]:
        return json.loads(self._about("tag_names")) if self.version > 1 else []

    def _document_of(self, numbers: Any) -> np.ndarray:
        return np.searchsorted(self._first_sentences, numbers, side="right") - 1

    @cached_property
    def _first_sentences(self) -> np.ndarray:
        return np.frombuffer(self._about("first_sentences"), "<i8")

    @cached_property
    def documents(self) -> pd.DataFrame:
        """A row a document, with the columns that its uses carry."""
        frame = pd.read_parquet(io.BytesIO(self._about("documents")))
        return frame.reindex(range(len(self._first_sentences)))  # Parquet keeps no rows without columns

    def _about(self, key: str) -> Any:
        return self._query("SELECT value FROM about WHERE key = ?", key)[0][0]

    def _query(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._index.using() as db:
                return db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise CtxvizError(f"The index of {self.name} is damaged ({error}). Import the text again.") from error


def is_sound(index: Path, *, since_version: int = 1) -> bool:
    """Whether this index file is undamaged, and of that version or a later one."""
    try:
        corpus = Corpus.at(index, index.name)
        return corpus.version >= since_version and corpus._query("PRAGMA quick_check") == [("ok",)]
    except CtxvizError:
        return False


def _unpacked(chunks: list[tuple[int, bytes]]) -> np.ndarray:
    arrays = [np.frombuffer(packed, "<u4").astype(np.int64) + (first << POSITION_BITS) for first, packed in chunks]
    return np.concatenate([np.empty(0, np.int64), *arrays])


def _keys_in_whole_corpus(targets: list[tuple[str, int, int]], earlier: Iterable[int]) -> list[str]:
    """A repeated sentence's key counts its earlier copies, though these may not be in the sample."""
    ordinals = list(zip(targets, earlier, strict=True))
    copies = {target: count + 1 for target, count in ordinals}  # ascending, so the last is the largest
    keys = {target: use_keys(*([part] * count for part in target)) for target, count in copies.items()}  # type: ignore[arg-type]
    return [keys[target][count] for target, count in ordinals]
