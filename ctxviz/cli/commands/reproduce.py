"""`ctxviz reproduce`: the sub-layer paper's table and figures."""

from pathlib import Path
from typing import Annotated

import typer

from ctxviz.cli.output import check_out, emit
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.views.codec import from_query
from ctxviz.views.probes.view import Probes


def register(app: typer.Typer) -> None:
    @app.command()
    def reproduce(
        source: Annotated[str, typer.Argument(help="CPWS, or other data with pairs.")] = "cpws",
        word: Annotated[list[str] | None, typer.Option(help="Only this word; repeat for several.")] = None,
        model: Annotated[str, typer.Option(help="A Hugging Face id or a local folder.")] = DEFAULT_MODEL,
        precision: Annotated[
            str, typer.Option(metavar="exact|fast", help="fast computes in 16 bits.")
        ] = "exact",
        out: Annotated[Path | None, typer.Option(help="Write this file; its ending says what.")] = None,
    ) -> None:
        """Compute Table 1 and both figures of the sub-layer paper, beside the published values."""
        check_out(out)
        query = {"data": [source], "word": word or [], "model": [model], "precision": [precision]}
        emit(from_query(Probes, query | {"probe": ["paper"]}).run(), out)
