"""The Curves view: similarity and sense separation over a dataset. `show` chooses the section."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ctxviz.extraction.request import ExtractionRequest
from ctxviz.models.info import describe
from ctxviz.models.sites import find_site, sublayers_of
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import Command, NavigationEntry, Result
from ctxviz.views.curves import breakdowns, by_layer
from ctxviz.views.curves.baseline import baseline
from ctxviz.views.curves.heads import heads
from ctxviz.views.curves.model_curves import ModelCurves, curves_by_model, drawn_sublayers
from ctxviz.views.curves.options import CurvesOptions, Section
from ctxviz.views.curves.patching import patching
from ctxviz.views.curves.summary import summary

_BENEATH_THE_OVERVIEW = ("senses", "summary")  # which gives the notices for them
_ON_RAW_VECTORS = ("steps", "patching")


def _of_similarities(
    section: Callable[[CurvesOptions, Sequence[ModelCurves]], Result],
) -> Callable[[CurvesOptions], Result]:
    """Wraps a section that draws on every model's similarity measures."""

    def run(view: CurvesOptions) -> Result:
        models = curves_by_model(view)
        result = section(view, models)
        notices = (
            () if view.show in _BENEATH_THE_OVERVIEW else dict.fromkeys(n for model in models for n in model.notices)
        )
        sublayers = drawn_sublayers(view, models[0])
        unnamed = view.show == "words" or (view.show in ("overview", "ratings", "baseline") and len(sublayers) == 1)
        return replace(result, notes=(*result.notes, *notices), caption=f"at {sublayers[-1]}" if unnamed else "")

    return run


# A section's own caption, if any, is added to the one that names the models and the data.
_SECTIONS: dict[Section, Callable[[CurvesOptions], Result]] = {
    "overview": _of_similarities(by_layer.overview),
    "senses": _of_similarities(by_layer.senses),
    "steps": _of_similarities(by_layer.steps),
    "ratings": _of_similarities(by_layer.ratings),
    "baseline": _of_similarities(baseline),
    "summary": _of_similarities(summary),
    "words": _of_similarities(breakdowns.words),
    "position": _of_similarities(breakdowns.split),
    "length": _of_similarities(breakdowns.split),
    "heads": heads,
    "patching": patching,
}


@dataclass(frozen=True, kw_only=True)
class CurvesView(CurvesOptions):
    """Runs one section of the Curves page, and adds the caption and notes that all share."""

    kind = "curves"
    page = "curves"
    navigation = NavigationEntry("Curves", 20, "Which layers and heads tell senses apart, over many uses?")
    commands = (Command("curves", "Similarity and sense separation, a row a site. Repeat --model to compare models."),)
    recomputable = True

    def requests(self) -> list[ExtractionRequest]:
        return [] if self.show == "patching" else super().requests()

    def run(self) -> Result:
        for site in self.site:
            find_site(site, self.info.sites)
        offered = [name for model in self.models_shown for name in sublayers_of(describe(model).sites)]
        for name in filter(None, (*self.sublayer, self.highlight)):
            if offered and name not in offered:
                raise CtxvizError(f"There is no sub-layer {name!r}. {suggest(name, dict.fromkeys(offered))}")
        result, data = _SECTIONS[self.show](self), self.uses()
        notes = [*(() if self.show in _BENEATH_THE_OVERVIEW else self.label_notes(data)), *result.notes]
        # Neither the caption nor the notes may name a choice that the section ignores.
        used = replace(self, normalise="none") if self.show in _ON_RAW_VECTORS else self
        used = replace(used, also_model=()) if self.show == "patching" else used
        if used.normalise != "none":
            notes.append(f"Vectors are {self.normalise}d over these uses, so cosines lie around zero for one word.")
        caption = " · ".join(filter(None, [used.caption(data), *used._settings(result.caption)]))
        return replace(result, notes=(*notes, *self.sample_note(data)), caption=caption)

    def run_command(self, *, table_only: bool) -> Result:
        result = self.run()
        if not self.site or not {"layer", "sublayer"} <= set(result.table):
            return result
        table = result.table[pd.MultiIndex.from_frame(result.table[["layer", "sublayer"]]).isin(self.site)]
        columns = [] if result.shown is None else list(result.shown)
        return replace(result, table=table, shown=table.filter(columns) if "layer" in columns else None)

    def _settings(self, of_section: str) -> list[str]:
        """What changes the numbers and cannot be read off the figure."""
        return [
            ", ".join(self.selection.filters),
            "balanced by sense" if self.balance and self.uses().total else "",
            of_section,
            f"{self.normalise}d vectors" if self.normalise != "none" else "",
            "pairs written alike" if self.same_form else "",
        ]
