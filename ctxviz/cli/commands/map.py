import typer

from ctxviz.cli.view_command import add_view_command
from ctxviz.views.map import MapView


def register(app: typer.Typer) -> None:
    add_view_command(
        app, "map", MapView, "Each use's place on a plane, by PCA or UMAP.", table_only=MapView.without_figure
    )
