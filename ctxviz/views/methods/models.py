"""Sentences on a model: its revision, the tensors that were read, the pooling, the precision and its sense space."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from ctxviz.analysis.senses.space_files import find_space
from ctxviz.analysis.senses.verdict import REFERENCE_USES_A_WORD
from ctxviz.models.architectures import ARCHITECTURES, HookPoint
from ctxviz.models.info import describe, find
from ctxviz.models.locate import ModelLocation, hub_id
from ctxviz.models.sites import Site
from ctxviz.views.data_view import ModelView
from ctxviz.views.sense_space import scorer_sites
from ctxviz.views.site_wording import layers_in_words, listed

# By how the Hugging Face id begins. A model that was trained further by others has other authors.
_PAPERS = {
    "google-bert/": "Devlin et al., 2019",
    "distilbert/distilbert-base": "Sanh et al., 2019",
    "FacebookAI/roberta": "Liu et al., 2019",
    "FacebookAI/xlm-roberta": "Conneau et al., 2020",
    "openai-community/gpt2": "Radford et al., 2019",
    "google-t5/": "Raffel et al., 2020",
}
_TRANSFORMER_TENSORS = {
    "token": "the row of the input embedding table",
    "embedding": "the input of the first block",
    "attention": "the attention heads’ concatenated outputs before the output projection",
    "residual": "the residual stream after attention",
    "activation": "the feed-forward hidden layer after its non-linearity",
    "output": "the block’s output",
}
_ELMO_TENSORS = {
    "embedding": "the character network’s vector, repeated for the two directions",
    "forward": "the forward LSTM’s output",
    "backward": "the backward LSTM’s output",
    "output": "both directions concatenated",
}
_POOLING = {
    "mean": "the mean of its pieces’ vectors",
    "first": "the vector of its first piece",
    "last": "the vector of its last piece",
}
_PRECISION = {
    "exact": "in 32-bit floating point",
    "fast": "with 16-bit matrix products where the hardware gains by them, and otherwise in 32-bit floating point",
    "draft": "approximately, with 8-bit integer matrix products where the hardware gains by them, and otherwise in "
    "16-bit or 32-bit floating point",
}


def sites_in(table: pd.DataFrame) -> list[Site]:
    """Those of the rows that have one."""
    rows = table[["layer", "sublayer"]].dropna().drop_duplicates()
    return [Site(int(layer), name) for layer, name in rows.to_numpy()]


def model_sentences(sites: Mapping[str, Sequence[Site]], pooling: str, precision: str) -> list[str]:
    """`sites` has those that were read, for each model."""
    sentences = [_model_sentence(model, own) for model, own in sites.items()]
    # Only transformers have other precisions.
    quicker = [find(model).name for model in sites if find(model).kind == "transformer" and precision != "exact"]
    if len(quicker) in (0, len(sites)):
        computed = f"Vectors were computed {_PRECISION[precision if quicker else 'exact']}."
    else:
        computed = f"Vectors were computed {_PRECISION['exact']}; those of {listed(quicker)} {_PRECISION[precision]}."
    return [*sentences, f"A target of several tokens was represented by {_POOLING[pooling]}.", computed]


def _model_sentence(model: str, sites: Sequence[Site]) -> str:
    location, info = find(model), describe(model)
    if info.is_static:
        return f"We used the static word vectors {_identified(model, location)}, which ignore the context."
    tensors = _ELMO_TENSORS if location.kind == "elmo" else _TRANSFORMER_TENSORS
    points, by_layers = _hook_points(location), defaultdict(list)
    for sublayer in dict.fromkeys(site.sublayer for site in info.sites if site in sites):
        module = _at_module(points[sublayer]) if sublayer in points else ""
        layers = layers_in_words(site.layer for site in sites if site.sublayer == sublayer)
        by_layers[layers].append(f"“{sublayer}” ({tensors[sublayer]}{module})")
    *others, last = (f"in {layers} at {listed(described)}" for layers, described in by_layers.items())
    read = f"{'; '.join(others)}; and {last}" if others else last
    return f"We used {_identified(model, location)} and read the target word’s vectors {read}."


def _at_module(point: HookPoint) -> str:
    return f", the {point.side} of {point.path}" + " plus the block’s input" * point.added_to_stream


def _identified(model: str, location: ModelLocation) -> str:
    """A local model's path is left out: it means nothing to a reader."""
    if location.path.name != location.revision:
        kind = "a biLM as in Peters et al., 2018; " * (location.kind == "elmo")
        return f"{location.name} ({kind}hash of its files {location.revision})"
    name = hub_id(model.strip())
    papers = [paper for start, paper in _PAPERS.items() if name.startswith(start)]
    return f"{name} ({'; '.join([*papers, f'Hugging Face revision {location.revision}'])})"


def _hook_points(location: ModelLocation) -> dict[str, HookPoint]:
    if location.kind != "transformer":
        return {}
    kind = json.loads((location.path / "config.json").read_bytes()).get("model_type")
    family = ARCHITECTURES.get(kind) or ARCHITECTURES.get(f"{kind}_text")  # Gemma's language model, beside its others
    return {name: point for name, point in family._asdict().items() if isinstance(point, HookPoint)} if family else {}


def space_sentence(view: ModelView) -> str:
    """What the model's sense space is; empty if it has none."""
    if not (space := find_space(view.info, view.pooling)):
        return ""
    return (
        f"The sense space is an ensemble of {len(space.weights.hidden)} small networks that read the sites "
        f"{listed(map(str, space.sites))} (layer:tensor), trained to tell senses apart on SemCor 3.0 "
        "(Miller et al., 1993) and WordNet 3.0 (Miller, 1995)."
    )


def chance_sentence(view: ModelView) -> str:
    """How the chance that two uses have one sense is computed."""
    opening = "The chance that two uses have one sense is a logistic function of"
    if space := space_sentence(view):
        return (
            f"{opening} their cosine in a sense space, calibrated on held-out SemCor words with one sense and two "
            f"equally likely beforehand. {space}"
        )
    return (
        f"{opening} the cosine of their standardised vectors at {listed(map(str, scorer_sites(view)))} (layer:tensor), "
        f"calibrated on {REFERENCE_USES_A_WORD} uses of each word of ctxviz’s starter set (English sentences written "
        "and labelled by a language model)."
    )


def normalise_sentence(normalise: str) -> str:
    how = {"centre": "centred on its mean", "standardise": "standardised to mean 0 and variance 1"}
    return f"Each dimension was first {how[normalise]} over the uses." if normalise in how else ""
