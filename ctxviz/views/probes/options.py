"""What can be chosen about a probe."""

from dataclasses import dataclass
from typing import Literal

from ctxviz.models.sites import Site, default_sublayers, find_site, sublayers_of
from ctxviz.views.base import option
from ctxviz.views.data_view import DataView

Probe = Literal["wsd", "pos", "both", "mix", "redundancy", "paper"]


@dataclass(frozen=True, kw_only=True)
class ProbeOptions(DataView):
    probe: Probe = option("wsd", "Which experiment.")  # noqa: RUF009
    train: str = option("", "The source to learn from, in place of SOURCE.")
    test: str = option("", "The source to be scored on. Without it, five-fold cross-validation.")
    wordnet: str = option("", "WordNet's zip or folder, for first senses. Without it, one that is at hand.")
    label: str = option("", "The column to predict. Without it, upos, else pos, else sense.")
    label_train: str = option("", "The source that the linear probe learns from, if it has one of its own.")
    label_test: str = option("", "The source that the linear probe is then scored on.")
    against: str = option("", "A second model, whose sites are compared with the first's.")
    site: tuple[Site, ...] = option((), "A site to probe; repeat for several. Without it, every site.")
    sublayer: tuple[str, ...] = option((), "A sub-layer to draw; repeat for several.")

    @property
    def sites(self) -> list[Site]:
        offered = self.info.sites
        wanted = {find_site(site, offered) for site in self.site}
        return [site for site in offered if site in wanted or not wanted]

    def drawn(self, sites: list[Site]) -> list[str]:
        """The sub-layers of the figure."""
        offered = sublayers_of(sites) or [site.sublayer for site in sites]
        usual = offered if self.site else default_sublayers(sites) or offered
        return [sublayer for sublayer in offered if sublayer in self.sublayer] or usual
