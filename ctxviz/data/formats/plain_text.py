"""Running text, and sentences that are marked one to a line."""

from collections.abc import Iterator
from typing import IO

import pandas as pd

from ctxviz.data.corpus.index import Texts
from ctxviz.data.corpus.sentences import is_wrapped, split_lines
from ctxviz.data.dataset import Problem
from ctxviz.data.decoding import well_formed
from ctxviz.data.files import File
from ctxviz.data.marks import has_marks, parse_marked
from ctxviz.data.tables.table import Table, from_frame, stacked
from ctxviz.runtime.progress import Advance, task

_LINE_CHARACTERS = 1 << 20  # a longer line is read in pieces


def is_marked(files: list[File]) -> bool:
    """Markdown is full of bold words, so there only [[ ]] counts."""
    with files[0].open_text() as stream:
        lines = [line for line in stream.read(1 << 16).split("\n") if line.strip()]
    if files[0].path.suffix.lower() == ".md" and not any(parse_marked(line)[1] for line in lines):
        return False
    return has_marks(lines)


def marked_lines(files: list[File]) -> Table:
    return stacked({str(file.path): _rows(file) for file in files}, "file")


def _rows(file: File) -> Table:
    """A line is a row, unless the text is hard-wrapped and a line only a part of a sentence."""
    lines = file.text().split("\n")
    if is_wrapped(lines):
        rows = {f"sentence {number}": sentence for number, sentence in enumerate(split_lines(lines), 1)}
    else:
        rows = {f"row {number}": line for number, line in enumerate(lines, 1) if line.strip()}
    return from_frame(pd.DataFrame({"sentence": list(rows.values())}), rows)


def running_text(files: list[File], problems: list[Problem]) -> Texts:
    """A file is a document. Where they lie in several folders, as by genre or year, that is a column."""
    documents = pd.DataFrame({"document": [well_formed(str(file.path)) for file in files]})
    folders = [well_formed(file.path.parent.name) for file in files]
    if len(set(folders)) > 1:
        documents["folder"] = folders
    return Texts(documents, _documents(files), tuple(problems))


def _documents(files: list[File]) -> Iterator[Iterator[str]]:
    with task("Indexing the text", sum(file.size for file in files)) as advance:
        for file in files:
            with file.open_text() as stream:
                yield split_lines(_lines(stream, advance))


def _lines(stream: IO[str], advance: Advance) -> Iterator[str]:
    rest = ""
    while block := stream.read(_LINE_CHARACTERS):
        *lines, rest = (rest + block.replace("\ufeff", "")).split("\n")
        if len(rest) > _LINE_CHARACTERS:
            cut = rest.rfind(". ") + 1 or rest.rfind(" ") + 1 or len(rest)
            lines, rest = [*lines, rest[:cut]], rest[cut:]
        yield from lines
        advance(len(block))
    yield rest.removesuffix("\x1a")
