"""The choices that follow the user from page to page: model, data and word."""

from dataclasses import dataclass, fields
from typing import Literal

from ctxviz.data.dataset import Dataset
from ctxviz.data.selection import Selection
from ctxviz.extraction.extract import extract
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.theme import Style, category_styles
from ctxviz.models.info import ModelInfo, describe
from ctxviz.models.sites import DEFAULT_MODEL, Site
from ctxviz.views.base import View, option
from ctxviz.views.sources import open_source


@dataclass(frozen=True, kw_only=True)
class ModelView(View):
    model: str = option(DEFAULT_MODEL, "A Hugging Face id, an ELMo name, or a local folder or vector file.")
    pooling: Literal["mean", "first", "last"] = option("mean", "How a word's pieces become one vector.")
    precision: Literal["exact", "fast"] = option("exact", "fast computes in 16 bits where that is quicker.")

    @property
    def info(self) -> ModelInfo:
        return describe(self.model)

    def vectors_of(self, data: Dataset, sites: list[Site] | None = None) -> Vectors:
        return extract(data, model=self.model, sites=sites, pooling=self.pooling, precision=self.precision)


@dataclass(frozen=True, kw_only=True)
class DataView(ModelView):
    data: str = option("starter", "The dataset.")
    word: tuple[str, ...] = option((), "A word or phrase; repeat for several. Without it, every word.")
    language: str = option("en", "The language whose inflections are followed, as an ISO code.")
    without_form: tuple[str, ...] = option((), "A written form to leave out, such as 'playing'.")
    where: tuple[str, ...] = option((), "Keep the uses with COLUMN=VALUE.")
    min_sense: int = option(0, "Leave out senses with fewer uses than this.")
    limit: int = option(0, "A seeded sample of at most this many uses a word; 0 for all.")
    seed: int = option(0, "Seed of everything random.")

    @property
    def selection(self) -> Selection:
        return Selection(**{field.name: getattr(self, field.name) for field in fields(Selection)})

    def uses(self) -> Dataset:
        return open_source(self.data).select(self.selection)

    def sense_styles(self, data: Dataset) -> dict[str, Style]:
        """Senses in the order they have in the whole source, so that no filter or sample recolours them."""
        if not data.has_senses:
            return {}
        source = open_source(self.data)
        known = [sense for word in data.uses["word"].unique() for sense in source.senses(word, self.language)]
        return category_styles([*known, *data.uses["sense"].dropna()])

    def caption(self, data: Dataset, *sites: Site) -> str:
        where = [f"site {', '.join(map(str, sites))}"] if sites else []
        return " · ".join([self.info.name, f"{data.name}, {len(data):,} uses", *where, f"seed {self.seed}"])
