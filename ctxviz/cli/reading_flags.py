"""Adds --column and --encoding to every command that takes a source."""

import inspect
import os
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, get_args

import typer
from typer.models import ArgumentInfo

from ctxviz.cli.messages import say
from ctxviz.data.names import STARTER
from ctxviz.data.read_options import Columns, ReadOptions, reading_with
from ctxviz.runtime.errors import CtxvizError

_COLUMN_HELP = "Corrects how a table is read, as in sentence=Beleg; repeat for several. ROLE= gives a role no column."
_ENCODING_HELP = "The encoding of a file that is not UTF-8, such as windows-1250. Else it is guessed."
_FLAGS = {
    "column": Annotated[list[str] | None, typer.Option(metavar="ROLE=COLUMN", help=_COLUMN_HELP, show_default=False)],
    "encoding": Annotated[str | None, typer.Option(metavar="NAME", help=_ENCODING_HELP, show_default=False)],
}


def add_reading_flags(app: typer.Typer) -> None:
    for command in app.registered_commands:
        if command.callback and any(map(_is_source, inspect.signature(command.callback).parameters.values())):
            command.callback = _with_flags(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            add_reading_flags(group.typer_instance)


def _is_source(parameter: inspect.Parameter) -> bool:
    """Whether the command's help calls this argument SOURCE."""
    arguments = (info for info in get_args(parameter.annotation) if isinstance(info, ArgumentInfo))
    return any("SOURCE" in (info.metavar or parameter.name).upper() for info in arguments)


def _with_flags(callback: Callable[..., None]) -> Callable[..., None]:
    def run(column: list[str] | None, encoding: str | None, **flags: Any) -> None:
        # Options such as --train name sources too, so the other texts on the command line count as possible ones.
        given = (value for name, value in flags.items() if name not in ("out", "model", "word"))
        values = [item for value in given for item in (value if isinstance(value, list) else [value])]
        named = [os.fspath(value) for value in values if isinstance(value, str | os.PathLike)]
        default = [] if any(flags[parameter.name] for parameter in own if _is_source(parameter)) else [STARTER]
        options = ReadOptions(_columns(column or []), encoding, notify=cache(say))  # each notice once
        with reading_with(options, named if any(map(os.path.exists, named)) else named + default):
            callback(**flags)

    own = list(inspect.signature(callback).parameters.values())
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _FLAGS.items()
    ]
    run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    run.__name__, run.__doc__ = callback.__name__, callback.__doc__
    return run


def _columns(pairs: list[str]) -> Columns:
    if not all("=" in pair for pair in pairs):
        raise CtxvizError("Write --column ROLE=COLUMN, as in sentence=Beleg.")
    return {role.strip().lower(): name or None for role, _, name in (pair.partition("=") for pair in pairs)}
