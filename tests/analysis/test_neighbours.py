import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import ctxviz
from tests.support import BERT, SMALL_MODEL


def test_new_sentences_find_neighbours_of_their_own_sense():
    wanted = {
        "The critics panned her second [[play]], which closed after nine nights.": "theatre",
        "We have tickets for a [[play]] at the old opera house.": "theatre",
        "The shortstop turned a dazzling [[play]] on a grounder up the middle.": "sports move",
        "The umpire called him out on a close [[play]] at third.": "sports move",
    }
    query = ctxviz.extract(ctxviz.read(list(wanted)), model=BERT)
    found = ctxviz.neighbours(query, ctxviz.extract(ctxviz.read("starter", word="play"), model=BERT), k=5)
    assert found["sense"].tolist() == [sense for sense in wanted.values() for _ in range(5)]


@pytest.mark.parametrize("normalise", ["none", "centre"])
def test_neighbours_agree_with_scikit_learn(normalise):
    vectors = ctxviz.extract(ctxviz.read("starter", word="bank"), model=SMALL_MODEL)
    points = vectors[3, "activation"]
    points -= points.mean(axis=0) * (normalise == "centre")
    distances, rows = NearestNeighbors(n_neighbors=4, metric="cosine").fit(points).kneighbors()
    found = ctxviz.neighbours(vectors, vectors, site=(3, "activation"), k=4, normalise=normalise)
    assert found["id"].tolist() == vectors.data.uses["id"].to_numpy()[rows.ravel()].tolist()
    np.testing.assert_allclose(found["similarity"], 1 - distances.ravel(), atol=1e-5)


def test_a_query_is_not_its_own_neighbour_even_through_a_duplicate():
    sentences = ["The [[bank]] is a bank.", "The [[bank]] is a bank.", "The bank is a [[bank]]."]
    query, pool = (ctxviz.extract(ctxviz.read(each), model=SMALL_MODEL) for each in (sentences[:1], sentences))
    assert ctxviz.neighbours(query, pool)["start"].tolist() == [14]
    assert ctxviz.neighbours(query, query).empty


def test_vectors_of_two_models_are_not_compared():
    query, pool = (ctxviz.extract(ctxviz.read(["A [[bank]]."]), model=model) for model in (BERT, SMALL_MODEL))
    with pytest.raises(ctxviz.CtxvizError, match="one model"):
        ctxviz.neighbours(query, pool)
