import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import ctxviz
from ctxviz.analysis.senses import verdict
from ctxviz.analysis.senses.calibration import Calibration
from ctxviz.analysis.senses.space_files import SHIPPED, find_space, read_space, space_of, trained_path, why_no_space
from ctxviz.analysis.senses.space_files import write_space as write
from tests.support import BERT, SMALL_MODEL


def same_sense(vectors, table):
    senses = vectors.data.uses.set_index("id")["sense"]
    return senses[table["id1"]].to_numpy() == senses[table["id2"]].to_numpy()


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.safetensors")), ids=lambda path: path.stem[:7])
def test_a_shipped_space_is_small_credited_and_has_not_seen_the_benchmarks(path):
    space = read_space(path)
    assert path.stat().st_size < 10_000_000
    assert space.revision == path.stem
    assert "SemCor" in space.credit
    assert "non-commercial" in space.credit
    notice = (SHIPPED / "NOTICE.txt").read_text(encoding="utf-8")
    assert all(text in notice for text in (path.name, "WordNet 3.0 Copyright 2006", "WordNet 1.6 Copyright 1997"))
    assert {*ctxviz.read("starter").uses["word"], "line", "tree", "pound", "plane"} <= space.held_out


def test_points_match_the_same_networks_in_torch(homonyms):
    space, functional = space_of(homonyms), torch.nn.functional
    inputs = torch.cat([functional.normalize(torch.tensor(homonyms[site])) for site in space.sites], dim=1)
    inputs = (inputs - torch.tensor(space.mean)) / torch.tensor(space.spread)
    hidden, hidden_bias, output, output_bias = map(torch.tensor, space.weights)
    members = functional.gelu(inputs @ hidden + hidden_bias[:, None], approximate="tanh") @ output
    expected = functional.normalize(functional.normalize(members + output_bias[:, None], dim=2).sum(0))
    assert space.embed(homonyms) == pytest.approx(expected.numpy(), abs=1e-5)


def test_calibration_is_logistic_regression_at_even_odds():
    generator = np.random.default_rng(0)
    cosines = generator.uniform(size=2000)
    same = generator.uniform(size=2000) < cosines**3
    model = LogisticRegression(C=1e6, class_weight="balanced").fit(cosines[:, None], same)
    expected = model.coef_[0, 0], model.intercept_[0]
    assert Calibration.fit(cosines, same, np.ones(2000)) == pytest.approx(expected, rel=0.05)


def test_every_two_uses_of_a_word_are_compared_and_senses_are_told_apart(homonyms):
    table, sizes = ctxviz.compare(homonyms), homonyms.data.uses["word"].value_counts()
    assert list(table) == ["id1", "id2", "same"]
    assert len(table) == (sizes * (sizes - 1) // 2).sum()
    assert ((table["same"] > 0.5) == same_sense(homonyms, table)).mean() > 0.8


def test_the_datas_own_pairs_are_compared_in_their_order(homonyms):
    every = ctxviz.compare(homonyms).sample(5, random_state=0).reset_index(drop=True)
    listed = ctxviz.extract(replace(homonyms.data, pairs=every[["id1", "id2"]]), model=BERT)
    pd.testing.assert_frame_equal(ctxviz.compare(listed), every, atol=1e-5)


def test_one_use_gives_no_rows_and_too_many_pairs_are_refused(homonyms, monkeypatch):
    assert ctxviz.compare(ctxviz.extract(homonyms.data.take([0]), model=BERT)).empty
    monkeypatch.setattr(verdict, "MOST_PAIRS", 100)
    with pytest.raises(ctxviz.CtxvizError, match="at most 100"):
        ctxviz.compare(homonyms)


def test_a_model_without_a_space_still_compares_and_says_so():
    vectors = ctxviz.extract(ctxviz.read("starter", word="bank"), model=SMALL_MODEL)
    table, scorer = ctxviz.compare(vectors), verdict.pair_scorer(vectors)
    assert roc_auc_score(same_sense(vectors, table), table["same"]) > 0.6
    assert not scorer.trained
    assert "has no sense space" in scorer.note


def test_missing_sites_and_other_pooling_are_named_as_the_cause(homonyms):
    one = homonyms.data.take([0])
    assert why_no_space(homonyms) == ""
    assert "also reads 6:output" in why_no_space(ctxviz.extract(one, model=BERT, sites=["12:output"]))
    first = ctxviz.extract(one, model=BERT, pooling="first")
    assert space_of(first) is None
    assert "mean pooling" in why_no_space(first)


def test_a_space_is_tied_to_the_revision_and_the_users_own_comes_first(homonyms, home):
    info = homonyms.info
    shipped = find_space(info)
    assert find_space(replace(info, revision="0" * 40)) is None
    write(replace(shipped, calibration=Calibration(1, 2)), trained_path(info.revision))
    assert find_space(info).calibration == (1, 2)
    np.testing.assert_allclose(find_space(info).weights.hidden, shipped.weights.hidden, atol=1e-6)


def test_a_damaged_or_newer_file_is_refused_with_its_path(homonyms, home):
    path = trained_path(homonyms.info.revision)
    write(find_space(homonyms.info), path)
    with safe_open(path, "numpy") as file:
        about = json.loads(file.metadata()["ctxviz_sense_space"]) | {"version": 2}
    save_file(load_file(path), path, metadata={"ctxviz_sense_space": json.dumps(about)})
    with pytest.raises(ctxviz.CtxvizError, match="newer ctxviz"):
        find_space(homonyms.info)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(ctxviz.CtxvizError, match=f"{path.name} cannot be read"):
        find_space(homonyms.info)


def test_cached_uses_are_compared_clustered_and_tagged_without_torch(homonyms):
    script = (
        "import ctxviz, sys; v = ctxviz.extract(ctxviz.read('starter', word='bank'));"
        "ctxviz.compare(v); ctxviz.cluster(v); ctxviz.tag(v, examples=v); print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
