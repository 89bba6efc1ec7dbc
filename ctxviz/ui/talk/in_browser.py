"""Exports that the visitor's browser does: drawing previews, SVG and PNG, and saving files."""

import base64
import hashlib
import json
import re
import secrets
from dataclasses import replace
from typing import Any

import streamlit as st

from ctxviz.figures.export.sheet import SheetOptions, sheet, sheet_styles
from ctxviz.figures.export.slide import Slide
from ctxviz.ui import assets

_saver = assets.component("app/export.js", css=("app/export.css",), html='<p class="cv-export" role="alert"></p>')
# The frame is HTML, so that it has its room before the script has come.
_PREVIEW = '<div class="cv-preview"><img alt="" hidden><p role="alert"></p></div>'
_preview = assets.component("app/preview.js", css=("app/preview.css",), html=_PREVIEW)


def file_name(title: str, ending: str) -> str:
    return ("-".join(re.findall(r"\w+", title.lower()))[:60] or "ctxviz") + ending


def save(name: str, content: bytes) -> None:
    _save({"name": name, "content": base64.b64encode(content).decode()})


def save_drawn(name: str, slide: Slide, look: SheetOptions) -> None:
    """Have the browser draw a slide and save it, as SVG or PNG according to the name."""
    _save({"name": name, "sheet": _still_sheet(slide, look), "styles": sheet_styles()})


def _save(request: dict[str, Any]) -> None:
    with st.container(key=f"saving-{(token := secrets.token_hex(8))}"):
        _saver(data={"token": token, **request})


def preview(slide: Slide, *, key: str) -> None:
    text = _still_sheet(slide, SheetOptions())
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    _preview(key=key, data={"preview": digest, "sheet": text, "styles": sheet_styles(), "description": slide.title})


def _still_sheet(slide: Slide, look: SheetOptions) -> str:
    """The slide's sheet as JSON, without the frames and hover text that are most of a map's size."""
    if slide.picture and (figure := slide.picture.figure):
        traces = [{key: value for key, value in trace.items() if key != "hovertext"} for trace in figure["data"]]
        slide = replace(slide, picture=replace(slide.picture, figure={"data": traces, "layout": figure["layout"]}))
    return json.dumps(sheet(slide, look))
