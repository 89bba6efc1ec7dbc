import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import ctxviz
from ctxviz.analysis.senses.comparison import adjusted_rand, ari_by_site, contingency
from ctxviz.analysis.senses.features import rows_by_word


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["a", "b", "c", None])), min_size=1, max_size=25))
def test_ari_matches_scikit_learn_on_the_labelled_uses(rows):
    clusters, labels = zip(*rows, strict=True)
    labelled = [row for row in rows if row[1]]
    expected = adjusted_rand_score(*zip(*labelled, strict=True)) if len(labelled) > 1 else np.nan
    assert adjusted_rand(np.array(clusters), labels) == pytest.approx(expected, nan_ok=True)


def test_agreement_shows_as_a_diagonal():
    counts = contingency(np.array([1, 1, 0, 0, 0, 2]), ["river", "river", "money", "money", "river", None])
    assert counts.columns.tolist() == ["money", "river"]
    assert counts.to_numpy().tolist() == [[2, 1], [0, 2], [0, 0]]


def test_each_site_is_scored_by_the_mean_over_words(homonyms):
    uses = homonyms.data.uses
    table = ari_by_site(homonyms, uses["sense"], sites=["0:token", "12:output"])
    found = ctxviz.cluster(homonyms, site="12:output")
    each = [adjusted_rand_score(uses["sense"].iloc[rows], found[rows]) for rows in rows_by_word(uses)]
    assert table[["layer", "sublayer"]].to_numpy().tolist() == [[0, "token"], [12, "output"]]
    assert table["ari"][1] == pytest.approx(np.mean(each))
    assert table["ari"][0] < 0.2
