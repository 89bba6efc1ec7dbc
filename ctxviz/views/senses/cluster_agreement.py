"""How a word's clusters compare with the senses that came with the data, and at which site they agree best."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ctxviz.analysis.senses.comparison import adjusted_rand, ari_by_site, contingency
from ctxviz.cache.key import model_key
from ctxviz.cache.memory_cache import MemoryCache
from ctxviz.data.dataset import Dataset
from ctxviz.figures.senses import ari_figure, contingency_figure
from ctxviz.models.sites import Site, default_sublayers
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import percent
from ctxviz.views.base import Result, option
from ctxviz.views.data_view import ModelView
from ctxviz.views.senses.base import SenseView, word_of
from ctxviz.views.senses.clusters import ClustersView
from ctxviz.views.senses.word_analysis import cluster_name
from ctxviz.views.site_wording import listed, sites_in_words

BEST_SITE_HELP = "Compare the clusters at every site with the data's own senses."
_ARI_TABLES = MemoryCache(12)
_LEAST_ARI = 0.1
_LUCK = 9  # over the number of uses: about what the best of some dozen random clusterings exceeds one time in twenty


def _with_senses(view: SenseView) -> Dataset:
    data = view.word_uses()
    if not data.has_senses or data.uses["sense"].nunique() < 2:
        raise CtxvizError("These uses came with fewer than two senses, so there is nothing to compare with.")
    return data


@dataclass(frozen=True, kw_only=True)
class ContingencyView(ClustersView):
    """A word's clusters against the data's own senses: a contingency table and the adjusted Rand index."""

    kind: ClassVar[str] = "senses-contingency"

    def run(self) -> Result:
        data = _with_senses(self)
        clusters = self.analysis(data).clusters(self.k)
        counts = contingency(clusters, data.uses["sense"])
        ari = adjusted_rand(clusters, data.uses["sense"])
        return Result(
            title=f"Clusters of “{word_of(data)}” against the data's own senses",
            summary=contingency_summary(counts, ari),
            table=counts.stack().rename("uses").reset_index().assign(ari=ari),
            figure=contingency_figure(counts.rename(index=cluster_name)),
            caption=self.clusters_caption(data),
        )


def contingency_summary(counts: pd.DataFrame, ari: float) -> str:
    total = counts.to_numpy().sum()
    matched, undivided = counts.max(axis=1).sum() / total, counts.sum().max() / total
    return (
        f"{percent(matched)} of the labelled uses have their cluster's commonest sense; one cluster for all would "
        f"give {percent(undivided)}. The agreement (ARI) is {ari:z.2f}, where 1 is a perfect match and 0 is chance."
    )


def best_site_summary(table: pd.DataFrame, labelled: int) -> str:
    """From `ari_by_site`'s table for so many labelled uses."""
    highest = table["ari"].max()
    if highest <= max(_LEAST_ARI, _LUCK / labelled):
        return f"At no site do they agree clearly better than chance: the highest agreement (ARI) is {highest:z.2f}."
    best = table[table["ari"].round(2) == round(highest, 2)]
    place = sites_in_words([Site(*site) for site in best[["layer", "sublayer"]].to_numpy()])
    counts = [str(round(count)) for count in sorted(set(best["clusters"]))]
    return f"They agree best at {place} (ARI {highest:.2f}), with {listed(counts, 'or')} clusters."


def _ari_by_site(data: Dataset, model: ModelView, k: int) -> pd.DataFrame:
    vectors = model.vectors_of(data)
    drawn = default_sublayers(vectors.sites)
    sites = [site for site in vectors.sites if site.sublayer in drawn] or vectors.sites
    return ari_by_site(vectors, data.uses["sense"], sites=sites, k=k or None)


@dataclass(frozen=True, kw_only=True)
class BestSiteView(ClustersView):
    """The adjusted Rand index between a word's clusters and the data's own senses, at each site."""

    kind: ClassVar[str] = "senses-sites"
    best_site: bool = option(True, BEST_SITE_HELP)

    def run(self) -> Result:
        data = _with_senses(self)
        key = model_key(self, "ARI by site", options=(self.k,), data=data)
        table = _ARI_TABLES.get(key, lambda: _ari_by_site(data, self.model_view, self.k))
        return Result(
            title=f"Where clusters of “{word_of(data)}” agree with the data's senses",
            summary=best_site_summary(table, int(data.uses["sense"].notna().sum())),
            table=table,
            figure=ari_figure(table),
            notes=("The best of many sites flatters itself; it need not be the best for other uses.",),
            caption=self.caption(data),
        )
