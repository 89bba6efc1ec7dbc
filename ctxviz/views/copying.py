"""A view as a command and as Python, each of which gives the table that its page exports."""

import os
import re
import shlex
from dataclasses import replace

from ctxviz.views.base import Command, View
from ctxviz.views.change.view import ChangeView
from ctxviz.views.codec import encode, flag_of, options_of
from ctxviz.views.compare.view import CompareView
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.influence import Influence
from ctxviz.views.links import link_to
from ctxviz.views.registry import view_commands

_OF_THE_MODEL = ("model", "pooling", "precision")
_OF_THE_SAMPLE = ("limit", "balance", "seed")
# Options that a page hands to a view of this kind, and that the view does not read.
_UNREAD = {
    "uses": _OF_THE_MODEL,
    "senses-agreement": ("step", "labels", *_OF_THE_MODEL, *_OF_THE_SAMPLE),
    "senses-summary": ("step", "labels", *_OF_THE_MODEL, *_OF_THE_SAMPLE),
    "senses-tags": ("step", "labels", *_OF_THE_MODEL, *_OF_THE_SAMPLE),
    "senses-clusters": ("step", "labels"),
    "senses-contingency": ("step", "labels"),
    "senses-sites": ("step", "labels", "site"),
}
_BARE = re.compile(r"\w[\w./:+=-]*")
_READ_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!%“”„]')  # by sh, PowerShell or cmd
_LINE_LENGTH = 72


def as_python(view: View) -> str:
    lines = [""]
    for part in re.split("(?=&)", link_to(_without_unread(view))):
        if lines[-1] and len(lines[-1] + part) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += part
    # A link holds no quote and no backslash.
    link = f'"{lines[0]}"' if len(lines) == 1 else "".join(f'\n    "{line}"' for line in lines) + "\n"
    return f"import ctxviz\n\nview = ctxviz.view({link})\nview.table"


def as_command(view: View) -> str:
    """The view's own command, whose flags are easy to change, where that gives the same table. Else `ctxviz view`."""
    view = _without_unread(view)
    arguments = _own_command(view)
    quoted = [_quoted(argument) for argument in arguments]
    return " ".join(["ctxviz", *quoted]) if quoted and all(quoted) else f'ctxviz view "{link_to(view)}"'


def _without_unread(view: View) -> View:
    options = options_of(type(view))
    return replace(view, **{name: options[name].default for name in _UNREAD.get(view.kind, ())})


def _own_command(view: View) -> list[str]:
    """Its arguments; none if no command has all the options that the view sets."""
    if isinstance(view, CurvesView | Influence) and view.site:  # their commands would print only that site's rows
        return []
    if isinstance(view, CompareView) and view.show == "verdict" and not view.sentence:  # it would score every pair
        return []
    if isinstance(view, ChangeView) and view.show == "ranking" and view.rank:
        view = replace(view, word=view.rank, rank=())
    for view_class, command in view_commands():
        if view_class.kind == view.kind and type(view) in (view_class, *view_class.__bases__):
            changed = [name for name in options_of(type(view)) if getattr(view, name) != _usual(view, command, name)]
            if all(map(command.offers, changed)):
                return [*([command.group.name] if command.group else []), command.name, *_flags(view, changed)]
    return []


def _usual(view: View, command: Command, name: str) -> object:
    return command.preset.get(name, options_of(type(view))[name].default)


def _flags(view: View, changed: list[str]) -> list[str]:
    options, arguments, flags = options_of(type(view)), [], []
    extended = {options[name].traits.extends for name in changed}
    for name, option in options.items():
        texts = encode(getattr(view, name)) or [""]
        if option.traits.argument:
            arguments += texts
        elif option.item is bool:
            flags += [flag_of(name if getattr(view, name) else f"no_{name}")] * (name in changed)
        elif name in changed or name in extended:
            flags += [word for text in texts for word in (flag_of(option.traits.extends or name), text)]
    return [*arguments, *flags]


def _quoted(argument: str) -> str:
    """For every usual shell where that is possible, else for sh. Empty if it might not survive being pasted."""
    if _BARE.fullmatch(argument.removeprefix("--")):
        return argument
    if not argument or not argument.isprintable():
        return ""
    if not _READ_IN_DOUBLE_QUOTES.search(argument):
        return f'"{argument}"'
    return "" if os.name == "nt" else shlex.quote(argument)
