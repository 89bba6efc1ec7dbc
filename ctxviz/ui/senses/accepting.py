"""Accepting a cluster as a sense. If that would change labels from an earlier cluster, the card asks first."""

from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from ctxviz.ui import text
from ctxviz.ui.senses.session import AnnotationSession, as_callback
from ctxviz.workspace.labels.editor import preview_accept


class PendingAcceptance(NamedTuple):
    """An acceptance that waits for an answer. It names the uses, since the cards' numbers can change."""

    use_keys: list[str]
    name: str
    definition: str
    key: str


def accept(session: AnnotationSession, uses: pd.DataFrame, name: str, *, definition: str = "", key: str = "") -> None:
    """For a widget's callback. `key` is a WordNet sense key."""
    if session.is_partial:  # its button is off, but the last word is not the browser's
        return
    pending = PendingAcceptance(list(uses["use_key"]), name, definition, key)
    if name.strip() and preview_accept(session.snapshot, session.annotator, uses, name=name, key=key).question:
        st.session_state[_state_key(session)] = pending
    else:
        _store(session, uses, pending, relabel=False)


def show_question(session: AnnotationSession, uses: pd.DataFrame) -> None:
    """On the card of these uses, if an acceptance of them waits."""
    pending = st.session_state.get(_state_key(session))
    if pending is None or pending.use_keys != list(uses["use_key"]):
        return
    preview = preview_accept(session.snapshot, session.annotator, uses, name=pending.name, key=pending.key)
    if not preview.question:  # undone meanwhile
        _forget(session)
        return
    text.notice(f"Accept as “{pending.name}”? {preview.question}")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Relabel them", type="primary", on_click=partial(_store, session, uses, pending, relabel=True))
        if preview.unlabelled:
            only_new = partial(_store, session, uses, pending, relabel=False)
            st.button(f"Only the {len(preview.unlabelled):,} unlabelled", on_click=only_new)
        st.button("Cancel", type="tertiary", on_click=partial(_forget, session))


def _store(session: AnnotationSession, uses: pd.DataFrame, pending: PendingAcceptance, *, relabel: bool) -> None:
    _forget(session)
    _, name, definition, key = pending
    as_callback(
        lambda: session.editor.accept_cluster(uses, name=name, definition=definition, key=key, relabel=relabel)
    )()


def _forget(session: AnnotationSession) -> None:
    st.session_state.pop(_state_key(session), None)


def _state_key(session: AnnotationSession) -> str:
    return session.state_key(f"acceptance-{session.annotator}")
