"""Sentences on how intervals and ties were found."""

from collections.abc import Collection, Mapping

import numpy as np

from ctxviz.analysis.estimates import MANY_WORDS, Estimate
from ctxviz.views.site_wording import listed

STUDENT = "Student’s interval with a correction for skew (Johnson, 1978)"
WILSON = (
    "Wilson’s interval (Wilson, 1927) at the sample size that the jackknife variance implies, with the lower end of "
    "a high score extended by the rule of three"
)
_LEFT_OUT = {
    "words": "each word in turn, and so generalises to similar words",
    "uses": "each use with all its pairs in turn, and so holds for these words only",
}


def jackknife_sentences(estimates: Mapping[str, Estimate], proportions: Collection[str] = ()) -> str:
    """`estimates` are by the name of their measure; `proportions` names those that are an AUC."""
    units = {name: each.unit for name, each in estimates.items() if np.isfinite(each.band).any()}
    if not units:
        return "The data were too few for intervals."
    usual = next(iter(units.values()))
    sentences = [f"The 95% intervals come from a linearised jackknife that leaves out {_LEFT_OUT[usual]}."]
    if others := [name for name, unit in units.items() if unit != usual]:
        sentences.append(f"For {listed(others)} it leaves out {_LEFT_OUT[units[others[0]]]}.")
    kinds = {name in proportions for name in units}
    if len(kinds) > 1:
        return " ".join([*sentences, f"For the AUC we used {WILSON}, and otherwise {STUDENT}."])
    return " ".join([*sentences, f"We used {WILSON if True in kinds else STUDENT}."])


def jackknife_rule(within: str, interval: str) -> str:
    """For estimates on several parts of the data, which need not all leave out the same."""
    return (
        f"The 95% intervals come from a linearised jackknife {within}. It leaves out each word in turn where "
        f"{MANY_WORDS} or more were measured or one of several cannot spare a use, and otherwise each use with all its "
        f"pairs. We used {interval}."
    )


def ties_sentence(compared: str) -> str:
    return (
        f"{compared} count as tied with the best if paired multiple comparisons with the best (Hsu, 1984) cannot tell "
        "them from it at the 95% level."
    )
