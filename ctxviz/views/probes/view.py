"""The view behind the Probes page, `ctxviz probe` and `ctxviz reproduce`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from ctxviz.models.sites import check_sublayers
from ctxviz.views.base import Command, CommandGroup, NavigationEntry, Result
from ctxviz.views.data_view import DataNeeded
from ctxviz.views.probes.both import BothProbes
from ctxviz.views.probes.experiment import Experiment
from ctxviz.views.probes.labels import LayerMix, LinearProbe
from ctxviz.views.probes.options import TASK_OPTIONS, WHOLE_SOURCE, Probe, ProbeOptions
from ctxviz.views.probes.paper import Paper
from ctxviz.views.probes.redundancy import Redundancy
from ctxviz.views.probes.senses import SenseProbe
from ctxviz.views.probes.task.probe import TaskProbe

_EXPERIMENTS: dict[Probe, Callable[[ProbeOptions], Experiment]] = {
    "wsd": SenseProbe,
    "pos": LinearProbe,
    "both": BothProbes,
    "mix": LayerMix,
    "redundancy": Redundancy,
    "paper": Paper,
    "task": TaskProbe,
}
_SCORED = {"train", "test", "site", "sublayer"}
_COMMANDS: dict[Probe, tuple[str, set[str]]] = {
    "wsd": ("Choose word senses by the nearest centroid, at every site.", {*_SCORED, "wordnet"}),
    "pos": ("Predict part of speech, or any column, with a linear probe at every site.", {*_SCORED, "label"}),
    "both": ("Both probes side by side.", {*_SCORED, "wordnet", "label", "label_train", "label_test"}),
    "mix": (
        "Learn ELMo's mix of layers with a linear probe, and run its ablation.",
        {"train", "test", "label"},
    ),
    "redundancy": (
        "Linear CKA and RSA of every two sites, in one model or two.",
        {"against", "site", "sublayer"},
    ),
    "task": (
        "Train a small BiLSTM with and without ELMo's mix of a frozen model's layers, and give the ELMo paper's "
        "figures. SOURCE has labels of words (CoNLL-U), spans (IOB tags), sentences (sentiment trees, or a table "
        "of text and label) or pairs of sentences (WiC, or a table with two columns of text).",
        {"train", "test", "label", *TASK_OPTIONS},
    ),
}
_OWN_OPTIONS = {"probe"}.union(*(options for _, options in _COMMANDS.values()))
_GROUP = CommandGroup("probe", "Measure what each site knows.")
_REPRODUCE = Command(
    "reproduce",
    "Compute Table 1 and both figures of the sub-layer paper on CPWS, beside the published values.",
    only=("data", "word", "model", "pooling", "precision"),
    preset={"data": "cpws", "probe": "paper"},
)


def _without(probe: Probe, options: set[str]) -> set[str]:
    """A task takes its whole source, so it has no flags that select uses."""
    return (_OWN_OPTIONS - options).union(WHOLE_SOURCE if probe == "task" else ())


@dataclass(frozen=True, kw_only=True)
class Probes(ProbeOptions):
    """Runs the probing experiment that `probe` names."""

    kind = "probes"
    page = "probes"
    navigation = NavigationEntry("Probes", 45, "What can be read from each layer: senses, grammar or any label?")
    commands = (
        *(
            Command(probe, help, _GROUP, without=_without(probe, options), preset={"probe": probe})
            for probe, (help, options) in _COMMANDS.items()
        ),
        _REPRODUCE,
    )
    recomputable = True

    def experiment(self) -> Experiment:
        return _EXPERIMENTS[self.probe](self)

    def run(self) -> Result:
        return self.experiment().result()

    def run_command(self, *, table_only: bool) -> Result:
        check_sublayers(self.sublayer, self.info.sites)
        experiment = self.experiment()
        if self.probe == "task" and not experiment.is_kept:
            print(experiment.forecast(), file=sys.stderr)
        return experiment.result()

    @property
    def data_needed(self) -> DataNeeded:
        return "source" if self.probe == "task" else "selection"
