"""A label table as a file: CSV, Excel, JSON Lines, or the DWUG layout."""

import io
import re
import zipfile
from collections.abc import Callable
from typing import Any

import pandas as pd

from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.spreadsheet import csv_bytes

TABLE_IN_LAYOUT = "labels.csv"
SENSES_IN_LAYOUT = "senses.csv"
_DWUG_OPTIONAL = ("pos", "date", "grouping")
_DWUG_NOISE = -1
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767
_EXCEL_WIDTHS = {"sentence": 90, "definition": 40, "comment": 30, "labelled_at": 22, "start": 7, "end": 7}
# What XML cannot hold, and what Excel would take for its own way of writing that.
_EXCEL_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def _csv(labels: pd.DataFrame, senses: pd.DataFrame) -> bytes:
    return csv_bytes(labels)


def _json_lines(labels: pd.DataFrame, senses: pd.DataFrame) -> bytes:
    text = labels.to_json(orient="records", lines=True, force_ascii=False, date_format="iso")
    # Some readers break lines at these too.
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def _excel(labels: pd.DataFrame, senses: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(sheet: Any, value: Any, *, header: bool = False) -> Any:
        if pd.isna(value):
            return None
        if isinstance(value, int | float):
            return value
        text = _EXCEL_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text) > _EXCEL_CHARACTERS:
            raise CtxvizError(f"A cell of Excel cannot hold the text “{text[:40]}…”. Export CSV instead.")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # else a leading "=" makes a formula
        if text.startswith(("=", "+", "-", "@")):
            written.quotePrefix = True  # and so would editing the cell
        if header:
            written.font = Font(bold=True)
        return written

    if len(labels) > _EXCEL_ROWS:
        raise CtxvizError(f"Excel cannot hold {len(labels):,} rows. Export CSV, or fewer words.")
    workbook = Workbook(write_only=True)
    for title, table in (("Labels", labels), ("Senses", senses)):
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
        for number, name in enumerate(table, start=1):
            sheet.column_dimensions[get_column_letter(number)].width = _EXCEL_WIDTHS.get(name, 16)
        sheet.append([cell(sheet, name, header=True) for name in table])
        for row in table.itertuples(index=False):
            sheet.append([cell(sheet, value) for value in row])
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _dwug(labels: pd.DataFrame, senses: pd.DataFrame) -> bytes:
    """The layout has one cluster a use, so the whole table goes beside it, and that is what imports back."""
    senses = senses.assign(cluster=senses.groupby("word").cumcount())
    files = {TABLE_IN_LAYOUT: csv_bytes(labels), SENSES_IN_LAYOUT: csv_bytes(senses)}
    folders: set[str] = set()
    for word, uses in labels.drop_duplicates(["word", "use_key"]).groupby("word", sort=False):
        folder = re.sub(r"[^\w-]", "_", str(word))[:100]
        while folder.casefold() in folders:
            folder += "_"
        folders.add(folder.casefold())
        inventory = senses[senses["word"] == word]
        numbers = dict(zip(inventory["label"], inventory["cluster"], strict=True))
        clusters = [numbers.get(name, _DWUG_NOISE) for name in uses["team_label"]]
        # An orphan may share its id with the use that took its place.
        uses = uses.assign(id=uses["id"].mask(uses["id"].duplicated(), uses["use_key"]))
        files[f"data/{folder}/uses.csv"] = _unquoted(_dwug_uses(uses))
        files[f"clusters/opt/{folder}.csv"] = _unquoted(pd.DataFrame({"identifier": uses["id"], "cluster": clusters}))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def _dwug_uses(uses: pd.DataFrame) -> pd.DataFrame:
    """DURel's upload wants exactly these columns, in this order."""
    whole = "0:" + uses["sentence"].str.len().astype(str)
    return pd.DataFrame(
        {
            "lemma": uses.get("lemma", uses["word"]),
            **{name: uses.get(name, "") for name in _DWUG_OPTIONAL},
            "identifier": uses["id"],
            "description": uses.get("description", ""),
            "context": uses["sentence"],
            "indexes_target_token": uses["start"].astype(str) + ":" + uses["end"].astype(str),
            "indexes_target_sentence": uses.get("indexes_target_sentence", whole).fillna(whole),
        }
    )


def _unquoted(table: pd.DataFrame) -> bytes:
    """Tab-separated and never quoted. A tab or line break becomes one space, so offsets hold."""
    rows = [table.columns, *table.itertuples(index=False)]
    cells = [["" if pd.isna(value) else re.sub(r"[^\S \xa0]", " ", str(value)) for value in row] for row in rows]
    return "".join("\t".join(row) + "\n" for row in cells).encode("utf-8", "replace")


WRITERS: dict[str, Callable[[pd.DataFrame, pd.DataFrame], bytes]] = {
    ".xlsx": _excel,
    ".csv": _csv,
    ".jsonl": _json_lines,
    ".zip": _dwug,
}
