"""`ctxviz neighbours`."""

import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.views.neighbours import NeighboursView


def register(app: typer.Typer) -> None:
    help = "The nearest uses to source sentences, then the nearest static words. Repeat --model for a block each."
    add_view_command(app, "neighbours", NeighboursView, help)
