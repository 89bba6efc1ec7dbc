"""The data classes of a slide, which hold a finished figure or table and so do not depend on any dataset."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any, Literal, NamedTuple

from ctxviz.data.marked_sentence import MarkedSentence
from ctxviz.figures.typeset import Cell, TypesetTable

Kind = Literal["title", "text", "view"]
# Which of an animation's layers a clicker steps through: those after the one shown, all of them, or none.
Layers = Literal["onward", "all", "still"]

_BULLET = re.compile(r"[-*•] +")
_TARGET = re.compile(r"\[\[(.+?)\]\]")
_COLOUR = re.compile(r"(#[0-9a-fA-F]{3,8})?")


@dataclass(frozen=True, kw_only=True)
class Picture:
    """A slide's Plotly figure or typeset table, with the sentences above it and its caption."""

    figure: dict[str, Any] | None = None  # as Plotly's JSON, perhaps with `narrow`: what differs on a phone
    table: TypesetTable | None = None
    sentences: tuple[MarkedSentence, ...] = ()
    caption: str = ""

    @property
    def layers(self) -> list[str]:
        return [frame["name"] for frame in (self.figure or {}).get("frames", ())]

    @property
    def layer(self) -> str | None:
        """The frame that the figure shows when it stands still."""
        if not self.figure or not self.layers:
            return None
        own = self.figure["layout"].get("annotations")
        alike = (frame for frame in self.figure["frames"] if frame.get("layout", {}).get("annotations") == own)
        return next(alike, self.figure["frames"][0])["name"]

    @property
    def summaries(self) -> dict[str, str] | None:
        """The sentence that describes each layer, if the figure has them."""
        return self.figure["layout"].get("meta", {}).get("summaries") if self.figure else None

    def still(self) -> "Picture":
        if not self.figure:
            return self
        figure = _without_frames(self.figure)
        if "narrow" in figure:
            figure["narrow"] = _without_frames(figure["narrow"])
        return replace(self, figure=figure)

    def to_json(self) -> dict[str, Any]:
        """The stored form, in workspaces and talk files. Its keys must not change."""
        stored: dict[str, Any] = {"caption": self.caption, "sentences": [list(line[:3]) for line in self.sentences]}
        if any(line.later_parts for line in self.sentences):
            stored["later_parts"] = [line.later_parts for line in self.sentences]
        if self.table:
            stored["header"] = _row_to_json(self.table.header)
            stored["blocks"] = [[_row_to_json(row) for row in block] for block in self.table.blocks]
        if self.figure:
            stored["figure"] = self.figure
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Picture":
        table = None
        if "header" in stored:
            blocks = tuple(tuple(map(_row_from_json, block)) for block in stored["blocks"])
            table = TypesetTable(_row_from_json(stored["header"]), blocks)
        sentences = tuple(
            map(_sentence_from_json, stored["sentences"], chain(stored.get("later_parts", ()), repeat(())))
        )
        return cls(figure=stored.get("figure"), table=table, sentences=sentences, caption=str(stored["caption"]))


@dataclass(frozen=True, kw_only=True)
class Slide:
    """A title slide, a text slide or a view's picture, with its title, text and speaker's notes."""

    kind: Kind = "view"
    title: str = ""
    text: str = ""
    notes: str = ""
    layers: Layers = "onward"
    picture: Picture | None = None


class Paragraph(NamedTuple):
    """One line of a slide's text."""

    bullet: bool
    parts: list[str]  # plain text and targets by turns


def paragraphs(text: str) -> list[Paragraph]:
    """A slide's text is plain, except that "- " begins a bullet and a target may be marked [[like this]]."""
    found = []
    for line in filter(str.strip, text.splitlines()):
        bullet = _BULLET.match(line)
        found.append(Paragraph(bool(bullet), _TARGET.split(line[bullet.end() if bullet else 0 :])))
    return found


class PlacedCell(NamedTuple):
    """A table cell with the grid position of its top left corner."""

    row: int  # the header is row 0
    column: int
    cell: Cell


def placed_cells(table: TypesetTable) -> Iterator[PlacedCell]:
    """Each cell with the place of its top left corner, for formats that have a full grid."""
    taken: set[tuple[int, int]] = set()
    for row, cells in enumerate([table.header, *(row for block in table.blocks for row in block)]):
        column = 0
        for cell in cells:
            while (row, column) in taken:
                column += 1
            yield PlacedCell(row, column, cell)
            taken.update((row + down, column + over) for down in range(cell.rows) for over in range(cell.columns))


def grid_size(table: TypesetTable) -> tuple[int, int]:
    columns = max((place.column + place.cell.columns for place in placed_cells(table)), default=0)
    return 1 + sum(map(len, table.blocks)), columns


def block_starts(table: TypesetTable) -> list[int]:
    """The rows that have a rule above them, the header aside."""
    starts, row = [], 1
    for block in table.blocks:
        starts.append(row)
        row += len(block)
    return starts


def _without_frames(figure: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in figure.items() if name != "frames"}


def _row_to_json(row: tuple[Cell, ...]) -> list[dict[str, Any]]:
    plain = Cell()
    names = ("text", "colour", "rows", "columns", "number", "strong")
    cells = [{name: value for name in names if (value := getattr(cell, name)) != getattr(plain, name)} for cell in row]
    for cell in cells:
        if isinstance(line := cell.get("text"), MarkedSentence):
            cell |= {"text": list(line[:3])} | ({"later_parts": line.later_parts} if line.later_parts else {})
    return cells


def _sentence_from_json(texts: Any, later_parts: Any) -> MarkedSentence:
    before, target, after = map(str, texts)
    return MarkedSentence(before, target, after, tuple((int(start), int(end)) for start, end in later_parts))


def _row_from_json(row: list[dict[str, Any]]) -> tuple[Cell, ...]:
    return tuple(map(_cell_from_json, row))


def _cell_from_json(stored: Mapping[str, Any]) -> Cell:
    """A talk file may come from anyone, so nothing in it reaches a page unchecked."""
    text, colour = stored.get("text", ""), str(stored.get("colour", ""))
    return Cell(
        text if isinstance(text, str) else _sentence_from_json(text, stored.get("later_parts", ())),
        colour=colour if _COLOUR.fullmatch(colour) else "",
        rows=min(max(int(stored.get("rows", 1)), 1), 1000),
        columns=min(max(int(stored.get("columns", 1)), 1), 100),
        number=bool(stored.get("number")),
        strong=bool(stored.get("strong")),
    )
