"""The base class of views that a page can show of their first uses, while the model reads the others."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

from ctxviz.data.dataset import Dataset
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source
from ctxviz.data.stages import Stages
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.models.sites import Site
from ctxviz.views.base import View
from ctxviz.views.data_view import DataView


@dataclass(frozen=True, kw_only=True)
class GrowingView(DataView):
    """With `first`, it is partial: a view of only that many uses, those that come first in `stages`.

    A partial view is an ordinary view of fewer uses, so whatever is cached by its data cannot pass for the whole.
    `first` is no option: no link, command or talk can hold it.
    """

    first: int = field(default=0, metadata={"is_option": False})

    @property
    def whole(self) -> Self:
        return replace(self, first=0)

    def uses(self) -> Dataset:
        return first_uses(self.stages(), self.first) if self.first else super().uses()

    def stages(self) -> Stages:
        """The uses that the whole view has the model read, in the order of the seeded sample."""
        return _stages(self.whole.uses(), self.source, self.selection)

    def requests(self) -> list[ExtractionRequest]:
        """The vectors that it needs of them."""
        return [self.request(model) for model in self.models_shown]

    def request(self, model: str, sites: list[Site] | None = None) -> ExtractionRequest:
        return ExtractionRequest.checked(model, sites, self.pooling, self.precision)


def is_partial(view: View) -> bool:
    return isinstance(view, GrowingView) and view.first > 0


@lru_cache(maxsize=4)
def first_uses(stages: Stages, count: int) -> Dataset:
    return stages.first(count)


@lru_cache(maxsize=8)
def _stages(data: Dataset, source: Source, selection: Selection) -> Stages:
    return Stages.by_rank(data, source.ranks(selection).loc[data.uses["id"]].to_numpy())
