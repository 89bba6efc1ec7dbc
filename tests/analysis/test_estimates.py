from itertools import combinations

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from ctxviz.analysis import estimates
from ctxviz.analysis.estimates import Observations


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_counts_as_that_many_copies(seed):
    random = np.random.default_rng(seed)
    values, ratings = random.integers(0, 8, (2, 60)).astype(float)  # with many ties
    same, counts = random.integers(0, 2, 60).astype(float), random.integers(0, 4, 60)
    copies, weights = np.repeat(np.arange(60), counts), counts[None].astype(float)
    assert estimates.mean(values[None], same, weights).item() == pytest.approx(values[copies].mean())
    assert estimates.auc(values[None], same, weights).item() == pytest.approx(
        roc_auc_score(same[copies], values[copies])
    )
    expected = spearmanr(values[copies], ratings[copies]).statistic
    assert estimates.spearman(values[None], ratings, weights).item() == pytest.approx(expected)


def observed(values, first, second, word, *, pooled):
    return Observations(
        estimates.mean, np.array([values], float), np.zeros(len(values)), first, second, np.array(word), pooled
    )


def test_words_weigh_the_same_unless_the_pairs_are_the_datasets_own():
    arguments = ([1, 1, 1, 0], np.arange(4), np.arange(4, 8), list("aaab"))
    assert observed(*arguments, pooled=False).overall == [0.5]
    assert observed(*arguments, pooled=True).overall == [0.75]


@pytest.mark.parametrize("pooled", [False, True])
def test_the_band_follows_the_number_of_words_not_of_pairs(pooled):
    of_words = np.random.default_rng(0).normal(size=25)
    word = np.repeat(np.arange(25), 100)
    lower, upper = observed(of_words[word], word, word + 100, word, pooled=pooled).band(seed=0)
    assert (upper - lower).item() == pytest.approx(2 * 1.96 * of_words.std() / 5, rel=0.2)


def test_the_band_of_one_word_follows_the_number_of_uses():
    of_uses = np.random.default_rng(0).normal(size=64)
    first, second = np.array(list(combinations(range(64), 2))).T
    values = (of_uses[first] + of_uses[second]) / 2
    lower, upper = observed(values, first, second, ["a"] * len(first), pooled=False).band(seed=0)
    assert (upper - lower).item() == pytest.approx(2 * 1.96 * of_uses.std() / 8, rel=0.2)
