"""The methods of Compare's sections."""

from collections.abc import Callable
from dataclasses import replace

from ctxviz.analysis.patching import CHECKED_HEADS
from ctxviz.models.info import ModelInfo
from ctxviz.models.sites import Site
from ctxviz.views.base import Result
from ctxviz.views.compare.band import PERCENTILES, own_sample
from ctxviz.views.compare.comparison import SURE, Comparison, uses_of_targets
from ctxviz.views.compare.options import Section
from ctxviz.views.compare.view import CompareCommandView, CompareView, TraceCommandView
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import credited, typed_sentences, uses_sentences
from ctxviz.views.methods.geometry import neighbours_methods
from ctxviz.views.methods.influence import hiding_sentences, influence_methods
from ctxviz.views.methods.models import chance_sentence, sites_in, space_sentence
from ctxviz.views.neighbours import about_its_targets
from ctxviz.views.sense_space import scorer_sites

SIMILARITIES = (
    "Following Vijayakumar et al. (2023), SubLayerSim is the cosine between two uses’ vectors at one site (a layer and "
    "a tensor), and WESim the cosine between a use’s vector at a site and its own embedding in layer 0."
)
PATCHING = (
    "We used activation patching (Vig et al., 2020): one sentence was run again with one tensor at its target replaced "
    "by the other sentence’s. With a and b the two targets’ vectors at the last layer’s output, the effect is "
    "(patched − a) · (b − a) / |b − a|², the share of the way from a to b."
)
SENSE_EFFECT = "The effect on sense is the same share in a sense space."


def compare_methods(view: CompareView, result: Result) -> Methods:
    if isinstance(view, TraceCommandView):
        view = view.traced()
    elif isinstance(view, CompareCommandView):
        view = view.with_arguments_as_sentences()
        if view.show == "verdict" and not view.sentence:
            return _pairs_of_a_dataset(view)
    if view.show == "neighbours":
        return neighbours_methods(about_its_targets(view.neighbours()), result)
    if view.show == "words" and view.explain:
        return influence_methods(view.influence(), result)
    comparison = Comparison(view)
    own = _SECTIONS[view.show](comparison, result)
    return replace(own, data=" ".join([typed_sentences(view, comparison.sentences), own.data]).strip())


def _pairs_of_a_dataset(view: CompareView) -> Methods:
    data = view.uses()
    pairs = "every two uses of a word" if data.pairs is None or data.pairs.empty else "the data’s own pairs"
    analysis = (f"We scored {pairs}.", chance_sentence(view))
    return Methods(sites={view.model: scorer_sites(view)}, data=uses_sentences(view, data), analysis=analysis)


def patched_sites(info: ModelInfo, *sublayers: str) -> list[Site]:
    return [*(site for site in info.sites if site.sublayer in sublayers), info.sites[-1]]


def _own(comparison: Comparison, sites: list[Site], *analysis: str, data: str = "", precision: str = "") -> Methods:
    return Methods(sites={comparison.view.model: sites}, data=data, analysis=analysis, precision=precision)


def _pair(comparison: Comparison) -> str:
    least_alike = len(comparison.names) > 1 and not comparison.view.pair
    return "{} and {}".format(*comparison.letters) + " (the pair least likely to have one sense)" * least_alike


def _similarity(comparison: Comparison, result: Result) -> Methods:
    view, own = comparison.view, own_sample(comparison.view)
    if own is None:
        among = "a fixed sample of ctxviz’s starter set (English sentences written and labelled by a language model)"
    else:
        among = f"a fixed sample of {len(own)} labelled uses of the word from {credited(own)}"
    return _own(
        comparison,
        comparison.info.sites,
        SIMILARITIES,
        "The curves of SubLayerSim are means over all pairs." * bool(comparison.chosen.sum() > 1),
        "The reference band spans the {}th to {}th percentile of the cosines of same-sense pairs that are written "
        "alike, in {}.".format(*PERCENTILES, among),
        chance_sentence(view),
        f"Two uses were called one sense at a chance of {SURE:.0%} or more, and two senses at {1 - SURE:.0%} or less.",
    )


def _patched(comparison: Comparison, result: Result, sublayers: tuple[str, ...], *how: str) -> Methods:
    one, other = comparison.letters
    on_sense = [SENSE_EFFECT, space_sentence(comparison.view)] if "sense_effect" in result.table else []
    pair = f"Sentence {one} was patched with sentence {other}."
    sites = patched_sites(comparison.info, *sublayers)
    return _own(comparison, sites, PATCHING, pair, *how, *on_sense, precision="exact")


