"""The Probes page's controls: the experiment, its training and test data, and its label."""

from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.data.dataset import Dataset
from ctxviz.models.info import known_models
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.pickers import sidebar, sublayer_picker
from ctxviz.ui.probes.pick import pick
from ctxviz.ui.probes.task_controls import task_controls
from ctxviz.ui.state import PageState
from ctxviz.views.probes.labelled_uses import own_test_sets, training_uses
from ctxviz.views.probes.labels import label_columns
from ctxviz.views.probes.options import TASK_OPTIONS, WHOLE_SOURCE, ProbeOptions
from ctxviz.views.probes.view import Probes
from ctxviz.views.sources import list_sources

_PROBES = {
    "wsd": "Word senses",
    "pos": "Part of speech",
    "both": "Both",
    "mix": "Layer mix",
    "task": "Task model",
    "redundancy": "Redundancy",
    "paper": "The paper",
}
_UNTRAINED = ("redundancy", "paper")


def probe_sidebar(state: PageState[Probes]) -> DeltaGenerator:
    state.keep_within("train", dict(list_sources()))
    if whole := takes_whole_source(state.view):
        state.impose(**WHOLE_SOURCE)
    return sidebar(state, several_words=True, whole_source=whole)


def takes_whole_source(view: Probes) -> bool:
    """Whether the page ignores the words, filters and sample that were chosen elsewhere."""
    return view.probe == "task" or (bool(view.train) and view.probe not in _UNTRAINED)


def probe_controls(state: PageState[Probes], more: DeltaGenerator) -> None:
    """`more` is the sidebar's place for rare options."""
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
        if state.view.probe not in ("mix", "task", "paper"):
            sublayer_picker(state, state.view.info.sites)
    # What an experiment does not use stays out of its link and its slide.
    if state.view.probe == "task":
        state.assume(against="", label_train="", label_test="", sublayer=())
        task_controls(state, more)
        return
    state.assume(**{name: getattr(Probes(), name) for name in TASK_OPTIONS})
    with st.container(horizontal=True):
        if state.view.probe == "redundancy":
            _second_model(state)
        else:
            state.assume(against="")
        if state.view.probe in _UNTRAINED:
            state.assume(train="", test="", label="", label_train="", label_test="")
        else:
            _data_controls(state)


def _data_controls(state: PageState[Probes]) -> None:
    both = state.view.probe == "both"
    sources = {id: f"All of {name}" for id, name in list_sources()}
    pick(state, "train", "Senses: learn from" if both else "Learn from", {"": "The sidebar’s uses"} | sources)
    pick(state, "test", "Score on", _test_sets(state.view, sources if state.view.train else {}))
    if both:
        pick(state, "label_train", "Labels: learn from", {"": "The same"} | sources)
    if both and state.view.label_train:
        pick(state, "label_test", "Score labels on", _test_sets(state.view.for_labels(), sources))
    else:
        state.assume(label_train="", label_test="")
    if state.view.probe != "wsd":
        _label(state)


def _test_sets(view: ProbeOptions, sources: dict[str, str]) -> dict[str, str]:
    data = _training_uses(view)
    own = {} if data is None else {part: f"Its {part.partition('=')[2]}" for part in own_test_sets(data)}
    return {"": "Five held-out folds"} | own | {id: name for id, name in sources.items() if id != view.train}


def _label(state: PageState[Probes]) -> None:
    data = _training_uses(state.view.for_labels())
    columns = [] if data is None else label_columns(data)
    state.keep_within("label", columns)
    if columns:
        state.assume(label=state.view.label or columns[0])
        st.selectbox("Predict", columns, width=125, **state.bind("label"))


def _training_uses(view: ProbeOptions) -> Dataset | None:
    with suppress(CtxvizError):  # the experiment says what is wrong with the data
        return training_uses(view)
    return None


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
