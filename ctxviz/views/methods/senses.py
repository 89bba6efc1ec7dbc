"""The methods of the views on Senses."""

from dataclasses import replace
from itertools import product
from typing import get_args

from ctxviz.analysis.senses import features, tree
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.data.dataset import Dataset
from ctxviz.models.base import Pooling, Precision
from ctxviz.models.info import known_models
from ctxviz.models.locate import locate
from ctxviz.models.sites import Site
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.data_view import ModelView
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import TEAM_LABELS, credited, quoted, uses_sentences
from ctxviz.views.methods.models import model_sentences, sites_in, space_sentence
from ctxviz.views.sense_space import scorer_sites
from ctxviz.views.senses.base import SenseView
from ctxviz.views.senses.clusters import ClustersCommandView, ClustersView
from ctxviz.views.senses.summary import SummaryView
from ctxviz.views.senses.tags.columns import tags_of
from ctxviz.views.senses.tags.files import WordTags
from ctxviz.views.senses.tags.tagging import tag_setting
from ctxviz.views.site_wording import listed

_SPECTRAL = "spectral clustering of a nearest-neighbour graph"
_ARI = "Clusters were compared with the data’s own senses by the adjusted Rand index (Hubert and Arabie, 1985)."


def _data(view: SenseView, data: Dataset) -> str:
    """These views never replace the data's senses by people's labels."""
    return uses_sentences(replace(view, labels=""), data)


def _spectral(k: int) -> str:
    if k:
        return f"{_SPECTRAL}, into {counted(k, 'cluster')}"
    return f"{_SPECTRAL}, with the number of clusters chosen by the Laplacian’s eigenvalues and close clusters joined"


def clustering(view: ModelView, data: Dataset, site: Site | None = None, k: int = 0) -> tuple[list[Site], str]:
    """The sites that clusters are found at, and sentences on how."""
    space = None if site else find_space(view.info, view.pooling)
    sites = [site] if site else features.feature_sites(view.info.sites)
    opening = (
        "Each word’s uses were clustered without labels, on their vectors at "
        f"{listed(map(str, sites))} (layer:tensor), each set to unit length and standardised within the word"
    )
    sample = f" A random {features.MOST_COMPARED:,} uses of a word were clustered, and any others assigned to them."
    sample *= int(data.uses["word"].value_counts().max() > features.MOST_COMPARED)
    if not space:
        return sites, f"{opening}, by {_spectral(k)}.{sample}"
    how = (
        "Ward’s method (Ward, 1963) made small groups, which were merged by their likeness in the sense space down to "
        "a threshold that is the same for all words."
    )
    if k:
        how += f" Unless that gave {counted(k, 'cluster')}, we used {_spectral(k)}."
    else:
        how += f" A use whose cosine there with every fine cluster’s mean was under {tree.FITS} was set apart."
    share = f"and on their points in a sense space ({features.SPACE_SHARE:.0%} of the variance)"
    return [*sites, *space.sites], f"{opening}, {share}. {how}{sample} {space_sentence(view)}"


def clusters_methods(view: ClustersView, result: Result) -> Methods:
    sites, how = clustering(view, view.uses(), view.site, view.k)
    is_fine = isinstance(view, ClustersCommandView) and view.detail == "fine"
    fine = "Each cluster was then divided into finer ones, and those are reported." * is_fine
    return Methods(sites={view.model: sites}, data=_data(view, view.uses()), analysis=(how, fine))


def contingency_methods(view: ClustersView, result: Result) -> Methods:
    sites, how = clustering(view, view.word_uses(), view.site, view.k)
    return Methods(sites={view.model: sites}, data=_data(view, view.word_uses()), analysis=(how, _ARI))


def best_site_methods(view: ClustersView, result: Result) -> Methods:
    sites = sites_in(result.table)
    how = f"At each site, the uses’ standardised unit vectors were clustered without labels by {_spectral(view.k)}."
    analysis = (how, _ARI, "The best site was chosen on the same uses.")
    return Methods(sites={view.model: sites}, data=_data(view, view.word_uses()), analysis=analysis)


def agreement_methods(view: SenseView, result: Result) -> Methods:
    table = result.table
    people = len({*table["annotator1"], *table["annotator2"]})
    words = quoted(table["word"].unique().tolist())
    return Methods(
        data=f"Uses of {words} from {credited(view.source)} were labelled for their sense by {people} annotators.",
        analysis=(
            "For each word we computed Cohen’s kappa (Cohen, 1960) for every two annotators, over the uses that both "
            "labelled, and Krippendorff’s alpha for nominal data (Krippendorff, 2004) over all annotators.",
            "Uses were counted in separate groups by whether two annotators or more, one or none labelled them blind, "
            "without seeing clusters, suggestions or others’ labels. “Unsure” counted as no label, and senses that "
            "were later merged counted as one.",
        ),
        seeded=False,
    )


def summary_methods(view: SummaryView, result: Result) -> Methods:
    whole = replace(view, limit=0, word=view.word or tuple(result.table["word"].unique()))
    by_team = any(snapshot.inventory.senses for snapshot in view.snapshots())
    groups = f" within each value or range of “{view.by}”" * bool(view.by)
    return Methods(
        data=_data(whole, whole.uses()),
        analysis=(
            f"Senses were {TEAM_LABELS if by_team else 'the data’s own'}.",
            f"A sense’s share is of the word’s uses that have a sense{groups}.",
        ),
        seeded=False,
    )


def tags_methods(view: SenseView, result: Result) -> Methods:
    """Tags were made earlier, perhaps by another model than the view's."""
    tags = tags_of(view.source, view.word[0])
    assert tags
    run = tags.run
    if tagger := _tagging_model(view, tags):
        model = " ".join(model_sentences({tagger.model: scorer_sites(tagger)}, tagger.pooling, tagger.precision))
    else:
        model = f"We used {run.model} [add its revision, pooling and precision: it is not on this machine as it was]."
    uses = f"{counted(len(tags.table), 'use')} of “{run.word}” from {credited(view.source)}"
    how = (
        f"Each use was tagged with one of {counted(len(run.senses), 'sense')} by ridge regression on its vectors"
        f"{' and its point in a sense space' * run.in_space}, trained on {run.examples_from}. A use far from its "
        "nearest examples was tagged “none of these”. The tags are the model’s; the counts include any uses that it "
        "was trained on."
    )
    space = space_sentence(tagger) if tagger and run.in_space else ""
    return Methods(data=f"{model} The data were {uses}.", analysis=(how, space), seeded=False)


def _tagging_model(view: ModelView, tags: WordTags) -> ModelView | None:
    """Tags record only the model's caption and a digest of its settings, so the settings are found by trying."""
    found = {name: locate(name) for name in (view.model, *known_models())}
    names = [name for name, location in found.items() if location and tags.run.model.startswith(location.name)]
    settings = product(names, get_args(Pooling), get_args(Precision))
    views = (ModelView(model=name, pooling=pooling, precision=precision) for name, pooling, precision in settings)
    return next((each for each in views if tag_setting(each) == tags.run.setting), None)
