"""The base class of views, and the declarations from which their links, pages, commands and slides are made."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from ctxviz.data.dataset import Dataset
from ctxviz.data.marked_sentence import MarkedSentence
from ctxviz.figures.typeset import TypesetTable

Named = Literal["model", "source", "file"]


@dataclass(frozen=True, kw_only=True)
class OptionTraits:
    """What a view declares about one option, besides its type and default."""

    help: str = ""
    follows: bool = False  # the choice is shared with other pages whose option of this name also follows
    reset_by: tuple[str, ...] = ()  # options whose change makes this choice meaningless
    page_default: Any = None  # the default in the app, if it differs from that of the command
    names: Named | None = None  # what the value refers to outside the view
    argument: str = ""  # on the command line it is a positional argument of this name, not a flag
    extends: str = ""  # on the command line it has no flag, and takes the repeats of this other option's flag


def option(default: Any, help: str, **traits: Any) -> Any:
    """A field of a view, with any `OptionTraits`. Its name is the query parameter and, with hyphens, the flag.

    Types that the codec knows: str, int, float, bool, Literal, Site, `Site | None`, and tuples of these.
    """
    return field(default=default, metadata={"traits": OptionTraits(help=help, **traits)})


class NavigationEntry(NamedTuple):
    """A page in the top bar. Its script is `pages/<title in lower case>.py`."""

    title: str
    position: int  # lower comes first
    purpose: str = ""  # shown on hover


class CommandGroup(NamedTuple):
    """A command that only holds others, such as `ctxviz probe`."""

    name: str
    help: str


@dataclass(frozen=True)
class Command:
    """A command that runs a view. The view's options are its flags."""

    name: str
    help: str
    group: CommandGroup | None = None
    without: Collection[str] = ()  # options that get no flag
    only: Collection[str] = ()  # if given, the only options that get one
    preset: Mapping[str, Any] = field(default_factory=dict)  # values in place of the options' defaults

    def offers(self, name: str) -> bool:
        return name not in self.without and (not self.only or name in self.only)


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a view computes: a table, perhaps a figure or a typeset table, and plain text about them."""

    title: str
    summary: str  # one sentence on how to read it, computed from the data
    table: pd.DataFrame
    shown: pd.DataFrame | None = None  # the part of `table` that the figure draws, for LaTeX and Markdown
    figure: go.Figure | None = None  # frames, if any, are named after their layers
    narrow: Callable[[int], go.Figure] | None = None  # redraws it for fewer pixels, if its labels are placed here
    typeset: TypesetTable | None = None
    sentences: tuple[MarkedSentence, ...] = ()  # what the figure is of; exports set them above it, lettered A, B…
    notes: tuple[str, ...] = ()
    caption: str = ""  # model, data, site and seed


class PortableView(NamedTuple):
    """A view that needs nothing of this workspace: it reads `uses`, or if there are none, only built-in data."""

    view: "View"
    uses: Dataset | None = None
    sense_order: tuple[str, ...] = ()  # keeps the senses' colours


@dataclass(frozen=True, kw_only=True)
class View:
    """One figure with its table, fully described by the values of its options.

    A subclass anywhere in `ctxviz.views` is found by `views.registry`. `kind`, `navigation` and `commands` count only
    for the class that sets them, not for its subclasses.
    """

    kind: ClassVar[str]  # its name in stored files
    page: ClassVar[str]  # the route that shows it, "" for the home page
    navigation: ClassVar[NavigationEntry]  # set by the one view whose options are the page's query parameters
    commands: ClassVar[tuple[Command, ...]]
    recomputable: ClassVar[bool] = False  # whether a talk file may hold the view in place of its picture

    def run(self) -> Result:
        raise NotImplementedError

    def run_command(self, *, table_only: bool) -> Result:
        """What the view's commands write. With `table_only`, the figure will not be used."""
        return self.run()

    def command_warnings(self) -> list[str]:
        """What a command says on standard error about its input."""
        return []

    def named(self, *kinds: Named) -> list[str]:
        """The models, sources or files that the options name, in the order of the options."""
        found: list[str] = []
        for each in fields(self):
            if each.metadata.get("traits", OptionTraits()).names in kinds:
                value = getattr(self, each.name)
                found += value if isinstance(value, tuple) else [value]
        return [name for name in dict.fromkeys(found) if name]

    def sources(self) -> list[str]:
        """The datasets and corpora that it opens."""
        return self.named("source")

    def with_source(self, source: str) -> "View":
        """The same view of other data."""
        return self

    def portable(self) -> PortableView | None:
        """What a talk file needs to recompute it, or None if the file must hold its picture."""
        return PortableView(self) if self.recomputable and not self.named("source", "file") else None
