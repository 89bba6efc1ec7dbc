import numpy as np
import pandas as pd
import pytest

from ctxviz.analysis.projection.arrows import context_words, loading_arrows, word_arrows
from ctxviz.analysis.projection.pca import principal_components
from ctxviz.data.dataset import Dataset

POINTS = np.random.default_rng(0).normal(size=(80, 2)) * [3, 1]
PRESENT = {"east": POINTS[:, 0] > 2, "north": POINTS[:, 1] > 0.7, "once": POINTS[:, 0] == POINTS[:, 0].min()}


@pytest.fixture(scope="module")
def words():
    sentences = [
        " ".join(["Play", "always", *(word.title() for word, where in PRESENT.items() if where[row])])
        for row in range(len(POINTS))
    ]
    uses = pd.DataFrame({"word": "play", "sentence": sentences, "start": 0, "end": 4})
    return context_words(Dataset.build(uses), seed=0)


def test_an_arrow_is_the_direction_and_size_of_its_words_strongest_correlation(words):
    arrows = word_arrows(POINTS, words, most=9)
    assert {arrow.label for arrow in arrows} == {"east", "north"}
    ways = [np.array([np.cos(angle), np.sin(angle)]) for angle in np.radians(np.arange(0, 360, 0.5))]
    for arrow in arrows:
        correlations = [np.corrcoef(POINTS @ way, PRESENT[arrow.label])[0, 1] for way in ways]
        np.testing.assert_allclose(arrow.tip, max(correlations) * ways[np.argmax(correlations)], atol=0.005)


def test_arrows_turn_with_the_plane(words):
    turn = np.array([[0.6, 0.8], [0.8, -0.6]])
    for before, after in zip(word_arrows(POINTS, words, 9), word_arrows(POINTS @ turn, words, 9), strict=True):
        np.testing.assert_allclose(before.tip @ turn, after.tip, atol=1e-9)


def test_points_on_one_spot_have_no_arrows(words):
    assert word_arrows(np.zeros_like(POINTS), words, 9) == []


def test_loadings_name_the_dimensions_that_vary():
    vectors = np.random.default_rng(0).normal(size=(200, 10)).astype(np.float32)
    vectors[:, [7, 2]] *= [20, 10]
    arrows = loading_arrows(principal_components(vectors)[0], most=2)
    assert {arrow.label: arrow.tip.round().tolist() for arrow in arrows} == {"dim 7": [1, 0], "dim 2": [0, 1]}


def test_a_function_word_counts_only_beside_the_target_which_is_left_blank():
    sentences = ["In the play of a poet", "So she plays", "So she plays", "So she played"]
    uses = pd.DataFrame({"word": "play", "sentence": sentences, "start": 7, "end": [11, 12, 12, 13]})
    assert context_words(Dataset.build(uses), seed=0).vocabulary == ["poet", "the __", "__ of", "she __"]
