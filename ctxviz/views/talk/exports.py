"""A view's result as slides, and as a file of any format."""

import json
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go

from ctxviz.figures.export import text_tables
from ctxviz.figures.export.formats import OF_ONE_SLIDE, drawn
from ctxviz.figures.export.sheet import Look, Size
from ctxviz.figures.export.slide import Picture, Slide
from ctxviz.figures.export.stacking import folded, stacked
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.views.base import Result

TABLE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".tex", ".md")
ENDINGS = (*TABLE_ENDINGS, *OF_ONE_SLIDE)
_MOST_ROWS_DRAWN = 14


def slides_of(result: Result, size: Size = "slide") -> list[Slide]:
    """One slide; two for a result that has both a figure and a typeset table."""
    pictures = []
    if result.figure is not None:
        figure = _figure(result, result.figure, size)
        pictures.append(Picture(figure=figure, sentences=result.sentences, caption=result.caption))
    if result.typeset is not None:
        pictures.append(
            Picture(table=folded(result.typeset) if size == "column" else result.typeset, caption=result.caption)
        )
    if not pictures:
        shown = result.table.head(_MOST_ROWS_DRAWN).drop(columns=["id", "use_key"], errors="ignore")
        cut = f"the first {len(shown)} of {len(result.table):,} rows" if len(shown) < len(result.table) else ""
        caption = " · ".join(filter(None, [result.caption, cut]))
        pictures.append(Picture(table=text_tables.from_frame(shown), caption=caption))
    notes = "\n".join(result.notes)
    return [Slide(title=result.title, text=result.reading, notes=notes, picture=picture) for picture in pictures]


def _figure(result: Result, figure: go.Figure, size: Size) -> dict[str, Any]:
    if size != "column":
        return json.loads(figure.to_json())
    return json.loads(result.narrow().to_json()) if result.narrow else stacked(json.loads(figure.to_json()))


def export(result: Result, ending: str, look: Look) -> bytes:
    """`ending` is one of ENDINGS."""
    if ending in (".csv", ".tsv"):
        return csv_bytes(result.table, separator="," if ending == ".csv" else "\t")
    if ending in (".json", ".jsonl"):
        return result.table.to_json(orient="records", lines=ending == ".jsonl", force_ascii=False).encode()
    if ending in (".tex", ".md"):
        return _as_text(result, ending, look).encode("utf-8", "replace")
    if ending == ".gif":  # the narrow figure does not move, and the reading is of one layer
        result = replace(result, narrow=None, reading="")
    return drawn(slides_of(result, look.size), ending, result.title, look)


def _as_text(result: Result, ending: str, look: Look) -> str:
    table = result.typeset or text_tables.from_frame(result.table)
    caption = ". ".join(filter(None, [result.title, result.caption])) if look.caption else ""
    if ending == ".md":
        return text_tables.markdown(table, caption)
    return text_tables.latex(folded(table) if look.size == "column" else table, caption, look.size)
