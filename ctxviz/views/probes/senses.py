"""The word-sense probe: nearest sense centroid, with the first or the commonest sense as its baseline."""

from pathlib import Path

import pandas as pd

from ctxviz.analysis.probes.accuracy import uncertainty_table
from ctxviz.analysis.probes.centroids import nearest_sense
from ctxviz.analysis.probes.word_senses import (
    WITHOUT_DEVELOPMENT_SET,
    first_sense_key,
    has_sense_keys,
    score_senses,
    with_lemmas,
)
from ctxviz.data.dataset import Dataset
from ctxviz.data.wordnet import WordNet, find_wordnet
from ctxviz.figures.probes import ScorePanel, scores_figure
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.probes.experiment import Experiment, Tables
from ctxviz.views.probes.labelled_uses import labelled_uses, training_view
from ctxviz.views.probes.options import ProbeOptions
from ctxviz.views.probes.ranking import DIGITS, SiteRanking
from ctxviz.views.rare_senses import rare_senses_notes

CENTROID_BYTES = 3 * 2**30
FIRST_SENSE, COMMONEST_SENSE = "WordNet’s first sense", "the commonest sense"
ELMO_SCORE = 69.0


class SenseProbe(Experiment):
    """Word-sense disambiguation by the nearest sense centroid, at every site."""

    title = "Word senses"

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        given = self.given = labelled_uses(view, "sense")
        self.notes += given.notes
        if given.test is None:
            self.notes += rare_senses_notes(training_view(view))
        self.method = given.method
        self.caption = f"{view.model_in_caption()} · {given.method} · seed {view.seed}"
        keyed = has_sense_keys(given.train)
        uses = with_lemmas(given.train, keyed=keyed)
        if given.test is not None:
            test = with_lemmas(given.test, keyed=keyed, tested=True)
            uses = uses[uses["lemma"].isin(test["lemma"])]
            if not test["sense"].isin(uses["sense"]).any():
                raise CtxvizError(
                    f"{given.train.name} and {given.test.name} have no sense of any word in common. "
                    "Choose two datasets that share an inventory of senses."
                )
            uses = pd.concat([uses, test], ignore_index=True)
        if uses.groupby("lemma")["sense"].nunique().max() < 2:
            raise CtxvizError("No word here has two senses, so there is nothing to tell apart. Choose others.")
        self.data = Dataset(uses)
        self.first_senses = self._first_senses(keyed)

    def _first_senses(self, keyed: bool) -> dict[str, str]:
        if self.view.wordnet and access.shared_server():
            raise CtxvizError("A shared server opens no paths. Get WordNet on the Data page instead.")
        wordnet = WordNet(Path(self.view.wordnet)) if self.view.wordnet else find_wordnet() if keyed else None
        if wordnet is None or not keyed:
            if keyed or self.view.wordnet:
                cause = "WordNet is not at hand" if keyed else "These senses are not WordNet’s keys"
                self.notes.append(f"{cause}, so the commonest sense in training stands in for the first.")
            return {}
        return {lemma: key for lemma in self.data.uses["lemma"].unique() if (key := first_sense_key(wordnet, lemma))}

    def depends_on(self) -> tuple[object, ...]:
        return self.given.test_size, self.first_senses

    def measure(self) -> Tables:
        uses, sites = self.data.uses, self.view.sites
        most = CENTROID_BYTES // (4 * sum(self.view.info.widths[site] for site in sites))
        splits = self.given.splits(uses, uses["lemma"] + " " + uses["sense"], self.view.seed)
        guesses = nearest_sense(uses["lemma"], uses["sense"], splits, self.reader().batches, sites, most_centroids=most)
        scores, baseline = score_senses(uses, guesses, self.first_senses, sites)
        counts = {"unseen": [int(guesses.commonest.isna().sum())], "tested": [len(scores.tested)]}
        return {
            "scores": scores.table,
            "uncertainty": uncertainty_table(scores.hits, uses["sentence"].iloc[scores.tested]),
            "baseline": baseline,
            "counts": pd.DataFrame(counts),
        }

    @property
    def baseline_name(self) -> str:
        return FIRST_SENSE if self.first_senses else COMMONEST_SENSE

    def ranking(self, tables: Tables) -> SiteRanking:
        scores = tables["scores"].assign(baseline=tables["baseline"]["score"].iloc[0])
        return SiteRanking(scores, tables["uncertainty"], self.view.drawn(self.view.sites))

    def panel(self, ranking: SiteRanking, title: str = "Senses chosen correctly, %") -> ScorePanel:
        name = self.baseline_name.removeprefix("the ")
        return ScorePanel(title, ranking.table, name, ranking.best["baseline"], ranking.ringed)

    def present(self, tables: Tables) -> Result:
        ranking, baseline = self.ranking(tables), tables["baseline"].iloc[0]
        parts = ", ".join(f"{name} {score:.1f}" for name, score in baseline.drop("score").items())
        notes = [f"Baseline, {self.baseline_name}: {baseline['score']:.1f}%{f' ({parts})' if parts else ''}."]
        unseen, tested = tables["counts"].iloc[0]
        if unseen:
            fate = "take the first sense" if self.first_senses else "count as wrong"
            notes.append(f"The {unseen:,} of {tested:,} uses whose word never occurs in training {fate}.")
        against = f"against {baseline['score']:.1f}% for always taking {self.baseline_name}"
        finding = f"that works {ranking.place}, and is right for {ranking.score} of uses, {against}.{ranking.tie}"
        if not ranking.beats_baseline:
            finding = f"no site drawn clearly beats the baseline, with {ranking.score} right {against}."
        return Result(
            title=self.title,
            summary=f"Each use takes the sense whose mean vector is nearest: {finding}",
            table=ranking.table.round(DIGITS),
            shown=ranking.drawn,
            figure=scores_figure([self.panel(ranking)], self.view.drawn(self.view.sites)),
            notes=(*notes, *ranking.notes, *_against_elmo(ranking.best)),
        )


def _against_elmo(best: pd.Series) -> list[str]:
    if WITHOUT_DEVELOPMENT_SET not in best:
        return []
    return [
        f"Without SemEval-2007 the best site gets {best[WITHOUT_DEVELOPMENT_SET]:.1f}; on that part of the "
        "unified test sets, "
        f"Peters et al. (2018) report {ELMO_SCORE} for their biLM’s second layer."
    ]
