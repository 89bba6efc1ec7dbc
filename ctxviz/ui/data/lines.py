"""Uses as keyword-in-context lines, each of which opens on its passage and its other columns."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from ctxviz.data.dataset import USE_COLUMNS, Dataset, Problem
from ctxviz.data.source import Source
from ctxviz.data.tables.table import cell_text
from ctxviz.data.wordnet import sense_names
from ctxviz.figures.html_table import dot_html, marked_html
from ctxviz.figures.theme import Style
from ctxviz.figures.typeset import marked
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.ui import text
from ctxviz.ui.data.surroundings import passage_html
from ctxviz.views.uses import counted

_LINES_A_PAGE = 100
_SHOWN_ALREADY = {*USE_COLUMNS, "document", "sentence_number"}


def show_lines(source: Source, data: Dataset, styles: Mapping[str, Style]) -> None:
    starts = range(0, len(data), _LINES_A_PAGE)
    lines, first = st.container(), 0
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notes(["Click a line for its whole sentence, the text around it and its other columns."])
        if len(starts) > 1:
            first = st.selectbox(
                "Lines",
                starts,
                format_func=lambda start: f"Lines {start + 1:,}–{min(start + _LINES_A_PAGE, len(data)):,}",
                label_visibility="collapsed",
                width=190,
            )
    page = data.take(slice(first, first + _LINES_A_PAGE))
    names = sense_names(page, characters=60)
    rows = (_line(source, use, names, styles) for use in page.uses.to_dict("records"))
    lines.html(f'<div class="cv-lines">{"".join(rows)}</div>')


def show_problems(problems: tuple[Problem, ...], *, expanded: bool = False) -> None:
    if not problems:
        return
    table = pd.DataFrame(problems, columns=["Where", "Why it was left out"])
    title = f"{counted(len(problems), 'row')} could not be used"
    with st.expander(title, expanded, icon=":material/warning:"):
        st.dataframe(table, hide_index=True, height=210 if len(table) > 5 else "content", alt=title)
        st.download_button("CSV", lambda: csv_bytes(table), "left-out.csv", on_click="ignore", type="tertiary")


def _line(source: Source, use: dict[Any, Any], names: Mapping[str, str], styles: Mapping[str, Style]) -> str:
    line = marked(use["sentence"].replace("\n", " "), use["start"], use["end"], context=120)
    sense = cell_text(use.get("sense", ""))
    tag = dot_html(styles[sense].colour) + escape(names[sense]) if sense in names else ""
    tag = tag if names else escape(cell_text(use.get("document", "")))
    cells = ((name, cell_text(cell)) for name, cell in use.items() if name not in _SHOWN_ALREADY)
    others = " · ".join(f"{name}: {cell[:300]}" for name, cell in cells if cell)
    return (
        f'<details><summary><span class="cv-left"><bdi>{escape(line.before)}&lrm;</bdi></span>'
        f'<span>{marked_html(line._replace(before=""))}</span><span class="cv-tag">{tag}</span></summary>'
        f'<div>{passage_html(source, use)}<p class="cv-notes">{escape(others)}</p></div></details>'
    )
