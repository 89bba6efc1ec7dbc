"""Where a command's result goes: CSV on standard output, or the file that `--out` names."""

import sys
from pathlib import Path

import pandas as pd

from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.views.base import Result

_TABLE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def check_out(out: Path | None) -> None:
    """Refuse before the work is done, not after."""
    if out is None:
        return
    if out.suffix.lower() not in _TABLE_ENDINGS:
        raise CtxvizError(f"Cannot tell what to write to {out.name}. {suggest(out.suffix, _TABLE_ENDINGS)}")
    if not out.parent.is_dir():
        raise CtxvizError(f"The folder {out.parent} does not exist. Make it, or choose another for --out.")


def write_file(out: Path, content: bytes) -> None:
    try:
        out.write_bytes(content)
    except OSError as fault:
        raise CtxvizError(f"Cannot write {out}: {fault.strerror}. Choose another place for --out.") from None


def emit_table(table: pd.DataFrame, out: Path | None) -> None:
    check_out(out)
    if out is None:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
        return
    ending = out.suffix.lower()
    if ending in (".csv", ".tsv"):
        write_file(out, csv_bytes(table, separator="," if ending == ".csv" else "\t"))
    else:
        write_file(out, table.to_json(orient="records", lines=ending == ".jsonl", force_ascii=False).encode())


def emit(result: Result, out: Path | None) -> None:
    for note in result.notes:
        say(note)
    emit_table(result.table, out)
