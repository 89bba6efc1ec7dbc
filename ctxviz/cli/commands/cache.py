"""`ctxviz cache`: what the cache holds, and emptying it."""

from typing import Annotated

import typer

from ctxviz.cache import maintenance
from ctxviz.cache.vector_cache import size_limit
from ctxviz.cli.messages import say
from ctxviz.cli.output import emit_table
from ctxviz.runtime.limits import GB
from ctxviz.runtime.paths import cache_dir


def register(app: typer.Typer) -> None:
    @app.command()
    def cache(
        clear: Annotated[bool, typer.Option("--clear", help="Empty it. Your workspace is not touched.")] = False,
    ) -> None:
        """Show what the cache holds, or empty it."""
        if clear:
            say(f"Freed {maintenance.clear() / 1e6:,.1f} MB in {cache_dir()}.")
            return
        table = maintenance.contents()
        say(f"{table['bytes'].sum() / 1e6:,.1f} MB in {cache_dir()}; vectors may take {size_limit() / GB:g} GB.")
        emit_table(table, None)
