"""What every step of the Senses page works from: the annotator, the word, its labels, and messages to show."""

import uuid
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, TypeVar

import pandas as pd
import streamlit as st

from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui import text
from ctxviz.ui.state import PageState
from ctxviz.views.data_view import DataView
from ctxviz.views.senses.base import word_of
from ctxviz.views.senses.labelling import contested_note
from ctxviz.views.senses.page_options import SensesPageOptions
from ctxviz.views.senses.word_analysis import WordAnalysis
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from ctxviz.workspace.labels.pending_action import Outcome

V = TypeVar("V", bound=DataView)


class LineSelection(NamedTuple):
    """Uses for the concordance to choose, or to sort by sense for skimming. With a title, it lists only those."""

    serial: str
    uses: list[str]
    title: str
    skim: bool


@dataclass
class AnnotationSession:
    """One run of the Senses page: the word's uses, its labels as they were then, and an editor for them."""

    state: PageState[SensesPageOptions]

    def __post_init__(self) -> None:
        self.view = self.state.view
        self.data = self.view.word_uses()
        self.uses = self.data.uses
        self.word = word_of(self.data)
        self.annotator = self.view.annotator
        self.snapshot = read_snapshot(self.view.data, self.word)
        st.session_state["senses-last-word"] = (self.view.data, self.view.word)
        client = st.session_state.setdefault("senses-client", uuid.uuid4().hex)
        self.editor = LabelEditor(self.view.data, self.word, self.annotator, client, self.snapshot.revision)

    @cached_property
    def analysis(self) -> WordAnalysis:
        return self.view.analysis(self.data)

    def so_far(self, view: SensesPageOptions) -> "AnnotationSession":
        """With only the uses of `view`, if that is partial."""
        if not view.first:
            return self
        part, data = copy(self), view.uses()
        vars(part).pop("analysis", None)
        part.view, part.data = view, data.take((data.uses["word"] == self.word).to_numpy())
        part.uses = part.data.uses
        if part.uses.empty:
            raise CtxvizError(f"None of them is a use of “{self.word}” in that spelling.")
        return part

    @property
    def is_partial(self) -> bool:
        return self.view.first > 0

    def view_as(self, view_class: type[V]) -> V:
        """A view with this page's choices."""
        return view_class(**{field.name: getattr(self.view, field.name) for field in fields(view_class)})

    def state_key(self, name: str) -> str:
        """A key of `st.session_state` for something that belongs to this word."""
        return f"senses-{name}-{self.view.data}-{self.word}"

    def open_lines(self, uses: pd.DataFrame, title: str = "", *, skim: bool = False) -> None:
        st.session_state[self.state_key("selection")] = LineSelection(
            uuid.uuid4().hex, list(uses["use_key"]), title, skim
        )
        self.state.set(step="concordance")


def stay_on_last_word(state: PageState[SensesPageOptions]) -> None:
    """The word that a dataset opens on can change when it is replaced, and the next key would label that word."""
    data, word = st.session_state.get("senses-last-word", (None, ()))
    if data == state.view.data and not state.view.word:
        state.assume(word=word)


def as_callback(action: Callable[[], Outcome], *, prefix: str = "") -> Callable[[], None]:
    """A callback that does `action` and has the page say how it went."""

    def callback() -> None:
        try:
            outcome = action()
        except CtxvizError as refusal:
            notify(str(refusal), lasting=True)
            return
        if outcome.contested:
            notify(f"{prefix}{outcome.description}: {contested_note(outcome)}", lasting=True)
        else:
            notify(f"{prefix}{outcome.description}." if outcome.changed or outcome.kept else "Nothing changed.")

    return callback


def notify(message: str, *, lasting: bool = False) -> None:
    """Queue a toast for the next run of the page. A `lasting` one is a warning, and stays longer."""
    st.session_state["senses-message"] = (message, lasting)


def show_message() -> None:
    message, lasting = st.session_state.pop("senses-message", ("", False))
    if message:
        st.toast(
            text.label(message),
            icon=":material/warning:" if lasting else ":material/check:",
            duration=12 if lasting else 3,
        )
