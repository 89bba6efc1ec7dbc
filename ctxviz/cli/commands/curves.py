"""`ctxviz curves`."""

from dataclasses import replace

import pandas as pd
import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.views.base import Result
from ctxviz.views.curves.view import CurvesView


def _at_its_sites(view: CurvesView) -> Result:
    result = view.run()
    if not view.site or "layer" not in result.table:
        return result
    wanted = pd.MultiIndex.from_frame(result.table[["layer", "sublayer"]]).isin(view.site)
    return replace(result, table=result.table[wanted])


def register(app: typer.Typer) -> None:
    help = "Similarity and sense separation, a row a site. Repeat --model to compare models."
    add_view_command(app, "curves", CurvesView, help, run=_at_its_sites)
