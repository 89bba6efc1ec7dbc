"""The Map page's chart, the handling of its clicks and layer changes, and the list of lassoed uses."""

import streamlit as st

from ctxviz.analysis.projection.layer_projections import sites_along
from ctxviz.data.dataset import Dataset
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.ui import text
from ctxviz.ui.components.map import MapEvent, clear_selection, has_reported, map_chart
from ctxviz.ui.concordance import concordance
from ctxviz.ui.map.controls import State, look_controls
from ctxviz.ui.state import mark_repeat
from ctxviz.views.map.view import MOST_PINS, MapResult
from ctxviz.views.sources import open_source

_CHART = "map-chart"
_HINT = "Draw round points to read their lines. Click a point to pin its sentence, or a legend entry to highlight it."


def show_chart(state: State, data: Dataset, result: MapResult, *, provisional: bool, partial: bool) -> None:
    """A `provisional` map is drawn again once it is on screen. A `partial` one has only some of the uses in `data`."""

    def on_change(event: MapEvent) -> None:
        if event == MapEvent(event.selected):  # the map only says that it is drawn, or how wide it is
            mark_repeat()
        if event.layer is not None:
            _move_to(state, event.layer)
        if event.clicked is not None:
            state.set(pin=_toggled(state.view.pin, event.clicked)[-MOST_PINS:])
        if event.group in state.view.colours(data).categories:
            state.set(highlight=_toggled(state.view.highlight, str(event.group)))

    assert result.figure is not None
    event = map_chart(
        result.figure,
        key=_CHART,
        narrow=result.narrow,
        pinned=state.view.pin,
        layer=int(result.table["layer"].iloc[0]),
        drawing=result.drawing,
        description=result.summary,
        report_back=provisional,
        on_change=on_change,
    )
    with st.container(key="map-selection", gap="xsmall"):
        _selection(state, data, result, event.selected, partial=partial)
    look_controls(state, data)
    text.notes(result.legend)


def chart_is_on_screen() -> bool:
    return has_reported(_CHART)


def _selection(state: State, data: Dataset, result: MapResult, ids: list[str], *, partial: bool) -> None:
    chosen = data.uses["id"].isin(ids)
    if not chosen.any():
        text.notes([_HINT])
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading(f"{chosen.sum():,} selected")
        st.download_button(
            "CSV",
            lambda: csv_bytes(result.table[result.table["id"].isin(ids)]),
            file_name="map-selection.csv",
            mime="text/csv",
            on_click="ignore",
            disabled=partial,
            type="tertiary",
            icon=":material/download:",
        )
        st.button("Clear", type="tertiary", icon=":material/close:", on_click=clear_selection, args=(_CHART,))
    lines, colours = data.take(chosen.to_numpy()), state.view.colours(data)
    source = open_source(state.view.data)
    if colours.categories and colours.column in data.uses:
        concordance(source, lines, colours.styles, column=colours.column)
    else:
        concordance(source, lines, state.view.sense_styles(data))


def _move_to(state: State, layer: int) -> None:
    offered = state.view.info.sites
    sites = [there for site in state.view.site for there in sites_along(site, offered) if there.layer == layer]
    if len(sites) == len(state.view.site):
        state.set(site=sites)


def _toggled(chosen: tuple[str, ...], item: str) -> list[str]:
    return [other for other in chosen if other != item] if item in chosen else [*chosen, item]
