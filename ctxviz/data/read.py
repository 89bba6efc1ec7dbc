"""Reads a path, an upload, a DataFrame, a list of sentences or a catalogue name as a dataset or a corpus."""

import hashlib
import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ctxviz.data.building import describe_problems
from ctxviz.data.catalogue import CATALOGUE, download
from ctxviz.data.corpus.index import Texts
from ctxviz.data.corpus.search import Corpus
from ctxviz.data.corpus.storing import cached_corpus
from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.decoding import well_formed
from ctxviz.data.files import File, files_at
from ctxviz.data.format_detection import READERS, TEXT
from ctxviz.data.loaded_files import LoadedFiles
from ctxviz.data.names import STARTER
from ctxviz.data.read_options import NO_OPTIONS, Columns, ReadOptions, options_for
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source
from ctxviz.data.tables.choice import choose_reading
from ctxviz.data.tables.interpreting import interpret
from ctxviz.data.tables.loading import from_dataframe
from ctxviz.data.tables.table import Table
from ctxviz.data.wordnet import find_wordnet, with_glosses
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.wording import counted

STARTER_NAME = "Starter set"
_STARTER_CREDIT = "Written and labelled by a language model for ctxviz"
_INDEX_IN_MEMORY_BYTES = 8 << 20

Readable: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Dataset | Iterable[str]


def read(source: Readable) -> Dataset:
    """Every use of a dataset. `ctxviz.read` selects among them."""
    return open_data(source).select(Selection())


def left_out(source: Source | Dataset) -> str:
    rows = counted(len(source.problems), "row")
    return f"{rows} of {source.name} could not be used. {describe_problems(source.problems)}."


def open_data(
    source: Readable, *, language: str = "en", columns: Columns | None = None, encoding: str | None = None
) -> Source:
    if isinstance(source, Dataset):
        return DatasetSource(source)
    if isinstance(source, str | os.PathLike):
        return resolve(source).open(language, columns, encoding)
    name = "DataFrame" if isinstance(source, pd.DataFrame) else "Sentences"
    content, notices = _interpreted(name, _table_of(source), language, columns)
    opened = (
        Corpus.in_memory(content, name) if isinstance(content, Texts) else DatasetSource(replace(content, name=name))
    )
    opened.notices = tuple(notices)
    return opened


@dataclass(frozen=True)
class PendingImport:
    """Files that are about to be read, so that the user can first see and correct how."""

    name: str
    files: list[File]
    path: Path | None = None
    credit: str = ""
    options: ReadOptions = NO_OPTIONS
    _loaded: dict[tuple[str | None, str], LoadedFiles] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def at(cls, path: Path, name: str = "", credit: str = "", options: ReadOptions = NO_OPTIONS) -> "PendingImport":
        path = Path(os.path.normpath(path.absolute()))
        return cls(name or well_formed(path.name), files_at(path), path, credit, options)

    def loaded(self, language: str = "en", encoding: str | None = None) -> LoadedFiles:
        """The latest is kept, so that a page parses a table once and not at every click."""
        key = (encoding or self.options.encoding, language)
        if key not in self._loaded:
            self._loaded.clear()
            self._loaded[key] = LoadedFiles(self.name, self.files, *key)
        return self._loaded[key]

    def open(self, language: str = "en", columns: Columns | None = None, encoding: str | None = None) -> Source:
        loaded, columns = self.loaded(language, encoding), columns or self.options.columns
        content, notices = self._content(loaded, language, columns)
        source: Source
        if isinstance(content, Dataset):
            data = replace(content, name=self.name, credit=self.credit or content.credit)
            source = DatasetSource(with_glosses(data, lambda: find_wordnet(self.path)))
        elif sum(file.size for file in loaded.format.files) < _INDEX_IN_MEMORY_BYTES:
            source = Corpus.in_memory(content, self.name)
        else:
            key = _content_key(loaded.format.files, columns, encoding or self.options.encoding)
            source = cached_corpus(content, self.name, f"{key}-{language}")
            for file in loaded.format.files if loaded.format.kind == TEXT else ():
                file.encoding()  # an index from the cache rests on the same guesses
        unused = [] if self.credit else loaded.unused_notices()  # the catalogue's files are not the user's choice
        source.notices = (*loaded.decoder.notices(), *notices, *unused)
        self.options.report(source.notices)
        return source

    def _content(
        self, loaded: LoadedFiles, language: str, columns: Columns | None
    ) -> tuple[Dataset | Texts, list[str]]:
        kind = loaded.format.kind
        if loaded.table is not None:
            return _interpreted(self.name, loaded.table, language, columns)
        if columns:
            raise CtxvizError(f"{self.name} is read as {kind}, which has no columns to choose. Leave them out.")
        if kind not in READERS:
            return loaded.format.texts(language), []
        found = READERS[kind].read(loaded.format.files)
        return replace(found, problems=(*found.problems, *loaded.passed_over())), []


