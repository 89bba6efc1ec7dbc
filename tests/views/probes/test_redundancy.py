import numpy as np
import pytest

import ctxviz
from ctxviz.views.probes.view import Probes
from tests.support import BERT, SMALL_MODEL


def cka(one, other):
    one, other = one - one.mean(axis=0), other - other.mean(axis=0)
    return np.linalg.norm(one.T @ other) ** 2 / (np.linalg.norm(one.T @ one) * np.linalg.norm(other.T @ other))


@pytest.mark.parametrize("against", ["", BERT], ids=["within", "between"])
def test_every_site_meets_every_site_and_the_heatmap_has_them_the_right_way_round(against):
    view = Probes(probe="redundancy", model=SMALL_MODEL, against=against, word=("bank",), sublayer=("output",))
    result = view.run()

    data = ctxviz.read("starter", word="bank")
    first, second = (ctxviz.extract(data, model=model) for model in (SMALL_MODEL, against or SMALL_MODEL))
    expected = cka(first[2, "output"], second[5, "output"])
    table = result.table.set_index(["layer1", "sublayer1", "layer2", "sublayer2"])
    assert len(table) == len(first.sites) * len(second.sites)
    assert table["cka"][2, "output", 5, "output"] == pytest.approx(expected, abs=1e-4)
    assert result.figure.data[0].z[2][5] == pytest.approx(expected, abs=1e-4)


def test_too_few_uses_are_refused(cli):
    run = cli("probe", "redundancy", "--word", "bank", "--limit", 3, "--model", SMALL_MODEL)
    assert run.code == 2 and "at least 4 uses" in run.err
