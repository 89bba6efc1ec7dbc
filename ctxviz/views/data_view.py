"""The choices that follow the user from page to page: model, data and word."""

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

from ctxviz.data.dataset import Dataset
from ctxviz.data.selection import Selection
from ctxviz.extraction.extract import extract
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.theme import Style, category_styles
from ctxviz.models.info import ModelInfo, describe
from ctxviz.models.sites import DEFAULT_MODEL, Site
from ctxviz.views.base import View, option
from ctxviz.views.labelled import label_order, with_labels
from ctxviz.views.sources import Source, open_source, source_id

D = TypeVar("D", bound="DataView")
_WORDS_NAMED = 4  # in a caption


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
    labels: str = option("", "Take senses from the workspace's labels: 'team', or an annotator's name.")
    limit: int = option(0, "A seeded sample of at most this many uses a word; 0 for all.")
    seed: int = option(0, "Seed of everything random.")

    @property
    def selection(self) -> Selection:
        return Selection(**{field.name: getattr(self, field.name) for field in fields(Selection)})

    @property
    def source(self) -> Source:
        return open_source(self.data, self.language)

    def uses(self) -> Dataset:
        data = self.source.select(self.selection)
        return with_labels(data, source_id(self.data), self.labels) if self.labels else data

    def sense_styles(self, data: Dataset) -> dict[str, Style]:
        """Senses in the order they have in the whole source, so that no filter or sample recolours them."""
        if not data.has_senses:
            return {}
        words = data.uses["word"].unique()
        if self.labels:
            data_id = source_id(self.data)
            known = [sense for word in words for sense in label_order(data_id, word)]
        else:
            known = [sense for word in words for sense in self.source.senses(word, self.language)]
        return category_styles([*known, *data.uses["sense"].dropna()])

    def sample_note(self, data: Dataset) -> tuple[str, ...]:
        sampled = data.total is not None and data.total > len(data)
        return (f"A seeded sample of {len(data):,} of {data.total:,} uses.",) if sampled else ()

    def caption(self, data: Dataset, *sites: Site) -> str:
        where = [f"site {', '.join(map(str, sites))}"] if sites else []
        models = [describe(model).name for model in dict.fromkeys([self.model, *getattr(self, "also_model", ())])]
        words = f" of {', '.join(f'“{word}”' for word in self.word)}" if 0 < len(self.word) <= _WORDS_NAMED else ""
        uses = f"{data.name}, {len(data):,} uses{words}"
        return " · ".join([", ".join(models), uses, *where, f"seed {self.seed}"])

    def turned_into(self, other: type[D], **options: Any) -> D:
        """Another kind of view of the same data, words and model."""
        return other(**{field.name: getattr(self, field.name) for field in fields(DataView)} | options)