def resolve(source: str | os.PathLike[str]) -> PendingImport:
    """An existing path, else "starter", else a name in the catalogue, which is downloaded."""
    name = os.fspath(source)
    if path := existing_path(source):
        return PendingImport.at(path, options=options_for(name))
    if name == STARTER:
        return replace(starter(), options=options_for(name))
    if (key := name.removeprefix("catalogue:").lower()) in CATALOGUE and isinstance(source, str):
        return PendingImport.at(download(key), CATALOGUE[key].title, CATALOGUE[key].credit, options_for(name))
    if "[[" in name:
        raise CtxvizError("A text by itself is taken for a path. Give marked sentences as a list.")
    raise unknown_source(name, [])


def starter() -> PendingImport:
    return PendingImport.at(Path(__file__).with_name("starter.csv"), STARTER_NAME, _STARTER_CREDIT)


def existing_path(source: str | os.PathLike[str]) -> Path | None:
    """Visitors of a shared server can neither read its files nor learn which there are."""
    if access.shared_server():
        return None
    path = os.path.expanduser(source)  # noqa: PTH111 - unlike Path's, these two never raise
    return Path(path) if os.path.exists(path) else None  # noqa: PTH110


def unknown_source(name: str, others: list[str]) -> CtxvizError:
    known = [STARTER, *others, *CATALOGUE]
    what = "This shared server opens no paths, and has no" if access.shared_server() else "There is no file, folder or"
    return CtxvizError(f"{what} dataset {name[:200]!r}. {suggest(name[:200], known)}")


def _table_of(source: pd.DataFrame | Iterable[str]) -> Table:
    if isinstance(source, pd.DataFrame):
        return from_dataframe(source)
    items = list(source) if isinstance(source, Iterable) and not isinstance(source, Mapping | io.IOBase) else [None]
    if not all(isinstance(item, str) for item in items):
        raise CtxvizError("This cannot be read. Give a path, a DataFrame, or a list of sentences.")
    return from_dataframe(pd.DataFrame({"sentence": pd.Series(items, dtype=object)}), first_row=1)


def _interpreted(name: str, table: Table, language: str, columns: Columns | None) -> tuple[Dataset | Texts, list[str]]:
    reading, doubts = choose_reading(name, table, columns, language)
    try:
        content, notices = interpret(table, reading, language)
    except CtxvizError as refusal:
        raise CtxvizError(" ".join([str(refusal), *map(str, doubts[:1])])) from None
    return content, [*notices, *map(str, doubts)]


def _content_key(files: list[File], columns: Columns | None, encoding: str | None) -> str:
    digest = hashlib.sha256(ascii((sorted((columns or {}).items()), encoding)).encode())
    for file in files:
        with file.open() as stream:
            digest.update(ascii(file.path).encode() + hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
    return digest.hexdigest()[:24]
