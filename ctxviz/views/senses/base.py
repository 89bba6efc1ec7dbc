"""The base class of the Senses page's views, and what their commands share."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from ctxviz.data.dataset import Dataset
from ctxviz.figures.theme import GREY, Style, category_styles
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import CommandGroup, option
from ctxviz.views.data_view import DataView
from ctxviz.views.sources import source_id
from ctxviz.workspace.labels import read_snapshots
from ctxviz.workspace.labels.inventory import NOT_THIS_WORD, UNSURE
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot

Step = Literal["clusters", "concordance", "review", "inventory", "tags", "agreement", "files"]
STEP_HELP = "The part of the Senses page that is open."
SENSES_COMMANDS = CommandGroup("senses", "Cluster a word's uses, and export, import and compare people's labels.")
PAGE_OPTIONS = ("step", "labels")  # which no command offers
MODEL_OPTIONS = (
    "model",
    "pooling",
    "precision",
    "limit",
    "balance",
    "seed",
    "min_sense",
)  # which views of labels ignore


@dataclass(frozen=True, kw_only=True)
class SenseView(DataView):
    """A view of a word's uses together with the labels that annotators gave them."""

    page: ClassVar[str] = "senses"
    step: Step = option("clusters", STEP_HELP)

    def uses(self) -> Dataset:
        """Here `sense` is always the dataset's own, which people's labels stand beside."""
        return self.source.select(self.selection)

    @property
    def source_name(self) -> str:
        return self.source.name

    def snapshots(self) -> list[AnnotationSnapshot]:
        """Of the words asked for; of all that were worked on if none is."""
        snapshots = read_snapshots(source_id(self.data, self.language))
        if self.word:
            asked = set(self.uses().uses["word"])
            snapshots = {word: snapshot for word, snapshot in snapshots.items() if word in asked}
        return list(snapshots.values())

    def word_uses(self) -> Dataset:
        """The uses of one word. Asking for "bank" also finds "Bank", which has senses of its own."""
        data = self.uses()
        sizes = data.uses["word"].value_counts()
        if len(sizes) == 1:
            return data
        if len(self.word) != 1:
            raise CtxvizError(f"This is shown for one word at a time, and there are {len(sizes)}. Choose one.")
        word = self.word[0] if self.word[0] in sizes else sizes.index[0]
        return data.take((data.uses["word"] == word).to_numpy())


def word_of(data: Dataset) -> str:
    return data.uses["word"].iloc[0]


def label_styles(snapshot: AnnotationSnapshot) -> dict[str, Style]:
    styles = category_styles(snapshot.inventory.colour_order)
    return styles | {UNSURE: Style(GREY, "diamond-open"), NOT_THIS_WORD: Style(GREY, "x-open")}
