"""A measured task's scores, with what its intervals allow to be said of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ctxviz.analysis.tasks.outcomes import TRIVIAL
from ctxviz.analysis.tasks.uncertainty import ScoreEstimate
from ctxviz.views.site_wording import listed

DIGITS = 2
ON_INTERVALS = (
    "Intervals are 95%, over both the seeds and the test sentences; the sentence above allows for making several "
    "comparisons. The trivial guess is the commonest label, or each word’s commonest if that does better."
)
ON_MODELS = (
    "The baseline is a small BiLSTM over each word’s spelling and its vector before any context. The mix adds γ times "
    "a learned weighted sum of the frozen model’s layers."
)


@dataclass(frozen=True)
class TaskScores:
    """The tables of `analysis.tasks.outcomes.summarise`. Where `examples` is 0, all training examples are meant."""

    name: str
    metric: str
    scores: pd.DataFrame
    differences: pd.DataFrame
    weights: pd.DataFrame

    @cached_property
    def _scores(self) -> dict[tuple[str, int], tuple[float, float, float]]:
        return {row[:2]: row[2:] for row in self.scores.itertuples(index=False)}

    @cached_property
    def _differences(self) -> dict[tuple[str, int, str, int], ScoreEstimate]:
        return {row[:4]: ScoreEstimate(*row[4:]) for row in self.differences.itertuples(index=False)}

    @cached_property
    def sizes(self) -> list[int]:
        """The numbers of training examples, ascending."""
        return sorted(set(self.scores["examples"].tolist()))

    def score(self, variant: str, examples: int = 0) -> tuple[float, float, float]:
        """With the ends of its interval."""
        return self._scores[variant, examples or self.sizes[-1]]

    def difference(self, variant: str, against: str, examples: int = 0, *, against_all: bool = False) -> ScoreEstimate:
        examples = examples or self.sizes[-1]
        return self._differences[variant, examples, against, self.sizes[-1] if against_all else examples]

    def beats_trivial(self, variant: str, comparisons: int, examples: int = 0) -> bool:
        """If no model does, there is nothing to say about which is better."""
        return self.difference(variant, TRIVIAL, examples).sign(comparisons) > 0

    def row(self, variant: str, against: str, examples: int = 0) -> dict[str, object]:
        """For a result's table: a variant's score, and its change from another variant's."""
        row: dict[str, object] = {"source": "measured", "task": self.name, "metric": self.metric, "variant": variant}
        row["examples"] = examples or self.sizes[-1]
        row |= dict(zip(("score", "score_low", "score_high"), self.score(variant, examples), strict=True))
        if variant != against:
            change = self.difference(variant, against, examples)
            low, high = change.interval()
            row |= {"against": against, "change": change.mean, "change_low": low, "change_high": high}
        return row


def score_table(rows: Iterable[Mapping[str, object]]) -> pd.DataFrame:
    columns = "source task metric variant examples score score_low score_high against change change_low change_high"
    return pd.DataFrame(list(rows), columns=columns.split()).astype({"examples": "Int64"})


def by_task(findings: Mapping[str, str]) -> str:
    """A sentence for each finding, with the tasks that share it."""
    tasks: dict[str, list[str]] = {}
    for name, finding in findings.items():
        tasks.setdefault(finding, []).append(name)
    return " ".join(f"On {listed(names)}, {finding}." for finding, names in tasks.items())
