"""The header of the Senses page: the steps, undo and redo, blind mode, and who is working."""

from functools import partial
from typing import get_args

import streamlit as st

from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui import assets, text
from ctxviz.ui.senses.session import AnnotationSession, as_callback, notify, show_message
from ctxviz.ui.state import PageState
from ctxviz.views.senses.base import Step
from ctxviz.views.senses.page_options import SensesPageOptions
from ctxviz.workspace.labels import annotator_named, known_annotators


def settle_annotator(state: PageState[SensesPageOptions]) -> None:
    state.check("annotator", lambda name: name and annotator_named(name))
    if state.view.annotator:
        state.assume(annotator=annotator_named(state.view.annotator))


def show_header(session: AnnotationSession) -> None:
    state = session.state
    assets.add_styles("labelling/page.css")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="senses-header"):
        if session.view.blind:
            text.summary("Blind: the same random uses for everyone, with no suggestions or other labels.")
        else:
            with st.container(key="senses-steps"):
                st.segmented_control(
                    "Step",
                    get_args(Step),
                    format_func=str.capitalize,
                    required=True,
                    label_visibility="collapsed",
                    **state.bind("step"),
                )
        _undo_and_redo(session)
        st.toggle("Blind", **state.bind("blind"))
        with st.container(key="annotator" if session.annotator else "annotator-wanted", width=140):
            _name_picker(state)
    show_message()


def _undo_and_redo(session: AnnotationSession) -> None:
    editor = session.editor
    steps = editor.next_steps() if session.annotator else (None, None)
    for verb, done, action, step in zip(
        ("Undo", "Redo"), ("Undone", "Redone"), (editor.undo, editor.redo), steps, strict=True
    ):
        st.button(
            verb,
            key=f"senses-{verb.lower()}",
            icon=f":material/{verb.lower()}:",
            type="tertiary",
            disabled=step is None,
            help=text.label(f"{verb}: {step.description}") if step else None,
            on_click=as_callback(partial(action, only=step.id if step else 0), prefix=f"{done}: "),
        )


def _name_picker(state: PageState[SensesPageOptions]) -> None:
    def read(name: str | None) -> str:
        try:
            return annotator_named(name) if name else ""
        except CtxvizError as refusal:
            notify(str(refusal), lasting=True)
            return state.view.annotator

    st.selectbox(
        "Your name",
        sorted({*known_annotators(), state.view.annotator} - {""}),
        index=None,
        placeholder="Your name",
        accept_new_options=True,
        label_visibility="collapsed",
        **state.bind("annotator", show=lambda name: name or None, read=read),
    )
