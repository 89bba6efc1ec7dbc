"""`ctxviz view`: any view by its link."""

from typing import Annotated

import typer

from ctxviz.cli.output import emit
from ctxviz.cli.view_command import CaptionFlag, OutFlag, SizeFlag, TitleFlag
from ctxviz.views.links import view_at
from ctxviz.views.saving import VIEW_ENDINGS, check_out, sheet_options, spare_sources

_LINK_HELP = "An address from the app, or its path and query, in quotes: '/curves?word=bank'."


def register(app: typer.Typer) -> None:
    app.command()(view)


def view(
    link: Annotated[str, typer.Argument(metavar="LINK", help=_LINK_HELP)],
    out: OutFlag = None,
    size: SizeFlag = None,
    title: TitleFlag = None,
    caption: CaptionFlag = None,
) -> None:
    """The table or figure that a link to the app shows. The app need not be running."""
    look = sheet_options(size, title, caption)
    check_out(out, VIEW_ENDINGS)
    linked = view_at(link)
    spare_sources(out, *linked.sources())
    emit(linked, linked.run(), out, look)
