"""Where a command's result goes: CSV on standard output, or the file that `--out` names."""

import sys
from pathlib import Path

import pandas as pd

from ctxviz.cli.messages import say
from ctxviz.figures.export.sheet import SheetOptions
from ctxviz.views.base import Result, View
from ctxviz.views.saving import check_out, save_view, write_file
from ctxviz.views.talk.exports import export


def emit_table(table: pd.DataFrame, out: Path | None) -> None:
    check_out(out)
    if out is None:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        write_file(out, export(Result(title="", summary="", table=table), out.suffix.lower(), SheetOptions()))


def emit(view: View, result: Result, out: Path | None, look: SheetOptions) -> None:
    for note in result.notes:
        say(note)
    if out is None:
        emit_table(result.table, None)
    else:
        save_view(view, result, out, look)
