"""`ctxviz probe`: one command for each experiment."""

from dataclasses import replace
from functools import partial

import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.models.sites import check_sublayers
from ctxviz.views.base import Result
from ctxviz.views.probes.options import Probe
from ctxviz.views.probes.view import Probes

_SCORED = {"train", "test", "site", "sublayer"}
_COMMANDS: dict[Probe, tuple[str, set[str]]] = {
    "wsd": ("Choose word senses by the nearest centroid, at every site.", {*_SCORED, "wordnet"}),
    "pos": ("Predict part of speech, or any column, with a linear probe at every site.", {*_SCORED, "label"}),
    "both": ("Both probes side by side.", {*_SCORED, "wordnet", "label", "label_train", "label_test"}),
    "mix": (
        "Learn ELMo's mix of layers with a linear probe, and run its ablation.",
        {"train", "test", "label"},
    ),
    "redundancy": (
        "Linear CKA and RSA of every two sites, in one model or two.",
        {"against", "site", "sublayer"},
    ),
}
_OWN_OPTIONS = {"probe"}.union(*(options for _, options in _COMMANDS.values()))


def register(app: typer.Typer) -> None:
    probes = typer.Typer(help="Measure what each site knows.", no_args_is_help=True, rich_markup_mode=None)
    for probe, (help, options) in _COMMANDS.items():
        add_view_command(probes, probe, Probes, help, without=_OWN_OPTIONS - options, run=partial(_run, probe))
    app.add_typer(probes, name="probe")


def _run(probe: Probe, view: Probes) -> Result:
    check_sublayers(view.sublayer, view.info.sites)
    return replace(view, probe=probe).run()
