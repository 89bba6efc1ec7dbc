"""Choosing an experiment, and what it learns from and is scored on."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from ctxviz.models.info import known_models
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.pickers import sublayer_picker
from ctxviz.ui.state import PageState
from ctxviz.views.probes.experiment import training_uses
from ctxviz.views.probes.labels import label_columns
from ctxviz.views.probes.view import Probes
from ctxviz.views.sources import list_sources

_PROBES = {
    "wsd": "Word senses",
    "pos": "Part of speech",
    "both": "Both",
    "mix": "Layer mix",
    "redundancy": "Redundancy",
    "paper": "The paper",
}
_TRAINED = ("wsd", "pos", "both", "mix")
_WHOLE_DATASETS = {"word": (), "without_form": (), "where": (), "min_sense": 0, "limit": 0}
_WIDTH = 215


def probe_controls(state: PageState[Probes]) -> None:
    state.keep_within("wordnet", ())  # a link names no paths
    state.assume(site=())  # the site chosen on other pages would leave one point to draw
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.segmented_control(
            "Experiment",
            _PROBES,
            format_func=_PROBES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **state.bind("probe"),
        )
        if state.view.probe not in ("mix", "paper"):
            sublayer_picker(state, state.view.info.sites)
    for name in ("train", "test", "label_train", "label_test"):
        state.keep_within(name, dict(list_sources()))
    with st.container(horizontal=True):
        if state.view.probe in _TRAINED:
            _sources(state)
        if state.view.probe in ("pos", "both", "mix"):
            _label(state)
        if state.view.probe == "redundancy":
            _second_model(state)


def _sources(state: PageState[Probes]) -> None:
    names = dict(list_sources())

    def pick(label: str, name: str, nothing: str) -> None:
        options = {"": nothing} | {id: f"All of {text}" for id, text in names.items()}
        st.selectbox(label, options, format_func=options.__getitem__, width=_WIDTH, **state.bind(name))

    both = state.view.probe == "both"
    pick("Senses: learn from" if both else "Learn from", "train", "The sidebar’s uses")
    if state.view.train:
        pick("Score on", "test", "Held-out folds")
    else:
        state.assume(test="")
    if both:
        pick("Labels: learn from", "label_train", "The same")
    if both and state.view.label_train:
        pick("Score labels on", "label_test", "Held-out folds")
    else:
        state.assume(label_test="")
    if state.view.train or (both and state.view.label_train):
        state.assume(**_WHOLE_DATASETS)


def _label(state: PageState[Probes]) -> None:
    view = state.view
    columns = []
    with suppress(CtxvizError):  # the experiment says what is wrong with the data
        own = view.label_train if view.probe == "both" else ""
        columns = label_columns(training_uses(replace(view, train=own or view.train)))
    state.keep_within("label", columns)
    if columns:
        state.assume(label=state.view.label or columns[0])
        st.selectbox("Predict", columns, width=150, **state.bind("label"))


def _second_model(state: PageState[Probes]) -> None:
    allowed = access.allowed_models(DEFAULT_MODEL)
    if allowed is not None:
        state.keep_within("against", allowed)
    st.selectbox(
        "Compare with",
        list(dict.fromkeys(["", *(allowed or known_models()), state.view.against])),
        format_func=lambda model: model or "The same model",
        accept_new_options=allowed is None,
        width=340,
        **state.bind("against"),
    )
