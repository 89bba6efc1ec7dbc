"""A probe's best sites among those that are drawn, and the table and words that report them."""

from collections.abc import Sequence

import pandas as pd

from ctxviz.analysis.probes.accuracy import beats_baseline, tied_rows
from ctxviz.figures.probes import drawn_rows
from ctxviz.models.sites import Site
from ctxviz.views.site_wording import sites_in_words

DIGITS = 3  # of a percentage in a table
TIES_NOTE = "Ringed sites cannot be told from the best. Ties and 95% intervals come from resampling the test sentences."


class SiteRanking:
    """The best drawn site of a probe and its ties, from its `scores` (a row a site) and their `uncertainty_table`."""

    def __init__(self, scores: pd.DataFrame, uncertainty: pd.DataFrame, sublayers: Sequence[str]) -> None:
        everywhere = tied_rows(uncertainty, range(len(scores)))
        self.table = scores.join(uncertainty[["score_low", "score_high"]]).assign(tied=everywhere)
        rows = drawn_rows(scores, sublayers)
        self.drawn = self.table.iloc[rows].assign(tied=tied_rows(uncertainty, rows))
        self.best = self.drawn.iloc[self.drawn["score"].argmax()]
        self.beats_baseline = beats_baseline(uncertainty, rows) and self._beats_control()
        self.tied = [Site(*site) for site in self.drawn.loc[self.drawn["tied"], ["layer", "sublayer"]].to_numpy()]
        self._has_best = len(self.tied) < len(self.drawn)

    def _beats_control(self) -> bool:
        """Where the test set has other shares of the labels than training had, mere guessing beats the baseline."""
        if "control" not in self.drawn or self.drawn["control"].mean() <= self.best["baseline"]:
            return True
        return bool(self.best["score_low"] > self.drawn["control"].max())

    @property
    def ringed(self) -> list[Site]:
        """The sites that the figure marks with a ring: those tied for best, or none if the baseline is not beaten."""
        return self.tied if self.beats_baseline else []

    @property
    def place(self) -> str:
        """Follows a verb. A site is called the best only if another is clearly worse."""
        if self._has_best or len(self.drawn) == 1:
            return f"{'best ' * self._has_best}at {sites_in_words(self.tied)}"
        return "with no site drawn clearly ahead"

    @property
    def score(self) -> str:
        return f"{'up to ' * (len(self.tied) > 1)}{self.best['score']:.1f}%"

    @property
    def tie(self) -> str:
        """A sentence to follow one that names `place`."""
        return " The data cannot tell the best sites apart." if self._has_best and len(self.tied) > 1 else ""

    @property
    def notes(self) -> tuple[str, ...]:
        return (TIES_NOTE,) if self.ringed else ()
