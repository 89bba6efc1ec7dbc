"""The base class of the Probes experiments. A result is measured once and saved under all that it depends on."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import pandas as pd

from ctxviz.cache import result_cache
from ctxviz.cache.key import CacheKey, model_key
from ctxviz.data.dataset import Dataset
from ctxviz.extraction.by_site import SiteReader
from ctxviz.models.sites import Site
from ctxviz.views.base import Result
from ctxviz.views.codec import to_query
from ctxviz.views.probes.options import ProbeOptions

METHODS_VERSION = 2  # raise it when a change of method makes saved results untrue
MOST_UNASKED = 1500  # uses; on a page, a larger experiment waits to be asked for
SPAN = ["word", "sentence", "start", "end", "parts"]  # the last only where a target has several

Tables = dict[str, pd.DataFrame]


class Experiment(ABC):
    """One experiment on one selection of uses. The constructor reads and checks the data; `measure` runs the model."""

    title: str
    caption: str
    data: Dataset  # every use that the model is to read, with only the columns that matter

    def __init__(self, view: ProbeOptions) -> None:
        self.view = view
        self.notes: list[str] = []

    @abstractmethod
    def measure(self) -> Tables: ...

    @abstractmethod
    def present(self, tables: Tables) -> Result: ...

    def depends_on(self) -> tuple[object, ...]:
        """Besides the data and the view's model, sites and seed."""
        return ()

    def drawing(self, view: ProbeOptions) -> Self:
        """The same experiment with this view's choice of figure and sub-layers, without reading the data again."""
        other = copy(self)
        other.view, other.notes = replace(self.view, figure=view.figure, sublayer=view.sublayer), list(self.notes)
        return other

    @property
    def size(self) -> int:
        return len(self.data)

    @property
    def is_long(self) -> bool:
        return self.size > MOST_UNASKED

    def forecast(self) -> str:
        """What a long experiment says of itself before it starts."""
        return f"The model has up to {self.size:,} uses to read, which takes minutes."

    @cached_property
    def key(self) -> CacheKey:
        options = (self.view.sites, self.view.seed, *self.depends_on())
        return model_key(self.view, type(self).__name__, version=METHODS_VERSION, options=options, data=self.data)

    @property
    def is_kept(self) -> bool:
        return result_cache.load(self.key) is not None

    def tables(self) -> Tables:
        if (tables := result_cache.load(self.key)) is not None:
            return tables
        tables = self.measure()
        about = {"title": self.title, "caption": self.caption, "uses": self.size, "query": to_query(self.view)}
        try:
            result_cache.save(self.key, tables, about)
        except OSError as fault:
            self.notes.append(f"This result could not be kept ({fault.strerror}): save its table now.")
        return tables

    def result(self, tables: Tables | None = None) -> Result:
        result = self.present(tables or self.tables())
        notes = (*result.notes, *self.notes, *self.view.info.notices)
        return replace(result, notes=notes, caption=self.caption)

    def reader(self, sites: list[Site] | None = None, model: str = "") -> SiteReader:
        view = self.view
        return SiteReader(self.data, model or view.model, sites or view.sites, view.pooling, view.precision)
