import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from ctxviz.analysis.probes.redundancy import redundancy, signatures
from ctxviz.models.sites import Site


def compare(first, second):
    one, other = (signatures([(Site(1, "output"), array.astype(np.float32))], 1) for array in (first, second))
    return redundancy(one, other).iloc[0]


def test_both_measures_follow_their_formulas():
    random = np.random.default_rng(0)
    x = random.normal(size=(30, 8)) + 2
    y = x @ random.normal(size=(8, 50)) + 3 * random.normal(size=(30, 50))
    found = compare(x, y)
    assert found["rsa"] == pytest.approx(spearmanr(pdist(x, "cosine"), pdist(y, "cosine"))[0], abs=1e-4)
    x, y, norm = x - x.mean(axis=0), y - y.mean(axis=0), np.linalg.norm
    assert found["cka"] == pytest.approx(norm(y.T @ x) ** 2 / (norm(x.T @ x) * norm(y.T @ y)), abs=1e-5)


def test_a_rotation_changes_nothing_and_a_constant_site_has_no_value():
    random = np.random.default_rng(0)
    x = random.normal(size=(20, 6))
    rotation = np.linalg.qr(random.normal(size=(6, 6)))[0]
    assert compare(x, 7 * x @ rotation)[["cka", "rsa"]].tolist() == pytest.approx([1, 1], abs=1e-5)
    assert compare(x, np.tile(x[0], (20, 1)))[["cka", "rsa"]].isna().all()
