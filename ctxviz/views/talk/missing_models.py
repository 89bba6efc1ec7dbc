"""Slides whose model is not on this machine. Each keeps its words and its view, and says what it lacks."""

from collections.abc import Sequence

from ctxviz.figures.export.slide import Picture
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.models.info import NeedsDownload, find
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.site_wording import listed
from ctxviz.workspace.talks import TalkSlide

_HEADER = (Cell("This could not be drawn"),)  # stored with a talk, and what marks such a slide


def why_missing(model: str) -> str:
    """Empty if the model is there. One that a page can offer to download is left to the page."""
    try:
        find(model)
    except NeedsDownload:
        raise
    except CtxvizError as refusal:
        return str(refusal)
    return ""


def stand_in(reason: str) -> Picture:
    return Picture(table=TypesetTable(_HEADER, (((Cell(reason),),),)))


def undrawn_slides(entries: Sequence[TalkSlide]) -> list[str]:
    """A message for each reason, with the slides that it holds for."""
    numbers: dict[str, list[str]] = {}
    for number, entry in enumerate(entries, 1):
        if entry.slide.picture and (table := entry.slide.picture.table) and table.header == _HEADER:
            reason = " ".join(str(cell.text) for block in table.blocks for row in block for cell in row)
            numbers.setdefault(reason, []).append(str(number))
    return [
        f"Slide{'s' * (len(own) > 1)} {listed(own)} could not be drawn, for lack of a model. {reason} "
        "Once the model is there, or the talk file names another, open that file again."
        for reason, own in numbers.items()
    ]
