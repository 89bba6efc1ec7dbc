"""Puts a view's `Methods` together with what all views share, as text for a paper."""

from collections.abc import Callable
from importlib import metadata
from typing import Any

from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result, View
from ctxviz.views.data_view import DataView
from ctxviz.views.methods import change, compare, curves, geometry, influence, probes, senses
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import uses_methods
from ctxviz.views.methods.models import model_sentences
from ctxviz.views.methods.references import cited_in

_BY_KIND: dict[str, Callable[[Any, Result], Methods]] = {
    "change": change.change_methods,
    "compare": compare.compare_methods,
    "curves": curves.curves_methods,
    "influence": influence.influence_methods,
    "map": geometry.map_methods,
    "neighbours": geometry.neighbours_methods,
    "probes": probes.probe_methods,
    "senses-agreement": senses.agreement_methods,
    "senses-clusters": senses.clusters_methods,
    "senses-contingency": senses.contingency_methods,
    "senses-sites": senses.best_site_methods,
    "senses-summary": senses.summary_methods,
    "senses-tags": senses.tags_methods,
    "uses": uses_methods,
}


def methods_paragraph(view: View, result: Result) -> str:
    """One paragraph, and beneath it the works that it cites."""
    if view.kind not in _BY_KIND:
        raise CtxvizError(f"The view {view.kind!r} has no methods paragraph. Its caption names the model and the data.")
    methods = _BY_KIND[view.kind](view, result)
    sentences = [methods.data, *methods.analysis]
    if methods.analysis:
        sentences.append(methods.intervals or "No confidence intervals were computed.")
    software = f"This was done with ctxviz {metadata.version('ctxviz')}"
    if isinstance(view, DataView):
        if methods.sites:
            sentences[:0] = model_sentences(methods.sites, view.pooling, methods.precision or view.precision)
        software += f" and the random seed {view.seed}" * methods.seeded
    paragraph = " ".join(filter(None, [*sentences, f"{software}."]))
    references = cited_in(paragraph)
    return "\n".join([paragraph, "", "References", *references]) if references else paragraph
