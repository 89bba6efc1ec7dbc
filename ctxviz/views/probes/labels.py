"""Probes for part of speech or any other column: a linear probe at each site, and ELMo's layer mix."""

import numpy as np
import pandas as pd

from ctxviz.analysis.probes.accuracy import ProbeScores, beats_baseline, tied_rows, uncertainty_table
from ctxviz.analysis.probes.linear import linear_probe
from ctxviz.analysis.probes.mix import ablation, variants
from ctxviz.analysis.probes.splits import Split
from ctxviz.data.dataset import USE_COLUMNS, Dataset
from ctxviz.figures.probes import ScorePanel, mix_figure, scores_figure
from ctxviz.models.sites import Site, in_words
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import Result
from ctxviz.views.probes.experiment import SPAN, Experiment, Tables
from ctxviz.views.probes.labelled_uses import labelled_uses, sampled, training_uses
from ctxviz.views.probes.options import ProbeOptions
from ctxviz.views.probes.ranking import DIGITS, SiteRanking

MOST_USES = 50_000  # to learn from, and to score: one site of them all must fit in memory
MOST_LABELS = 200
_LEANS = 1.1  # times the next layer's weight
PARTS_OF_SPEECH = ("upos", "pos")
_NON_LABEL_COLUMNS = [name for name in USE_COLUMNS if name != "word"]


def label_columns(data: Dataset) -> list[str]:
    """The columns that a probe could predict, the default first."""
    counts = data.uses.drop(columns=_NON_LABEL_COLUMNS).nunique()
    usable = list(counts.index[counts.between(2, MOST_LABELS)])
    return list(dict.fromkeys([*(name for name in (*PARTS_OF_SPEECH, "sense") if name in usable), *usable]))


class _LabelProbe(Experiment):
    """An experiment that predicts one column of the uses."""

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        self.column = _column(training_uses(view), view.label)
        self.subject = "part of speech" if self.column in PARTS_OF_SPEECH else self.column
        given = labelled_uses(view, self.column)
        self.notes += given.notes
        test = None if given.test is None else sampled(given.test, MOST_USES, view.seed, self.notes)
        given = given._replace(train=sampled(given.train, MOST_USES, view.seed, self.notes), test=test)
        self.method = given.method
        self.caption = f"{view.model_in_caption()} · {self.column} · {given.method} · seed {view.seed}"
        parts = [part.uses for part in (given.train, given.test) if part is not None]
        uses = pd.concat([part.filter(SPAN).assign(label=part[self.column].astype(str)) for part in parts])
        self.data = Dataset(uses.reset_index(drop=True))
        self.labels = pd.factorize(uses["label"], sort=True)[0]
        self.given = given
        if test is not None and not np.isin(self.labels[-len(test) :], self.labels[: -len(test)]).any():
            raise CtxvizError(
                f"{given.train.name} and {test.name} have no {self.column} in common. "
                "Choose two datasets that use the same labels."
            )

    def depends_on(self) -> tuple[object, ...]:
        return (self.given.test_size,)

    def splits(self) -> list[Split]:
        return self.given.splits(self.data.uses, self.labels, self.view.seed)

    def uncertainty(self, scores: ProbeScores) -> pd.DataFrame:
        return uncertainty_table(scores.hits, self.data.uses["sentence"].iloc[scores.tested])


class LinearProbe(_LabelProbe):
    """Logistic regression at every site, beside the majority baseline and a shuffled-label control."""

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        self.title = "Part of speech" if self.column in PARTS_OF_SPEECH else f"A linear probe for {self.column}"

    def measure(self) -> Tables:
        arrays, sites = self.reader().arrays(), len(self.view.sites)
        scores = linear_probe(arrays, sites, self.labels, self.splits(), self.view.seed)
        return {"scores": scores.table, "uncertainty": self.uncertainty(scores)}

    def ranking(self, tables: Tables) -> SiteRanking:
        return SiteRanking(tables["scores"], tables["uncertainty"], self.view.drawn(self.view.sites))

    def panel(self, ranking: SiteRanking, title: str = "Accuracy, %") -> ScorePanel:
        return ScorePanel(title, ranking.table, "majority baseline", ranking.best["baseline"], ranking.ringed)

    def controls(self, scores: pd.DataFrame) -> str:
        return (
            f"Always answering with the commonest of the {self.labels.max() + 1} labels gets "
            f"{scores['baseline'].iloc[0]:.1f}%; the same probe trained on shuffled labels gets "
            f"{scores['control'].min():.1f}% to {scores['control'].max():.1f}%."
        )

    def present(self, tables: Tables) -> Result:
        ranking = self.ranking(tables)
        return Result(
            title=self.title,
            summary=linear_summary(ranking, self.subject),
            table=ranking.table.round(DIGITS),
            shown=ranking.drawn,
            figure=scores_figure([self.panel(ranking)], self.view.drawn(self.view.sites)),
            notes=(self.controls(ranking.table), *ranking.notes),
        )


