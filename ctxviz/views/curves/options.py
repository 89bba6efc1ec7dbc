"""The options of the Curves view."""

from dataclasses import dataclass
from typing import Literal

from ctxviz.analysis.normalisation import Normalise
from ctxviz.models.sites import Site
from ctxviz.views.base import option
from ctxviz.views.growing import GrowingView

Measure = Literal["sublayersim", "wesim", "auc"]
Section = Literal[
    "overview", "senses", "summary", "words", "steps", "ratings", "baseline", "position", "length", "heads", "patching"
]


@dataclass(frozen=True, kw_only=True)
class CurvesOptions(GrowingView):
    """The fields of `CurvesView`, in a class of their own so that its sections can import them."""

    show: Section = option("overview", "Which figure and table.")
    also_model: tuple[str, ...] = option(
        (),
        "A model to overlay; on relative depth if it has other layers.",
        follows=True,
        names="model",
        extends="model",
    )
    site: tuple[Site, ...] = option((), "Report only these sites; figures point them out.")
    sublayer: tuple[str, ...] = option((), "The sub-layers to draw. Without it, the paper's three.")
    highlight: str = option("", "A sub-layer whose curves stand out.")
    panel: tuple[Measure, ...] = option(("sublayersim", "wesim", "auc"), "The panels of the overview.")
    measure: Measure = option("sublayersim", "What is shown word by word, by position or by length.")
    order: Literal["mean", "last", "change", "name"] = option("mean", "How the words are sorted.")
    normalise: Normalise = option("none", "Centre or standardise the vectors first.", follows=True)
    same_form: bool = option(False, "Pair only uses that are written alike, not 'ran' with 'runs'.")
    pairs: int = option(16, "How many cross-sense pairs are patched, and as many same-sense ones.")
    all_pairs: bool = option(False, "Pair every two uses of a word even if the dataset has its own pairs.")
