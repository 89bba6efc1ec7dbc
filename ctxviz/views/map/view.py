"""The Map view, and `project`, which gives its numbers."""

import warnings
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ctxviz.analysis.projection.arrows import context_words
from ctxviz.analysis.projection.plane import UMAP_FEWEST, Method
from ctxviz.analysis.space import Normalise
from ctxviz.data.dataset import USE_COLUMNS, Dataset
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.map.figure import Panel, map_figure
from ctxviz.figures.map.points import Colouring, by_category, by_number, one_colour
from ctxviz.figures.typeset import marked
from ctxviz.models.sites import Site, SiteLike, default_site, find_site
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import Result, option
from ctxviz.views.data_view import DataView
from ctxviz.views.map.atlas import Atlas
from ctxviz.views.map.panels import arrows_of, axes_note, panel_of, plane_notes, reading
from ctxviz.views.map.track import Memory, Track
from ctxviz.views.typed import mark_like, typed_uses

MOST_PANELS = 6
MOST_PINS = 8
NO_COLOUR, FORM = "none", "form"
_FEWEST_FOR_A_SCALE = 9  # distinct numbers in a column; fewer are categories
_ARROW_NOTES = {
    "words": "An arrow points where a context word is most at home, and is as long as that correlation.",
    "loadings": "An arrow is one dimension of the vectors, as long as its loading on the plane.",
}
_WORDS = Memory(8)


def project(
    vectors: Vectors,
    *,
    site: SiteLike | None = None,
    method: Method = "pca",
    normalise: Normalise = "none",
    seed: int = 0,
) -> pd.DataFrame:
    """Each use's place on a plane, as `id, x, y` in the order of `vectors.data.uses`.

    With "pca", `x` and `y` are the scores on the first two principal components. "umap" starts at the
    model's default layer and goes a layer at a time to `site`, by way of those that `vectors` has.
    `normalise` may be "centre" or "standardise".
    """
    if not isinstance(vectors, Vectors):
        raise CtxvizError(f"project takes what ctxviz.extract returns, not a {type(vectors).__name__}.")
    if method not in get_args(Method):
        raise CtxvizError(f"There is no method {method!r}. {suggest(str(method).lower(), get_args(Method))}")
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise CtxvizError(f"The seed cannot be {seed!r}. Give a whole number from 0 to {2**32 - 1:,}.")
    _check_enough(vectors.data)
    found = find_site(site, vectors.sites)
    plane = Track(vectors, found, method, normalise, int(seed)).plane(found)
    if method == "umap" and plane.components is not None:
        warnings.warn(f"UMAP needs {UMAP_FEWEST} distinct vectors, so this is a PCA.", stacklevel=2)
    x, y = plane.points.T
    return pd.DataFrame({"id": vectors.data.uses["id"], "x": x, "y": y})


@dataclass(frozen=True, kw_only=True)
class MapResult(Result):
    complete: bool  # whether the figure has every layer that it will have
    drawing: str  # the same for figures that differ only in the layer they show


