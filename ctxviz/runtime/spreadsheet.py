"""CSV files in which text stays text when a spreadsheet opens them."""

import re

import pandas as pd

# Apostrophes already there get one more, so that guarding can be undone exactly.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_bytes(table: pd.DataFrame, *, separator: str = ",") -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    safe = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        safe[name] = table[name].astype(object).map(lambda cell: guard(cell) if isinstance(cell, str) else cell)
    safe.columns = pd.Index([guard(str(name)) for name in table.columns])
    return safe.to_csv(index=False, sep=separator).encode("utf-8-sig", "replace")
