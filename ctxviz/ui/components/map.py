"""A map figure on a page. Layers play in the browser, which reports the layer, the lasso and clicks."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ctxviz.figures.map.grid import WIDE
from ctxviz.ui import assets

_NARROWEST = 250
_HTML = """
<div class="cv-map">
  <p class="cv-map-fault cv-notice" role="alert"></p>
  <div class="cv-map-frame">
    <div class="cv-map-plot" role="application" aria-roledescription="map" tabindex="0"></div>
    <div class="cv-map-ring" hidden></div>
    <div class="cv-map-card" hidden>
      <p dir="auto"></p>
      <div><button type="button" name="click"></button><button type="button" name="select"></button>
        <button type="button" name="close">Close</button></div>
      <small>Arrow keys move. Page Up and Page Down go through every point.</small>
    </div>
    <p class="cv-map-spoken" role="status"></p>
  </div>
  <div class="cv-map-player" hidden inert>
    <button type="button" aria-label="Play the layers"></button>
    <div class="cv-map-scrubber">
      <input type="range" min="0" step="1" aria-label="Layer"><div class="cv-map-ticks" aria-hidden="true"></div>
    </div>
  </div>
</div>
"""

# Not isolated, because Plotly styles itself through the document.
_mount = assets.component("app/map.js", css=("app/map.css",), html=_HTML, isolate_styles=False)


@dataclass(frozen=True)
class MapEvent:
    """What the user has done on a map."""

    selected: list[str]  # the ids of the uses now chosen
    lassoed: bool = False  # this and the following are set only on the run that the gesture caused
    clicked: str | None = None
    group: str | None = None  # a legend entry that was clicked
    layer: int | None = None


@dataclass
class _MapState:
    """One session's map: its selection, the layer last sent to it, and its last report."""

    selected: list[str] = field(default_factory=list)
    given: list[str] | None = None
    layer: str | None = None
    report: dict[str, Any] = field(default_factory=dict)
    event: MapEvent | None = None

    def receive(self, report: dict[str, Any]) -> MapEvent:
        def is_new(name: str) -> bool:
            return report.get(name) not in (None, self.report.get(name))

        if lassoed := is_new("lasso"):
            self.selected = [str(use) for use in report["selected"]]
        clicked = str(report["click"]["id"]) if is_new("click") else None
        group = str(report["legend"]["group"]) if is_new("legend") else None
        layer = int(report["layer"]) if report.get("layer") not in (None, self.layer) else None
        self.report, self.event = report, MapEvent(self.selected, lassoed, clicked, group, layer)
        return self.event


def map_chart(
    figure: go.Figure,
    *,
    key: str,
    narrow: Callable[[int], go.Figure] | None = None,
    pinned: Sequence[str] | None = None,
    selected: Sequence[str] | None = None,
    layer: int | None = None,
    drawing: str | None = None,
    description: str = "Map of uses",
    report_back: bool = False,
    on_change: Callable[[MapEvent], object] | None = None,
) -> MapEvent:
    """Draw the map. `selected` is applied whenever it differs from the last one given; `layer` is the frame to show.

    `narrow` redraws the figure for a browser that has too little room. `pinned` says that a click pins a use.
    Figures with the same `drawing` have the same frames, and only the first of them is sent.
    With `report_back`, a map that has never reported does so as soon as it is drawn.
    """
    state: _MapState = st.session_state.setdefault(f"{key}/state", _MapState())

    def on_report() -> None:
        if report := _report(key):
            event = state.receive(report)
            if on_change:
                on_change(event)

    if selected is not None and list(selected) != state.given:
        state.selected = state.given = list(selected)
    state.layer = None if layer is None else str(layer)
    report = _report(key)
    text = None if drawing else figure.to_json()
    width = min(max(int(report["width"]), _NARROWEST), WIDE) if narrow and report.get("width") else None
    digest = hashlib.sha256(f"{drawing or text} {width}".encode("utf-8", "surrogatepass")).hexdigest()[:16]
    if narrow and width and report.get("drawing") != digest:
        text = narrow(width).to_json()
    data = {
        "figure": None if report.get("drawing") == digest else text or figure.to_json(),
        "drawing": digest,
        "height": figure.layout.height,
        "description": description,
        "layer": state.layer,
        "selected": state.selected,
        "pinned": None if pinned is None else list(pinned),
        "reportBack": report_back and not report,
        "serial": report.get("serial", 0),
    }
    _mount(key=key, data=data, on_report_change=on_report)
    event, state.event = state.event or MapEvent([]), None
    return replace(event, selected=state.selected)


def has_reported(key: str) -> bool:
    return bool(_report(key))


def clear_selection(key: str) -> None:
    st.session_state[f"{key}/state"].selected = []


def _report(key: str) -> dict[str, Any]:
    return dict((st.session_state.get(key) or {}).get("report") or {})
