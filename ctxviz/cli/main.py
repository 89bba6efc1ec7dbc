"""`ctxviz`: gathers the commands, and turns a refusal into one message and exit status 2."""

import errno
import importlib
import io
import os
import pkgutil
import sys
from contextlib import suppress
from importlib import metadata
from typing import Annotated

import typer

from ctxviz.cli import commands
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.imports import collector_paused

_OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@collector_paused()
def build(*, only_app: bool = False) -> typer.Typer:
    """`only_app` leaves out the other commands, whose imports take a second."""
    from ctxviz.cli.commands.app import register, start
    from ctxviz.cli.reading_flags import add_reading_flags

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback(invoke_without_command=True)
    def ctxviz(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    ) -> None:
        """See where in a language model a word takes on its meaning. Without a command, start the app."""
        if version:
            print(metadata.version("ctxviz"))
            raise typer.Exit
        if context.invoked_subcommand is None:
            start()

    if only_app:
        register(app)
    else:
        _add_every_command(app)
    add_reading_flags(app)
    return app


def _add_every_command(app: typer.Typer) -> None:
    from ctxviz.cli.columns import describe_columns
    from ctxviz.cli.view_command import add_view_command
    from ctxviz.views.registry import view_commands

    for view_class, command in view_commands():
        add_view_command(app, view_class, command)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    describe_columns(app)
    app.registered_commands.sort(key=lambda added: added.name or getattr(added.callback, "__name__", ""))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    first = (sys.argv[1:] if arguments is None else arguments)[:1]
    try:
        try:
            build(only_app=first in ([], ["app"]))(args=arguments, prog_name="ctxviz")
        finally:
            sys.stdout.flush()  # or a full disk would only show after the exit status was set
    except CtxvizError as refusal:
        print(f"ctxviz: {refusal}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        _discard_output()  # the reader, `head` for one, has had enough
    except OSError as fault:
        if fault.errno not in _OUT_OF_SPACE:
            raise
        print(f"ctxviz: The output is incomplete: {fault.strerror}. Free some space, then try again.", file=sys.stderr)
        _discard_output()
        sys.exit(2)


def _discard_output() -> None:
    """Or Python would complain again when it flushes standard output at exit."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
