"""The last step of adding data: Import, or Replace with a preview of what the stored dataset would lose."""

from collections.abc import Callable, Hashable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.data.read import PendingImport
from ctxviz.data.source import Source
from ctxviz.ui import text
from ctxviz.ui.data.dataset_list import announce, show_changes
from ctxviz.views.sources import keep, replacement_changes, stored_at_path, stored_from_path
from ctxviz.workspace import datasets
from ctxviz.workspace.dataset_contents import content_hash
from ctxviz.workspace.datasets import StoredDataset


def offer_saving(
    pending: PendingImport,
    row: DeltaGenerator,
    *,
    name: str,
    language: str,
    read: Callable[[], Source] | None,
    reading: Hashable,
) -> str | None:
    """Draws the controls into `row`, and gives the dataset's id once the user has imported it.

    `read` reads the whole source, or is None while it is unreadable. `reading` changes whenever its result would.
    """
    if read is None:
        row.button("Import", type="primary", disabled=True)
        return None
    source = partial(_read_once, read, (id(pending), reading))
    revised = stored_from_path(source(), pending.path) if stored_at_path(pending.path) else None
    namesake = next((item for item in datasets.stored_datasets() if item.name == " ".join(name.split())), None)
    stored = revised or namesake
    label = f"Replace “{stored.name}”" if stored and stored != namesake else "Replace the dataset of this name"
    key = f"replace-{id(pending)}-{stored and stored.id}"
    if not (stored and row.checkbox(text.label(f"{label}, keeping its labels"), bool(revised), key=key)):
        if stored:
            second = "Import adds it as a second dataset, without the labels given on Senses"
            text.notes([f"If this differs from “{stored.name}”, {second}."])
        return _save(pending, source(), name, language, None) if row.button("Import", type="primary") else None
    if changes := replacement_changes(stored, source(), language):
        show_changes(stored, changes)
    elif content_hash(source()) == stored.content:
        text.summary(f"“{stored.name}” has exactly this content already.")
    else:
        text.summary(f"The stored copy of “{stored.name}” is damaged, so it cannot be compared with this.")
    # With the content in its key, a click counts only for the version that was previewed.
    verb = "Replace it anyway" if changes and changes.is_unrelated else "Replace"
    if st.button(verb, type="primary", key=f"replacing-{stored.id}-{stored.content}"):
        return _save(pending, source(), name, language, stored)
    return None


def _read_once(read: Callable[[], Source], identity: Hashable) -> Source:
    if st.session_state.get("pending source", (None,))[0] != identity:
        st.session_state["pending source"] = (identity, read())
    return st.session_state["pending source"][1]


def _save(pending: PendingImport, source: Source, name: str, language: str, replacing: StoredDataset | None) -> str:
    before = replacing or datasets.find(datasets.id_for(source))
    data_id = keep(pending, source, name=name, language=language, replacing=replacing)
    if before and (after := datasets.find(data_id)):
        if before.content != after.content:
            announce(f"Replaced “{after.name}”.", undo=partial(datasets.restore_version, before))
        else:
            state = "had been deleted, and is restored" if before.deleted else "is here already"
            changed = f" Its language is now “{after.language}”." if after.language != before.language else ""
            announce(f"This data {state}, as “{after.name}”.{changed}")
    return data_id
