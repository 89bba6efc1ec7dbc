"""`Dataset`: a table of uses (a sentence and a target span each), and perhaps pairs of them."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from ctxviz.data.parts import PARTS, Span, target_spans, written_form

USE_COLUMNS = ("id", "word", "sentence", "start", "end", "use_key")


class Problem(NamedTuple):
    """A row of the source that could not be used."""

    row: str
    reason: str


def use_keys(sentences: Iterable[str], starts: Iterable[int], ends: Iterable[int]) -> list[str]:
    """The key that each use's labels are stored under. Frozen: changing it would orphan every stored label."""
    seen: Counter[tuple[str, int, int]] = Counter()
    keys = []
    for sentence, start, end in zip(sentences, starts, ends, strict=True):
        text = f"{start}:{end}:{seen[sentence, start, end]}:{sentence}"
        seen[sentence, start, end] += 1
        keys.append(hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16])
    return keys


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Uses of words, and perhaps pairs of them, as `ctxviz.read` returns them. Treat the frames as read-only.

    `len(data)` is the number of uses, and `data.take(rows)` gives some of them. Two are equal when their content is.

    Attributes:
        uses: A DataFrame with a row a use: the source's own columns, and those below.
        pairs: None, or a DataFrame with `id1`, `id2` and, where the source gives them, `same`, `rating`, `judgments`
            (how many) and its other columns.
        name, credit: What the source is called, and who made it.
        problems: A (row, reason) for each row of the source that could not be used.

    Columns of `uses`:
        id: The source's own id, else `use_key`. Ids that repeat are kept in `source_id`.
        word: The lemma, or the word that was asked for.
        sentence, start, end: The target is `sentence[start:end]`.
        parts: For a target in parts, every span, as "4:8,21:23". `start` and `end` are then the first.
        sense, gloss: Where the source has senses; `gloss` for WordNet's keys.
        document, sentence_number: For running text and annotated corpora. Sentences count from 1 through the source.
        use_key: A lasting hash of sentence, span and duplicate number, under which labels are kept.
    """

    uses: pd.DataFrame
    pairs: pd.DataFrame | None = None
    name: str = ""
    credit: str = ""
    problems: tuple[Problem, ...] = ()
    total: int | None = field(default=None, kw_only=True)  # how many uses there were, if these are a sample
    # The uses as version 0.1.0 read the same files, if that differs. The dataset's id in a workspace comes from them.
    first_reading: pd.DataFrame | None = field(default=None, kw_only=True)

    @classmethod
    def build(cls, uses: pd.DataFrame, pairs: pd.DataFrame | None = None, **about: Any) -> "Dataset":
        """From checked `word, sentence, start, end`; adds `use_key`, which is also the `id` if none is given."""
        uses = uses.reset_index(drop=True).astype({"start": "int64", "end": "int64"})
        if "use_key" not in uses:
            uses["use_key"] = use_keys(uses["sentence"], uses["start"], uses["end"])
        if "id" not in uses:
            uses["id"] = uses["use_key"]
        first = [name for name in (*USE_COLUMNS[:-1], "sense") if name in uses]
        others = [name for name in uses if name not in first and name != "use_key"]
        return cls(uses[[*first, *others, "use_key"]], pairs, **about)

    def take(self, rows: Any) -> "Dataset":
        """The uses at these positions (or under this mask), with the pairs that lie wholly among them."""
        uses = self.uses.iloc[rows].reset_index(drop=True)
        pairs = self.pairs
        if pairs is not None:
            pairs = pairs[pairs["id1"].isin(uses["id"]) & pairs["id2"].isin(uses["id"])].reset_index(drop=True)
        return replace(self, uses=uses, pairs=pairs, first_reading=None)

    @property
    def has_senses(self) -> bool:
        return "sense" in self.uses and bool(self.uses["sense"].notna().any())

    @cached_property
    def forms(self) -> list[str]:
        """Each target as it is written in its sentence; one in parts as "rufe … an"."""
        return list(map(written_form, self.uses["sentence"].tolist(), self.spans))

    @cached_property
    def spans(self) -> list[tuple[Span, ...]]:
        """For each use, the (start, end) of every part of its target."""
        columns = [self.uses[name].tolist() for name in ("start", "end", PARTS) if name in self.uses]
        return list(map(target_spans, *columns))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for frame in (self.uses, self.pairs):
            if frame is not None:
                digest.update(repr(list(frame.columns)).encode())
                digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:24]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __len__(self) -> int:
        return len(self.uses)

    def __repr__(self) -> str:
        pairs = "" if self.pairs is None else f", {len(self.pairs)} pairs"
        return f"<Dataset {self.name!r}: {len(self)} uses of {self.uses['word'].nunique()} words{pairs}>"
