"""The view behind the Probes page, `ctxviz probe` and `ctxviz reproduce`."""

from collections.abc import Callable
from dataclasses import dataclass

from ctxviz.views.base import Result
from ctxviz.views.probes.both import BothProbes
from ctxviz.views.probes.experiment import Experiment
from ctxviz.views.probes.labels import LayerMix, LinearProbe
from ctxviz.views.probes.options import Probe, ProbeOptions
from ctxviz.views.probes.paper import Paper
from ctxviz.views.probes.redundancy import Redundancy
from ctxviz.views.probes.senses import SenseProbe

_EXPERIMENTS: dict[Probe, Callable[[ProbeOptions], Experiment]] = {
    "wsd": SenseProbe,
    "pos": LinearProbe,
    "both": BothProbes,
    "mix": LayerMix,
    "redundancy": Redundancy,
    "paper": Paper,
}


@dataclass(frozen=True, kw_only=True)
class Probes(ProbeOptions):
    kind = "probes"
    page = "probes"

    def experiment(self) -> Experiment:
        return _EXPERIMENTS[self.probe](self)

    def run(self) -> Result:
        return self.experiment().result()
