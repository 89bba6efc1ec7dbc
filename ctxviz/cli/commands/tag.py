"""`ctxviz senses tag`."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd
import typer

from ctxviz.cli.messages import say
from ctxviz.cli.output import emit_table
from ctxviz.cli.view_command import add_view_command
from ctxviz.data.source import UnknownWord
from ctxviz.extraction.ray_engine import ray_connection
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.runtime.atomic_files import atomic_write_or_error
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.spreadsheet import csv_chunks
from ctxviz.views.base import Command, option
from ctxviz.views.data_view import DataView
from ctxviz.views.saving import check_out
from ctxviz.views.senses.base import SENSES_COMMANDS
from ctxviz.views.senses.tags.examples import required_examples, words_with_senses
from ctxviz.views.senses.tags.files import WordTags
from ctxviz.views.senses.tags.summary import tag_notes, tags_summary
from ctxviz.views.senses.tags.tagging import CHUNK, RAY_CHUNK, tag_word, tagged_uses
from ctxviz.views.talk.exports import TABLE_ENDINGS

_OPTIONS = ("data", "word", "senses_from", "labels", "language", "model", "pooling", "precision", "engine")


@dataclass(frozen=True, kw_only=True)
class TagOptions(DataView):
    """The options of `ctxviz senses tag`."""

    word: tuple[str, ...] = option((), "A word or phrase; repeat for several. Without it, every word that has senses.")
    senses_from: str = option("", "The dataset whose senses are applied. Without it, SOURCE.", names="source")
    labels: str = option("", "Whose labels: 'team' or a name. Without it, the team's, or else the data's own senses.")
    engine: Literal["embedded", "ray"] = option("embedded", "ray uses the cluster at RAY_ADDRESS, or starts one here.")


def register(app: typer.Typer) -> None:
    help = (
        "Have the model apply a word's senses to all its uses. If it is stopped, the same command goes on from there."
    )
    add_view_command(app, TagOptions, Command("tag", help, SENSES_COMMANDS, only=_OPTIONS), write=_write)


def _write(view: TagOptions, out: Path | None) -> None:
    check_out(out, TABLE_ENDINGS)
    tables = _with_same_columns(table for tags in _tag(view) for table in tagged_uses(view.source, tags, view.language))
    if out is None:
        for number, table in enumerate(tables):
            table.to_csv(sys.stdout, index=False, header=not number, lineterminator="\n")
    elif out.suffix.lower() == ".csv":
        with atomic_write_or_error(out) as draft, draft.open("wb") as file:
            file.writelines(csv_chunks(tables))
    else:
        emit_table(pd.concat(tables, ignore_index=True), out)


def _tag(view: TagOptions) -> list[WordTags]:
    origin, source = view.senses_from or view.data, view.source
    words = list(dict.fromkeys(view.word)) or [
        word for word in words_with_senses(origin, view.language) if _has(view, word)
    ]
    if not words:
        raise CtxvizError(
            f"No word of {source.name} has senses to tag with. Accept a word's clusters on the Senses page first, "
            "or name a dataset that has senses with --senses-from."
        )
    for word in words:  # refuse before the work is done, not after
        source.find((word,), view.language)
    examples = [required_examples(origin, word, whose=view.labels, language=view.language) for word in words]
    on_ray, tagged = view.engine == "ray", []
    with ray_connection(view.model) if on_ray else nullcontext(ExtractionRequest.run) as engine:
        for word, own in zip(words, examples, strict=True):
            chunk = RAY_CHUNK if on_ray else CHUNK
            tagged.append(tag_word(source, word, own, view, language=view.language, engine=engine, chunk=chunk))
            say(" ".join([tags_summary(tagged[-1]), *tag_notes(tagged[-1])]))
    return tagged


def _has(view: TagOptions, word: str) -> bool:
    try:
        view.source.find((word,), view.language)
    except UnknownWord:
        say(f"{view.source.name} has no use of “{word}”.")
        return False
    return True


def _with_same_columns(tables: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """A word that is no target of a dataset is found in its sentences, and comes with fewer columns."""
    columns = None
    for table in tables:
        columns = table.columns if columns is None else columns
        yield table.reindex(columns=columns)
