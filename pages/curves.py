"""Curves: how alike a word's uses are, by layer and sub-layer."""

from dataclasses import replace

import streamlit as st

from ctxviz.figures.curves import MEASURE_NAMES
from ctxviz.figures.html_table import table_html
from ctxviz.models.info import describe
from ctxviz.ui.balance import offer_balance
from ctxviz.ui.components.chart import Point
from ctxviz.ui.growing import so_far
from ctxviz.ui.navigation import open_view
from ctxviz.ui.pickers import sidebar, sublayer_picker
from ctxviz.ui.result import chart, show
from ctxviz.ui.state import PageState
from ctxviz.views.base import Result
from ctxviz.views.curves.heads import map_of_head
from ctxviz.views.curves.view import CurvesView

FIGURES = {
    "overview": "Overview",
    "heads": "Heads",
    "patching": "Patching",
    "words": "Word by word",
    "steps": "Steps",
    "ratings": "Ratings",
    "baseline": "Baseline",
    "position": "Position",
    "length": "Length",
}
ORDERS = {"mean": "Mean", "last": "Last layer", "change": "Change, first to last", "name": "Name"}
WITHOUT_SUBLAYERS = ("steps", "heads", "patching")
MEASURES = ["sublayersim", "wesim", "auc"]

state = PageState(CurvesView)
more = sidebar(state, several_words=True)
state.keep_within("site", state.view.info.sites)
data = state.view.uses()
if state.view.show in ("senses", "summary"):
    state.set(show="overview")

figures = list(FIGURES)
if state.view.show != "ratings" and (data.pairs is None or "rating" not in data.pairs):
    figures.remove("ratings")
with st.container(horizontal=True, horizontal_alignment="distribute", key="controls"):
    st.segmented_control(
        "Figure",
        figures,
        format_func=FIGURES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bind("show"),
    )
    sites = [site for model in (state.view.model, *state.view.also_model) for site in describe(model).sites]
    if state.view.show not in WITHOUT_SUBLAYERS:
        single = state.view.show == "words"
        sublayer_picker(state, sites, usual=["output"] if single or state.view.also_model else (), single=single)
    else:
        state.keep_within("sublayer", [site.sublayer for site in sites])

with more:
    st.toggle(
        "Pair only uses written alike",
        help="So that *ran* against *runs* is not taken for a difference of sense.",
        **state.bind("same_form"),
    )
    if data.pairs is not None:
        st.toggle("Pair all uses, not just the data's pairs", **state.bind("all_pairs"))
    sublayers = ["", *dict.fromkeys(site.sublayer for site in sites if site.layer)]
    state.keep_within("highlight", sublayers)
    st.selectbox("Highlight", sublayers, format_func=lambda name: name or "Nothing", **state.bind("highlight"))
    st.pills("Panels", MEASURES, format_func=MEASURE_NAMES.__getitem__, selection_mode="multi", **state.bind("panel"))

if state.view.show == "patching":
    st.selectbox("Pairs of each kind", sorted({16, 32, 64, state.view.pairs}), width=230, **state.bind("pairs"))
if state.view.show in ("words", "position", "length"):
    with st.container(horizontal=True):
        st.selectbox("Measure", MEASURES, format_func=MEASURE_NAMES.__getitem__, width=230, **state.bind("measure"))
        if state.view.show == "words":
            st.selectbox("Sort by", ORDERS, format_func=ORDERS.__getitem__, width=230, **state.bind("order"))


def draw_words(result: Result) -> None:
    def open_word(point: Point) -> None:
        assert result.figure is not None
        state.set(word=result.figure.layout.meta["words"][point["y"]], show="overview")

    st.caption("Click a word's row to open it.")
    chart(result, key="words", on_click=open_word)


def draw_heads(result: Result) -> None:
    st.caption("Click a head to open its Map.")
    chart(result, key="heads", on_click=lambda point: st.session_state.update(clicked_head=point["customdata"]))
    if head := st.session_state.pop("clicked_head", None):  # a callback cannot switch pages
        open_view(map_of_head(state.view, *head))
    if result.typeset is not None:
        st.html(table_html(result.typeset))


with so_far(state.view) as view:
    result = show(view, draw={"words": draw_words, "heads": draw_heads}.get(view.show))
if view.show in ("overview", "heads"):
    offer_balance(state)
if view.show == "overview" and not view.info.is_static and not view.first:
    if result.table["auc"].notna().any():
        show(replace(view, show="senses"), key="senses")
    show(replace(view, show="summary"), key="summary")
