"""A map figure on a page. Layers play in the browser, which reports the layer, the lasso and clicks."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import plotly
import plotly.graph_objects as go
import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route

import ctxviz.figures

_HERE = Path(__file__).parent
_SCRIPTS = (Path(ctxviz.figures.__file__).with_name("frames.js"), _HERE / "plotly.js", _HERE / "map.js")
_PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
PLOTLY_ROUTE = f"/ctxviz/plotly-{plotly.__version__}.js"
_HTML = """
<div class="cv-map">
  <p class="cv-map-fault cv-notice" role="alert"></p>
  <div class="cv-map-plot" role="figure"></div>
  <div class="cv-map-player" hidden inert>
    <button type="button" aria-label="Play the layers"></button>
    <div class="cv-map-scrubber">
      <input type="range" min="0" step="1" aria-label="Layer"><div class="cv-map-ticks" aria-hidden="true"></div>
    </div>
  </div>
</div>
"""

_mount = st.components.v2.component(
    "ctxviz_map",
    html=_HTML,
    css=(_HERE / "map.css").read_text(encoding="utf-8"),
    js="\n".join(script.read_text(encoding="utf-8") for script in _SCRIPTS),
    isolate_styles=False,  # Plotly styles itself through the document
)


def routes() -> list[BaseRoute]:
    """Plotly's script, from the installed package. Its address names its version, so browsers keep it."""

    async def script(request: Request) -> FileResponse:
        headers = {"Cache-Control": "max-age=31536000, immutable"}
        return FileResponse(_PLOTLY, media_type="text/javascript", headers=headers)

    return [Route(PLOTLY_ROUTE, script)]


@dataclass(frozen=True)
class MapEvent:
    selected: list[str]  # the ids of the uses now chosen
    lassoed: bool = False  # these only on the run that they caused
    clicked: str | None = None
    group: str | None = None  # a legend entry that was clicked
    layer: int | None = None


@dataclass
class _Conversation:
    """What one session's map has said and been told."""

    selected: list[str] = field(default_factory=list)
    given: list[str] | None = None
    layer: str | None = None
    report: dict[str, Any] = field(default_factory=dict)
    event: MapEvent | None = None

    def hear(self, report: dict[str, Any]) -> MapEvent:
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
    selected: Sequence[str] | None = None,
    layer: int | None = None,
    drawing: str | None = None,
    description: str = "Map of uses",
    report_back: bool = False,
    on_change: Callable[[MapEvent], object] | None = None,
) -> MapEvent:
    """`selected` is applied whenever it differs from the last one given; `layer` names the frame to show.

    Figures with the same `drawing` have the same frames, and only the first of them is sent.
    With `report_back`, a map that has never reported does so as soon as it is drawn.
    """
    conversation: _Conversation = st.session_state.setdefault(f"{key}/conversation", _Conversation())

    def heard() -> None:
        if report := _report(key):
            event = conversation.hear(report)
            if on_change:
                on_change(event)

    if selected is not None and list(selected) != conversation.given:
        conversation.selected = conversation.given = list(selected)
    conversation.layer = None if layer is None else str(layer)
    report = _report(key)
    text = None if drawing else figure.to_json()
    digest = hashlib.sha256((drawing or text or "").encode("utf-8", "surrogatepass")).hexdigest()[:16]
    data = {
        "plotly": PLOTLY_ROUTE,
        "figure": None if report.get("drawing") == digest else text or figure.to_json(),
        "drawing": digest,
        "height": figure.layout.height,
        "description": description,
        "layer": conversation.layer,
        "selected": conversation.selected,
        "reportBack": report_back and not report,
        "serial": report.get("serial", 0),
    }
    _mount(key=key, data=data, on_report_change=heard)
    event, conversation.event = conversation.event or MapEvent([]), None
    return replace(event, selected=conversation.selected)


def has_reported(key: str) -> bool:
    return bool(_report(key))


def clear_selection(key: str) -> None:
    st.session_state[f"{key}/conversation"].selected = []


def _report(key: str) -> dict[str, Any]:
    return dict((st.session_state.get(key) or {}).get("report") or {})
