"""Uses as keyword-in-context lines."""

from collections.abc import Mapping
from html import escape

import pandas as pd
import streamlit as st

from ctxviz.figures.html_table import dot_html, marked_html
from ctxviz.figures.theme import UNLABELLED, Style
from ctxviz.figures.typeset import marked
from ctxviz.ui.text import notes

MOST_LINES = 300


def concordance(uses: pd.DataFrame, styles: Mapping[str, Style], *, column: str = "sense") -> None:
    """Lines aligned on their targets, each with its value in `column`."""
    rows = []
    for use in uses.head(MOST_LINES).to_dict("records"):
        line = marked(" ".join(use["sentence"].split("\n")), use["start"], use["end"], context=120)
        tag = ""
        if column in use:
            value = "" if pd.isna(use[column]) else str(use[column])
            dot = dot_html(styles.get(value, UNLABELLED).colour) if value else ""
            tag = f'<td class="cv-sense">{dot}{escape(value)}</td>'
        rows.append(
            f'<tr title="{escape(use["sentence"][:600])}">'
            f'<td class="cv-left"><bdi>{escape(line.before)}</bdi></td>'
            f"<td>{marked_html(line._replace(before=''))}</td>{tag}</tr>"
        )
    st.html(f'<div class="cv-concordance" tabindex="0"><table>{"".join(rows)}</table></div>')
    if len(uses) > MOST_LINES:
        notes([f"The first {MOST_LINES} of {len(uses):,} lines; the CSV has them all."])
