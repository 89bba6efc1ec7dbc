"""The Map view: the uses' vectors projected to two dimensions by PCA or UMAP, layer by layer."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from ctxviz.analysis.normalisation import Normalise
from ctxviz.analysis.projection.plane import Method
from ctxviz.analysis.projection.project import check_enough
from ctxviz.analysis.projection.signs import MOST_USES
from ctxviz.analysis.projection.umap_worker import worker
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.data.dataset import Dataset
from ctxviz.data.marked_sentence import marked
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.map.figure import MapFigure
from ctxviz.models.sites import Site, default_site, find_site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Command, NavigationEntry, Result, option
from ctxviz.views.data_view import WORD_OR_DATA
from ctxviz.views.growing import GrowingView
from ctxviz.views.map import wording
from ctxviz.views.map.colours import Colours
from ctxviz.views.map.panels import panels_of
from ctxviz.views.map.projection_set import ProjectionSet
from ctxviz.views.sense_space import sense_space_vectors
from ctxviz.views.senses.tags.columns import TAG, tag_styles
from ctxviz.views.typed import mark_like, typed_uses

MOST_PANELS = 6
MOST_PINS = 8


@dataclass(frozen=True, kw_only=True)
class MapResult(Result):
    """A `Result` with what the Map page needs besides to draw and update its chart."""

    legend: tuple[str, ...]  # how to read what is drawn besides the points
    complete: bool  # whether the figure has every layer that it will have
    drawing: str  # the same for figures that differ only in the layer they show


@dataclass(frozen=True, kw_only=True)
class MapView(GrowingView):
    """A scatter plot of the uses, with a panel for each chosen site and an animation frame for each layer."""

    kind = "map"
    page = "map"
    navigation = NavigationEntry("Map", 30, "See a word’s uses as points, and play through the layers.")
    commands = (Command("map", "Each use's place on a plane, by PCA or UMAP."),)
    recomputable = True

    site: tuple[Site, ...] = option((), "Where to read the vectors; repeat for several side by side.", follows=True)
    head: int = option(0, "Map one head of an attention site, counted from 1; 0 for all together.", reset_by=("model",))
    sense_space: bool = option(False, "Map the model's sense space in place of its own vectors at a site.")
    method: Method = option("pca", "How the vectors are brought onto a plane.")
    normalise: Normalise = option("none", "Centre or standardise each dimension first.", follows=True)
    colour: str = option("", "The column to colour by, 'form' or 'none'. Without it, the sense or the word.")
    highlight: tuple[str, ...] = option(
        (), "A sense, or other value of the colour, that the rest fade behind.", reset_by=WORD_OR_DATA
    )
    arrows: Literal["words", "loadings", "none"] = option("words", "Context words, or PCA's loadings.")
    pin: tuple[str, ...] = option((), "The id of a use whose sentence is shown as a label.", reset_by=WORD_OR_DATA)
    sentence: tuple[str, ...] = option(
        (), "A new sentence to drop onto the map, its target [[marked]].", reset_by=WORD_OR_DATA
    )

    def run(self, *, patience: float = math.inf) -> MapResult:
        """If the other layers would take more than `patience` seconds, the figure has only the chosen one."""
        data = self.uses()
        whole = self.whole.uses() if self.first else data
        rows = np.flatnonzero(whole.uses["id"].isin(data.uses["id"]))
        colours, typed = self.colours(whole), self.typed(whole)
        pinned = [int(rows.searchsorted(row)) for row in self.pinned_rows(whole) if row in rows]
        colouring = colours.colouring(self.highlight, rows if self.first else None)
        projections = self._projections(data)
        typed_vectors = None if typed is None else self._shown_vectors(typed)
        complete = projections.compute(patience)
        frames = projections.frames(complete)
        sentences = [] if typed is None else typed.uses.filter(["sentence", "start", "end", "parts"]).to_numpy()
        panels = panels_of(projections, frames, self._earlier_stages(), typed_vectors, self.arrows, self.seed)
        summaries = {
            layer: wording.summary(sites[-1], projections.by_panel[-1].plane(sites[-1]), self.head)
            for layer, sites in frames.items()
        }
        drawn = MapFigure(data, panels, colouring, pinned, [marked(*use) for use in sentences], summaries)
        layer, planes = projections.sites[0].layer, projections.planes()
        plain, revision = self._described(projections, typed_vectors), projections.vectors.info.revision
        return MapResult(
            title=plain.title,
            summary=plain.summary,
            table=plain.table,
            notes=plain.notes,
            caption=plain.caption,
            figure=drawn.figure(layer),
            narrow=lambda width: drawn.figure(layer, width=width),
            legend=tuple(wording.legend(drawn, layer, planes[-1], self.arrows)),
            complete=complete,
            drawing=repr((replace(self, site=()), frames, colours.styles, data.fingerprint, revision)),
        )

    def requests(self) -> list[ExtractionRequest]:
        space = find_space(self.info, self.pooling) if self.sense_space else None
        return [self.request(self.model, space.sites if space else None)]

    def run_command(self, *, table_only: bool) -> Result:
        return self.without_figure() if table_only else self.run()

    def without_figure(self) -> Result:
        """Needs none of the other layers."""
        data = self.uses()
        typed, projections = self.typed(data), self._projections(data)
        projections.compute(patience=0)
        return self._described(projections, None if typed is None else self._shown_vectors(typed))

    def waits_for_umap(self) -> bool:
        """Whether `run` would first have to wait for UMAP's process to start."""
        return self.method == "umap" and not worker().warm and not self._projections(self.uses()).has_chosen()

    def prepare(self, *, other_layers: bool) -> None:
        """Compute what `run` needs, and draw nothing."""
        self._projections(self.uses()).compute(math.inf if other_layers else 0)

    @property
    def heads_on_offer(self) -> int:
        """How many heads there are to choose from: none, unless every site is `attention`."""
        return self.info.heads if not self.sense_space and {site.sublayer for site in self.site} == {"attention"} else 0

    def check_head(self) -> None:
        if self.head <= self.heads_on_offer:
            return
        if not self.info.heads:
            raise CtxvizError(f"{self.info.name} has no attention heads to read. Choose a model like BERT.")
        if not self.heads_on_offer:
            raise CtxvizError("A head is part of an attention site. Choose one, such as 1:attention.")
        raise CtxvizError(f"{self.info.name} has no head {self.head}. Choose from 1 to {self.info.heads}.")

    def colours(self, data: Dataset) -> Colours:
        return Colours(data, self.colour, {"sense": self.sense_styles, TAG: partial(tag_styles, self.source)})

    def marked_sentences(self, data: Dataset) -> tuple[str, ...]:
        """In a sentence without marks, the target is the word that the map is of."""
        forms = list({*data.forms, *data.uses["word"].unique()}) if self.sentence else []
        return tuple(dict.fromkeys(mark_like(text, forms) for text in self.sentence))

    def typed(self, data: Dataset) -> Dataset | None:
        if not self.sentence:
            return None
        typed = typed_uses(self.marked_sentences(data))
        return replace(typed, uses=typed.uses.assign(id="typed-" + typed.uses["id"]))

    def pinned_rows(self, data: Dataset) -> list[int]:
        pins = list(dict.fromkeys(self.pin))
        if len(pins) > MOST_PINS:
            raise CtxvizError(f"A map has room for {MOST_PINS} pinned sentences. Unpin one first.")
        rows = pd.Index(data.uses["id"]).get_indexer(pins).tolist() if pins else []
        if -1 in rows:
            raise CtxvizError(f"No use on this map has the id {pins[rows.index(-1)]!r}. Pin one that is shown.")
        return rows

    def _earlier_stages(self) -> list[np.ndarray]:
        """The rows that each smaller stage has among these uses."""
        stages = self.stages()
        own = stages.rows(self.first or len(stages.data))
        return [own.searchsorted(stages.rows(size)) for size in stages.sizes if size < min(len(own), MOST_USES)]

    def _described(self, projections: ProjectionSet, typed_vectors: Vectors | None) -> Result:
        data, planes = projections.vectors.data, projections.planes()
        notices = dict.fromkeys([*projections.vectors.notices, *(typed_vectors.notices if typed_vectors else ())])
        return Result(
            title=wording.title(data),
            summary=wording.summary(projections.sites[-1], planes[-1], self.head),
            table=_table(projections, typed_vectors),
            notes=(
                *self.sample_note(data),
                *wording.tags_note(self.colour),
                *notices,
                *wording.cautions(self.method, planes),
            ),
            caption=self._caption(data, projections.sites),
        )

    def _caption(self, data: Dataset, sites: list[Site]) -> str:
        if self.sense_space:
            return f"{self.caption(data)} · sense space"
        return self.caption(data, *sites) + (f" · head {self.head}" if self.head else "")

    def _shown_vectors(self, data: Dataset) -> Vectors:
        return sense_space_vectors(self, data) if self.sense_space else self.vectors_of(data)

    def _projections(self, data: Dataset) -> ProjectionSet:
        check_enough(data)
        offered = self.info.sites
        sites = list(dict.fromkeys(find_site(site, offered) for site in self.site)) or [default_site(offered)]
        if len(sites) > MOST_PANELS:
            raise CtxvizError(f"A map has room for {MOST_PANELS} sites side by side. Choose fewer.")
        if self.arrows == "loadings" and self.method != "pca":
            raise CtxvizError("Only PCA has loadings. Choose PCA, or arrows for words.")
        self.check_head()
        vectors = self._shown_vectors(data)
        sites = vectors.sites if self.sense_space else sites
        return ProjectionSet(vectors, sites, self.method, self.normalise, self.seed, self.head)


def _table(projections: ProjectionSet, typed_vectors: Vectors | None) -> pd.DataFrame:
    """A row a use and site, the typed sentences after the others. The places are as `project` gives them."""
    blocks = []
    for layers, site in zip(projections.by_panel, projections.sites, strict=True):
        blocks.append(_rows(projections.vectors.data, site, layers.plane(site).points))
        if typed_vectors:
            blocks.append(_rows(typed_vectors.data, site, layers.placed(typed_vectors, site)))
    return pd.concat(blocks, ignore_index=True)


def _rows(data: Dataset, site: Site, points: np.ndarray) -> pd.DataFrame:
    place = {"layer": site.layer, "sublayer": site.sublayer, "x": points[:, 0], "y": points[:, 1]}
    own = data.uses.drop(columns=["id", "use_key"]).rename(columns={name: f"data_{name}" for name in place})
    return pd.concat([data.uses[["id"]].assign(**place), own], axis=1)
