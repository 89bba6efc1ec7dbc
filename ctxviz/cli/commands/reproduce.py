"""`ctxviz reproduce`: the sub-layer paper's table and figures."""

from dataclasses import dataclass

import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.views.base import option
from ctxviz.views.codec import options_of
from ctxviz.views.probes.options import Probe
from ctxviz.views.probes.view import Probes

_FLAGS = {"data", "word", "model", "pooling", "precision"}


@dataclass(frozen=True, kw_only=True)
class _OnCpws(Probes):
    data: str = option("cpws", "CPWS, or other data with pairs.")
    probe: Probe = "paper"


def register(app: typer.Typer) -> None:
    help = "Compute Table 1 and both figures of the sub-layer paper on CPWS, beside the published values."
    add_view_command(app, "reproduce", _OnCpws, help, without=options_of(_OnCpws).keys() - _FLAGS)
