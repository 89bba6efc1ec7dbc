"""The methods of the sections of Curves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ctxviz.analysis.heads import HELD_OUT_HEADS, halves
from ctxviz.analysis.pairs import MOST_PAIRS_A_WORD, Pairs
from ctxviz.analysis.patching_sample import trace_sample
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.curves.baseline import CONTEXT_WORDS
from ctxviz.views.curves.model_curves import ModelCurves, contextual, curves_by_model
from ctxviz.views.curves.options import CurvesOptions, Section
from ctxviz.views.curves.summary import MOST_PAIRS_FOR_PCA
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.compare import PATCHING, SENSE_EFFECT, SIMILARITIES, patched_sites
from ctxviz.views.methods.data import senses_sentence, uses_sentences
from ctxviz.views.methods.intervals import STUDENT, WILSON, jackknife_rule, jackknife_sentences, ties_sentence
from ctxviz.views.methods.models import normalise_sentence, space_sentence

_AUC = "the AUC"
_NAMES = {
    "sublayersim": "SubLayerSim",
    "sublayersim_same": "same-sense pairs",
    "sublayersim_cross": "cross-sense pairs",
    "wesim": "WESim",
    "auc": _AUC,
    "spearman": "Spearman’s ρ",
    "step": "the step",
}
_DEFINITIONS = {
    "sublayersim": SIMILARITIES,
    "wesim": SIMILARITIES,
    "sublayersim_same": "We took the mean cosine between two uses’ vectors at each site (a layer and a tensor), for "
    "same-sense and for cross-sense pairs apart.",
    "auc": "Sense separation is the AUC: the probability that a same-sense pair has a higher cosine than a cross-sense "
    "pair, with ties counting half.",
    "spearman": "Agreement with people is Spearman’s ρ between the cosines and the ratings of the rated pairs.",
    "step": "A step is 1 − the cosine between a use’s vectors at two consecutive points of the residual stream.",
}
# The sections that are not listed show the measure that the view names.
_MEASURES: dict[Section, tuple[str, ...]] = {
    "overview": ("sublayersim", "wesim", "auc"),
    "senses": ("sublayersim_same", "sublayersim_cross", "auc"),
    "summary": ("sublayersim", "wesim", "auc"),
    "steps": ("step",),
    "ratings": ("spearman",),
    "baseline": ("sublayersim",),
}
_WITH_TIES = ("overview", "senses", "summary", "steps", "ratings")
_WITHOUT_STATIC_MODELS = ("summary", "words", "position", "length")
_GROUPS = "and the measure was taken within each group, over the pairs that lie wholly in it."
_PROCEDURES: dict[Section, str] = {
    "summary": "Each measure was averaged over the layers. The squared distance between two uses was taken in the "
    f"plane of a PCA fitted to both uses’ vectors in all layers, over at most {MOST_PAIRS_FOR_PCA} random pairs.",
    "words": "The measure is reported for each word apart.",
    "position": f"Uses were grouped by the third of the sentence in which the target stands, {_GROUPS}",
    "length": f"Uses were grouped by the terciles of their sentences’ lengths in words, {_GROUPS}",
}


def curves_methods(view: CurvesOptions, result: Result) -> Methods:
    return {"heads": _heads, "patching": _patching}.get(view.show, _similarities)(view, result)


def _similarities(view: CurvesOptions, result: Result) -> Methods:
    models = curves_by_model(view)
    models = contextual(models) if view.show in _WITHOUT_STATIC_MODELS else models
    first = models[0]
    measures = [name for name in _MEASURES.get(view.show, (view.measure,)) if first.has(name)]
    return Methods(
        sites={model.view.model: model.info.sites for model in models},
        data=uses_sentences(view, first.data),
        analysis=(
            normalise_sentence(view.normalise) * (view.show != "steps"),  # a step is between the vectors as they are
            senses_sentence(first.data) * ("auc" in measures),
            *dict.fromkeys(_DEFINITIONS.get(name, "") for name in measures),
            *_averaging(view, first, measures),
            _baseline(first) if view.show == "baseline" else _PROCEDURES.get(view.show, ""),
        ),
        intervals=_intervals(view, first, measures),
    )


def _averaging(view: CurvesOptions, model: ModelCurves, measures: Sequence[str]) -> list[str]:
    of_one_use = [_NAMES[name] for name in measures if name in ("wesim", "step")]
    by_pairs = _pairs_sentence(view, model.data, model.pairs, averaged=view.show != "words")
    if not of_one_use:
        return [by_pairs]
    if model.pairs.own:
        return [by_pairs, f"For {of_one_use[0]}, a pair has the mean of its two uses."]
    several = model.data.uses["word"].nunique() > 1 and view.show != "words"
    by_uses = f"We averaged {of_one_use[0]} over a word’s uses{', and then over the words' * several}."
    return [by_pairs * (len(measures) > 1), by_uses]


def _pairs_sentence(view: CurvesOptions, data: Dataset, pairs: Pairs, *, averaged: bool = True) -> str:
    alike = " that are written alike" * view.same_form
    unknown = int(np.isnan(pairs.same).sum())
    partly = f" The {unknown:,} of unknown sense count as neither same-sense nor cross-sense." * (unknown < len(pairs))
    partly *= unknown > 0
    if pairs.own:
        return f"Pairs were the data’s own {counted(len(pairs), 'pair')}{alike}, each weighing the same.{partly}"
    sizes = pd.Series(data.uses["word"].to_numpy()[pairs.first]).value_counts()
    sample = f", a random sample of at most {MOST_PAIRS_A_WORD:,} a word" * int(sizes.max() >= MOST_PAIRS_A_WORD)
    mean = "; each measure was taken for each word that allows it, and averaged" * (averaged and len(sizes) > 1)
    return f"Pairs were every two uses of a word{alike} ({counted(len(pairs), 'pair')}{sample}){mean}.{partly}"


def _baseline(model: ModelCurves) -> str:
    among = "of the data" if model.has("baseline") else f"(at most {CONTEXT_WORDS}, one drawn from each sentence)"
    return (
        f"After Ethayarajh (2019), the baseline is the mean cosine between uses of different words {among}, and the "
        "adjusted similarity is SubLayerSim less the baseline, which its intervals take as known."
    )


def _intervals(view: CurvesOptions, model: ModelCurves, measures: Sequence[str]) -> str:
    if view.show == "words":
        return ""
    if view.show in ("position", "length"):
        return jackknife_rule("within each group", WILSON if view.measure == "auc" else STUDENT)
    estimates = {_NAMES[name]: model.estimate(name) for name in measures}
    ties = ties_sentence("Sites") * (view.show in _WITH_TIES)
    return f"{jackknife_sentences(estimates, proportions=[_AUC])} {ties}".strip()


def _heads(view: CurvesOptions, result: Result) -> Methods:
    models = [model for model in curves_by_model(view) if model.info.heads]
    # The same pairs leave out the same words or uses, whichever vectors they are measured on.
    data, pairs, auc = models[0].data, models[0].pairs, models[0].estimate("auc")
    held_out = (
        f"The {HELD_OUT_HEADS} best heads were picked on a random half of the {halves(data.uses, pairs, view.seed)[0]} "
        "and scored on the other half, beside their layer’s whole attention."
    )
    return Methods(
        sites={each.view.model: [site for site in each.info.sites if site.sublayer == "attention"] for each in models},
        data=uses_sentences(view, data),
        analysis=(
            normalise_sentence(view.normalise),
            senses_sentence(data),
            "A head’s vector is its slice of “attention”; heads are numbered from 1.",
            _DEFINITIONS["auc"],
            _pairs_sentence(view, data, pairs),
            held_out * bool(result.table["rank"].notna().any()),
        ),
        intervals=f"{jackknife_sentences({_AUC: auc}, proportions=[_AUC])} {ties_sentence('Heads')}",
    )


def _patching(view: CurvesOptions, result: Result) -> Methods:
    data, request = view.uses(), ExtractionRequest.checked(view.model, None, view.pooling)
    traced = trace_sample(request, data, view.pairs, view.seed, find_space(view.info, view.pooling))
    cross, same = (int((traced.pairs.same == kind).sum()) for kind in (0, 1))
    control = f", and as a control {counted(same, 'same-sense pair')}" * bool(same)
    sample = (
        f"We patched a random sample of {counted(cross, 'cross-sense pair')} of uses that are written alike{control}, "
        "with each layer’s attention and each layer’s feed-forward activation alone, and averaged over the pairs."
    )
    heads = (
        "Heads were ranked by a gradient estimate of their effect on one half of the cross-sense pairs, and the best "
        f"{traced.group_size} were patched together, exactly, on the other half, and the reverse; as many random heads "
        "were the control."
    )
    on_sense = [SENSE_EFFECT, space_sentence(view)] if "sense_effect" in result.table else []
    return Methods(
        sites={view.model: patched_sites(view.info, "attention", "activation")},
        data=uses_sentences(view, data),
        analysis=(senses_sentence(data), PATCHING, sample, heads, *on_sense),
        intervals=f"{jackknife_rule('within each kind of pair', STUDENT)} {ties_sentence('Parts')}",
        precision="exact",
    )
