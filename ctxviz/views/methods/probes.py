"""The methods of the experiments on Probes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ctxviz.analysis.probes import linear, mix
from ctxviz.analysis.probes.splits import FOLDS
from ctxviz.models.sites import PAPER_SUBLAYERS
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.compare import SIMILARITIES
from ctxviz.views.methods.data import (
    counted_uses,
    credited,
    filter_sentence,
    from_python_sentence,
    labels_sentence,
    uses_sentences,
)
from ctxviz.views.methods.intervals import WILSON, ties_sentence
from ctxviz.views.methods.tasks import task_methods
from ctxviz.views.probes.both import BothProbes
from ctxviz.views.probes.experiment import Experiment
from ctxviz.views.probes.labelled_uses import LabelledUses
from ctxviz.views.probes.labels import MOST_USES, LayerMix, LinearProbe
from ctxviz.views.probes.options import ProbeOptions
from ctxviz.views.probes.paper import Paper
from ctxviz.views.probes.redundancy import Redundancy
from ctxviz.views.probes.senses import SenseProbe
from ctxviz.views.probes.task.probe import TaskProbe
from ctxviz.views.probes.view import Probes

_INTERVALS = (
    "The 95% intervals of accuracy come from a jackknife that leaves out each test sentence in turn, without training "
    f"again; we used {WILSON}."
)
_OF_SITES = f"{_INTERVALS} {ties_sentence('Sites')} The best site was chosen by its test score."


def probe_methods(view: Probes, result: Result) -> Methods:
    experiment = view.experiment()
    return _EXPERIMENTS[type(experiment)](experiment)


def _data(view: ProbeOptions, given: LabelledUses, opening: str = "The data were") -> str:
    train, test = given.train, given.test
    if test is None:
        folds = min(FOLDS, train.uses["sentence"].nunique())
        split = f"Scores are from {folds}-fold cross-validation, with all uses of a sentence in one fold."
        return f"{uses_sentences(view, train, opening)} {split}"
    if view.test in view.sources():
        learned, tested = credited(train), credited(test)
    else:
        learned = credited(replace(view, data=view.train or view.data).source)
        tested = f"the held-out part of it with {view.test}"
    sentences = [
        f"{opening} {counted_uses(train)} from {learned} for training, and {counted_uses(test)} from {tested} for "
        "testing.",
        from_python_sentence(view),
        filter_sentence(replace(view.selection, min_sense=0)),
        f"Training left out senses with fewer than {view.min_sense} training uses." * (view.min_sense > 1),
        labels_sentence(view.labels),
    ]
    if train.total:
        balanced = ", taken in turn from its senses" * view.balance
        sentences.append(
            f"The training uses come from a random sample of at most {view.limit:,} a word{balanced}, out of "
            f"{train.total:,} in all."
        )
    return " ".join(filter(None, sentences))


def _senses(probe: SenseProbe) -> Methods:
    baseline = "The baseline always takes the word’s commonest sense in training; an unseen word counts as wrong."
    if probe.first_senses:
        baseline = "The first sense in WordNet (Miller, 1995) is the baseline, and the answer for an unseen word."
    centroids = (
        "As in Peters et al. (2018), each sense was represented by the mean of its training vectors at a site, and a "
        "test use took the sense of its word whose mean has the highest cosine with it."
    )
    view = probe.view
    return Methods(
        sites={view.model: view.sites},
        data=_data(view, probe.given),
        analysis=(centroids, baseline),
        intervals=_OF_SITES,
    )


def _label_data(probe: LinearProbe | LayerMix, opening: str = "The data were") -> str:
    is_capped = max(len(probe.given.train), probe.given.test_size) >= MOST_USES
    capped = f" Of more than {MOST_USES:,} uses, a random sample of that many was taken." * is_capped
    return _data(probe.view, probe.given, opening) + capped


def _linear(probe: LinearProbe) -> Methods:
    regression = (
        f"After Peters et al. (2018), a linear probe predicted the column “{probe.column}” "
        f"({counted(int(probe.labels.max()) + 1, 'label')}) at each site: multinomial logistic regression on "
        f"standardised vectors (L2 penalty, C = {linear.INVERSE_PENALTY}, at most {linear.MOST_ITERATIONS} iterations, "
        "not tuned). Its baseline always takes the commonest training label, and its control is the same probe trained "
        "on shuffled labels."
    )
    view = probe.view
    return Methods(sites={view.model: view.sites}, data=_label_data(probe), analysis=(regression,), intervals=_OF_SITES)


def _both(probes: BothProbes) -> Methods:
    senses, labels = _senses(probes.senses), _linear(probes.labels)
    data = senses.data
    if labels.data != senses.data:
        of_senses = _data(probes.senses.view, probes.senses.given, "The sense probe’s data were")
        data = " ".join([of_senses, _label_data(probes.labels, "The linear probe’s data were")])
    return replace(senses, data=data, analysis=(*senses.analysis, *labels.analysis))


def _mix(probe: LayerMix) -> Methods:
    view, variants = probe.view, mix.variants(probe.view.info.sites)
    mixed = (
        "As in Peters et al. (2018), the standardised embedding and layer outputs were mixed as γ · Σ softmax(w)_j · "
        f"h_j, and w and γ were learned with a linear probe for the column “{probe.column}” (L2 penalty, "
        f"C = {linear.INVERSE_PENALTY}; Adam with learning rates falling linearly from {mix.LEARNING_RATE}, and for w "
        f"from {mix.MIX_LEARNING_RATE}; batches of up to {mix.BATCH}; {mix.EPOCHS} epochs and at least "
        f"{mix.FEWEST_STEPS} steps; not tuned), with λ‖w‖² added to the loss for "
        f"λ = {' and '.join(f'{penalty:g}' for penalty in mix.LAMBDAS)}. The same probe was trained on the static "
        "vector alone and on the last layer alone."
    )
    sites = [site for variant in variants for site in variant.sites]
    return Methods(sites={view.model: sites}, data=_label_data(probe), analysis=(mixed,), intervals=_INTERVALS)


def _redundancy(probe: Redundancy) -> Methods:
    view, data = probe.view, probe.view.uses()
    sample = f" A random {probe.size:,} of them were compared." * (probe.size < len(data))
    measures = (
        "Every two sites were compared by linear centred kernel alignment (CKA; Kornblith et al., 2019) of the uses’ "
        "vectors, and by representational similarity analysis (RSA; Kriegeskorte et al., 2008): Spearman’s ρ between "
        "the two sites’ cosines of all pairs of uses."
    )
    sites = {view.model: view.sites} | ({} if probe.within else {view.against: probe.other_sites})
    return Methods(sites=sites, data=uses_sentences(view, data) + sample, analysis=(measures,))


def _paper(probe: Paper) -> Methods:
    view, data = probe.view, probe.view.uses()
    assert data.pairs is not None
    means = (
        f"Both were averaged over the data’s own {counted(len(data.pairs), 'pair')} and then over the layers, as were "
        "the squared distances between a pair’s uses after PCA to two dimensions, fitted once to both uses’ layers "
        "together and once to each use’s alone. SubLayerSim of the word before the target was the control."
    )
    sites = [site for site in view.info.sites if site.sublayer in (*PAPER_SUBLAYERS, "embedding")]
    return Methods(sites={view.model: sites}, data=uses_sentences(view, data), analysis=(SIMILARITIES, means))


_EXPERIMENTS: dict[type[Experiment], Callable[[Any], Methods]] = {
    SenseProbe: _senses,
    LinearProbe: _linear,
    BothProbes: _both,
    LayerMix: _mix,
    Redundancy: _redundancy,
    Paper: _paper,
    TaskProbe: task_methods,
}
