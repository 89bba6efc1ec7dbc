"""The controls of the task experiment: its data and labels, any further tasks, and which of its five figures."""

from functools import lru_cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.tasks.splits import task_labels
from ctxviz.ui.probes.pick import pick
from ctxviz.ui.state import PageState
from ctxviz.views.probes.labelled_uses import own_test_sets
from ctxviz.views.probes.task.probe import FEWEST_SEEDS, MOST_SEEDS
from ctxviz.views.probes.task.task import task_source
from ctxviz.views.probes.view import Probes
from ctxviz.views.sources import list_sources

_FIGURES = {
    "gain": "With and without",
    "layers": "Last or all layers",
    "place": "Input or output",
    "weights": "Learned weights",
    "size": "Amount of data",
}
_KINDS = {
    "auto": "As the data suggests",
    "words": "Words",
    "spans": "Spans",
    "sentences": "Sentences",
    "pairs": "Pairs of sentences",
}
_label_columns = lru_cache(maxsize=4)(task_labels)  # telling them takes a while, and a page runs at every click


def task_controls(state: PageState[Probes], more: DeltaGenerator) -> None:
    names = dict(list_sources())
    with st.container(horizontal=True):
        whole = {id: f"All of {name}" for id, name in names.items()}
        pick(state, "train", "Learn from", {"": "All the sidebar’s data"} | whole)
        source = task_source(state.view)
        others = {id: name for id, name in names.items() if id != (state.view.train or state.view.data)}
        parts = own_test_sets(source.dataset) if isinstance(source, DatasetSource) else []
        own = {"": "Held-out examples"} | {part: f"Its {part.partition('=')[2]}" for part in parts}
        pick(state, "test", "Score on", own | {id: whole[id] for id in others})
        # A table's "label" column has become "sense" on reading.
        columns = {name: "label" if source.is_corpus and name == "sense" else name for name in _label_columns(source)}
        state.keep_within("label", columns)
        if columns:
            state.assume(label=state.view.label or next(iter(columns)))
            pick(state, "label", "Predict", columns, width=125)
        _further_tasks(state, {name: shown for name, shown in columns.items() if name != state.view.label}, others)
    with more:
        _rare_options(state)
    st.pills(
        "Figure",
        _FIGURES,
        format_func=_FIGURES.__getitem__,
        required=True,
        label_visibility="collapsed",
        size="small",
        **state.bind("figure"),
    )


def _further_tasks(state: PageState[Probes], columns: dict[str, str], sources: dict[str, str]) -> None:
    """One box for both `also_label` and `also_data`."""
    state.keep_within("also_label", columns)
    state.keep_within("also_data", sources)
    offered = {("also_label", name): f"Its {shown}" for name, shown in columns.items()}
    offered |= {("also_data", id): name for id, name in sources.items()}
    if not offered:
        return
    key, options = "Probes.further tasks", ("also_label", "also_data")
    st.session_state[key] = [(option, value) for option in options for value in getattr(state.view, option)]

    def changed() -> None:
        state.set(**{option: [value for own, value in st.session_state[key] if own == option] for option in options})

    st.multiselect(
        "Further tasks",
        offered,
        format_func=offered.__getitem__,
        placeholder="None",
        select_all=False,
        width=300,
        key=key,
        on_change=changed,
    )


def _rare_options(state: PageState[Probes]) -> None:
    state.keep_within("seeds", range(FEWEST_SEEDS, MOST_SEEDS + 1))
    st.selectbox("The task labels", _KINDS, format_func=_KINDS.__getitem__, **state.bind("task"))
    st.text_input("Column of a pair’s second sentence", placeholder="Told from the data", **state.bind("second"))
    st.number_input("Seeds for each variant", FEWEST_SEEDS, MOST_SEEDS, step=1, **state.bind("seeds"))
    help = "The task learns from a seeded sample of about this many words; 0 takes them all."
    st.number_input("Training words", min_value=0, step=4000, help=help, **state.bind("train_words"))
