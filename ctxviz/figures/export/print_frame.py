"""Turns a result's DataFrame into a table fit for a manuscript."""

from dataclasses import replace

import pandas as pd

from ctxviz.figures.export.text_tables import from_frame
from ctxviz.figures.typeset import TypesetTable, with_interval

ON_BRACKETS = "brackets are 95% intervals"
_INTERNAL = ("use_key", "source_id", "sentence_number")
_OF_A_USE = ("sentence", "start", "end", "parts")
_HEADINGS = {"sublayersim": "SubLayerSim", "wesim": "WESim", "auc": "AUC", "tied": "tied with best"}
_LONGEST_CONSTANT = 40  # characters


def for_print(frame: pd.DataFrame, *, lift_constants: bool) -> tuple[TypesetTable, list[str]]:
    """Leaves out empty and internal columns, and sets `x`, `x_low` and `x_high` in one cell.

    With `lift_constants`, a column with one value throughout is given back in words instead, for the caption.
    """
    frame = frame.rename(columns=str).reset_index(drop=True)
    internal = [*_INTERNAL, *(["id"] if "sentence" in frame else [])]
    frame = frame.drop(columns=internal, errors="ignore")
    frame = frame.dropna(axis=1, how="all") if len(frame) else frame
    measures = [name for name in frame if {f"{name}_low", f"{name}_high"} <= set(frame)]
    for name in measures:
        digits = 1 if frame[name].abs().max() > 10 else 3  # percentages need fewer
        bounds = zip(frame[name], frame.pop(f"{name}_low"), frame.pop(f"{name}_high"), strict=True)
        frame[name] = ["" if pd.isna(each[0]) else with_interval(*each, digits) for each in bounds]
    for name in frame.select_dtypes("bool"):
        frame[name] = frame[name].map({True: "yes", False: "no"})
    constants = _constants(frame) if lift_constants else {}
    table = from_frame(frame.drop(columns=list(constants)))
    numbers = [cell.number or cell.text in measures for cell in table.header]
    header = tuple(replace(cell, text=_heading(str(cell.text))) for cell in table.header)
    header, *rows = (
        tuple(replace(cell, number=number) for cell, number in zip(row, numbers, strict=True))
        for row in (header, *table.blocks[0])
    )
    said = [f"{_heading(name)}: {value}" for name, value in constants.items()]
    return TypesetTable(header, (tuple(rows),)), said + [ON_BRACKETS] * bool(measures)


def _heading(column: str) -> str:
    return " ".join(_HEADINGS.get(word, word) for word in column.split("_"))


def _constants(frame: pd.DataFrame) -> dict[str, str]:
    found = {}
    for name in frame.columns.difference(_OF_A_USE, sort=False):
        texts = frame[name].map(lambda value: f"{value:.3f}" if isinstance(value, float) else str(value))
        if texts.nunique() == 1 and len(texts.iloc[0]) <= _LONGEST_CONSTANT:
            found[name] = texts.iloc[0]
    return found if len(frame) > 1 and len(found) < frame.shape[1] else {}
