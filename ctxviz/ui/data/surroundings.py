"""The sentences around a use, for data that has documents."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from ctxviz.data.source import Source
from ctxviz.figures.html_table import marked_html
from ctxviz.figures.typeset import ELLIPSIS, marked
from ctxviz.views.sources import open_source

_REACH = 3  # sentences on each side


def show_surroundings(data_id: str, use: Mapping[str, Any], *, key: str | None = None) -> None:
    """A disclosure with the passage of a use, which is a row of `Dataset.uses`. Nothing, if it has none."""
    source = open_source(data_id)
    if len(_around(source, use)) > 1:
        with st.expander("The sentences around it", type="compact", key=key):
            st.html(passage_html(source, use))


def passage_html(source: Source, use: Mapping[str, Any]) -> str:
    """The use's sentence in its passage, or by itself, and the name of its document."""
    own = marked_html(marked(use["sentence"], use["start"], use["end"]))
    parts, previous = [], None
    for number, sentence in _around(source, use):
        if previous is not None and number > previous + 1:  # a dataset keeps only sentences with a target
            parts.append(ELLIPSIS)
        is_own = number == int(use["sentence_number"])
        parts.append(own if is_own else f'<span style="opacity:0.75">{escape(sentence)}</span>')
        previous = number
    origin = f'<p class="cv-notes">From {escape(str(use["document"]))}</p>' if parts else ""
    return f'<p class="cv-reading" dir="auto">{" ".join(parts) or own}</p>{origin}'


def _around(source: Source, use: Mapping[str, Any]) -> list[tuple[int, str]]:
    number = pd.to_numeric(use.get("sentence_number", ""), errors="coerce")
    if pd.isna(number) or "document" not in use:
        return []
    return source.surroundings(str(use["document"]), int(number), _REACH)
