import numpy as np

import ctxviz
from ctxviz.analysis.senses.cards import cluster_cards

SENTENCES = [
    "The [[bank]] refused the loan on Monday.",
    "A loan from the [[bank]] bears interest.",
    "Both [[banks]] offered a loan at low interest.",
    "The [[bank]] by the bridge shut on Monday.",
    "We fished from the [[bank]] of the river on Monday.",
    "The river burst its [[banks]] on Monday.",
    "Reeds line the river [[bank]].",
    "Reeds line the river [[bank]].",
]
ANGLES = np.radians([0, 10, 20, 50, 70, 90, 100, 100])
FEATURES = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
CLUSTERS = np.repeat([0, 1], 4)


def cards(clusters=CLUSTERS, **options):
    return cluster_cards(ctxviz.read(SENTENCES).uses, FEATURES, clusters, **options)


def test_telling_words_are_repeated_content_words_that_set_a_cluster_apart():
    money, river = cards()
    assert (money.size, money.words) == (4, ["loan", "interest"])
    assert river.words[0] == "river"


def test_typical_lines_are_central_and_borderline_ones_face_the_rival():
    money, river = cards(lines=1)
    assert (money.typical, money.borderline) == ([2], [3])
    assert (river.typical, river.borderline) == ([5], [4])


def test_no_sentence_is_shown_twice():
    river = cards(lines=3)[1]
    assert (sorted(river.typical), river.borderline) == ([4, 5, 6], [])


def test_substitutes_leave_out_the_word_itself_and_those_that_fit_everywhere():
    everywhere = [("bank", 0.5), ("place", 0.2)]
    guesses = [[*everywhere, ("Lender", 0.1)]] * 4 + [[*everywhere, ("shore", 0.1), ("edge", 0.05)]] * 4
    assert [card.substitutes for card in cards(substitutes=guesses)] == [["lender"], ["shore", "edge"]]


def test_one_cluster_or_a_cluster_of_one_still_gets_a_card():
    (whole,) = cards(np.zeros(8, dtype=int))
    assert {"monday", "river", "loan"} <= set(whole.words)
    lone = cards((np.arange(8) == 3).astype(int))[1]
    assert (lone.typical, lone.borderline, lone.words[:2]) == ([3], [], ["bridge", "shut"])
