"""Makes a Typer command from a view's declarations: its options become the flags."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from ctxviz.cli.messages import say
from ctxviz.cli.output import emit
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Command, CommandGroup, View
from ctxviz.views.codec import Option, Query, encode, flag_of, from_query, options_of
from ctxviz.views.saving import METHODS_ENDING, VIEW_ENDINGS, check_out, ending_of, sheet_options, spare_sources
from ctxviz.views.talk.exports import TABLE_ENDINGS

V = TypeVar("V", bound=View)
OutFlag = Annotated[
    Path | None,
    typer.Option(help=f"Write this file; its ending says what, and {METHODS_ENDING} a paragraph. Else print CSV."),
]
SizeFlag = Annotated[
    str | None,
    typer.Option(metavar="slide|column|page", help="For a slide, a paper's column or its page.  [default: slide]"),
]
TitleFlag = Annotated[
    bool | None, typer.Option("--title/--no-title", help="Set the title above it.  [default: on a slide]")
]
CaptionFlag = Annotated[
    bool | None, typer.Option("--caption/--no-caption", help="Name model, data, site and seed.  [default: on]")
]
_OWN_OUT = Annotated[Path | None, typer.Option(help="Write this file; its ending says what. Else print CSV.")]
_LOOK = {"size": SizeFlag, "title": TitleFlag, "caption": CaptionFlag}


def add_view_command(
    app: typer.Typer, view_class: type[V], command: Command, *, write: Callable[[V, Path | None], None] | None = None
) -> None:
    """`write` replaces the usual output, for a command whose output is not a `Result`."""
    options = {
        key: option._replace(default=command.preset.get(key, option.default))
        for key, option in options_of(view_class).items()
        if command.offers(key)
    }

    def run(out: Path | None, **flags: Any) -> None:
        look = sheet_options(*(flags.pop(key, None) for key in _LOOK))
        if not write:
            check_out(out, VIEW_ENDINGS)
        view = from_query(view_class, _query(command, options, flags))
        spare_sources(out, *view.sources())
        if write:
            write(view, out)
        else:
            table_only = out is None or ending_of(out) in (*TABLE_ENDINGS, METHODS_ENDING)
            emit(view, view.run_command(table_only=table_only), out, look)
        for warning in view.command_warnings():
            say(warning)

    own = {key: _annotation(key, option) for key, option in options.items() if not option.traits.extends}
    annotations = own | ({"out": _OWN_OUT} if write else {"out": OutFlag, **_LOOK})
    parameters = [_parameter(key, annotation) for key, annotation in annotations.items()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = annotations
    parent = command_group(app, command.group) if command.group else app
    parent.command(command.name, help=command.help)(run)


def command_group(app: typer.Typer, group: CommandGroup) -> typer.Typer:
    """The group's sub-application, which is added to `app` the first time."""
    for added in app.registered_groups:
        if added.name == group.name and added.typer_instance:
            return added.typer_instance
    child = typer.Typer(help=group.help, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(child, name=group.name)
    return child


def _query(command: Command, options: dict[str, Option], flags: dict[str, Any]) -> Query:
    given = {key: value for key, value in flags.items() if value is not None}
    query = {key: encode(value) for key, value in {**command.preset, **given}.items()}
    for key, option in options.items():
        if len(repeated := query.get(option.traits.extends, [])) > 1:
            query[option.traits.extends], query[key] = repeated[:1], repeated[1:]
    for key in given:
        if len(query[key]) > 1 and not options[key].several:
            raise CtxvizError(f"{command.name} takes one {flag_of(key)}. Run it once for each.")
    return query


def _parameter(key: str, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _annotation(key: str, option: Option) -> Any:
    """Values come as text, so that the codec judges flags and links by the same rules."""
    help = option.traits.help
    if option.traits.argument:
        return Annotated[
            str | None, typer.Argument(metavar=option.traits.argument, help=help, show_default=option.default)
        ]
    if option.item is bool:
        flag = f"{flag_of(key)}/--no-{flag_of(key)[2:]}" if option.default else flag_of(key)
        return Annotated[bool | None, typer.Option(flag, help=help, show_default=False)]
    kind = {Site: "LAYER:SUBLAYER", int: "N", float: "X", str: "TEXT"}.get(option.item)
    default = ", ".join(encode(option.default))
    return Annotated[
        list[str] | None,
        typer.Option(
            flag_of(key),
            metavar=kind or "|".join(map(str, option.choices)),
            help=f"{help}  [default: {default}]" if default else help,
            show_default=False,
        ),
    ]
