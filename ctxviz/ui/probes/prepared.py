"""Preparing an experiment on a large dataset takes seconds, and a page runs again at every click."""

from dataclasses import replace
from functools import lru_cache

from ctxviz.data.wordnet import find_wordnet
from ctxviz.models.info import describe
from ctxviz.runtime.paths import home
from ctxviz.views.probes.experiment import Experiment
from ctxviz.views.probes.view import Probes
from ctxviz.workspace.datasets import stored_datasets


def prepared(view: Probes) -> Experiment:
    """For a view whose data is in the workspace, as a page's always is."""
    if view.labels:  # they change with every key that an annotator presses
        return view.experiment()
    models = (view.info, describe(view.against or view.model))
    circumstances = (home(), tuple(stored_datasets()), find_wordnet(), models)
    return _prepared(replace(view, sublayer=()), circumstances).drawing(view.sublayer)


@lru_cache(maxsize=6)
def _prepared(view: Probes, circumstances: object) -> Experiment:
    """`circumstances` only keys the answer: it is all that could change under the same view."""
    return view.experiment()
