"""A view's result as slides, and as a file of any format."""

import json
import re
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go

from ctxviz.figures.export import text_tables
from ctxviz.figures.export.folding import folded, folded_if_crowded
from ctxviz.figures.export.formats import OF_ONE_SLIDE, drawn
from ctxviz.figures.export.latex import latex
from ctxviz.figures.export.print_frame import ON_BRACKETS, for_print
from ctxviz.figures.export.sheet import SIZES, SheetOptions, Size
from ctxviz.figures.export.slide import Picture, Slide, placed_cells
from ctxviz.figures.typeset import TypesetTable
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.views.base import Result

TABLE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".tex", ".md")
ENDINGS = (*TABLE_ENDINGS, *OF_ONE_SLIDE)
_MOST_ROWS_DRAWN = 14
_CROWDED_SLIDE = 1100  # characters in a table
_PHONE_WIDTH = 350
_OF_EVERY_LAYER = "Each point is a use, near those that the model reads alike."
_SITES = re.compile(r" · site \d+:[^·]+(?= · seed)")


def slides_of(result: Result, size: Size = "slide") -> list[Slide]:
    """One slide; two for a result that has both a figure and a typeset table."""
    pictures = []
    if result.figure is not None:
        figure = _figure(result, result.figure, size)
        pictures.append(Picture(figure=figure, sentences=result.sentences, caption=result.caption))
    if result.typeset is not None:
        pictures.append(Picture(table=_table(result.typeset, size), caption=result.caption))
    if not pictures:
        shown = result.table.head(_MOST_ROWS_DRAWN).drop(columns=["id", "use_key"], errors="ignore")
        cut = f"the first {len(shown)} of {len(result.table):,} rows" if len(shown) < len(result.table) else ""
        caption = " · ".join(filter(None, [result.caption, cut]))
        pictures.append(Picture(table=text_tables.from_frame(shown), caption=caption))
    notes = "\n".join(result.notes)
    return [Slide(title=result.title, text=result.summary, notes=notes, picture=picture) for picture in pictures]


def for_any_layer(result: Result) -> Result:
    """A moving map names its own layer, so the words around it must not. What is true of one layer becomes a note."""
    if result.figure is None or not result.figure.frames:
        return result
    notes = (result.summary, *result.notes)
    return replace(result, summary=_OF_EVERY_LAYER, notes=notes, caption=_SITES.sub("", result.caption))


def _table(table: TypesetTable, size: Size) -> TypesetTable:
    """Long sentences side by side wrap on every line, and a slide's type would shrink to fit them."""
    characters = sum(len(str(place.cell.text)) for place in placed_cells(table))
    return folded(table) if size == "column" or (size == "slide" and characters > _CROWDED_SLIDE) else table


def _figure(result: Result, figure: go.Figure, size: Size) -> dict[str, Any]:
    """The browser fits any other figure to its width. One with `narrow` takes along a second form, for phones."""
    if result.narrow and size == "column":
        return json.loads(result.narrow(SIZES[size].pixels).to_json())
    drawn = json.loads(figure.to_json())
    if result.narrow:
        narrow = drawn["narrow"] = json.loads(result.narrow(_PHONE_WIDTH).to_json())
        pairs = zip(narrow["data"], drawn["data"], strict=True)
        narrow["data"] = [{name: own[name] for name in own if own[name] != wide.get(name)} for own, wide in pairs]
    return drawn


def export(result: Result, ending: str, look: SheetOptions) -> bytes:
    """`ending` is one of ENDINGS."""
    if ending in (".csv", ".tsv"):
        return csv_bytes(result.table, separator="," if ending == ".csv" else "\t")
    if ending in (".json", ".jsonl"):
        return result.table.to_json(orient="records", lines=ending == ".jsonl", force_ascii=False).encode()
    if ending in (".tex", ".md"):
        return _as_text(result, ending, look).encode("utf-8", "replace")
    if ending == ".gif":
        result = for_any_layer(result)
    elif ending == ".html":
        result = replace(for_any_layer(result), summary=_summary_of_shown_layer(result))
    return drawn(slides_of(result, look.size), ending, result.title, look)


def _summary_of_shown_layer(result: Result) -> str:
    """A deck replaces this sentence as a map steps through its layers."""
    if result.figure is None or not result.figure.frames:
        return result.summary
    meta = result.figure.layout.meta
    return meta["summaries"].get(meta["frame"], _OF_EVERY_LAYER)


def _as_text(result: Result, ending: str, look: SheetOptions) -> str:
    if result.typeset:
        table = result.typeset
        has_intervals = any(place.cell.number and " [" in str(place.cell.text) for place in placed_cells(table))
        about = [result.caption, ON_BRACKETS * has_intervals]
    else:
        table, lifted = for_print(result.table if result.shown is None else result.shown, lift_constants=look.caption)
        about = [result.caption, *lifted]
    caption = ". ".join(filter(None, [result.title, " · ".join(filter(None, about))])) if look.caption else ""
    if ending == ".md":
        return text_tables.markdown(table, caption)
    return latex(
        folded(table) if look.size == "column" else folded_if_crowded(table),
        caption,
        look.size,
        label=result.title,
    )
