from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity, paired_cosine_distances
from sklearn.preprocessing import StandardScaler

import ctxviz
from tests.support import SMALL_MODEL, shared


def test_the_curves_command_gives_the_reference_values_on_cpws(cli):
    found = cli("curves", shared("cpws")).table().set_index(["layer", "sublayer"])
    expected = pd.read_csv(shared("cpws/expected-bert-base-uncased.csv"), index_col=["layer", "sublayer"])
    pd.testing.assert_frame_equal(found.loc[expected.index, expected.columns], expected, atol=0.001, rtol=0)


@pytest.fixture(scope="module")
def vectors():
    data = ctxviz.read("starter")
    return ctxviz.extract(data.take(data.uses["word"].isin(["play", "bank", "run"]).to_numpy()), model=SMALL_MODEL)


@pytest.mark.parametrize("normalise", ["none", "centre", "standardise"])
def test_measures_agree_with_a_plain_computation(vectors, normalise):
    def prepared(site):
        scaler = StandardScaler(with_mean=normalise != "none", with_std=normalise == "standardise")
        return scaler.fit_transform(vectors[site].astype(float))

    cosines = cosine_similarity(prepared("4:output"))
    to_embedding = 1 - paired_cosine_distances(prepared("4:output"), prepared("0:embedding"))
    step = paired_cosine_distances(vectors["4:output"], vectors["4:residual"])
    senses, words = vectors.data.uses["sense"].to_numpy(), vectors.data.uses.groupby("word").indices
    of_words = []
    for rows in words.values():
        values, same = np.array([(cosines[i, j], senses[i] == senses[j]) for i, j in combinations(rows, 2)]).T
        of_words.append(
            {
                "sublayersim": values.mean(),
                "sublayersim_same": values[same == 1].mean(),
                "sublayersim_cross": values[same == 0].mean(),
                "auc": roc_auc_score(same, values),
                "wesim": to_embedding[rows].mean(),
                "step": step[rows].mean(),
            }
        )
    expected = pd.DataFrame(of_words).mean()
    expected["baseline"] = np.mean([cosines[np.ix_(a, b)].mean() for a, b in combinations(words.values(), 2)])
    expected["adjusted"] = expected["sublayersim"] - expected["baseline"]
    found = ctxviz.curves(vectors, normalise=normalise).set_index(["layer", "sublayer"]).loc[(4, "output")]
    assert found[expected.index].to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)


def test_identical_vectors_separate_nothing(vectors):
    table = ctxviz.curves(vectors, same_form=True).set_index(["layer", "sublayer"])
    assert table.loc[(0, "token"), "auc"] == pytest.approx(0.5)


def test_without_senses_or_ratings_their_columns_are_empty():
    data = ctxviz.read(["A Broadway [[play]].", "A double [[play]] at second."])
    table = ctxviz.curves(ctxviz.extract(data, model=SMALL_MODEL))
    assert table[["auc", "spearman", "sublayersim_same", "baseline"]].isna().all(axis=None)
    assert table["sublayersim"].notna().all()
    assert (table["wesim"].isna() == (table["sublayer"] == "activation")).all()


def test_a_dataset_in_place_of_vectors_is_refused():
    with pytest.raises(ctxviz.CtxvizError, match=r"ctxviz\.extract"):
        ctxviz.curves(ctxviz.read("starter"))
