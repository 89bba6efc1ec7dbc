"""The methods of Map and Neighbours."""

import pandas as pd

from ctxviz.analysis.projection import plane
from ctxviz.models.info import describe
from ctxviz.models.sites import Site
from ctxviz.views.base import Result
from ctxviz.views.data_view import ModelView
from ctxviz.views.map.view import MapView
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import credited, typed_sentences, uses_sentences
from ctxviz.views.methods.models import normalise_sentence, sites_in, space_sentence
from ctxviz.views.neighbours import NeighboursView
from ctxviz.views.sense_space import SENSE_SPACE, scorer_sites
from ctxviz.views.typed import examples

_PCA = "The vectors were centred and projected onto their first two principal components."
_UMAP = (
    "The vectors were laid out by UMAP (McInnes et al., 2018) on exact cosine neighbours (n_neighbors "
    f"{plane.UMAP_NEIGHBOURS} or half the points if that is fewer, min_dist {plane.UMAP_MIN_DIST}), starting from "
    "their PCA"
)
_THROUGH_THE_LAYERS = " at three quarters of the model’s depth, and in any other layer from the adjacent layer’s layout"
_ARROWS = {
    "words": "An arrow shows the direction in which a context word’s presence correlates most with position.",
    "loadings": "An arrow shows one dimension’s loadings on the two components.",
    "none": "",
}


def _sites_read(table: pd.DataFrame, view: ModelView) -> list[Site]:
    """The sites of a table's rows, with those that the sense space reads in its place."""
    sites = sites_in(table)
    return [each for site in sites for each in (scorer_sites(view) if site.sublayer == SENSE_SPACE else [site])]


def map_methods(view: MapView, result: Result) -> Methods:
    data, has_layers = view.uses(), not (view.sense_space or view.head or view.info.is_static)
    analysis = [
        f"The uses were mapped in a sense space. {space_sentence(view)}" * view.sense_space,
        f"Only the slice of head {view.head} (counted from 1) was used." * bool(view.head),
        normalise_sentence(view.normalise),
        _PCA if view.method == "pca" else f"{_UMAP}{_THROUGH_THE_LAYERS * has_layers}.",
    ]
    if view.method == "umap":
        analysis.append(f"With fewer than {plane.UMAP_FEWEST} distinct vectors, PCA stands in.")
    if view.method == "umap" and len(data) > plane.UMAP_MOST:
        analysis.append(f"At most a random {plane.UMAP_MOST:,} were laid out, and the rest placed among their nearest.")
    analysis += [
        "In the figure each layer’s plane is rotated or reflected to face the adjacent layer’s (orthogonal "
        "Procrustes); the table has the coordinates before that." * has_layers,
        _ARROWS[view.arrows],
    ]
    if view.sentence:
        analysis.append(typed_sentences(view, view.marked_sentences(data), "Without fitting the plane again, we added"))
    sites = {view.model: _sites_read(result.table, view)}
    return Methods(sites=sites, data=uses_sentences(view, data), analysis=tuple(analysis))


def neighbours_methods(view: NeighboursView, result: Result) -> Methods:
    data, table = view.uses(), result.table
    sites, spaces = {}, []
    for model in view.models_shown:
        own, rows = ModelView(model=model, pooling=view.pooling), table[table["model"] == describe(model).name]
        if len(rows):
            sites[model] = _sites_read(rows, own) + own.info.sites[:1] * (view.show != "layers")
            spaces.append(space_sentence(own) * bool((rows["sublayer"] == SENSE_SPACE).any()))
    sources = typed_sentences(view, view.sentence or examples(data), "The queries were")
    static = (
        "Static neighbours are the whole words nearest to the target’s written form in the model’s input table (for a "
        "biLM, among the data’s words), by cosine." * (view.show != "layers")
    )
    if view.show == "static":
        return Methods(sites=sites, data=sources, analysis=(static,))
    searched, excluded = uses_sentences(view, data, "We searched"), "the query itself"
    if view.among == "words":
        searched = f"We searched the words of the sentences of {credited(data)}, a random sample if they were many."
        excluded = "the query’s own sentence"
    nearest = f"At each site we took the {view.k} nearest by cosine in the full space, leaving out {excluded}."
    in_space = ["The search was repeated in a sense space.", *dict.fromkeys(spaces)] if any(spaces) else []
    analysis = (normalise_sentence(view.normalise), nearest, *in_space, static)
    return Methods(sites=sites, data=f"{sources} {searched}", analysis=analysis)
