"""`ctxviz backup`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from ctxviz.cli.messages import say
from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace.backup import back_up


def register(app: typer.Typer) -> None:
    @app.command()
    def backup(
        out: Annotated[
            Path | None, typer.Option(help="The zip file, or its folder. Else one named by the time.")
        ] = None,
    ) -> None:
        """Save the whole workspace (datasets, labels, talks) as one zip file. The app may keep running."""
        target = out or Path()
        if target.is_dir():
            target /= f"ctxviz-workspace-{datetime.now():%Y-%m-%d-%H%M%S}.zip"
        if target.suffix.lower() != ".zip":
            raise CtxvizError(f"A backup is a zip file. End --out with .zip, not {target.name}.")
        damaged = back_up(target)
        print(target)
        if damaged:
            raise CtxvizError(
                f"The backup has all labels and talks, but the stored text of {', '.join(map(repr, damaged))} is "
                "damaged. Import the original again, then make another backup."
            )
        say("To restore it, unpack it into an empty folder and set CTXVIZ_HOME to that folder.")
