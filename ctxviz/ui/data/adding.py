"""Adding data on the Data page: an upload, pasted text, a path or the catalogue."""

from collections.abc import Callable, Hashable
from pathlib import PurePosixPath
from typing import Any

import streamlit as st

from ctxviz.data.catalogue import CATALOGUE, is_downloaded
from ctxviz.data.decoding import well_formed
from ctxviz.data.files import changes_of, uploaded
from ctxviz.data.formats import wordnet_examples
from ctxviz.data.read import PendingImport, existing_path
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui import text
from ctxviz.ui.data.dataset_list import announce, item_row, show_announcement
from ctxviz.ui.data.preview import offer_import
from ctxviz.ui.guard import guarded
from ctxviz.ui.state import PageState
from ctxviz.views.sources import import_source
from ctxviz.workspace import datasets

_FORMATS = (
    "A table of uses or pairs (CSV, Excel, JSON, Parquet), a concordance, text (plain, Word, PDF, HTML, TEI, "
    "subtitles), a tagged corpus (CoNLL, vertical), a zip, or a benchmark such as WiC, SemCor or DWUG."
)


def show_adding(state: PageState[Any]) -> bool:
    """True while something waits to be imported, which then has the page to itself."""
    ways: dict[str, Callable[[str], PendingImport | None]] = {"Files": _files, "Folder": _folder, "Paste": _pasted}
    if not access.shared_server():
        ways["Path"] = _path
    # The number of imports is in every key, so that each import empties the fields.
    count = st.session_state.setdefault("imports", 0)
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.heading("Add data")
            options: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "key": f"way-{count}"}
            way = st.segmented_control("From", [*ways, "Public data"], default="Files", size="small", **options)
        pending = data_id = None
        with guarded():
            if way not in ways:
                data_id = _catalogue()
            elif pending := ways[way](f"{way}-{count}"):
                data_id = offer_import(pending)
        if pending is None:
            show_announcement()
    if pending is None:
        st.session_state.pop("pending import", None)
        st.session_state.pop("pending source", None)
    if data_id:
        st.session_state["imports"] += 1
        if _is_wordnet(data_id) and datasets.find(state.view.data):  # wanted for its senses, in the midst of work
            announce("WordNet's senses are now offered on the Senses page. Its examples are under Data in the sidebar.")
        else:
            state.set(data=data_id)
        st.rerun()
    return pending is not None


def _is_wordnet(data_id: str) -> bool:
    stored = datasets.find(data_id)
    return stored is not None and stored.credit.startswith(wordnet_examples.NAME)


def _files(key: str) -> PendingImport | None:
    return _upload(st.file_uploader(text.label(_FORMATS), accept_multiple_files=True, key=key))


def _folder(key: str) -> PendingImport | None:
    about = "A folder of texts, a document a file, or a benchmark with its companion files."
    return _upload(st.file_uploader(about, accept_multiple_files="directory", key=key))


def _upload(files: list[Any]) -> PendingImport | None:
    if not files:
        return None
    name = PurePosixPath(max(files, key=lambda file: file.size).name).parts[0]
    return _remembered(
        tuple(file.file_id for file in files),
        lambda: PendingImport(name, uploaded({file.name: file.getvalue() for file in files})),
    )


def _pasted(key: str) -> PendingImport | None:
    about = "Running text, cells from a spreadsheet, or a sentence a line with its target marked [[like this]]."
    with st.form(f"form-{key}", border=False):
        pasted = st.text_area(text.label(about), key=key)
        st.form_submit_button("Read it")
    if not pasted.strip():
        return None
    return _remembered(
        pasted, lambda: PendingImport("Pasted text", uploaded({"Pasted text": well_formed(pasted).encode()}))
    )


def _path(key: str) -> PendingImport | None:
    typed = st.text_input("A file, folder or zip on this machine; the quickest way for large data.", key=key)
    if not (typed := typed.strip().strip('"')):
        return None
    path = existing_path(typed)
    if path is None:
        raise CtxvizError(f"There is no file or folder {typed}. Check the path.")
    return _remembered((path, changes_of(path)), lambda: PendingImport.at(path))


def _remembered(identity: Hashable, make: Callable[[], PendingImport]) -> PendingImport:
    """Kept from click to click, so that a table is parsed once."""
    if st.session_state.get("pending import", (None,))[0] != identity:
        st.session_state["pending import"] = (identity, make())
        st.session_state.pop("pending source", None)
    return st.session_state["pending import"][1]


def _catalogue() -> str | None:
    outcome, wanted = st.container(), None
    for name, entry in CATALOGUE.items():
        with item_row(f"public-{name}", entry.title, f"{entry.about} By {entry.authors}. Licence: {entry.licence}."):
            if st.button("Open" if is_downloaded(name) else "Download", key=f"get-{name}", width=100):
                wanted = name
    with outcome, guarded():
        return import_source(f"catalogue:{wanted}") if wanted else None
    return None
