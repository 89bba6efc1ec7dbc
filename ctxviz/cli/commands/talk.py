"""`ctxviz talk`."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from ctxviz.cli.messages import say
from ctxviz.cli.output import emit_table
from ctxviz.figures.export.formats import OF_A_TALK, drawn
from ctxviz.figures.export.sheet import SheetOptions
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.saving import check_out, write_file
from ctxviz.views.talk import file, offline
from ctxviz.views.talk.missing_models import undrawn_slides
from ctxviz.workspace import talks
from ctxviz.workspace.talks import TalkSlide


def register(app: typer.Typer) -> None:
    @app.command()
    def talk(
        source: Annotated[str, typer.Argument(metavar="FILE", help="A talk file, a workspace talk, or 'example'.")],
        out: Annotated[
            Path | None, typer.Option(help="Write .html, .pptx, .pdf or the talk file, .json. Else list the slides.")
        ] = None,
        prepare: Annotated[
            bool, typer.Option("--prepare", help="Fetch and compute all that showing its views live needs.")
        ] = False,
    ) -> None:
        """Build a talk as one HTML file, PowerPoint or PDF."""
        check_out(out, (*OF_A_TALK, ".json"))
        title, entries = _open(source)
        if prepare:
            readiness = offline.prepare(entries)
            if readiness.problems:
                raise CtxvizError(str(readiness))
            say(str(readiness))
        if out is None:
            emit_table(_listed(entries), None)
        elif out.suffix.lower() == ".json":
            write_file(out, file.write(title, entries))
        else:
            write_file(out, drawn([entry.slide for entry in entries], out.suffix.lower(), title, SheetOptions()))
        if undrawn := undrawn_slides(entries):
            raise CtxvizError("\n".join([*undrawn, *[f"{out} was written all the same."] * bool(out)]))


def _open(source: str) -> tuple[str, list[TalkSlide]]:
    path = Path(source).expanduser()
    try:
        if path.is_file():
            return file.read(path.read_bytes(), path.name)
    except OSError as fault:
        raise CtxvizError(f"Cannot read {source}: {fault.strerror}. Check its name and permissions.") from None
    if source == file.EXAMPLE_ID:
        return file.read(file.EXAMPLE.read_bytes(), source)
    stored = talks.talks()
    for talk in stored:
        if source.removeprefix("workspace:") in talk:
            return talk.title, talks.entries(talk.id)
    known = [file.EXAMPLE_ID, *(talk.title for talk in stored)]
    raise CtxvizError(f"There is no talk file or talk {source!r}. {suggest(source, known)}")


def _listed(entries: list[TalkSlide]) -> pd.DataFrame:
    rows = [
        (number, recipe["view"]["kind"] if recipe else slide.kind, slide.title)
        for number, (slide, recipe, _) in enumerate(entries, 1)
    ]
    return pd.DataFrame(rows, columns=["slide", "kind", "title"])
