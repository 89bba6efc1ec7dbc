"""The scatter traces of a map's uses: colours, markers and hover text. Each frame supplies the coordinates."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.data.marked_sentence import ELLIPSIS, MarkedSentence, marked
from ctxviz.figures.map.shapes import FEWEST_IN_A_HULL
from ctxviz.figures.theme import GREY, PALETTE, SEQUENTIAL, UNLABELLED, Style, plain

WEBGL_FROM = 3_000  # points in a figure
MOST_GROUPS = 14  # in a legend; smaller ones share an entry
LONGEST_NAME = 32
# Plotly's symbols differ in area at one size.
_SYMBOL_SCALE = {"square": 0.88, "diamond": 0.92, "triangle-up": 1.25, "triangle-down": 1.25, "star": 1.15}
_PERHAPS_WIDE = re.compile("[^\x00-\u10ff]")
_LINE_BREAK = re.compile("[\n\r\t]")


@dataclass(frozen=True)
class Group:
    """The uses that share one legend entry and one style."""

    name: str
    rows: np.ndarray
    marker: dict[str, Any]
    dimmed: bool = False
    is_category: bool = False  # one value, not a remainder
    gloss: str = ""  # what a reader is shown instead of a name that is a key

    @property
    def label(self) -> str:
        text = self.gloss or self.name
        return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1].rstrip() + ELLIPSIS


@dataclass(frozen=True)
class Colouring:
    """How a map's uses are divided into groups and coloured."""

    groups: list[Group]
    values: list[str] = field(default_factory=list)  # what each use's hover text says of its colour

    @property
    def shaded(self) -> list[Group]:
        """The groups whose hull is shaded where they stand apart from the others."""
        large = [group for group in self.groups if group.is_category and len(group.rows) >= FEWEST_IN_A_HULL]
        return [group for group in large if not group.dimmed] if len(large) > 1 else []

    def of(self, rows: np.ndarray) -> "Colouring":
        """Of the uses in these ascending rows. Every group stays, so that the legend keeps its room."""
        groups = []
        for group in self.groups:
            kept, marker = np.isin(group.rows, rows), group.marker
            if isinstance(numbers := marker["color"], np.ndarray):
                marker = marker | {"color": numbers[kept], "cmin": numbers.min(), "cmax": numbers.max()}
            groups.append(replace(group, rows=np.searchsorted(rows, group.rows[kept]), marker=marker))
        return Colouring(groups, [self.values[row] for row in rows] if self.values else [])

    def colour_of(self, row: int) -> str:
        colour = next(group.marker["color"] for group in self.groups if row in group.rows)
        return colour if isinstance(colour, str) else GREY


def one_colour(count: int) -> Colouring:
    return Colouring([Group("", np.arange(count), {"color": PALETTE[0]})])


def by_category(
    values: Iterable[Any],
    styles: Mapping[str, Style],
    highlight: Collection[str] = (),
    glosses: Mapping[str, str] = MappingProxyType({}),
) -> Colouring:
    """A group for each category, in the order of `styles`."""
    column = pd.Series(list(values), dtype="string")
    counts = column.value_counts()
    own_entry = {*counts.index[:MOST_GROUPS], *highlight}
    named = [name for name in styles if name in own_entry and name in counts]
    rest = len(counts) - len(named)
    masks = [
        *((name, column.isin([name]), styles[name]) for name in named),
        (f"{rest:,} more", column.notna() & ~column.isin(named), Style(GREY, "circle")),
        ("unlabelled", column.isna(), UNLABELLED),
    ]
    groups = [
        Group(
            name,
            np.flatnonzero(mask),
            {"color": style.colour, "symbol": style.symbol},
            dimmed=bool(highlight) and name not in highlight,
            is_category=name in named,
            gloss=glosses.get(name, ""),
        )
        for name, mask, style in masks
        if mask.any()
    ]
    return Colouring(groups, [glosses.get(name, name) for name in column.fillna("").tolist()])


