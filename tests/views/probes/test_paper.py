import pandas as pd
import pytest

from tests.support import SMALL_MODEL, shared

SUBLAYERS = ["attention", "activation", "output"]


def test_reproduce_gives_the_values_computed_with_plain_hooks_beside_the_published_ones(cli):
    table = cli("reproduce", shared("cpws")).table().set_index(["measure", "layer", "sublayer"]).sort_index()

    def means(measure, column="measured"):
        return table.loc[(measure, "all"), column][SUBLAYERS].tolist()

    assert means("sublayersim") == pytest.approx([0.557, 0.690, 0.834], abs=6e-4)
    assert means("sublayersim", "published") == [0.6329, 0.7309, 0.8614]
    assert means("sublayersim_preceding") == pytest.approx([0.625, 0.706, 0.847], abs=6e-4)
    assert means("l2_joint_pca") == pytest.approx([0.6, 0.8, 51], rel=0.04)
    assert means("l2_separate_pca") == pytest.approx([15.4, 15.8, 13.3], abs=0.05)
    expected = pd.read_csv(shared("cpws/expected-bert-base-uncased.csv"))
    for row in expected[expected["sublayer"].isin(SUBLAYERS)].itertuples():
        for measure in ("sublayersim", "wesim")[: 1 if row.sublayer == "activation" else 2]:
            found = table["measured"][measure, str(row.layer), row.sublayer]
            assert found == pytest.approx(getattr(row, measure), abs=1e-3)


def test_data_without_pairs_is_refused(cli):
    run = cli("reproduce", "starter", "--model", SMALL_MODEL)
    assert run.code == 2 and "without pairs" in run.err
