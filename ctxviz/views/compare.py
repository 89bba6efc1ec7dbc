"""A few sentences side by side: how their targets part on the way through the model."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from ctxviz.analysis.pairs import Pairs
from ctxviz.analysis.paths import joint_plane, layer_stack
from ctxviz.analysis.similarity import Similarities, site_frame
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.curves import Curve, Panel, panels_figure
from ctxviz.figures.paths import Plane, paths_figure
from ctxviz.figures.theme import DASHES, category_styles, sublayer_style
from ctxviz.figures.typeset import marked
from ctxviz.models.sites import EMBEDDING, Site, default_sublayers, sublayers_of
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result, option
from ctxviz.views.curves.study import WESIM_NOTE
from ctxviz.views.data_view import DataView
from ctxviz.views.typed import LETTERS, examples, typed_uses


def pair_names(count: int) -> list[str]:
    return [first + second for first, second in combinations(LETTERS[:count], 2)]


@dataclass(frozen=True, kw_only=True)
class CompareView(DataView):
    kind = "compare"
    page = ""

    show: Literal["similarity", "paths"] = option("similarity", "Which figure and table.")
    sentence: tuple[str, ...] = option((), "A sentence with its [[target]]. Without any, two from the data.")
    pair: str = option("", "Two sentences' letters, such as AC. Without it, the mean of all pairs.")
    site: Site | None = option(None, "The site of the neighbours beneath.")
    sublayer: tuple[str, ...] = option((), "The sub-layers to draw. Without it, the paper's three.")
    highlight: str = option("", "A sub-layer whose curves stand out.")

    def run(self) -> Result:
        sentences = self.sentence or examples(self.uses())
        if len(sentences) < 2:
            raise CtxvizError("Comparing takes two sentences, each with a target. Add another.")
        vectors = self.vectors_of(typed_uses(sentences))
        names = pair_names(len(sentences))
        if self.pair not in ("", *names):
            raise CtxvizError(f"There is no pair {self.pair!r}. Choose from {', '.join(names)}.")
        first, second = np.triu_indices(len(sentences), 1)
        unknown = np.full(len(names), np.nan)
        pairs = Pairs(first, second, unknown, unknown, own=True)
        chosen = np.array([self.pair in ("", name) for name in names])
        offered = sublayers_of(vectors.sites)
        sublayers = [name for name in offered if name in self.sublayer] or default_sublayers(vectors.sites)
        if not sublayers:
            raise CtxvizError(
                f"{self.info.name} gives a word one vector whatever its sentence, so there is nothing to compare. "
                "Pick a contextual model, and put this one beside it on Curves or Neighbours."
            )
        draw = self._similarity if self.show == "similarity" else self._paths
        result = draw(vectors, pairs, chosen, sublayers)
        lines = " ".join(
            f"{use.id}: {marked(use.sentence, use.start, use.end, context=40)}"
            for use in vectors.data.uses.itertuples()
        )
        return replace(result, caption=f"{self.info.name} · {lines}")

    def _similarity(self, vectors: Vectors, pairs: Pairs, chosen: np.ndarray, sublayers: list[str]) -> Result:
        measured = Similarities(vectors, pairs)
        sites, cosines = site_frame(vectors.sites), measured.cosines[:, chosen]
        uses = np.unique([pairs.first[chosen], pairs.second[chosen]])
        between, from_embedding = [], []
        for sublayer in sublayers:
            rows = [
                i
                for i, site in enumerate(vectors.sites)
                if site.sublayer == sublayer or (site, sublayer) == (EMBEDDING, "output")
            ]
            spread = (
                np.array([cosines[rows].min(axis=1), cosines[rows].max(axis=1)]) if chosen.sum() > 1 else None
            )
            faded = self.highlight not in ("", sublayer)
            curve = Curve(
                sublayer,
                sites["layer"][rows],
                cosines[rows].mean(axis=1),
                sublayer_style(sublayer),
                band=spread,
                faded=faded,
            )
            between.append(curve)
            from_embedding += [
                replace(
                    curve,
                    y=measured.wesim[rows, use],
                    band=None,
                    dash=DASHES[i % len(DASHES)],
                    detail=f"sentence {LETTERS[use]}",
                )
                for i, use in enumerate(uses)
            ]
        drawn = np.flatnonzero(sites["sublayer"].isin(sublayers))
        lowest = drawn[cosines[drawn].mean(axis=1).argmin()]
        last = cosines[-1].mean()
        names = np.array(pair_names(len(vectors)))
        table = pd.concat(
            sites.assign(
                pair=name,
                sublayersim=measured.cosines[:, i],
                wesim1=measured.wesim[:, pairs.first[i]],
                wesim2=measured.wesim[:, pairs.second[i]],
            )
            for i, name in enumerate(names)
        )
        lines = ", ".join(f"{LETTERS[use]} {_DASH_NAMES[i % len(DASHES)]}" for i, use in enumerate(uses))
        notes = [
            "The left curves are means over all pairs, shaded from the lowest pair to the highest."
        ] * int(chosen.sum() > 1)
        notes += [
            f"On the right, {lines}.",
            *[WESIM_NOTE] * bool({"attention", "activation"} & set(sublayers)),
        ]
        site = vectors.sites[lowest]
        return Result(
            title=f"Where “{vectors.data.forms[0]}” takes on its meaning"
            if len({f.casefold() for f in vectors.data.forms}) == 1
            else "Where the targets take on their meaning",
            reading=f"The lower a curve, the more the contexts have pulled the targets apart: most at layer {site.layer}'s "
            f"{site.sublayer} (cosine {cosines[lowest].mean():.2f}), and they leave the model at {last:.2f}.",
            table=table.reset_index(drop=True),
            figure=panels_figure(
                [
                    Panel("SubLayerSim: between the sentences", between),
                    Panel("WESim: to the word's embedding", from_embedding),
                ],
                height=340,
            ),
            notes=(*notes, *vectors.notices),
        )

    def _paths(self, vectors: Vectors, pairs: Pairs, chosen: np.ndarray, sublayers: list[str]) -> Result:
        planes, tables = [], []
        uses = vectors.data.uses
        for sublayer in sublayers:
            layers = [site.layer for site in vectors.sites if site.sublayer == sublayer]
            points, explained = joint_plane(layer_stack(vectors, sublayer))
            distances = ((points[pairs.first] - points[pairs.second]) ** 2).sum(axis=-1)
            planes.append(Plane(sublayer, layers, points, explained, distances[chosen].mean(axis=0)))
            for i, name in enumerate(pair_names(len(uses))):
                (x1, y1), (x2, y2) = points[pairs.first[i]].T, points[pairs.second[i]].T
                ends = {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "squared_l2": distances[i]}
                tables.append(pd.DataFrame({"layer": layers, "sublayer": sublayer, "pair": name, **ends}))
        names = [
            f"{use.id}: {marked(use.sentence, use.start, use.end, context=14)}" for use in uses.itertuples()
        ]
        last = planes[-1]
        return Result(
            title="Paths through the layers",
            reading=f"Each line follows one target from layer {last.layers[0]} to {last.layers[-1]}; in the plane of "
            f"{last.sublayer} they are furthest apart at layer {last.layers[last.distances.argmax()]}.",
            table=pd.concat(tables, ignore_index=True),
            figure=paths_figure(planes, category_styles(names)),
            notes=(
                "Each plane is one PCA over all these sentences and layers. It mostly shows what changes from layer "
                "to layer, so targets can differ more than it shows, and distances in different planes do not compare.",
            ),
        )


_DASH_NAMES = ("is solid", "dashed", "dotted", "dash-dotted", "in long dashes")
