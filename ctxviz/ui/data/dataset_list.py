"""The list of the workspace's datasets on the Data page: open, rename, go back a version, delete and restore."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.data.names import STARTER
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.guard import guarded
from ctxviz.ui.state import PageState
from ctxviz.views.replacement import ReplacementPreview
from ctxviz.views.sources import remove_for_good, version_changes
from ctxviz.workspace import datasets
from ctxviz.workspace.datasets import StoredDataset
from ctxviz.workspace.labels import count_labels, count_remembered_uses, latest_work

_MESSAGE = "data-message"


def show_dataset_list(state: PageState[Any]) -> None:
    stored, deleted = datasets.stored_datasets(), datasets.stored_datasets(deleted=True)
    refusal = st.session_state.pop("data-refusal", "")
    if not (stored or deleted or refusal):
        return
    with st.container(gap="xsmall"):
        text.heading("Your data")
        with st.container():
            if refusal:
                text.notice(refusal)
        for item in reversed(stored):
            _show_stored(state, item)
        for item in reversed(deleted):
            _show_deleted(item)


def item_row(key: str, title: str, about: str) -> DeltaGenerator:
    """A line of a list, to which buttons are added."""
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"item-{key}")
    row.html(f'<p class="cv-item"><b>{escape(title)}</b></p><p class="cv-notes">{escape(about)}</p>')
    return row


def announce(message: str, *, undo: Callable[[], None] | None = None) -> None:
    """Have the top of the page say what an import did, on its next run."""
    st.session_state[_MESSAGE] = (message, undo)


def show_announcement() -> None:
    message, undo = st.session_state.pop(_MESSAGE, ("", None))
    if not message:
        return

    def take_back() -> None:
        if undo and _carry_out(undo):
            announce("The earlier version is back.")

    with st.container(horizontal=True, vertical_alignment="center", key="data-announcement"):
        text.notice(message)
        if undo:
            st.button("Undo", icon=":material/undo:", key="undo-replace", on_click=take_back)


def show_changes(stored: StoredDataset, changes: ReplacementPreview) -> None:
    if changes.is_unrelated:
        text.notice(f"This looks unrelated to “{stored.name}”. {changes}")
    else:
        (text.notice if len(changes.lost) else text.summary)(f"“{stored.name}” changes. {changes}")
    if len(changes.lost):
        height: Any = 200 if len(changes.lost) > 5 else "content"
        shown = changes.lost.set_axis(["Word", "Labelled use that goes", "Labelled by"], axis=1)
        st.dataframe(shown, hide_index=True, height=height)
    text.notes(["The present version is kept: Versions, in the list of your data, brings it back."])


def _show_stored(state: PageState[Any], item: StoredDataset) -> None:
    labels = count_labels(item.id)
    about = [_size(item), f"imported {item.imported[:10]}", *([counted(labels, "label")] if labels else [])]

    def delete() -> None:
        if _carry_out(partial(datasets.delete, item.id)) and state.view.data == item.id:
            state.set(data=STARTER)

    with item_row(item.id, item.name, " · ".join(about)):
        if item.id != state.view.data:
            st.button("Open", key=f"open-{item.id}", type="tertiary", on_click=lambda: state.set(data=item.id))
        _offer_rename(item)
        if versions := datasets.earlier_versions(item):
            _offer_versions(item, versions)
        if not (work := latest_work(item.id)):
            st.button("Delete", key=f"delete-{item.id}", type="tertiary", on_click=delete)
            return
        with st.popover("Delete", type="tertiary", key=f"deleting-{item.id}"):
            people = ", ".join(f"{name} at {_time(time)}" for name, time in work.items())
            text.summary(f"It has {counted(labels, 'label')}. They are kept, and Restore brings both back.")
            text.notes([f"Anyone who has it open is stopped and told. Last worked on by {people}."])
            st.button("Delete it", key=f"delete-{item.id}", type="primary", on_click=delete)


def _offer_rename(item: StoredDataset) -> None:
    field = f"name-{item.id}-{item.name}"

    def rename() -> None:
        if not _carry_out(partial(datasets.rename, item.id, st.session_state[field])):
            st.session_state[field] = item.name

    st.session_state.setdefault(field, item.name)
    with st.popover("Rename", type="tertiary", key=f"renaming-{item.id}-{item.name}"):
        st.text_input("New name", key=field, on_change=rename)


def _offer_versions(item: StoredDataset, versions: list[StoredDataset]) -> None:
    popover = st.popover("Versions", type="tertiary", key=f"versions-{item.id}-{item.content}", on_change="rerun")
    if not popover.open:  # comparing reads both versions
        return
    # Numbered, since the browser answers with the label and two versions may look alike.
    by_label = {
        f"Version {len(versions) - place}: {_size(version)}, imported {_time(version.imported)}": version
        for place, version in enumerate(versions)
    }
    with popover, st.container(width=460), guarded():
        version = by_label[st.radio("Earlier versions", by_label, key=f"version-{item.id}-{item.content}")]

        def go_back() -> None:
            _carry_out(partial(datasets.restore_version, version))

        if changes := version_changes(item, version):
            text.summary(str(changes))
        text.notes(["The present version is kept too."])
        st.button("Go back to it", key=f"go-back-{item.id}-{version.content}", type="primary", on_click=go_back)


def _show_deleted(item: StoredDataset) -> None:
    def callback(change: Callable[[str], None]) -> None:
        _carry_out(partial(change, item.id))

    with item_row(f"deleted-{item.id}", f"{item.name} (deleted)", _size(item)):
        st.button("Restore", key=f"restore-{item.id}", type="tertiary", on_click=partial(callback, datasets.restore))
        with st.popover("Remove for good", type="tertiary", key=f"discarding-{item.id}"):
            text.summary("Its text, earlier versions and the model's tags are erased. This cannot be undone.")
            if uses := count_remembered_uses(item.id):
                text.summary(
                    f"The sentences of {counted(uses, 'labelled use')} stay in the workspace with their labels, "
                    "which return if the data is imported again."
                )
            text.notes(["Slides, exports and backups that you made keep what they show of it."])
            st.button(
                "Remove it", key=f"discard-{item.id}", type="primary", on_click=partial(callback, remove_for_good)
            )


def _size(item: StoredDataset) -> str:
    return counted(item.size, "sentence" if item.is_corpus else "use")


def _time(iso_time: str) -> str:
    return f"{iso_time[:10]} {iso_time[11:16]} UTC"


def _carry_out(change: Callable[[], None]) -> bool:
    """Whether it was done. A refusal is shown above the list."""
    try:
        change()
    except CtxvizError as refusal:
        st.session_state["data-refusal"] = str(refusal)
        return False
    return True
