"""Caches constructed experiments: reading a large dataset takes seconds, and a page runs again at every click."""

from dataclasses import replace

from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.wordnet import find_wordnet
from ctxviz.models.info import describe
from ctxviz.runtime.paths import home
from ctxviz.views.probes.experiment import Experiment
from ctxviz.views.probes.view import Probes
from ctxviz.workspace.datasets import stored_datasets

_PREPARED = MemoryCache(6)


def prepared(view: Probes) -> Experiment:
    """For a view whose data is in the workspace, as a page's always is."""
    if view.labels:  # they change with every key that an annotator presses
        return view.experiment()
    plain = replace(view, figure="gain", sublayer=())
    # Besides the view, all that could change under it: the other model, WordNet and the stored datasets.
    options = (plain, describe(view.against or view.model).revision, find_wordnet())
    key = model_key(view, "prepared experiment", options=options, data=(home(), stored_datasets()))
    return _PREPARED.get(key, plain.experiment).drawing(view)
