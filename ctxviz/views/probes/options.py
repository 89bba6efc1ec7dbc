"""The options of the Probes view."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from ctxviz.data.read import existing_path
from ctxviz.models.sites import Site, default_sublayers, find_sites, sublayers_of
from ctxviz.views.base import option
from ctxviz.views.data_view import UNFILTERED, DataView

Probe = Literal["wsd", "pos", "both", "mix", "redundancy", "paper", "task"]
TaskFigure = Literal["gain", "layers", "place", "weights", "size"]
WHOLE_SOURCE: dict[str, Any] = {"word": (), **UNFILTERED}
TASK_OPTIONS = ("figure", "task", "second", "also_label", "also_data", "seeds", "train_words")
_SOURCE = ("data", "train")


@dataclass(frozen=True, kw_only=True)
class ProbeOptions(DataView):
    """The fields of `Probes`, in a class of their own so that its experiments can import them."""

    probe: Probe = option("wsd", "Which experiment.")
    train: str = option("", "The source to learn from, in place of SOURCE.", names="source")
    test: str = option(
        "",
        "The source to be scored on, or COLUMN=VALUE to hold those uses out. Else five folds; for a task, the "
        "part named test, else a random fifth.",
        names="source",
    )
    wordnet: str = option(
        "", "WordNet's zip or folder, for first senses. Without it, one that is at hand.", names="file"
    )
    label: str = option("", "The column to predict. Without it, the likeliest, such as upos or sense.")
    label_train: str = option(
        "", "A source of its own for the linear probe, which learns from all of it.", names="source"
    )
    label_test: str = option("", "The source that the linear probe is then scored on.", names="source")
    against: str = option("", "A second model, whose sites are compared with the first's.", names="model")
    site: tuple[Site, ...] = option((), "A site to probe; repeat for several. Without it, every site.", follows=True)
    sublayer: tuple[str, ...] = option((), "A sub-layer to draw; repeat for several.")
    figure: TaskFigure = option(
        "gain",
        "gain: the baseline against the baseline with the mix. layers: the last layer against all, at lambda 1 and "
        "0.001. place: the mix at the input, the output or both. weights: what each task gives each layer. size: the "
        "score against the amount of training data. One experiment gives all five, and is kept.",
    )
    task: Literal["auto", "words", "spans", "sentences", "pairs"] = option(
        "auto", "What is labelled. auto tells it from the data; spans are scored by entity F1.", reset_by=_SOURCE
    )
    second: str = option("", "The column with a pair's second sentence, if its name does not say so.", reset_by=_SOURCE)
    also_label: tuple[str, ...] = option(
        (), "Another column to predict, as a further task; repeat for several.", reset_by=_SOURCE
    )
    also_data: tuple[str, ...] = option((), "The source of a further task; repeat for several.", names="source")
    seeds: int = option(3, "How many times each variant is trained, from 2 to 20.")
    train_words: int = option(
        24_000,
        "A task learns from a seeded sample of about this many words, and is scored on 0.6 times as many; 0 for all.",
    )

    @property
    def sites(self) -> list[Site]:
        offered = self.info.sites
        return find_sites(self.site or offered, offered)

    def sources(self) -> list[str]:
        """`test` may be COLUMN=VALUE, which is no source."""
        return [ref for ref in super().sources() if ref != self.test or "=" not in ref or existing_path(ref)]

    def for_labels(self) -> "ProbeOptions":
        """What the linear probe works on when it stands beside the sense probe."""
        if self.probe != "both" or not self.label_train:
            return self
        return replace(self, train=self.label_train, test=self.label_test, labels="", **WHOLE_SOURCE)

    def drawn(self, sites: list[Site]) -> list[str]:
        """The sub-layers of the figure."""
        offered = sublayers_of(sites) or [site.sublayer for site in sites]
        usual = offered if self.site else default_sublayers(sites) or offered
        return [sublayer for sublayer in offered if sublayer in self.sublayer] or usual
