"""Slides as one HTML file that needs nothing else."""

import base64
import gzip
import json
from collections.abc import Sequence
from html import escape
from typing import Any

from ctxviz import frontend
from ctxviz.figures.export.sheet import SheetOptions, page_numbers, plotly_script, sheet_html, sheet_styles
from ctxviz.figures.export.slide import Slide

# The browser itself refuses any request, whatever a figure holds. WebGL points need `eval`.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src data: blob:"
)
_PACKED_FROM = 200_000  # characters of one figure


def html_deck(slides: Sequence[Slide], title: str, look: SheetOptions) -> bytes:
    plotted = any(slide.picture and slide.picture.figure for slide in slides)
    # In a script element, nothing but "<" can end the text or begin a comment.
    content = json.dumps([*map(slide_data, slides)], ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    sheets = [sheet_html(slide, look, number) for slide, number in zip(slides, page_numbers(len(slides)), strict=True)]
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{sheet_styles()}{frontend.stylesheet("deck/deck.css")}</style>
</head>
<body>
<main class="cv-deck">{"".join(sheets)}</main>
<script type="application/json" id="slides">{content}</script>
<script>{plotly_script() if plotted else ""}</script>
{frontend.inline_modules("deck/file.js")}
</body>
</html>
"""
    return page.encode("utf-8", "replace")


def slide_data(slide: Slide) -> dict[str, Any]:
    """What the deck needs besides the slide's HTML: `SlideData` in `frontend/deck/slide.js`."""
    data: dict[str, Any] = {"title": slide.title, "notes": slide.notes, "layers": [], "start": 0}
    if not slide.picture or not slide.picture.figure:
        return data
    picture = slide.picture.still() if slide.layers == "still" else slide.picture
    if picture.layer is not None:
        data["layers"] = picture.layers
        data["start"] = 0 if slide.layers == "all" else picture.layers.index(picture.layer)
        if slide.text in (picture.summaries or {}).values():  # it is true of one layer only
            data["texts"] = picture.summaries
    text = json.dumps(picture.figure, separators=(",", ":"))
    if len(text) < _PACKED_FROM:
        return data | {"figure": picture.figure}
    return data | {"packed": base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()}
