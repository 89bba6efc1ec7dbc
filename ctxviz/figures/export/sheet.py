"""A slide as HTML at the size of a slide, a paper's column or its page (a "sheet"). All drawn formats start here."""

from dataclasses import dataclass
from html import escape
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from ctxviz import frontend
from ctxviz.figures.export.slide import Paragraph, Picture, Slide, paragraphs
from ctxviz.figures.html_table import marked_html, table_html

Size = Literal["slide", "column", "page"]


class SheetSize(NamedTuple):
    """The width of a sheet on screen, in print and as a PNG."""

    pixels: int  # the width that it is laid out in
    inches: float  # the width that it is printed at
    raster: int  # the width of its PNG


# In a paper, the figures' 14-pixel type comes out at about 7 points, and a PNG at 600 dots an inch.
SIZES: dict[Size, SheetSize] = {
    "slide": SheetSize(1280, 40 / 3, 1920),
    "column": SheetSize(440, 3.1, 1860),
    "page": SheetSize(880, 6.3, 3780),
}


@dataclass(frozen=True, kw_only=True)
class SheetOptions:
    """The user's export choices: the size, and whether the title and the caption are shown."""

    size: Size = "slide"
    title: bool = True
    caption: bool = True


def sheet(slide: Slide, look: SheetOptions, number: str = "") -> dict[str, Any]:
    """The input of `Drawing` in `frontend/export/drawing.js`: HTML, Plotly's JSON and the sizes."""
    figure = slide.picture.figure if slide.picture else None
    figure = figure and {name: value for name, value in figure.items() if name != "narrow"}
    return {"html": sheet_html(slide, look, number), "figure": figure, **SIZES[look.size]._asdict()}


def page_numbers(count: int) -> list[str]:
    return [f"{number} / {count}" if count > 1 else "" for number in range(1, count + 1)]


def sheet_html(slide: Slide, look: SheetOptions, number: str) -> str:
    parts = []
    if look.title and slide.title:
        parts.append(f'<h1 class="cv-title" dir="auto">{escape(slide.title)}</h1>')
    if look.title and (lines := paragraphs(slide.text)):
        parts.append(f'<div class="cv-text">{"".join(map(_paragraph_html, lines))}</div>')
    if slide.picture:
        parts += _picture_html(slide.picture, slide.title, look)
    if number and look.size == "slide":
        parts.append(f'<p class="cv-page-number">{number}</p>')
    classes = f"cv-sheet cv-{'slide' if look.size == 'slide' else 'paper'} cv-{slide.kind}-sheet"
    return f'<section class="{classes}" style="width:{SIZES[look.size].pixels}px">{"".join(parts)}</section>'


def _paragraph_html(paragraph: Paragraph) -> str:
    text = "".join(
        f'<u class="cv-target">{escape(part)}</u>' if i % 2 else escape(part) for i, part in enumerate(paragraph.parts)
    )
    if paragraph.bullet:
        return f'<p class="cv-bullet" dir="auto"><span class="cv-dot"></span>{text}</p>'
    return f'<p dir="auto">{text}</p>'


def _picture_html(picture: Picture, title: str, look: SheetOptions) -> list[str]:
    parts = []
    if picture.sentences:
        lettered = zip(ascii_uppercase, picture.sentences, strict=False)
        lines = "".join(f"<p><b>{letter}</b>\u2003{marked_html(line)}</p>" for letter, line in lettered)
        parts.append(f'<div class="cv-sentences">{lines}</div>')
    plot = f'<div class="cv-plot" role="figure" aria-label="{escape(title)}"></div>'
    parts.append(f'<div class="cv-stage">{table_html(picture.table) if picture.table else plot}</div>')
    if look.caption and picture.caption:
        parts.append(f'<p class="cv-caption">{escape(picture.caption)}</p>')
    return parts


def sheet_styles() -> str:
    return frontend.stylesheet("figures/table.css", "export/sheet.css")


def plotly_script() -> str:
    return frontend.PLOTLY_SCRIPT.read_text(encoding="utf-8")