def _sublayers(comparison: Comparison, result: Result) -> Methods:
    how = "Each layer’s attention and each layer’s feed-forward activation was patched alone."
    return _patched(comparison, result, ("attention", "activation"), how)


def _heads(comparison: Comparison, result: Result) -> Methods:
    how = f"Each of the {len(result.table)} heads, a slice of “attention”, was patched alone."
    if "exact" in result.table and (result.table["effect"].notna() & ~result.table["exact"]).any():
        how = (
            f"The effects of the {len(result.table)} heads, each a slice of “attention”, were estimated as gradient "
            f"times difference, and the {CHECKED_HEADS} largest in size were then patched exactly."
        )
    return _patched(comparison, result, ("attention",), how)


def _head(comparison: Comparison, result: Result) -> Methods:
    layer, head = result.table[["layer", "head"]].iloc[0]
    adds = (
        f"For head {head} of layer {layer} (both counted from 1) in sentences {_pair(comparison)}, we measured what "
        "each word adds to the target as the norm of its attention weight times its value vector after the head’s "
        "output projection, summed over the word’s pieces (Kobayashi et al., 2020)."
    )
    chosen = "It was the head with the largest effect under patching." * (not comparison.view.head)
    return _own(comparison, [Site(int(layer), "attention")], adds, chosen, precision="exact")


def _neurons(comparison: Comparison, result: Result) -> Methods:
    view, site = comparison.view, comparison.site_in_layer("activation")
    if (pool := uses_of_targets(view)) is None:
        searched = f"Examples were sought among the words of a random sample of sentences from {credited(view.source)}."
    else:
        searched = uses_sentences(view, pool, "Examples were sought among")
    ranked = (
        f"We ranked the feed-forward neurons of layer {site.layer} by the difference of their activations between "
        f"sentences {_pair(comparison)}, took the {result.table['neuron'].nunique()} at the two ends of that ranking, "
        "and listed for each the examples that activate it most."
    )
    return _own(comparison, [site], ranked, data=searched)


def _words(comparison: Comparison, result: Result) -> Methods:
    score = (
        f"For sentences {_pair(comparison)}, a word’s score at a site is (hidden − a) · (b − a) / |b − a|², the share "
        "of the way that the target’s vector a then moves toward the other sentence’s b; the figure shows the site "
        f"{comparison.site} (layer:tensor)."
    )
    in_space = ["The same share was measured in a sense space.", space_sentence(comparison.view)]
    extra = in_space if "sense_toward" in result.table else []
    return _own(comparison, comparison.info.sites, hiding_sentences(comparison.info, result), score, *extra)


def _lens(comparison: Comparison, result: Result) -> Methods:
    sites = sites_in(result.table)
    lens = (
        f"For sentences {_pair(comparison)}, the target’s vector in each layer was passed through the model’s final "
        "normalisation and its own language-model head (the logit lens; nostalgebraist, 2020)."
    )
    substitutes = "Substitutes are the likeliest words for the masked target. Forms of the target were left out."
    if comparison.info.left_to_right:
        lens += " The model reads left to right, so the target’s last piece was read, and gives the next word."
        substitutes = "Substitutes are the model’s likeliest other words after the text before the target."
    return _own(comparison, sites or comparison.info.sites[-1:], lens * bool(sites), substitutes, precision="exact")


def _paths(comparison: Comparison, result: Result) -> Methods:
    drawn = set(result.table["sublayer"])
    planes = (
        "Following Vijayakumar et al. (2023), one PCA for each tensor was fitted to the targets’ vectors in all layers "
        "and sentences together, and two targets were compared in each layer by their squared Euclidean distance in "
        "the plane of its first two components."
    )
    return _own(comparison, [site for site in comparison.info.sites if site.sublayer in drawn], planes)


_SECTIONS: dict[Section, Callable[[Comparison, Result], Methods]] = {
    "verdict": _similarity,
    "similarity": _similarity,
    "sublayers": _sublayers,
    "heads": _heads,
    "head": _head,
    "neurons": _neurons,
    "words": _words,
    "lens": _lens,
    "paths": _paths,
}
