from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.analysis.pairs import MOST_PAIRS_A_WORD, pairs_of
from ctxviz.data.dataset import Dataset


def dataset(rows, pairs=None):
    uses = pd.DataFrame(rows, columns=["word", "sentence", "sense"])
    return Dataset.build(uses.assign(id=uses.index.astype(str), start=0, end=uses["sentence"].str.len()), pairs)


USE = st.tuples(st.sampled_from("ab"), st.sampled_from(["ran", "Ran", "runs"]), st.sampled_from(["x", "y", None]))


@given(st.lists(USE, min_size=1, max_size=14), st.booleans())
def test_every_two_uses_of_a_word_pair_up_once(rows, same_form):
    pairs = pairs_of(dataset(rows), same_form=same_form)
    expected = {
        (i, j): None if None in (a[2], b[2]) else a[2] == b[2]
        for (i, a), (j, b) in combinations(enumerate(rows), 2)
        if a[0] == b[0] and (not same_form or a[1].lower() == b[1].lower())
    }
    found = zip(pairs.first, pairs.second, pairs.same, strict=True)
    assert {(min(i, j), max(i, j)): None if np.isnan(same) else same == 1 for i, j, same in found} == expected
    assert len(pairs) == len(expected)


def test_many_uses_give_a_seeded_sample_of_distinct_pairs():
    data = dataset([("run", "run", "x")] * 20_000)
    pairs = pairs_of(data)
    assert len(set(zip(pairs.first, pairs.second, strict=True))) == MOST_PAIRS_A_WORD
    assert (pairs.first < pairs.second).all()
    assert abs(np.mean([pairs.first, pairs.second]) - 10_000) < 200
    assert (pairs_of(data).first == pairs.first).all()
    assert (pairs_of(data, seed=1).first != pairs.first).any()


def test_own_pairs_keep_their_verdicts_unless_all_are_asked_for():
    own = pd.DataFrame({"id1": ["2"], "id2": ["0"], "same": [False], "rating": [0.25]})
    data = dataset([("run", "run", "x")] * 3, own)
    pairs = pairs_of(data)
    assert (list(pairs.first), list(pairs.second), list(pairs.same), list(pairs.rating)) == ([2], [0], [0], [0.25])
    assert list(pairs_of(data, all_pairs=True).same) == [1, 1, 1]
