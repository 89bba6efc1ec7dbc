"""The choices of the Senses page."""

from dataclasses import dataclass
from typing import Literal

from ctxviz.analysis.projection.plane import Method
from ctxviz.views.base import NavigationEntry, option
from ctxviz.views.data_view import WORD_OR_DATA
from ctxviz.views.senses.cluster_agreement import BEST_SITE_HELP
from ctxviz.views.senses.clusters import ClustersView


@dataclass(frozen=True, kw_only=True)
class SensesPageOptions(ClustersView):
    """Every query parameter of the Senses page."""

    navigation = NavigationEntry("Senses", 50, "Sort a word’s uses into senses and label them, alone or in a team.")

    annotator: str = option("", "The name under which labels are given.")
    blind: bool = option(False, "Label a shared random sample, seeing no suggestions, clusters or other labels.")
    sample: int = option(30, "The number of uses in the blind sample.")
    best_site: bool = option(False, BEST_SITE_HELP)
    opened: tuple[int, ...] = option(
        (), "The number of a card whose finer parts are shown.", reset_by=(*WORD_OR_DATA, "model", "site", "k")
    )
    use: tuple[str, ...] = option((), "The id or key of a use that Review shows first.", reset_by=WORD_OR_DATA)
    target: str = option("", "The dataset to tag. Without it, this one.", reset_by=("data",))
    method: Method = option("pca", "How the map beside the concordance is laid out.")
    colour: Literal["clusters", "labels", "data", "tags"] = option("clusters", "What colours that map.")
    by: str = option("", "A column by which the summary counts each sense.")
