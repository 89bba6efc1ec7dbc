"""The methods of influence."""

from ctxviz.models.info import ModelInfo
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.influence import MOST_WORDS, Influence
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import typed_sentences, uses_sentences
from ctxviz.views.methods.models import sites_in


def hiding_sentences(info: ModelInfo, result: Result) -> str:
    is_cut = result.table.groupby("id")["start"].nunique().max() >= MOST_WORDS
    nearest = f", up to the {MOST_WORDS} nearest the target," * int(is_cut)
    return f"Each context word{nearest} was hidden in turn and the sentence run again. {info.hiding}"


def influence_methods(view: Influence, result: Result) -> Methods:
    view, count = view.with_argument_as_sentence(), result.table["id"].nunique()
    data = typed_sentences(view, view.sentence) if view.sentence else uses_sentences(view, view.uses())
    explained = f"The table covers {counted(count, 'use')}, and the figure the first." * (count > 1)
    if view.explain:
        explained = f"Only {'sentence' if view.sentence else 'the use'} {view.explain} was analysed."
    score = "A word’s influence at a site is 1 − the cosine between the target’s vectors with and without it."
    analysis = (explained, hiding_sentences(view.info, result), score)
    return Methods(sites={view.model: sites_in(result.table)}, data=data, analysis=analysis)
