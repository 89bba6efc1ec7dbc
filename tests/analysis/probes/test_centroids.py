import numpy as np
import pandas as pd
import pytest

from ctxviz.analysis.probes.centroids import nearest_sense
from ctxviz.analysis.probes.splits import folds, held_out
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError

SITES = [Site(1, "activation"), Site(1, "output")]


def in_batches(vectors, asked):
    def batches(rows, label):
        asked.extend(rows)
        for at in np.array_split(np.random.default_rng(0).permutation(len(rows)), 7):
            if len(at):
                yield at, {site: array[rows[at]] for site, array in vectors.items()}

    return batches


def plain_guess(row, train, lemmas, senses, vectors):
    known = train[lemmas[train] == lemmas[row]]
    means = {sense: vectors[known[senses[known] == sense]].mean(axis=0) for sense in set(senses[known])}
    return max(means, key=lambda sense: means[sense] @ vectors[row] / np.linalg.norm(means[sense]), default="none")


@pytest.mark.parametrize("most_centroids", [1, 20, 1000])
@pytest.mark.parametrize("crossed", [False, True])
def test_guesses_are_those_of_a_plain_loop(crossed, most_centroids):
    random = np.random.default_rng(1)
    lemmas = np.array(["single"] * 5 + [*random.choice(list("abcde"), 150), "single", "unseen"])
    senses = np.where(lemmas == "single", "1", random.choice(list("123"), len(lemmas)))
    vectors = {site: random.normal(size=(len(lemmas), 5 + i)).astype(np.float32) for i, site in enumerate(SITES)}
    splits = folds(list(map(str, range(len(lemmas)))), senses, 0) if crossed else held_out(100, 57)
    asked = []

    guesses = nearest_sense(lemmas, senses, splits, in_batches(vectors, asked), SITES, most_centroids=most_centroids)

    for i, site in enumerate(SITES):
        expected = {
            row: plain_guess(row, train, lemmas, senses, vectors[site]) for train, test in splits for row in test
        }
        assert guesses.by_site[i].fillna("none").to_dict() == expected
    assert set(lemmas[asked]) == set("abcde")


def test_equal_vectors_give_the_commonest_sense():
    senses = ["rare", "usual", "usual", "usual", "rare"]
    vectors = {SITES[0]: np.tile(np.float32([0.1, 0.7, 0.3]), (5, 1))}
    guesses = nearest_sense(["w"] * 5, senses, held_out(4, 1), in_batches(vectors, []), SITES[:1], most_centroids=9)
    assert guesses.by_site[0].tolist() == guesses.commonest.tolist() == ["usual"]


def test_folds_test_each_use_once_keep_sentences_whole_and_share_out_a_label():
    sentences = np.repeat([f"sentence {i}" for i in range(40)], 2)
    labels = np.repeat(["rare"] * 5 + ["usual"] * 35, 2)
    splits = folds(sentences, labels, seed=3)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(80))
    for train, test in splits:
        assert not set(sentences[train]) & set(sentences[test])
        assert pd.Series(labels[test]).value_counts().to_dict() == {"usual": 14, "rare": 2}
    assert list(folds(sentences, labels, seed=4)[0].test) != list(splits[0].test)
    with pytest.raises(CtxvizError, match="two different sentences"):
        folds(["same", "same"], ["a", "b"], seed=0)
