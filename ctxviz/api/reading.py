"""`ctxviz.read`: the uses that a word, filters and a sample select from any source, with people's labels."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from ctxviz.data.catalogue import CATALOGUE
from ctxviz.data.dataset import Dataset
from ctxviz.data.names import STARTER
from ctxviz.data.read import Readable, existing_path, left_out, open_data
from ctxviz.data.read_options import Columns
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source
from ctxviz.data.tables.table import cell_text
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.labelled import with_labels
from ctxviz.views.sources import id_of_opened, in_workspace, open_source
from ctxviz.workspace.datasets import StoredDataset


def read(
    source: Readable,
    *,
    word: str | Iterable[str] | None = None,
    language: str = "en",
    columns: Columns | None = None,
    encoding: str | None = None,
    without_form: str | Iterable[str] | None = None,
    where: Mapping[str, Any] | str | Iterable[str] | None = None,
    min_sense: int = 0,
    limit: int = 0,
    balance: bool = False,
    seed: int = 0,
    labels: str | None = None,
) -> Dataset:
    """Read uses of words, selected as on the app's pages. `help(ctxviz.Dataset)` lists the columns of the result.

        ctxviz.read("novels/", word="bank", where={"year": "1850..1899"}, limit=200)
        ctxviz.read(["We sat on the [[bank]].", "The [[bank]] has closed."])
        ctxviz.read("Novels", word="bank", labels="team")

    Whatever was guessed or not used gives a warning. Rows that cannot be used are also listed in `.problems`.

    Args:
        source: A DataFrame, a list of sentences, a Dataset, or a name. A name is an existing file, folder or zip;
            else "starter"; else public data such as "cpws", which is downloaded; else the name or id of a dataset
            in the workspace. With `labels`, the workspace comes before public data. The prefixes "catalogue:" and
            "workspace:" settle it.
        word: A word or phrase, or several, found with their inflections. Text with no targets needs it.
        language: The ISO code of the language whose inflections are followed, or "none". Left at "en", it is the
            one that a workspace dataset was imported in.
        columns: Which column of a table has a role, as in {"sentence": "Beleg"}. None gives a role no column.
        encoding: That of a file that is not Unicode. Otherwise it is guessed.
        without_form: Written forms to leave out, such as "playing".
        where: The values to keep, by column: {"pos": ["noun", "verb"], "year": "1990..1999"}. A range of numbers or
            dates includes both ends. Texts such as "pos=noun" work too.
        min_sense: Leave out those of the source's own senses that have fewer uses than this.
        limit: Take a random sample of at most this many uses a word; 0 for all. A page takes 500 unless told
            otherwise. A larger sample contains a smaller one.
        balance: Fill that sample from the source's own senses in turn.
        seed: Of the sample.
        labels: "team" or an annotator's name. After the filters and the sample, `sense` becomes the labels given on
            the Senses page, and the source's own moves to `imported_sense`. It is missing where a use is unlabelled,
            unsure or disputed. Uses labelled "not this word" are left out.
    """
    if columns is not None and not isinstance(columns, Mapping):
        raise CtxvizError('Give `columns` as a dict of role and column, such as {"sentence": "Beleg"}.')
    if labels is not None and not isinstance(labels, str):
        raise CtxvizError('Give `labels` as "team", or as the name of one annotator.')
    stored = _stored(source, before_catalogue=bool(labels))
    selection = Selection(
        word=_texts("word", word),
        language=stored.language if stored and language == "en" else language,
        without_form=_texts("without_form", without_form),
        where=_conditions(where),
        min_sense=_count("min_sense", min_sense),
        limit=_count("limit", limit),
        balance=bool(balance),
        seed=_count("seed", seed),
    )
    if stored and (columns or encoding):
        raise CtxvizError(f"{stored.name} was read when it was imported. Give `columns` and `encoding` with its file.")
    if stored:
        opened = open_source(f"workspace:{stored.id}")
    else:
        opened = open_data(source, language=language, columns=columns, encoding=encoding)
    data = opened.select(selection)
    if labels:
        data = with_labels(data, stored.id if stored else _id_of(source, opened), labels)
    notices = [*opened.notices, *([left_out(data)] if data.problems else [])]
    if balance and not limit:
        notices.append("`balance` changes nothing without `limit`, since every use is taken.")
    notices += [f"`without_form` leaves nothing out: {fault}" for fault in opened.absent_forms(selection)]
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    # The workspace's datasets stay open for the next call, which must not see this caller's changes.
    return replace(data, uses=data.uses.copy(), pairs=None if data.pairs is None else data.pairs.copy())


def _stored(source: Readable, *, before_catalogue: bool) -> StoredDataset | None:
    """Before there was a workspace to look in, a catalogue name always meant the catalogue, and so it still does."""
    if not isinstance(source, str) or source == STARTER or "[[" in source or existing_path(source):
        return None
    return None if source.lower() in CATALOGUE and not before_catalogue else in_workspace(source)


def _id_of(source: Readable, opened: Source) -> str:
    path = existing_path(source) if isinstance(source, str | os.PathLike) else None
    return STARTER if isinstance(source, str) and source == STARTER and not path else id_of_opened(opened, path)


def _texts(name: str, given: object) -> tuple[str, ...]:
    texts = () if given is None else _several(given)
    if not all(isinstance(text, str) for text in texts):
        raise CtxvizError(f"Give `{name}` as a text, or as a list of texts.")
    return tuple(map(str, texts))


def _several(given: object) -> tuple[object, ...]:
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _conditions(where: object) -> tuple[str, ...]:
    if not isinstance(where, Mapping):
        return _texts("where", where)
    values = {column: _several(given) for column, given in where.items()}
    if empty := [column for column, own in values.items() if not own]:
        raise CtxvizError(f"`where` has no value for {empty[0]!r}, so no use would be left. Give one or more.")
    return tuple(f"{column}={cell_text(value)}" for column, own in values.items() for value in own)


def _count(name: str, given: object) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < 0:
        raise CtxvizError(f"`{name}` cannot be {given!r}. Give a whole number, 0 or more.")
    return int(given)
