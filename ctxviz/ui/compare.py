"""The sections of the Compare page, with the clicks and controls that belong to each."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from ctxviz.data.parts import spans_of
from ctxviz.figures.influence import shaded_sentence
from ctxviz.models.parts import head_parts
from ctxviz.models.sites import as_site, find_site
from ctxviz.ui.neighbours import show_neighbours
from ctxviz.ui.result import chart, show
from ctxviz.ui.state import PageState
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.compare.heads import chosen_head
from ctxviz.views.compare.options import Section
from ctxviz.views.compare.view import CompareView
from ctxviz.views.influence import at_site
from ctxviz.views.typed import LETTERS

State = PageState[CompareView]
_UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed", "required": True}


def show_sublayers(state: State, view: CompareView) -> None:
    def draw(result: Result) -> None:
        _clickable(result, "sublayers", lambda site: state.set(site=as_site(site)))
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.caption("Click a part to choose its site.", width="content")
            one, other = Comparison(view).letters
            st.button(
                f"Patch {other} with {one} instead",
                icon=":material/swap_horiz:",
                type="tertiary",
                on_click=lambda: state.set(pair=other + one),
            )

    show(replace(view, show="sublayers"), key="sublayers", draw=draw)


def _heads(state: State, view: CompareView) -> None:
    def draw_grid(result: Result) -> None:
        _clickable(result, "heads", lambda head: state.set(head=head.replace(":", ".")))
        if view.exact or (result.table["effect"].notna() & ~result.table["exact"]).any():
            st.toggle("Patch every head exactly", **state.bind("exact"))

    def draw_head(result: Result) -> None:
        chart(result, key="head")
        binding = state.bind("head", show=lambda _: head)
        st.selectbox("Click a cell of the grid, or choose a head", names, width=260, **binding)

    names = [part.name for part in head_parts(view.info)]
    state.keep_within("head", names)
    view = replace(view, head=state.view.head)
    head = chosen_head(Comparison(view)).name
    left, right = st.columns(2, gap="medium")
    with left:
        show(replace(view, show="heads"), key="heads", draw=draw_grid)
    with right:
        show(replace(view, show="head", head=head), key="head", draw=draw_head)


def _words(state: State, view: CompareView) -> None:
    """Toward the other sentence, or else in any direction, for which one sentence is enough."""
    letters = list(LETTERS[: len(view.sentence)])
    state.keep_within("explain", letters)
    view = replace(view, show="words", explain=state.view.explain or ("A" if len(letters) == 1 else ""))
    if len(letters) > 1:
        st.pills(
            "Movement",
            ["", *letters],
            format_func=lambda letter: f"Any movement in {letter}" if letter else "Toward the other reading",
            size="small",
            **_UNLABELLED,
            **state.bind("explain"),
        )
    if not view.explain:
        show(view, key="words")
        return
    influence, site = view.influence(), find_site(view.site, view.info.sites)

    def draw(result: Result) -> None:
        use = influence.explained().iloc[0]
        st.html(shaded_sentence(use["sentence"], spans_of(use.to_dict()), at_site(result.table, site), site))
        chart(result, key="influence")

    show(influence, draw=draw)


def _paths(state: State, view: CompareView) -> None:
    show(replace(view, show="paths"), key="paths")
    if len(view.sublayer) > 1:
        binding = state.bind(
            "planes", show=lambda planes: planes == "sublayer", read=lambda on: "sublayer" if on else "site"
        )
        st.toggle("A plane for each sub-layer, as in the paper", **binding)


def _clickable(result: Result, key: str, on_click: Callable[[str], object]) -> None:
    """`on_click` gets the point's `customdata`."""
    chart(result, key=key, on_click=lambda point: isinstance(value := point["customdata"], str) and on_click(value))


# The sections that a click opens, with their labels.
DEPTH: dict[Section, tuple[str, Callable[[State, CompareView], object]]] = {
    "heads": ("Heads", _heads),
    "neurons": ("Neurons", lambda _, view: show(replace(view, show="neurons"), key="neurons")),
    "words": ("Hidden words", _words),
    "lens": ("Read as words", lambda _, view: show(replace(view, show="lens"), key="lens")),
    "neighbours": ("Neighbours", lambda _, view: show_neighbours(view.neighbours())),
    "paths": ("Paths", _paths),
}
