"""Narrowing a word's uses: by any column, by the size of a sense, by language and by sampling."""

from typing import Any

import pandas as pd
import streamlit as st

from ctxviz.data.dataset import USE_COLUMNS
from ctxviz.data.inflection import LANGUAGES
from ctxviz.data.narrowing import ISO_DATE, Hits, conditions_of
from ctxviz.data.selection import Selection
from ctxviz.data.tables.table import cell_text
from ctxviz.ui import text
from ctxviz.ui.state import PageState

_MOST_VALUES = 500  # in a list; any other can be typed
_RANGE_FROM = 8  # distinct numbers or dates
_WIDTH = 320


def filter_controls(state: PageState[Any], hits: Hits) -> None:
    conditions = conditions_of(state.view.where, hits.columns)
    columns = [name for name in hits.columns if name in conditions or name not in (*USE_COLUMNS, "sentence_number")]
    if columns:
        first = next(iter(conditions), columns[0])
        column = st.selectbox("Column", columns, columns.index(first), key=f"column of {state.view.data}", width=_WIDTH)
        _value_control(state, column, hits.column(column), conditions)
    with st.container(horizontal=True, width=_WIDTH):
        if "sense" in hits.columns:
            help = "Senses with fewer uses than this are left out."
            st.number_input("Smallest sense", min_value=0, help=help, **state.bind("min_sense"))
        help = "At most this many uses of a word go through the model; 0 for all."
        st.number_input("Sample size", min_value=0, step=100, help=help, **state.bind("limit"))
    language_box("Inflections", state.view.language, width=_WIDTH, **state.bind("language"))


def language_box(label: str, current: str, **options: Any) -> str:
    names = {current: current} | LANGUAGES
    help = "The language in which a word's other forms are found, such as “ran” for “run”."
    offered = list(LANGUAGES if current in LANGUAGES else names)
    if options["key"] not in st.session_state:
        st.session_state[options["key"]] = current
    return st.selectbox(label, offered, format_func=names.__getitem__, help=help, **options)


def active_filters(selection: Selection) -> list[str]:
    """In words, so that nobody forgets a filter that is out of sight."""
    parts = [condition.replace("..", "–") for condition in selection.where]
    parts += [f"without “{form}”" for form in selection.without_form]
    parts += [f"senses with {selection.min_sense} uses or more"] if selection.min_sense > 1 else []
    return [f"Only: {', '.join(parts)}."] if parts else []


def _value_control(state: PageState[Any], name: str, column: pd.Series, conditions: dict[str, list[str]]) -> None:
    counted = column.value_counts(dropna=False)
    counts = {cell_text(value): count for value, count in counted.items()}
    chosen = conditions.get(name, [])

    def where(values: list[str]) -> list[str]:
        return [f"{key}={value}" for key, kept in (conditions | {name: values}).items() for value in kept]

    steps = [cell_text(value) for value in counted.index.dropna().sort_values()] if _is_ordered(column) else []
    ends = tuple(chosen[0].split("..")) if chosen else (*steps[:1], *steps[-1:])
    if len(steps) >= _RANGE_FROM and len(chosen) < 2 and len(ends) == 2 and set(ends) <= set(steps):
        whole = (steps[0], steps[-1])
        binding = state.bind(
            "where",
            show=lambda _: ends,
            read=lambda kept: where([] if tuple(kept) == whole else ["..".join(kept)]),
            key=f"range of {name}",
        )
        st.select_slider("Keep", steps, value=whole, format_func=text.label, width=_WIDTH, **binding)
        return
    st.multiselect(
        "Keep",
        list(dict.fromkeys([*list(counts)[:_MOST_VALUES], *chosen])),
        format_func=lambda value: f"{value or '(empty)'} · {counts[value]:,}" if value in counts else value,
        placeholder="Every value",
        accept_new_options=len(counts) > _MOST_VALUES,
        select_all=False,
        width=_WIDTH,
        **state.bind("where", show=lambda _: chosen, read=where, key=f"values of {name}"),
    )


def _is_ordered(column: pd.Series) -> bool:
    if column.dtype == "str":
        return bool(column.dropna().head(100).str.fullmatch(ISO_DATE).all())
    return column.dtype.kind in "iufM"
