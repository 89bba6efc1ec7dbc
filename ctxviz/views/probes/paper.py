"""Table 1 and both figures of Vijayakumar et al. (2023), measured on a dataset's pairs, beside theirs."""

import numpy as np
import pandas as pd

from ctxviz.analysis.pairs import pairs_of
from ctxviz.analysis.paths import joint_plane, layer_stack, pair_distances
from ctxviz.analysis.similarity import Similarities
from ctxviz.data.dataset import Dataset
from ctxviz.data.tokens import word_spans
from ctxviz.extraction.by_site import MOST_CACHED
from ctxviz.figures.paper import MEASURES, paper_figure, paper_table
from ctxviz.models.sites import PAPER_SUBLAYERS, sublayers_of
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import task
from ctxviz.views.base import Result
from ctxviz.views.probes.experiment import SPAN, Experiment, Tables
from ctxviz.views.probes.options import ProbeOptions

# arXiv:2312.06514, Table 1, for attention, activation and output.
_SUBLAYERSIM, _WESIM, _L2 = (0.6329, 0.7309, 0.8614), (0.008, np.nan, 0.521), (3.217, 3.413, 1.195)
PUBLISHED = {"sublayersim": _SUBLAYERSIM, "wesim": _WESIM, "l2_joint_pca": _L2, "l2_separate_pca": _L2}
ALL_LAYERS = "all"
_CLEAR_GAP = 0.01  # between two mean cosines


class NoPairs(CtxvizError):
    """The data has no pairs of its own; the page then offers CPWS."""


class Paper(Experiment):
    """SubLayerSim, WESim and PCA distances on a dataset's own pairs, as the sub-layer paper measures them."""

    title = "The sub-layer paper, measured again"

    def __init__(self, view: ProbeOptions) -> None:
        super().__init__(view)
        if not set(PAPER_SUBLAYERS) <= set(sublayers_of(view.info.sites)) or view.info.depth < 2:
            raise CtxvizError(f"{view.info.name} lacks the paper’s three sub-layers. Choose a model like BERT.")
        data = view.uses()
        if data.pairs is None or data.pairs.empty:
            raise NoPairs(
                f"The paper compares the rated pairs of CPWS, and these uses of {data.name} come without pairs. "
                "Choose CPWS as the data."
            )
        if len(data) > MOST_CACHED:
            raise CtxvizError(f"This takes at most {MOST_CACHED:,} uses, not {len(data):,}. Choose some words.")
        self.data = Dataset(data.uses.filter(["id", *SPAN]), data.pairs[["id1", "id2"]])
        self.caption = f"{view.model_in_caption()} · {data.name}, {len(data.pairs):,} pairs"

    def measure(self) -> Tables:
        pairs, vectors = pairs_of(self.data), self.view.vectors_of(self.data)
        by_site = Similarities(vectors, pairs).table().set_index(["sublayer", "layer"])
        before, has_one = _preceding_words(self.data)
        control = pairs.where(has_one[pairs.first] & has_one[pairs.second])
        by_site["sublayersim_preceding"] = np.nan
        if len(control):
            cosines = Similarities(self.view.vectors_of(before), control).cosines
            by_site["sublayersim_preceding"] = cosines.mean(axis=1, dtype=float)
        frames = []
        with task("Fitting a PCA to each pair", len(PAPER_SUBLAYERS)) as advance:
            for sublayer in PAPER_SUBLAYERS:
                stack = layer_stack(vectors, sublayer)
                alone = np.stack([_own_plane(path) for path in stack])
                frame = by_site.loc[[sublayer]].assign(
                    l2_joint_pca=pair_distances(stack, pairs.first, pairs.second).mean(axis=1),
                    l2_separate_pca=np.square(alone[pairs.first] - alone[pairs.second]).sum(axis=2).mean(axis=0),
                )
                frames.append(frame[list(MEASURES)].reset_index())
                advance(1)
        return {"layers": pd.concat(frames, ignore_index=True)}

    def present(self, tables: Tables) -> Result:
        layers = tables["layers"]
        by_layer = layers.melt(["sublayer", "layer"], var_name="measure", value_name="measured")
        means = by_layer.groupby(["measure", "sublayer"], sort=False)["measured"].mean().reset_index()
        means["published"] = np.concatenate([PUBLISHED.get(measure, [np.nan] * 3) for measure in MEASURES])
        table = pd.concat([means.assign(layer=ALL_LAYERS), by_layer.astype({"layer": str})], ignore_index=True)
        ours = means.loc[means["measure"] == "sublayersim", "measured"].to_numpy()
        return Result(
            title=self.title,
            summary=f"The mean likeness of uses (SubLayerSim) at attention, activation and output is {_three(ours)} "
            f"here and {_three(_SUBLAYERSIM)} in the paper: {order_in_words(ours)}. Dashed lines are its means.",
            table=table[["measure", "layer", "sublayer", "measured", "published"]].dropna(subset="measured"),
            figure=paper_figure(layers, means),
            typeset=paper_table(means),
            notes=(
                "Published values are those of Vijayakumar et al. (2023) for bert-base-uncased, on pairs that are "
                "unpublished. The preceding word is a control, and explains nothing by itself. "
                "With a PCA for each sentence, distances depend on the axes’ arbitrary signs.",
            ),
        )


def order_in_words(ours: np.ndarray) -> str:
    """Of the three sub-layers' mean SubLayerSim, which in the paper rises from each to the next."""
    if (np.diff(ours) >= _CLEAR_GAP).all():
        return "the same order"
    if (np.maximum.accumulate(ours) - ours >= _CLEAR_GAP).any():
        return "another order"
    return "too close here to put in order"


def _preceding_words(data: Dataset) -> tuple[Dataset, np.ndarray]:
    """The uses with the word before as their target, and which have one; the others keep their own."""
    uses = data.uses
    found = [
        max((span for span in word_spans(sentence) if span[1] <= start), default=(start, end))
        for sentence, start, end in zip(uses["sentence"], uses["start"], uses["end"], strict=True)
    ]
    starts, ends = np.array(found).T
    return Dataset(uses.assign(start=starts, end=ends)), starts != uses["start"].to_numpy()


def _own_plane(path: np.ndarray) -> np.ndarray:
    """One sentence's layers in their own PCA, with scikit-learn's signs: an axis' largest loading is positive."""
    plane = joint_plane(path[None])[0][0]
    loadings = (path - path.mean(axis=0)).T @ plane
    return plane * np.sign(loadings[np.abs(loadings).argmax(axis=0), [0, 1]])


def _three(values: np.ndarray | tuple[float, ...]) -> str:
    return " / ".join(f"{value:.3f}" for value in values)
