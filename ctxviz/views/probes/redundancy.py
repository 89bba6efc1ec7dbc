"""Redundancy between sites, within a model or between two."""

import numpy as np
import pandas as pd

from ctxviz.analysis.probes.redundancy import FEWEST_USES, MOST_USES, Signatures, redundancy, signatures
from ctxviz.data.dataset import Dataset
from ctxviz.figures.redundancy import redundancy_figure
from ctxviz.models.info import describe
from ctxviz.models.sites import Site, in_words, sites_along
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.probes.experiment import SPAN, Experiment, Tables
from ctxviz.views.probes.labelled_uses import sampled
from ctxviz.views.probes.options import ProbeOptions

_MANY_USES = 100


class Redundancy(Experiment):
    """Linear CKA and RSA of every two sites."""

    title = "Which places in the model hold the same (redundancy)"

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        self.other = describe(view.against or view.model)
        self.within = self.other.revision == view.info.revision
        self.other_sites = view.sites if self.within else self.other.sites
        data = sampled(view.uses(), MOST_USES, view.seed, self.notes)
        if len(data) < FEWEST_USES:
            raise CtxvizError(f"Comparing sites takes at least {FEWEST_USES} uses. Choose more words or uses.")
        self.data = Dataset(data.uses.filter(SPAN))
        self.caption = ("" if self.within else f"{self.other.name} against ") + view.caption(data)

    def depends_on(self) -> tuple[object, ...]:
        return (self.other.revision,)

    def measure(self) -> Tables:
        first = self._signatures(self.view.model, self.view.sites)
        second = first if self.within else self._signatures(self.view.against, self.other_sites)
        return {"pairs": redundancy(first, second)}

    def _signatures(self, model: str, sites: list[Site]) -> Signatures:
        return signatures(self.reader(sites, model).arrays(), len(sites))

    def present(self, tables: Tables) -> Result:
        table = tables["pairs"]
        down, across = self._drawn(self.view.sites), self._drawn(self.other_sites)
        shown = table[_among(table, "1", down) & _among(table, "2", across)]
        names = ("", "") if self.within else (self.view.info.name, self.other.name)
        notes = [
            "The first measure (CKA) follows the directions in which the uses spread most; the second (RSA) ranks all "
            "pairs of uses by likeness."
        ]
        if len(self.data) < _MANY_USES:
            notes.append(f"With only {len(self.data)} uses, even unrelated sites get a high CKA.")
        if table["cka"].isna().any():
            notes.append("A site at which every use has the same vector is left blank.")
        if self.data.uses["word"].nunique() > 1:
            notes.append("With several words, much of the agreement is on which word is which.")
        return Result(
            title=self.title,
            summary=f"Bright where two sites find the same uses alike{self._finding(shown.dropna())}.",
            table=table,
            figure=redundancy_figure(table, down, across, names),
            notes=tuple(notes),
        )

    def _drawn(self, sites: list[Site]) -> list[Site]:
        """Grouped by sub-layer; the embedding goes before the outputs, whose stream it begins."""
        groups = (sites_along(sites, sublayer) for sublayer in self.view.drawn(sites))
        return list(dict.fromkeys(site for group in groups for site in group))

    def _finding(self, shown: pd.DataFrame) -> str:
        if not self.within and len(shown):
            top = shown[shown["layer1"] == shown["layer1"].max()]
            top = top[top["sublayer1"] == top["sublayer1"].iloc[-1]]
            best = top.loc[top["cka"].idxmax()]
            return (
                f": {in_words(Site(best['layer1'], best['sublayer1']))} in {self.view.info.name} is most like "
                f"{in_words(Site(best['layer2'], best['sublayer2']))} in {self.other.name} (CKA {best['cka']:.2f})"
            )
        steps = shown[(shown["sublayer1"] == shown["sublayer2"]) & (shown["layer1"] + 1 == shown["layer2"])]
        means = steps.groupby("sublayer1", sort=False)["cka"].mean()
        listed = ", ".join(f"{value:.2f} for {sublayer}" for sublayer, value in means.items())
        return f": from one layer to the next, the mean agreement (CKA) is {listed}" if listed else ""


def _among(table: pd.DataFrame, side: str, sites: list[Site]) -> np.ndarray:
    return pd.MultiIndex.from_frame(table[[f"layer{side}", f"sublayer{side}"]]).isin(sites)
