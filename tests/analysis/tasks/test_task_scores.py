"""Entity F1, the trivial baseline and the intervals of a task model's scores."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ctxviz.analysis.tasks.scoring import counts, entities, ratio, trivial_counts
from ctxviz.analysis.tasks.uncertainty import Score, jackknife_units
from ctxviz.data.tasks.examples import Example, Text

LETTERS = {"O": ".", "B-PER": "P", "I-PER": "p", "B-LOC": "L", "I-LOC": "l"}
TAGS = st.sampled_from(list(LETTERS))


def example(words, labels):
    return Example((Text(words, tuple(word.span() for word in re.finditer(r"\S+", words))),), tuple(labels))


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=6))
def test_entity_f1_is_that_of_precision_and_recall_over_matched_spans(sentences):
    gold, guessed = ([[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1))

    def spans(tagged):
        text = " ".join("".join(LETTERS[tag] for tag in tags) for tags in tagged)
        return {(*match.span(), match[0][0].lower()) for match in re.finditer("[Pp]p*|[Ll]l*", text)}

    right, expected = len(spans(gold) & spans(guessed)), 0
    if right:
        precision, recall = right / len(spans(guessed)), right / len(spans(gold))
        expected = 2 * precision * recall / (precision + recall)
    assert ratio(counts("spans", [example("", tags) for tags in gold], guessed)) == pytest.approx(expected)


def test_other_schemes_of_tags_mark_the_same_spans():
    spans = {(0, 0, "A"), (1, 3, "A"), (5, 6, "work-of-art")}
    for tags in ("B-A B-A I-A I-A O B-w I-w", "S-A B-A I-A E-A O B-w E-w", "U-A B-A I-A L-A O B-w L-w"):
        assert entities(tags.replace("w", "work-of-art").split()) == spans


def test_the_trivial_baseline_is_the_better_of_a_words_commonest_label_and_the_commonest_of_all():
    test = [example("The dog saw a cat", "DNVDN"), example("dog", "N")]
    assert ratio(trivial_counts("words", [example("the saw saw saw a", "DVVND")], test)) == 1
    assert ratio(trivial_counts("words", [example("the dog saw a cat", "VVDVV")], test)) == 3 / 6


def test_the_interval_of_a_difference_covers_the_truth_when_seeds_and_examples_both_vary():
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        difficulty = random.random(300)
        hits = [
            difficulty + random.normal(0, 0.1, 300) < mean + random.normal(0, 0.015, (3, 1)) for mean in (0.55, 0.5)
        ]
        better, worse = (Score.of(np.stack([own, np.ones_like(own)], axis=2), np.arange(300)) for own in hits)
        low, high = (better - worse).estimate.interval()
        covered += low <= 5 <= high
    assert 0.92 < covered / 400 < 0.985


def test_with_seeds_that_agree_the_interval_is_students_over_the_examples():
    hits = np.arange(50) % 3 > 0
    score = Score.of(np.stack([np.stack([hits, np.ones(50)], axis=1)] * 3), np.arange(50))
    assert score.bounds() == pytest.approx(stats.ttest_1samp(100.0 * hits, 0).confidence_interval())
    assert Score.of(np.ones((3, 50, 2)), np.arange(50)).bounds() == pytest.approx((94, 100), abs=0.1)
    assert (score - score).estimate.interval() == pytest.approx((-6, 6), abs=0.1)


def test_pairs_that_share_a_sentence_are_left_out_together():
    pairs = [("a", "b"), ("c", "b"), ("c", "d"), *((f"x{i}", f"y{i}") for i in range(10))]
    units = jackknife_units([Example((Text(one, ()), Text(other, ())), ("same",)) for one, other in pairs])
    assert len(set(units[:3])) == 1 and len(set(units)) == 11