def by_number(values: pd.Series, title: str) -> Colouring:
    known = values.notna().to_numpy()
    scale = {
        "color": values[known].to_numpy(dtype=float),
        "colorscale": SEQUENTIAL,
        "colorbar": {"title": {"text": plain(title)}, "thickness": 10, "len": 0.7, "outlinewidth": 0},
    }
    groups = [Group("", np.flatnonzero(known), scale)]
    if not known.all():
        groups.append(Group("no value", np.flatnonzero(~known), {"color": GREY, "symbol": UNLABELLED.symbol}))
    return Colouring(groups, ["" if pd.isna(value) else f"{title} {value:g}" for value in values])


def point_traces(data: Dataset, colouring: Colouring, panels: int) -> list[dict[str, Any]]:
    """A trace a group, as for the first panel. Their `ids` are the uses' and their `meta` is "uses"."""
    hover = _hover_lines(data)
    if colouring.values:
        footnotes = {value: _footnote(value) for value in set(colouring.values)}
        hover = hover + np.array([footnotes[value] for value in colouring.values], dtype=object)
    ids = data.uses["id"].to_numpy(dtype=object)
    crowd = len(data) * panels
    size = float(np.interp(np.log10(crowd), [1, 2, 2.7, 3.5, 4.3], [13, 9.5, 7, 5, 3.5]))
    opacity = 0.85 if crowd < WEBGL_FROM else 0.6
    return [
        {
            "type": "scatter" if crowd < WEBGL_FROM else "scattergl",
            "mode": "markers",
            "meta": "uses",
            "name": plain(group.label),
            "legendgroup": group.name,
            "showlegend": bool(group.name),
            "ids": ids[group.rows],
            "hovertext": hover[group.rows],
            "hoverinfo": "text",
            "marker": {
                "size": round(size * _SYMBOL_SCALE.get(group.marker.get("symbol", ""), 1), 1),
                "opacity": 0.18 if group.dimmed else opacity,
                **group.marker,
            },
            "selected": {"marker": {"opacity": 1}},
            "unselected": {"marker": {"opacity": 0.18}},
        }
        for group in colouring.groups
    ]


@lru_cache(maxsize=8)
def _hover_lines(data: Dataset) -> np.ndarray:
    uses = data.uses.filter(["sentence", "start", "end", "parts"]).to_numpy()
    return np.array([hover_text(marked(*use, context=110)) for use in uses], dtype=object)


def hover_text(sentence: MarkedSentence, footnote: str = "") -> str:
    return in_lines(sentence, 58)[1] + _footnote(footnote)


def _footnote(text: str) -> str:
    return f"<br><i>{plain(text[:80])}</i>" if text else ""


def in_lines(sentence: MarkedSentence, width: int) -> tuple[list[str], str]:
    """A sentence broken into lines, both as plain text and as Plotly's markup with the target in bold."""
    text = _LINE_BREAK.sub(" ", str(sentence))
    if 2 * sum(unicodedata.east_asian_width(c) == "W" for c in _PERHAPS_WIDE.findall(text)) > len(text):
        width //= 2
    edges = [edge for span in sentence.spans for edge in span]
    lines, markup, start = [], [], 0
    while start < len(text):
        end = start + width
        end = len(text) if end >= len(text) else text.rfind(" ", start, end + 1) + 1 or end
        lines.append(text[start:end].rstrip())
        if end <= edges[0] or start >= edges[-1]:
            markup.append(plain(lines[-1]))
        else:
            cuts = [start, *(min(max(edge, start), end) for edge in edges), end]
            runs = (plain(text[a:b]) for a, b in pairwise(cuts))
            markup.append("".join(f"<b>{run}</b>" if i % 2 and run else run for i, run in enumerate(runs)).rstrip())
        start = end
    return lines, "<br>".join(markup)
