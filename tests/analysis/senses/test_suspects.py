import numpy as np
import pytest

import ctxviz
from ctxviz.analysis.senses.features import rows_by_word
from ctxviz.analysis.senses.suspects import suspicion
from tests.support import BERT


def test_a_wrong_label_is_each_real_words_first_suspect(homonyms, with_senses):
    senses = homonyms.data.uses["sense"].copy()
    words = rows_by_word(homonyms.data.uses)
    for rows in words:
        senses.iloc[rows[0]] = senses.iloc[rows[-1]]
    scores = ctxviz.suspects(with_senses(homonyms, senses))
    assert [scores[rows].argmax() for rows in words] == [0, 0, 0]
    assert ((scores >= 0) & (scores <= 1)).all()


def test_flipped_labels_are_accused_even_where_they_outnumber_a_rare_sense(crowds):
    features, senses = crowds(280, 12)
    flipped = list(range(0, 280, 20))
    senses[flipped] = 1
    assert np.flatnonzero(suspicion(features, senses) > 0.5).tolist() == flipped


def test_few_labels_are_accused_when_the_vectors_say_nothing(crowds):
    assert (suspicion(*crowds(100, 100, apart=0)) > 0.5).mean() < 0.02


def test_unlabelled_uses_score_nothing(crowds):
    features, senses = crowds(30, 30)
    labels = senses.astype(object)
    labels[::2], labels[1] = None, 1
    scores = suspicion(features, labels)
    assert not scores[::2].any()
    assert scores.argmax() == 1


def test_a_sense_with_one_use_is_suspected_only_if_it_lies_within_another(crowds):
    features, senses = crowds(40, 40, 1, apart=9)
    senses[0] = 3
    scores = suspicion(features, senses)
    assert scores.argmax() == 0
    assert scores[-1] < 0.1


@pytest.mark.parametrize("labels", [["a"], ["a", "a"], ["a", None, "a"]])
def test_one_sense_leaves_nothing_to_suspect(crowds, labels):
    assert not suspicion(crowds(len(labels))[0], labels).any()


@pytest.mark.parametrize("labels", ["ab", "aab", "abc", "aaaabbbb"])
def test_a_few_uses_or_identical_vectors_accuse_nobody(crowds, labels):
    for features in (crowds(len(labels))[0], np.zeros((len(labels), 8), dtype=np.float32)):
        assert (suspicion(features, labels) < 0.5).all()


def test_the_odd_one_out_among_copies_is_the_suspect(crowds):
    features, senses = crowds(20, 20)
    rows = np.r_[np.arange(40), np.zeros(5, dtype=int)]
    senses = senses[rows]
    senses[-1] = 1
    assert suspicion(features[rows], senses).argmax() == 44


def test_a_wrong_label_is_found_among_thousands(crowds):
    features, senses = crowds(3000, 1000, apart=8)
    senses[1234] = 1
    assert suspicion(features, senses).argmax() == 1234


def test_uses_without_labels_are_refused():
    vectors = ctxviz.extract(ctxviz.read(["A [[bank]].", "The [[bank]]."]), model=BERT)
    with pytest.raises(ctxviz.CtxvizError, match="no sense labels"):
        ctxviz.suspects(vectors)
