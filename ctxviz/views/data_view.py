"""Base classes for views of a model and of a selection of uses. Their options follow the user between pages."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeVar

from ctxviz.data.dataset import Dataset
from ctxviz.data.names import SOURCE_HELP, STARTER
from ctxviz.data.read import left_out
from ctxviz.data.selection import Selection
from ctxviz.extraction.extract import extract
from ctxviz.extraction.vectors import Vectors
from ctxviz.figures.theme import Style, category_styles
from ctxviz.models.info import ModelInfo, describe
from ctxviz.models.sites import DEFAULT_MODEL, Site
from ctxviz.views.base import PortableView, View, option
from ctxviz.views.labelled import accepted_cluster_notes, label_order, with_labels
from ctxviz.views.sources import Source, open_source, source_id
from ctxviz.views.typed import is_marked

D = TypeVar("D", bound="DataView")
DataNeeded = Literal["nothing", "selection", "source"]
WORD_OR_DATA = ("word", "data")  # for `reset_by`
UNFILTERED: dict[str, Any] = {"without_form": (), "where": (), "min_sense": 0, "limit": 0, "balance": False}
_WORDS_NAMED = 4  # in a caption


@dataclass(frozen=True, kw_only=True)
class ModelView(View):
    """A view of one model's vectors."""

    model: str = option(
        DEFAULT_MODEL, "A Hugging Face id, an ELMo name, or a local folder or vector file.", follows=True, names="model"
    )
    pooling: Literal["mean", "first", "last"] = option("mean", "How a word's pieces become one vector.", follows=True)
    precision: Literal["exact", "fast", "draft"] = option(
        "exact",
        "Where that is quicker, fast multiplies in 16 bits, and draft in 8, which changes the vectors a little.",
        follows=True,
    )

    @property
    def info(self) -> ModelInfo:
        return describe(self.model)

    @property
    def models_shown(self) -> list[str]:
        """Each once, though it be named both by its short and by its full id."""
        first_names: dict[tuple[str, str], str] = {}
        for model in (self.model, *getattr(self, "also_model", ())):
            info = describe(model)
            first_names.setdefault((info.name, info.revision), model)
        return list(first_names.values())

    def model_in_caption(self, model: str = "") -> str:
        """The name of a model, by default the view's own, with the precision where that can show in a figure."""
        info = describe(model or self.model)
        # Only the transformers whose inner parts are known are ever run in 8 bits.
        return f"{info.name} (draft precision)" if self.precision == "draft" and info.heads else info.name

    def vectors_of(self, data: Dataset, sites: list[Site] | None = None) -> Vectors:
        return extract(data, model=self.model, sites=sites, pooling=self.pooling, precision=self.precision)


