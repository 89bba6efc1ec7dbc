"""The preview of files that are about to be imported, with controls to correct their columns and encoding."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice

import streamlit as st

from ctxviz.data.corpus.index import Texts
from ctxviz.data.dataset import Dataset
from ctxviz.data.decoding import LEGACY_ENCODINGS
from ctxviz.data.format_detection import READERS
from ctxviz.data.formats import cpws
from ctxviz.data.marked_sentence import marked_use
from ctxviz.data.read import PendingImport
from ctxviz.data.read_options import Columns
from ctxviz.data.source import Source
from ctxviz.data.tables.choice import choose_reading
from ctxviz.data.tables.interpreting import interpret
from ctxviz.data.tables.table import Table, cell_text
from ctxviz.figures.html_table import table_html
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.data.column_picker import ColumnPicker
from ctxviz.ui.data.filters import language_box
from ctxviz.ui.data.problems import keep_notices, show_problems
from ctxviz.ui.data.saving import offer_saving
from ctxviz.workspace.datasets import LONGEST_NAME

_ROWS_CHECKED = 2000
_LINES_SHOWN = 5
_READ_AHEAD_BYTES = 2 << 20  # a benchmark of this size is read for its preview


def offer_import(unread: PendingImport) -> str | None:
    """Gives the new dataset's id once the user has imported it."""
    key = str(id(unread))
    encoding = st.session_state.get(f"encoding-{key}")
    kind = unread.loaded(st.session_state.get(f"language-{key}", "en"), encoding).format.kind
    # The name ends up in captions, where "SemCor" reads better than "semcor.zip". CPWS's files never name it.
    is_whole_benchmark = kind == cpws.NAME or unread.name.casefold() == f"{kind}.zip".casefold()
    suggested = kind if is_whole_benchmark else unread.name[:LONGEST_NAME]
    with st.container(border=True, key="preview"):
        top, bottom = st.container(gap="xsmall"), st.container(horizontal=True, vertical_alignment="bottom")
        with bottom:
            name = st.text_input("Name", suggested, max_chars=LONGEST_NAME, key=f"name-{key}", width=260)
            language = language_box("en", key=f"language-{key}", width=190)
        with top:
            is_readable, columns = _show_preview(unread, language, encoding, key)
        if encoding or unread.loaded(language, encoding).decoder.guesses():
            names = {None: "Guess", "utf-8": "UTF-8"} | LEGACY_ENCODINGS
            bottom.selectbox("Encoding", names, format_func=names.__getitem__, key=f"encoding-{key}", width=160)
        read = partial(_open, unread, language, columns, encoding, key) if is_readable else None
        reading = (language, str((columns, encoding)))
        return offer_saving(unread, bottom, name=name, language=language, read=read, reading=reading)


def _open(unread: PendingImport, language: str, columns: Columns, encoding: str | None, key: str) -> Source:
    source = unread.open(language, columns, encoding)
    if not st.session_state.get(f"previewed-{key}"):
        keep_notices(source.notices)
    return source


def _show_preview(unread: PendingImport, language: str, encoding: str | None, key: str) -> tuple[bool, Columns]:
    """Whether the files can be read, and the user's corrections to their columns."""
    loaded, columns, is_readable = unread.loaded(language, encoding), {}, True
    guesses = st.container(gap="xsmall")
    is_whole = sum(file.size for file in unread.files) < _READ_AHEAD_BYTES
    try:
        if loaded.table is not None:
            picker = ColumnPicker(list(loaded.table.frame), key)
            columns, is_whole = picker.corrections, len(loaded.table.frame) <= _ROWS_CHECKED
            _show_table(unread.name, loaded.table, picker, language)
        elif loaded.format.kind not in READERS:
            _show_content(loaded.format.texts(language))
            is_whole = len(loaded.format.files) == 1
        elif is_whole:
            text.summary(f"Recognised as {loaded.format.kind}.")
            show_problems(READERS[loaded.format.kind].read(loaded.format.files).problems)
        else:
            text.summary(f"Recognised as {loaded.format.kind}.")
        for notice in loaded.unused_notices() if is_whole else ():
            text.notice(notice)
    except CtxvizError as refusal:
        text.notice(str(refusal))
        is_readable = False
    st.session_state[f"previewed-{key}"] = is_whole
    with guesses:
        for guess in loaded.decoder.guesses():
            text.notice(f"{guess} choose the encoding or the language below.")
    return is_readable, columns


def _show_table(name: str, table: Table, picker: ColumnPicker, language: str) -> None:
    try:
        reading, doubts = choose_reading(name, table, picker.corrections, language)
    except CtxvizError:
        if not table.frame.empty:
            picker.show_roles({role: column for role, column in picker.corrections.items() if column})
        raise
    picker.show_roles(reading.roles)
    picker.show_doubts(doubts)
    rows = len(table.frame)
    content, notices = interpret(replace(table, frame=table.frame.iloc[:_ROWS_CHECKED]), reading, language)
    for notice in notices:
        text.notice(notice)
    _show_content(content, f"In the first {_ROWS_CHECKED:,} of {rows:,} rows: " if rows > _ROWS_CHECKED else "")


def _show_content(content: Dataset | Texts, scope: str = "") -> None:
    table = _first_uses(content) if isinstance(content, Dataset) else _first_sentences(content)
    text.summary(scope + _describe(content))
    st.html(table_html(table))
    show_problems(content.problems)


def _describe(content: Dataset | Texts) -> str:
    if isinstance(content, Texts):
        documents = counted(len(content.documents), "document")
        return (
            f"{documents} of text with no targets. Once it is imported, type any word in the sidebar, "
            "or, if the texts have labels, learn those under Probes → Task model."
        )
    pairs = "" if content.pairs is None else f", in {counted(len(content.pairs), 'pair')}"
    words = counted(content.uses["word"].nunique(), "word")
    return f"{counted(len(content), 'use')} of {words}{pairs}. Check that the underlined words are the targets."


def _first_uses(data: Dataset) -> TypesetTable:
    columns = ["word", "sense"] if data.has_senses else ["word"]
    rows = (
        (
            Cell(marked_use(use, context=45)),
            *(Cell(cell_text(use[name])) for name in columns),
        )
        for use in data.uses.head(_LINES_SHOWN).to_dict("records")
    )
    return TypesetTable((Cell("Use"), *(Cell(name.capitalize()) for name in columns)), (tuple(rows),))


def _first_sentences(texts: Texts) -> TypesetTable:
    sentences = islice(chain.from_iterable(texts.sentences), _LINES_SHOWN)
    rows = tuple((Cell(sentence if len(sentence) < 300 else f"{sentence[:300]}…"),) for sentence in sentences)
    return TypesetTable((Cell("The first sentences"),), (rows,))
