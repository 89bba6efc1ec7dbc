"""`ctxviz influence`."""

from dataclasses import replace

import pandas as pd
import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.data.marks import parse_marked
from ctxviz.models.sites import check_sublayers, find_sites
from ctxviz.views.base import Result
from ctxviz.views.influence import Influence


def register(app: typer.Typer) -> None:
    help = "Measure how far hiding each word moves the target. SOURCE may be a [[marked]] sentence."
    add_view_command(app, "influence", Influence, help, run=_run)


def _run(view: Influence) -> Result:
    if parse_marked(view.data)[1]:
        view = replace(view, data="starter", sentence=(view.data, *view.sentence))
    check_sublayers(view.sublayer, view.info.sites)
    sites = find_sites(view.site, view.info.sites)
    result = view.run()
    if not sites:
        return result
    asked_for = pd.MultiIndex.from_frame(result.table[["layer", "sublayer"]]).isin(sites)
    return replace(result, table=result.table[asked_for])