@dataclass(frozen=True, kw_only=True)
class DataView(ModelView):
    """A view of the uses that a word, filters and a sample select from one source.

    A subclass is decorated with `@dataclass(frozen=True, kw_only=True)`, without which its options are not fields.
    Its `run` gets the data from `self.uses()`, and any vectors from `self.vectors_of(data)`.
    """

    data: str = option("starter", SOURCE_HELP, follows=True, names="source", argument="SOURCE")
    word: tuple[str, ...] = option(
        (), "A word or phrase; repeat for several. Without it, every word.", follows=True, reset_by=("data",)
    )
    language: str = option(
        "en", "The language whose inflections are followed, as an ISO code.", follows=True, reset_by=("data",)
    )
    without_form: tuple[str, ...] = option(
        (), "A written form to leave out, such as 'playing'.", follows=True, reset_by=WORD_OR_DATA
    )
    where: tuple[str, ...] = option((), "Keep the uses with COLUMN=VALUE.", follows=True, reset_by=("data",))
    min_sense: int = option(0, "Leave out senses with fewer uses than this.", follows=True, reset_by=("data",))
    labels: str = option(
        "", "Take senses from the workspace's labels: 'team', or an annotator's name.", follows=True, reset_by=("data",)
    )
    limit: int = option(
        0,
        "A seeded sample of at most this many uses a word; 0 for all.",
        follows=True,
        reset_by=WORD_OR_DATA,
        page_default=500,
    )
    balance: bool = option(
        False, "Fill the sample of --limit evenly from a word's senses.", follows=True, reset_by=("data",)
    )
    seed: int = option(0, "Seed of everything random.", follows=True)

    @property
    def selection(self) -> Selection:
        return Selection(**{field.name: getattr(self, field.name) for field in fields(Selection)})

    @property
    def source(self) -> Source:
        return open_source(self.data, self.language)

    def uses(self) -> Dataset:
        """The selected uses. The DataFrame is `self.uses().uses`: word, sentence, start, end and any other columns."""
        data = self.source.select(self.selection)
        return with_labels(data, source_id(self.data, self.language), self.labels) if self.labels else data

    def sense_styles(self, data: Dataset) -> dict[str, Style]:
        """Senses in the order they have in the whole source, so that no filter or sample recolours them."""
        if not data.has_senses:
            return {}
        words = data.uses["word"].unique()
        if self.labels:
            data_id = source_id(self.data, self.language)
            known = [sense for word in words for sense in label_order(data_id, word)]
        else:
            known = [sense for word in words for sense in self.source.senses(word, self.language)]
        return category_styles([*known, *data.uses["sense"].dropna()])

    def sample_note(self, data: Dataset) -> tuple[str, ...]:
        sampled = data.total is not None and data.total > len(data)
        balanced = ", balanced by sense" if self.balance and data.has_senses else ""
        return (f"A seeded sample of {len(data):,} of {data.total:,} uses{balanced}.",) if sampled else ()

    def label_notes(self, data: Dataset) -> list[str]:
        """For a view that scores a model by these uses' senses."""
        return accepted_cluster_notes(data, source_id(self.data, self.language), self.labels) if self.labels else []

    def caption(self, data: Dataset, *sites: Site) -> str:
        where = [f"site {', '.join(map(str, sites))}"] if sites else []
        models = map(self.model_in_caption, self.models_shown)
        words = f" of {', '.join(f'“{word}”' for word in self.word)}" if 0 < len(self.word) <= _WORDS_NAMED else ""
        uses = f"{data.name}, {len(data):,} uses{words}"
        return " · ".join([", ".join(models), uses, *where, f"seed {self.seed}"])

    def sources(self) -> list[str]:
        """A [[marked]] sentence in place of a source is not one."""
        return [ref for ref in super().sources() if not is_marked(ref)]

    def with_source(self, source: str) -> "DataView":
        return replace(self, data=source)

    @property
    def data_needed(self) -> DataNeeded:
        """How much of its source `run` reads: nothing, only the selected uses, or more than those."""
        return "selection"

    def portable(self) -> PortableView | None:
        if not self.recomputable or replace(self, data="").named("source", "file"):
            return None
        if self.data == STARTER and not self.labels:
            return PortableView(self)
        if self.data_needed == "nothing":
            return PortableView(replace(self, data=STARTER, word=(), labels="", **UNFILTERED))
        if self.data_needed == "source":
            return None
        data = self.uses()
        words = tuple(data.uses["word"].unique()) if self.word else ()
        return PortableView(replace(self, word=words, labels="", **UNFILTERED), data, tuple(self.sense_styles(data)))

    def command_warnings(self) -> list[str]:
        opened = [open_source(ref, self.language) for ref in self.sources()]
        warnings = [*self.absent_form_warnings(), *(left_out(source) for source in opened if source.problems)]
        if self.balance and not self.limit:
            warnings.append("--balance changes nothing without --limit, since every use is taken.")
        return warnings

    def absent_form_warnings(self) -> list[str]:
        absent = self.source.absent_forms(self.selection) if self.sources() == [self.data] else []
        return [f"--without-form leaves nothing out: {fault}" for fault in absent]

    def turned_into(self, other: type[D], **options: Any) -> D:
        """Another kind of view of the same data, words and model."""
        return other(**{field.name: getattr(self, field.name) for field in fields(DataView)} | options)