@dataclass(frozen=True, kw_only=True)
class MapView(DataView):
    kind = "map"
    page = "map"

    site: tuple[Site, ...] = option((), "Where to read the vectors; repeat for several side by side.")
    method: Method = option("pca", "How the vectors are brought onto a plane.")
    normalise: Normalise = option("none", "Centre or standardise each dimension first.")
    colour: str = option("", "The column to colour by, 'form' or 'none'. Without it, the sense or the word.")
    highlight: tuple[str, ...] = option(
        (), "A sense, or other value of the colour, that the rest fade behind."
    )
    arrows: Literal["words", "loadings", "none"] = option("words", "Context words, or PCA's loadings.")
    pin: tuple[str, ...] = option((), "The id of a use whose sentence is shown as a label.")
    sentence: tuple[str, ...] = option((), "A new sentence to drop onto the map, its target [[marked]].")

    def run(self, *, patience: float = float("inf")) -> MapResult:
        """If the other layers would take more than `patience` seconds, the figure has only the chosen one."""
        data = self.uses()
        colouring, pinned = self._colouring(data), self.pinned_rows(data)
        typed = self.typed(data)
        vectors, atlas = self._atlas(data)
        newcomers = None if typed is None else self.vectors_of(typed)
        complete = atlas.compute(patience)
        frames = atlas.frames(complete)
        panels = self._panels(data, atlas, frames, newcomers)
        sentences = [] if typed is None else typed.uses[["sentence", "start", "end"]].to_numpy()
        figure = map_figure(
            data,
            panels,
            atlas.sites[0].layer,
            colouring,
            pinned=pinned,
            typed=[marked(*use) for use in sentences],
        )
        planes = [track.plane(site) for track, site in zip(atlas.tracks, atlas.sites, strict=True)]
        words = data.uses["word"].unique()
        subject = f"“{words[0]}”" if len(words) == 1 else f"one of {len(words):,} words"
        has_arrows = any(panel.arrows for panel in panels[atlas.sites[0].layer])
        drawn = (replace(self, site=()), frames, data.fingerprint, vectors.info.revision)
        return MapResult(
            title=f"{len(data):,} uses of {subject.removeprefix('one of ')}",
            reading=reading(subject, atlas.sites, planes),
            table=self._table(data, atlas, newcomers),
            figure=figure,
            notes=(
                *vectors.notices,
                *(
                    notice
                    for notice in (newcomers.notices if newcomers else ())
                    if notice not in vectors.notices
                ),
                *plane_notes(self.method, planes),
                *([axes_note(planes[-1])] if planes[-1].distinct > 1 else []),
                *([_ARROW_NOTES[self.arrows]] if has_arrows else []),
            ),
            caption=self.caption(data, *atlas.sites),
            complete=complete,
            drawing=repr(drawn),
        )

    def prepare(self) -> None:
        """Compute what an impatient `run` left out."""
        self._atlas(self.uses())[1].compute()

    def colour_choices(self, data: Dataset) -> list[str]:
        """The default comes first."""
        own = [
            name
            for name in data.uses
            if name not in (*USE_COLUMNS, "sense") and data.uses[name].notna().any()
        ]
        several_words = ["word"] if data.uses["word"].nunique() > 1 else []
        senses = ["sense"] if data.has_senses else []
        return list(dict.fromkeys([*several_words, *senses, NO_COLOUR, FORM, *own, "word"]))

    def colour_values(self, data: Dataset) -> pd.Series | None:
        """What each use is coloured by, named after its column: numbers for a scale, else text."""
        choices = self.colour_choices(data)
        name = self.colour or choices[0]
        if name not in choices:
            raise CtxvizError(f"These uses have no column {name!r} to colour by. {suggest(name, choices)}")
        if name not in data.uses:
            return pd.Series(data.forms, name=FORM).str.lower() if name == FORM else None
        column = data.uses[name].astype("string")
        if name not in ("sense", "word") and column.nunique() >= _FEWEST_FOR_A_SCALE:
            numbers = pd.to_numeric(column, errors="coerce").astype(float)
            if np.isfinite(numbers).sum() == column.notna().sum():
                return numbers
        return column

    def highlight_choices(self, data: Dataset) -> list[str]:
        values = self.colour_values(data)
        return [] if values is None or values.dtype == float else list(values.value_counts().index)

    def marked_sentences(self, data: Dataset) -> tuple[str, ...]:
        """In a sentence without marks, the target is the word that the map is of."""
        forms = list({*data.forms, *data.uses["word"].unique()}) if self.sentence else []
        return tuple(dict.fromkeys(mark_like(text, forms) for text in self.sentence))

    def typed(self, data: Dataset) -> Dataset | None:
        if not self.sentence:
            return None
        typed = typed_uses(self.marked_sentences(data))
        return replace(typed, uses=typed.uses.assign(id="typed-" + typed.uses["id"]))

    def _atlas(self, data: Dataset) -> tuple[Vectors, Atlas]:
        _check_enough(data)
        offered = self.info.sites
        sites = list(dict.fromkeys(find_site(site, offered) for site in self.site)) or [default_site(offered)]
        if len(sites) > MOST_PANELS:
            raise CtxvizError(f"A map has room for {MOST_PANELS} sites side by side. Choose fewer.")
        if self.arrows == "loadings" and self.method != "pca":
            raise CtxvizError("Only PCA has loadings. Choose PCA, or arrows for words.")
        vectors = self.vectors_of(data)
        return vectors, Atlas(vectors, sites, self.method, self.normalise, self.seed)

    def _colouring(self, data: Dataset) -> Colouring:
        values, choices = self.colour_values(data), self.highlight_choices(data)
        for name in self.highlight:
            if name not in choices:
                remedy = suggest(name, choices) if choices else "Colour by a column of names first."
                raise CtxvizError(f"There is no {name!r} to highlight. {remedy}")
        if values is None:
            return one_colour(len(data))
        if values.dtype == float:
            return by_number(values, str(values.name))
        return by_category(
            values, self.sense_styles(data) if values.name == "sense" else None, self.highlight
        )

    def pinned_rows(self, data: Dataset) -> list[int]:
        pins = list(dict.fromkeys(self.pin))
        if len(pins) > MOST_PINS:
            raise CtxvizError(f"A map has room for {MOST_PINS} pinned sentences. Unpin one first.")
        rows = pd.Index(data.uses["id"]).get_indexer(pins).tolist()
        if -1 in rows:
            raise CtxvizError(
                f"No use on this map has the id {pins[rows.index(-1)]!r}. Pin one that is shown."
            )
        return rows

    def _panels(
        self, data: Dataset, atlas: Atlas, frames: dict[int, list[Site]], newcomers: Vectors | None
    ) -> dict[int, list[Panel]]:
        words = None
        if self.arrows == "words":
            words = _WORDS.get((data.fingerprint, self.seed), lambda: context_words(data, self.seed))
        alone, turns = len(atlas.sites) == 1, atlas.turns(frames)

        def panel(track: Track, site: Site, turn: np.ndarray) -> Panel:
            plane = track.plane(site)
            typed = np.empty((0, 2)) if newcomers is None else track.placed(newcomers, site)
            arrows = arrows_of(plane, words, self.arrows == "loadings", 9 if alone else 5)
            return panel_of(site, plane, turn, typed, arrows, alone=alone)

        return {
            layer: [
                panel(track, site, turn[site])
                for track, site, turn in zip(atlas.tracks, sites, turns, strict=True)
            ]
            for layer, sites in frames.items()
        }

    def _table(self, data: Dataset, atlas: Atlas, newcomers: Vectors | None) -> pd.DataFrame:
        """A row a use and site, the typed sentences after the others. The places are as `project` gives them."""
        blocks = []
        for track, site in zip(atlas.tracks, atlas.sites, strict=True):
            parts = [(data, track.plane(site).points)]
            parts += [(newcomers.data, track.placed(newcomers, site))] if newcomers else []
            for uses, points in parts:
                place = {"layer": site.layer, "sublayer": site.sublayer, "x": points[:, 0], "y": points[:, 1]}
                own = uses.uses.drop(columns="use_key").rename(
                    columns={name: f"data_{name}" for name in place}
                )
                blocks.append(pd.concat([own[["id"]].assign(**place), own.drop(columns="id")], axis=1))
        return pd.concat(blocks, ignore_index=True)


def _check_enough(data: Dataset) -> None:
    if len(data) < 2:
        raise CtxvizError(
            f"A map needs two uses or more, and there {'is one' if len(data) else 'are none'}. Add sentences, or choose another word."
        )
