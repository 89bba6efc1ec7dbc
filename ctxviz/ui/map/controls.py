"""The Map page's own controls, and what its chart's events do to the view."""

from dataclasses import replace

import streamlit as st

from ctxviz.data.dataset import Dataset
from ctxviz.figures.theme import category_styles
from ctxviz.models.sites import Site, sublayers_of
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.ui import text
from ctxviz.ui.components.map import MapEvent, clear_selection, map_chart
from ctxviz.ui.concordance import concordance
from ctxviz.ui.pickers import settle_sites
from ctxviz.ui.state import PageState
from ctxviz.views.map.view import MOST_PINS, NO_COLOUR, MapResult, MapView
from ctxviz.views.map.atlas import is_one_layer
from ctxviz.views.map.track import sites_along

State = PageState[MapView]
_CHART = "map-chart"
_ARROWS = {"words": "Context words", "loadings": "Loadings", "none": "No arrows"}


def settle(state: State, data: Dataset) -> None:
    """Drop the choices that these uses or this method do not allow."""
    settle_sites(state)
    state.keep_within("colour", state.view.colour_choices(data))
    if not state.view.colour:
        state.assume(colour=state.view.colour_choices(data)[0])
    state.keep_within("highlight", state.view.highlight_choices(data))
    state.keep_within("arrows", _arrows_on_offer(state))
    state.check("pin", lambda _: state.view.pinned_rows(data))
    state.check("sentence", lambda _: state.view.typed(data))


def main_controls(state: State, data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="map-controls"):
        st.segmented_control(
            "Method",
            ["pca", "umap"],
            format_func=str.upper,
            required=True,
            label_visibility="collapsed",
            **state.bind("method"),
        )
        _sublayer_pills(state)
        st.text_input(
            "New sentence",
            placeholder=f"Type a sentence with “{data.uses['word'].iloc[0]}”" if len(data) else "",
            label_visibility="collapsed",
            icon=":material/add_location_alt:",
            key="map-new-sentence",
            on_change=_add_sentence,
            args=(state, data),
        )
    if refusal := st.session_state.pop("map-refusal", None):
        text.notice(refusal)


def chart(state: State, data: Dataset, result: MapResult) -> None:
    """The figure, and under it the controls of its look and the lines that the lasso holds."""

    def on_change(event: MapEvent) -> None:
        if event.layer is not None:
            _move_to(state, event.layer)
        if event.clicked is not None:
            _toggle_pin(state, event.clicked)

    assert result.figure is not None
    event = map_chart(
        result.figure,
        key=_CHART,
        layer=state.view.site[0].layer,
        drawing=result.drawing,
        description=result.reading,
        on_change=on_change,
    )
    _selection(state, data, result, event.selected)
    _look_controls(state, data)


def _sublayer_pills(state: State) -> None:
    offered, sites = state.view.info.sites, state.view.site
    if not is_one_layer(sites):
        st.button("Step through the layers", on_click=state.set, kwargs={"site": sites[:1]})
        return
    sublayers = sublayers_of(offered)

    def sites_of(chosen: list[str]) -> tuple[Site, ...]:
        wanted = [Site(max(1, sites[0].layer), name) for name in sublayers if name in chosen]
        return tuple(site for site in wanted if site in offered) or sites

    if len(sublayers) > 1:
        shown = [site.sublayer if site.layer else "output" for site in sites]
        binding = state.bind(
            "site", show=lambda _: [name for name in shown if name in sublayers], read=sites_of
        )
        st.pills(
            "Sub-layers, side by side",
            sublayers,
            selection_mode="multi",
            label_visibility="collapsed",
            **binding,
        )


def _look_controls(state: State, data: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Colour by",
            state.view.colour_choices(data),
            format_func=lambda name: "nothing" if name == NO_COLOUR else name,
            width=170,
            **state.bind("colour"),
        )
        choices = state.view.highlight_choices(data)
        st.multiselect(
            "Highlight",
            choices,
            placeholder="Nothing",
            select_all=False,
            disabled=not choices,
            width=270,
            **state.bind("highlight"),
        )
        st.selectbox(
            "Arrows",
            _arrows_on_offer(state),
            format_func=_ARROWS.__getitem__,
            width=170,
            **state.bind("arrows"),
        )
        if state.view.pin:
            st.button(
                "Unpin all",
                type="tertiary",
                icon=":material/keep_off:",
                on_click=state.set,
                kwargs={"pin": ()},
            )
    if sentences := state.view.sentence:
        with st.container(horizontal=True, gap="xsmall"):
            for i, sentence in enumerate(sentences):
                st.button(
                    text.label(sentence if len(sentence) < 60 else f"{sentence[:56]}…"),
                    icon=":material/close:",
                    help="Take it off the map",
                    key=f"map-typed-{i}",
                    on_click=state.set,
                    kwargs={"sentence": sentences[:i] + sentences[i + 1 :]},
                )


def _selection(state: State, data: Dataset, result: MapResult, ids: list[str]) -> None:
    with st.container(key="map-selection", gap="xsmall"):
        chosen = data.uses["id"].isin(ids)
        if not chosen.any():
            text.notes(
                [
                    "Draw round points to read their lines. Click a point to pin its sentence, and again to unpin it."
                ]
            )
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            text.heading(f"{chosen.sum():,} selected")
            st.download_button(
                "CSV",
                lambda: csv_bytes(result.table[result.table["id"].isin(ids)]),
                file_name="map-selection.csv",
                mime="text/csv",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
            st.button(
                "Clear", type="tertiary", icon=":material/close:", on_click=clear_selection, args=(_CHART,)
            )
        values = state.view.colour_values(data)
        if values is None or values.dtype == float or values.name == "sense":
            concordance(data.uses[chosen], state.view.sense_styles(data))
        else:
            styles = category_styles(values.value_counts().index)
            concordance(data.uses.assign(colour=values)[chosen], styles, column="colour")


def _arrows_on_offer(state: State) -> list[str]:
    return [name for name in _ARROWS if name != "loadings" or state.view.method == "pca"]


def _move_to(state: State, layer: int) -> None:
    offered = state.view.info.sites
    sites = [
        there for site in state.view.site for there in sites_along(site, offered) if there.layer == layer
    ]
    if len(sites) == len(state.view.site):
        state.set(site=sites)


def _toggle_pin(state: State, use: str) -> None:
    pins = state.view.pin
    state.set(pin=[pin for pin in pins if pin != use] if use in pins else [*pins, use][-MOST_PINS:])


def _add_sentence(state: State, data: Dataset) -> None:
    """A sentence that is refused stays in the box, to be corrected."""
    if typed := st.session_state["map-new-sentence"].strip():
        view = replace(state.view, sentence=(*state.view.sentence, typed))
        try:
            view.typed(data)
        except CtxvizError as refusal:
            st.session_state["map-refusal"] = str(refusal)
            return
        state.set(sentence=view.marked_sentences(data))
        st.session_state["map-new-sentence"] = ""
