"""Sets a table's source sentences above their neighbours, where there is no room for them side by side."""

from itertools import groupby

from ctxviz.data.marked_sentence import MarkedSentence
from ctxviz.figures.export.slide import PlacedCell, block_starts, grid_size, placed_cells
from ctxviz.figures.typeset import Cell, TypesetTable


def folded_if_crowded(table: TypesetTable) -> TypesetTable:
    """Even a page or a laptop's screen has no room for three sentences side by side."""
    return folded(table) if len(_sentence_columns(table)) > 2 else table


def _sentence_columns(table: TypesetTable) -> list[int]:
    return sorted({place.column for place in placed_cells(table) if isinstance(place.cell.text, MarkedSentence)})


def folded(table: TypesetTable) -> TypesetTable:
    """A table of sentences beside sentences: each source becomes a line above its neighbours."""
    cells, (_, columns) = list(placed_cells(table)), grid_size(table)
    with_sentences = _sentence_columns(table)
    if len(with_sentences) < 2:
        return table
    leading, starts = with_sentences[0] + 1, block_starts(table)
    blocks: list[list[tuple[Cell, ...]]] = [[]]
    for number, places in groupby(cells, key=lambda place: place.row):
        row = list(places)
        if number in starts:
            blocks.append([])
        if number and (heads := [place for place in row if place.column < leading and place.cell.text]):
            blocks[-1].append((Cell(_joined(heads), columns=columns - leading, strong=True),))
        blocks[-1].append(tuple(place.cell for place in row if place.column >= leading))
    return TypesetTable(blocks[0][0], tuple(map(tuple, blocks[1:])))


def _joined(heads: list[PlacedCell]) -> MarkedSentence:
    *labels, source = (place.cell.text for place in heads)
    lead = "".join(f"{label}: " for label in labels)
    return (
        source._replace(before=lead + source.before)
        if isinstance(source, MarkedSentence)
        else MarkedSentence(lead, source, "")
    )
