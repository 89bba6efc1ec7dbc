"""`ctxviz influence`."""

from dataclasses import replace

import pandas as pd
import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.models.sites import find_site
from ctxviz.views.base import Result
from ctxviz.views.influence import Influence
from ctxviz.views.typed import is_marked


def register(app: typer.Typer) -> None:
    help = "Measure how far hiding each word moves the target. SOURCE may be a [[marked]] sentence."
    add_view_command(app, "influence", Influence, help, run=_run)


def _run(view: Influence) -> Result:
    if is_marked(view.data):
        view = replace(view, data="starter", sentence=(view.data, *view.sentence))
    sites = [find_site(site, view.info.sites) for site in view.site]
    result = view.run()
    if not sites:
        return result
    return replace(
        result, table=result.table[pd.MultiIndex.from_frame(result.table[["layer", "sublayer"]]).isin(sites)]
    )
