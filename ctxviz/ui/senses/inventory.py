"""The Inventory step: name, define, merge, split and add a word's senses, above their summary."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ctxviz.data.wordnet import find_wordnet
from ctxviz.figures.html_table import dot_html
from ctxviz.ui import text
from ctxviz.ui.guard import guarded
from ctxviz.ui.navigation import page_at
from ctxviz.ui.result import show
from ctxviz.ui.senses.session import AnnotationSession, as_callback, notify
from ctxviz.views.codec import to_query
from ctxviz.views.data_view import DataView
from ctxviz.views.senses.base import label_styles
from ctxviz.views.senses.labelling import describe_merge, rows_of_sense
from ctxviz.views.senses.starting import ListedSense, senses_in_data, senses_in_wordnet
from ctxviz.views.senses.summary import SummaryView, an_example_of_each, groupings
from ctxviz.workspace.labels import TEAM
from ctxviz.workspace.labels.inventory import Sense, folded
from ctxviz.workspace.labels.pending_action import Outcome

MOST_LISTED = 40


def show_inventory(session: AnnotationSession) -> None:
    senses = session.snapshot.inventory.senses
    if senses:
        text.summary(f"Everyone shares these senses of “{session.word}”. A change is saved as you leave its field.")
    else:
        text.summary(f"“{session.word}” has no senses yet. Accept a cluster, add one here, or start from a list.")
    examples = an_example_of_each(session.uses, session.snapshot)
    with st.container(gap="xsmall"):
        styles, sizes = label_styles(session.snapshot), Counter(label.name for label in session.snapshot.labels)
        shown = _listed(senses)
        for sense in shown:
            _show_sense(session, sense, examples.get(sense.id), styles[sense.name].colour, sizes[sense.name])
        _new_sense(session)
    starting_points(session, shown)
    if senses:
        with guarded():
            _show_summary(session)


def _listed(senses: list[Sense]) -> list[Sense]:
    """A row of fields for each of a thousand senses would stall the browser."""
    if len(senses) <= MOST_LISTED:
        return senses
    wanted = folded(st.text_input(f"Find among the {len(senses):,} senses", key="senses-find", width=300))
    found = [sense for sense in senses if wanted in folded(f"{sense.name} {sense.definition}")]
    text.notes([f"The first {MOST_LISTED} of {len(found):,}."] if len(found) > MOST_LISTED else [])
    return found[:MOST_LISTED]


def _show_sense(session: AnnotationSession, sense: Sense, example: str | None, colour: str, labels: int) -> None:
    # Without an example, a name from the data, such as "3", says nothing.
    hint = f"Definition, as in: {example}" if example else "Definition"
    editor, locked = session.editor, not session.annotator
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.html(dot_html(colour), width=18)
        _field(sense, "Name", sense.name, editor.rename, placeholder="Name", width=220, disabled=locked)
        _field(sense, "Definition", sense.definition, editor.define, placeholder=hint, disabled=locked)
        others = {other.id: other.name for other in session.snapshot.inventory.senses if other != sense}
        merge = f"senses-merge-{sense.id}"
        into = st.selectbox(
            text.label(f"Merge {sense.name} into"),
            others,
            index=None,
            format_func=others.__getitem__,
            placeholder="Merge into…",
            label_visibility="collapsed",
            key=merge,
            width=150,
            disabled=locked or not others,
        )
        with st.container(width=75, key=f"senses-last-{sense.id}"):
            if labels:
                if st.button("Split", key=f"senses-split-{sense.id}", type="tertiary", disabled=locked):
                    _propose_split(session, sense)
            else:
                remove = as_callback(partial(editor.remove, sense.id))
                st.button("Remove", key=f"senses-remove-{sense.id}", type="tertiary", disabled=locked, on_click=remove)
    if into:
        _confirm_merge(session, sense, session.snapshot.inventory.sense(into), merge)


def _confirm_merge(session: AnnotationSession, sense: Sense, into: Sense, field: str) -> None:
    def close() -> None:
        st.session_state[field] = None

    def merge() -> Outcome:
        close()
        return session.editor.merge(sense.id, into.id)

    with st.container(horizontal=True, vertical_alignment="center", key=f"senses-merging-{sense.id}"):
        text.notice(describe_merge(session.snapshot, sense.name, into.name))
        st.button("Merge", key=f"senses-merge-{sense.id}-{into.id}", type="primary", on_click=as_callback(merge))
        st.button("Cancel", key=f"senses-keep-{sense.id}", on_click=close)


def _field(sense: Sense, title: str, value: str, save: Callable[[str, str], Outcome], **options: Any) -> None:
    # With the stored value in its key, the field follows an undo or a colleague's change.
    key = f"senses-{title}-{sense.id}-{value}"
    st.session_state.setdefault(key, value)

    def change() -> Outcome:
        typed, st.session_state[key] = st.session_state[key], value  # whatever happens, it shows what is stored
        return save(sense.id, typed)

    st.text_input(
        text.label(f"{title} of {sense.name}"),
        label_visibility="collapsed",
        key=key,
        on_change=as_callback(change),
        **options,
    )


def _propose_split(session: AnnotationSession, sense: Sense) -> None:
    rows = rows_of_sense(session.snapshot, session.annotator, session.uses, sense.name)
    part = session.analysis.split(rows) if len(rows) > 1 else rows[:0]
    if len(part):
        session.open_lines(session.uses.iloc[part], "Split")
        apart = f"If it is two senses, these {len(part):,} of {len(rows):,} uses are the likeliest second."
        notify(f"{apart} Untick any that should stay, then press N to name the rest.", lasting=True)
    else:
        notify(f"“{sense.name}” has too few different uses here to split.", lasting=True)
    st.rerun()


def _new_sense(session: AnnotationSession) -> None:
    def add() -> Outcome:
        return session.editor.add_senses([(st.session_state["senses-new"], st.session_state["senses-new-definition"])])

    with (
        st.form("senses-add", border=False, clear_on_submit=True),
        st.container(horizontal=True, gap="xsmall", wrap=False),
    ):
        st.space(18)
        st.text_input(
            "Name of a new sense", placeholder="New sense", label_visibility="collapsed", key="senses-new", width=220
        )
        st.text_input(
            "Its definition", placeholder="Definition", label_visibility="collapsed", key="senses-new-definition"
        )
        st.form_submit_button("Add", on_click=as_callback(add), disabled=not session.annotator, width=150)
        st.space(75)


def starting_points(session: AnnotationSession, shown: Sequence[Sense] = ()) -> None:
    """Lists of senses to start from, and the WordNet links of those `shown`. No use gets a label."""
    view, inventory = session.view, session.snapshot.inventory
    wordnet = find_wordnet() if view.language == "en" else None
    in_data = senses_in_data(view.data, session.word, view.language, wordnet)
    in_data = [sense for sense in in_data if not inventory.find_former(sense.name)]
    with st.container(horizontal=True, vertical_alignment="center"):
        if in_data:
            add = as_callback(partial(session.editor.add_senses, in_data))
            st.button(f"Add the data's own senses ({len(in_data)})", on_click=add, disabled=not session.annotator)
        if wordnet is None:
            if view.step == "inventory" and view.language == "en":
                text.notes(["To start from WordNet's senses, get WordNet on the Data page."])
        elif listed := senses_in_wordnet(wordnet, session.word):
            if missing := [sense for sense in listed if not inventory.find_key(sense.key)]:
                with st.popover("Add from WordNet", disabled=not session.annotator):
                    _wordnet_form(session, missing)
            if shown:
                with st.popover("Link to WordNet", disabled=not session.annotator, key="senses-links"):
                    for sense in shown:
                        _link_box(session, sense, listed)


def _link_box(session: AnnotationSession, sense: Sense, listed: list[ListedSense]) -> None:
    names = {each.key: f"{each.name}: {each.definition}" for each in listed}
    keys = list(dict.fromkeys(["", *names, sense.key]))
    field = f"senses-link-{sense.id}-{sense.key}"  # follows an undo or a colleague's change, like `_field`

    def link() -> Outcome:
        key, st.session_state[field] = st.session_state[field], sense.key
        return session.editor.link(sense.id, key, {each.key: each.definition for each in listed})

    st.selectbox(
        text.label(sense.name),
        keys,
        index=keys.index(sense.key),
        format_func=lambda key: names.get(key, key or "Not linked"),
        key=field,
        on_change=as_callback(link),
        width=620,
    )


def _wordnet_form(session: AnnotationSession, listed: list[ListedSense]) -> None:
    def add() -> Outcome:
        return session.editor.add_senses(sense for sense in listed if st.session_state[f"senses-wordnet-{sense.name}"])

    with st.form("senses-wordnet", border=False, clear_on_submit=True):
        with st.container(height=300 if len(listed) > 12 else "content", border=False, gap=None):
            for name, gloss, _ in listed:
                st.checkbox(f"**{text.label(name)}** {text.label(gloss)}", key=f"senses-wordnet-{name}")
        st.form_submit_button("Add the ticked senses", type="primary", on_click=as_callback(add))


def _show_summary(session: AnnotationSession) -> None:
    state, columns = session.state, groupings(session.data)
    state.keep_within("by", columns)
    summary = session.view_as(SummaryView)
    show(replace(summary, by=""))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if columns:
            st.selectbox(
                "Count by", ["", *columns], format_func=lambda name: name or "No column", width=220, **state.bind("by")
            )
        if session.snapshot.labels:
            _offer_other_pages(session)
    if state.view.by:
        show(summary, key="by")


def _offer_other_pages(session: AnnotationSession) -> None:
    """They open on the data's own senses unless told otherwise."""
    query = to_query(replace(session.view_as(DataView), labels=TEAM))
    for route, title in (("map", "See these senses on the map"), ("curves", "Which layer separates them?")):
        if st.button(title):
            st.switch_page(page_at(route), query_params=query)
