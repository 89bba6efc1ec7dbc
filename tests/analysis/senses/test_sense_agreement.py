from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from ctxviz.analysis.senses.agreement import KAPPA_COLUMNS, cohen_kappa, krippendorff_alpha, pairwise_kappa

answers = st.sampled_from(["a", "b", "c", None])


def table(*annotators):
    """A string an annotator, a character a use, and a dot for no label."""
    columns = {f"p{n}": [None if mark == "." else mark for mark in marks] for n, marks in enumerate(annotators)}
    return pd.DataFrame(columns)


@pytest.mark.parametrize(
    ("annotators", "published"),
    [
        (("0100000010", "1110010000"), 0.095),
        (("aabbdcccedda", "babbbccceddd"), 0.692),
        (("123321412...", "1233224125.3", ".3332342251.", "12332441251."), 0.743),
    ],
)
def test_alpha_matches_krippendorffs_worked_examples(annotators, published):
    """From "Computing Krippendorff's Alpha-Reliability" (2011)."""
    assert krippendorff_alpha(table(*annotators)) == pytest.approx(published, abs=5e-4)


@given(st.lists(st.tuples(answers, answers, answers), min_size=2, max_size=12))
def test_alpha_is_one_less_observed_over_expected_disagreement(rows):
    units = [labels for row in rows if len(labels := [label for label in row if label]) > 1]
    pooled = [label for unit in units for label in unit]
    assume(len(set(pooled)) > 1)
    observed = sum((a != b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2)) / len(pooled)
    expected = np.mean([a != b for a, b in permutations(pooled, 2)])
    assert krippendorff_alpha(pd.DataFrame(rows)) == pytest.approx(1 - observed / expected)


@given(st.lists(st.tuples(answers, answers), min_size=2, max_size=30))
def test_kappa_matches_scikit_learn_on_the_uses_both_labelled(rows):
    both = [row for row in rows if None not in row]
    assume(len({label for row in both for label in row}) > 1)
    assert cohen_kappa(*zip(*rows, strict=True)) == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))


@pytest.mark.parametrize("annotators", [("aaa", "aaa"), ("a.", ".b"), ("", "")])
def test_agreement_is_undefined_without_variety_or_overlap(annotators):
    labels = table(*annotators)
    assert np.isnan(krippendorff_alpha(labels))
    assert np.isnan(cohen_kappa(labels["p0"], labels["p1"]))


def test_only_annotators_with_a_use_in_common_are_compared():
    found = pairwise_kappa(table("aabb..", "abbb..", "....ab"))
    assert found.to_numpy().tolist() == [["p0", "p1", 4, 0.75, 0.5]]
    assert pairwise_kappa(table("ab")).columns.tolist() == KAPPA_COLUMNS