def linear_summary(ranking: SiteRanking, subject: str) -> str:
    last = ranking.drawn.iloc[-1]
    if not ranking.beats_baseline:
        return (
            f"At no site drawn does a linear probe clearly beat guessing: {ranking.score} correct, against "
            f"{last['baseline']:.1f}% for the commonest {subject} and {ranking.drawn['control'].max():.1f}% after "
            "learning from shuffled labels."
        )
    ending = "" if last["tied"] else f", and {last['score']:.1f}% at {in_words(Site(last['layer'], last['sublayer']))}"
    return (
        f"A simple classifier (linear probe) reads the {subject} {ranking.place}: "
        f"{ranking.score} correct{ending}.{ranking.tie}"
    )


class LayerMix(_LabelProbe):
    """A learned mix of all layers, against the last layer alone and the static vector."""

    title = "ELMo’s layer mix"

    def __init__(self, view: ProbeOptions) -> None:
        layers = variants(view.info.sites)[-1].sites
        if view.info.is_static or len({view.info.widths[site] for site in layers}) > 1:
            raise CtxvizError(f"{view.info.name} has no layers of one width to mix. Choose a contextual model.")
        super().__init__(view)

    def measure(self) -> Tables:
        offered = self.view.info.sites
        needed = {site for variant in variants(offered) for site in variant.sites}
        arrays = self.reader([site for site in offered if site in needed]).arrays()
        vectors = {site: _as_float16(array) for site, array in arrays}
        scores = ablation(vectors, self.labels, self.splits(), self.view.seed)
        return {"mix": scores.table, "uncertainty": self.uncertainty(scores)}

    def present(self, tables: Tables) -> Result:
        table, uncertainty = tables["mix"], tables["uncertainty"]
        summary = mix_summary(table, uncertainty, self.subject)
        bounds = uncertainty.loc[pd.factorize(table["variant"])[0], ["score_low", "score_high"]]
        table = table.join(bounds.reset_index(drop=True))
        return Result(
            title=self.title,
            summary=summary,
            table=table.round(dict.fromkeys(("score", "score_low", "score_high", "baseline"), DIGITS)),
            figure=mix_figure(table),
            notes=(
                "The mix is γ times the softmax-weighted sum of the standardised layers, learned with a linear probe. "
                "λ pulls the weights towards the plain average.",
            ),
        )


def mix_summary(table: pd.DataFrame, uncertainty: pd.DataFrame, subject: str) -> str:
    """From `ablation`'s table, and the `uncertainty_table` of its variants and its baseline."""
    static, last, _, mix = (rows for _, rows in table.groupby("variant", sort=False))
    found = f"A learned mix of all layers (λ = 0.001) gets the {subject} right for {mix['score'].iloc[0]:.1f}% of uses"
    baseline = f"{mix['baseline'].iloc[0]:.1f}%"
    if not beats_baseline(uncertainty, [3]):
        return f"{found}, not clearly more than always giving the commonest label ({baseline})."
    second, first = mix.nlargest(2, "weight").iloc[::-1].to_dict("records")
    leans = f"most on layer {first['layer']}" if first["weight"] >= _LEANS * second["weight"] else "on no one layer"
    tie = " The data cannot tell the mix from the last layer." if tied_rows(uncertainty, [1, 3]).all() else ""
    return (
        f"{found} and leans {leans}; the last layer alone gets {last['score'].iloc[0]:.1f}%, the static vector "
        f"{static['score'].iloc[0]:.1f}%, and the commonest label {baseline}.{tie}"
    )


def _as_float16(vectors: np.ndarray) -> np.ndarray:
    """Centres and scales each dimension to fit float16, which halves the memory. The probe standardises anyway."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    return (centred / np.abs(centred).max(axis=0).clip(min=1)).astype(np.float16)


def _column(data: Dataset, asked: str) -> str:
    usable = label_columns(data)
    if asked in usable or (usable and not asked):
        return asked or usable[0]
    remedy = suggest(asked, usable) if usable else "Choose more words, or data with a column of labels."
    if not asked:
        raise CtxvizError(f"No column of {data.name} has labels that differ between these uses. {remedy}")
    if asked not in data.uses or asked in _NON_LABEL_COLUMNS:
        raise CtxvizError(f"{data.name} has no column of labels called {asked!r}. {remedy}")
    raise CtxvizError(
        f"The column {asked!r} has {data.uses[asked].nunique():,} different values here, and a probe needs "
        f"2 to {MOST_LABELS} labels. {remedy}"
    )
