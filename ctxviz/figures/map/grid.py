"""The layout of a map: the position and size of its panels and its legend."""

import math
from collections.abc import Sequence

import numpy as np

from ctxviz.figures.map.labels import text_size
from ctxviz.figures.map.overlay import Canvas, Spec
from ctxviz.figures.map.points import Colouring
from ctxviz.figures.theme import GRID

WIDE = 860  # the width that labels are usually placed for; a wider figure only adds room between them
_NARROWEST_PANEL, _ROOM_FOR_A_LEGEND = 280, 700
_TITLE_HEIGHT, _LEGEND_ROW, _GUTTER = 26, 26, 14

FRAMED = {
    "showgrid": False,
    "showticklabels": False,
    "ticks": "",
    "linecolor": GRID,
    "mirror": True,
    "automargin": False,
}
BARE_LAYOUT: Spec = {
    "margin": {"l": 1, "r": 1, "t": 1, "b": 2},
    "legend": {"y": 0, "yanchor": "top", "itemsizing": "constant", "tracegroupgap": 0},
}


def grid(count: int, colouring: Colouring, full_width: int) -> tuple[Spec, list[Canvas]]:
    wide = full_width >= _ROOM_FOR_A_LEGEND
    columns = max(1, min(2 if count == 4 else count, full_width // _NARROWEST_PANEL))
    rows = math.ceil(count / columns)
    entries = [text_size([group.label], 14)[0] + 50 for group in colouring.groups if group.name]
    colour_bar = any("colorbar" in group.marker for group in colouring.groups)
    # One panel is wider than most clouds, so its legend stands beside it.
    beside = wide and count == 1 and not colour_bar
    right = max(entries, default=0) if beside else 80 * colour_bar
    below = 6 + (0 if beside else _LEGEND_ROW * _legend_rows(entries, full_width - right))
    across = full_width - right
    width = (across - _GUTTER * (columns - 1)) / columns
    height = {1: 404 if wide else 350, 2: 370, 3: 340}[columns] if rows == 1 or columns == 3 else 280
    down = rows * (height + _TITLE_HEIGHT) - _TITLE_HEIGHT
    layout: Spec = {
        **BARE_LAYOUT,
        "height": down + _TITLE_HEIGHT + below,
        "margin": {"l": 1, "r": 1 + right, "t": _TITLE_HEIGHT, "b": below},
    }
    if beside:
        layout["legend"] = {**layout["legend"], "orientation": "v", "x": 1, "y": 1, "tracegroupgap": 2}
    canvases = []
    for i in range(count):
        canvas = Canvas(np.array([width, height]) / 2, str(i + 1) if i else "")
        left, top = (i % columns) * (width + _GUTTER), down - (i // columns) * (height + _TITLE_HEIGHT)
        x, y = f"x{canvas.suffix}", f"y{canvas.suffix}"
        layout[f"xaxis{canvas.suffix}"] = {
            **FRAMED,
            "anchor": y,
            "domain": [left / across, min(1, (left + width) / across)],
            "range": [-width / 2, width / 2],
        }
        layout[f"yaxis{canvas.suffix}"] = {
            **FRAMED,
            "anchor": x,
            "scaleanchor": x,
            "domain": [(top - height) / down, top / down],
            "range": [-height / 2, height / 2],
        }
        canvases.append(canvas)
    return layout, canvases


def _legend_rows(widths: Sequence[float], room: float) -> int:
    """Once Plotly's legend needs a second row, it gives every entry the width of the widest."""
    if sum(widths) <= room:
        return min(1, len(widths))
    return math.ceil(len(widths) / max(1, room // max(widths)))
