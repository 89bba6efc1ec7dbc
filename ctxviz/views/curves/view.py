"""Curves as a view."""

from dataclasses import dataclass, replace

from ctxviz.models.sites import find_site, sublayers_of
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import Result
from ctxviz.views.curves import breakdowns, by_layer
from ctxviz.views.curves.study import studies_of
from ctxviz.views.curves.summary import summary
from ctxviz.views.curves.value import CurvesOptions

_FIGURES = {
    "overview": by_layer.overview,
    "senses": by_layer.senses,
    "steps": by_layer.steps,
    "ratings": by_layer.ratings,
    "baseline": by_layer.baseline,
    "summary": summary,
    "words": breakdowns.words,
    "position": breakdowns.split,
    "length": breakdowns.split,
}


@dataclass(frozen=True, kw_only=True)
class CurvesView(CurvesOptions):
    kind = "curves"
    page = "curves"

    def run(self) -> Result:
        for site in self.site:
            find_site(site, self.info.sites)
        studies = studies_of(self)
        offered = [name for study in studies for name in sublayers_of(study.info.sites)]
        for name in filter(None, (*self.sublayer, self.highlight)):
            if offered and name not in offered:
                raise CtxvizError(f"There is no sub-layer {name!r}. {suggest(name, dict.fromkeys(offered))}")
        result = _FIGURES[self.show](self, studies)
        notes = list(result.notes)
        if self.normalise != "none":
            notes.append(f"Vectors are {self.normalise}d over these uses, so cosines lie around zero for one word.")
        if self.show not in ("senses", "summary"):  # these two stand beneath the overview, which says it
            notes += dict.fromkeys(notice for study in studies for notice in study.notices)
        data = self.uses()
        return replace(result, notes=(*notes, *self.sample_note(data)), caption=self.caption(data))
