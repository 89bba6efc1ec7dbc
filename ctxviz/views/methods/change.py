"""The methods of Change: the ranking of words, and one word's shares, maps and examples."""

from dataclasses import replace

import numpy as np

from ctxviz.analysis.change import ranking, score, shares
from ctxviz.analysis.change.examples import SURE
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.views.base import Result
from ctxviz.views.change.grouped import GroupedUses, halves_in_words, sources_of
from ctxviz.views.change.options import ChangeOptions
from ctxviz.views.change.ranking import Ranking
from ctxviz.views.change.senses import word_senses
from ctxviz.views.change.view import ChangeCommandView
from ctxviz.views.methods.base import Methods
from ctxviz.views.methods.data import (
    counted_uses,
    credited,
    filter_sentence,
    from_python_sentence,
    labels_sentence,
    quoted,
)
from ctxviz.views.methods.models import chance_sentence, space_sentence
from ctxviz.views.methods.senses import clustering
from ctxviz.views.sense_space import scorer_sites
from ctxviz.views.site_wording import listed
from ctxviz.workspace.labels import TEAM


def change_methods(view: ChangeOptions, result: Result) -> Methods:
    view = view.with_listed_words() if isinstance(view, ChangeCommandView) else view
    return _ranking(view) if view.show == "ranking" else _word(view)


def _data(view: ChangeOptions, uses: GroupedUses, limit: int) -> str:
    names = [uses.grouping.names[group] for group in np.unique(uses.groups[uses.groups >= 0])]
    groups = "each source as a group" if view.against else f"grouped by “{uses.grouping.column}” into {quoted(names)}"
    sample = f"They come from a random sample of at most {limit:,} uses a word, drawn evenly from the groups."
    sentences = [
        f"The data were {counted_uses(uses.data)} from {listed(map(credited, sources_of(view)))}, {groups}.",
        from_python_sentence(view),
        filter_sentence(replace(view.selection, min_sense=0)),
        sample * uses.is_sample,
    ]
    return " ".join(filter(None, sentences))


def _units(uses: GroupedUses) -> str:
    """What is shuffled."""
    return "documents" if uses.documents.whole else "sentences"


def _ranking(view: ChangeOptions) -> Methods:
    ranked = Ranking(view)
    uses = ranked.uses
    divergence = (
        "A word’s score is the Jensen–Shannon divergence between the groups’ senses, in bits, adjusted for its "
        "mean under shuffled groups. It was computed without clusters from those chances (rescaled to a top of 1 and "
        "squared), as in similarity-sensitive diversity (Leinster and Cobbold, 2012). At most "
        f"{ranking.MAX_USES:,} uses of a word were compared, in groups of {ranking.MIN_GROUP} uses or more. Groups of "
        f"{score.FULL_WEIGHT_FROM} uses or more weighed the same, and smaller ones in proportion to their size."
    )
    test = (
        f"The p-values come from at least {score.SHUFFLES} permutations of whole {_units(uses)} among the groups, and "
        f"were corrected for the number of words at a false discovery rate of {ranking.LEVEL:.0%} (Benjamini and "
        "Hochberg, 1995)."
    )
    intervals = (
        f"The 95% intervals are Student’s. Their standard error is the score’s standard deviation over {score.HALVES} "
        f"random halves of each group’s {_units(uses)}, or over the permutations if that is larger."
    )
    return Methods(
        sites={view.model: scorer_sites(view)},
        data=" ".join([_data(view, uses, ranked.limit), *ranked.chosen_how]),
        analysis=(chance_sentence(view), divergence, test),
        intervals=intervals,
    )


def _word(view: ChangeOptions) -> Methods:
    found = word_senses(view)
    sites, uses = scorer_sites(view), found.uses
    origin = {
        "labels": labels_sentence(view.labels or TEAM),
        "data": "Senses were the data’s own.",
        "tags": "Senses were annotators’ labels where there were any, and otherwise the tags of a classifier.",
    }.get(found.origin, "")
    if not origin:
        clustered, how = clustering(view, uses.data)
        sites, origin = [*sites, *clustered], f"Senses were clusters, found over all groups together. {how}"
    analysis, intervals = [origin, "Uses without a sense, or to which an annotator gave another, were left out."], ""
    if view.show == "shares":
        halves = f", between {halves_in_words(uses.grouping)} groups," * uses.grouping.ordered
        analysis.append(
            f"Each sense with {shares.MIN_SENSE} uses or more was tested for a difference of its share{halves} by its "
            f"chi-square against the largest of any sense in {shares.SHUFFLES} permutations of whole {_units(uses)} "
            f"(Westfall and Young, 1993), at the {shares.LEVEL:.0%} level."
        )
        intervals = (
            "The shares’ 95% intervals are those of Clopper and Pearson (1934), on a number of uses reduced for the "
            f"correlation within {_units(uses)} (Korn and Graubard, 1998)."
        )
    elif view.show == "maps":
        points = "points in a sense space" if find_space(view.info, view.pooling) else "standardised unit vectors"
        analysis.append(f"One PCA was fitted to all groups’ {points}, and its first two components are shown.")
        analysis += [space_sentence(view)] * (found.origin != "clusters")
    else:
        space = space_sentence(view) if found.origin == "clusters" else ""  # which was described with the clusters
        analysis += [
            chance_sentence(view).removesuffix(space).strip(),
            "A use’s confidence is the posterior probability of its sense, given its likeness to each sense’s other "
            f"uses, any label and the senses’ counts in its group. Only a use with a confidence of {SURE} or more, or "
            "one that a person checked, dates a sense.",
        ]
    return Methods(
        sites={view.model: sites}, data=_data(view, uses, view.limit), analysis=tuple(analysis), intervals=intervals
    )
