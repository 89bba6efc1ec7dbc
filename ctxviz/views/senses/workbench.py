"""The choices of the Senses page."""

from dataclasses import dataclass

from ctxviz.views.base import option
from ctxviz.views.senses.clusters import ClustersView


@dataclass(frozen=True, kw_only=True)
class Workbench(ClustersView):
    annotator: str = option("", "The name under which labels are given.")
    blind: bool = option(False, "Label a shared random sample, seeing no suggestions, clusters or other labels.")
    sample: int = option(30, "The number of uses in the blind sample.")
    by: str = option("", "A column by which the summary counts each sense.")
