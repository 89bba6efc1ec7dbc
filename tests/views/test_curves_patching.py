from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctxviz
from ctxviz.analysis.patching_sample import trace_sample
from ctxviz.analysis.senses.calibration import Calibration
from ctxviz.analysis.senses.space import NetworkWeights, SenseSpace
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.models.parts import sublayer_parts
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.curves.patching import heads_finding
from ctxviz.views.curves.view import CurvesView
from tests.models.plain_hooks import PlainHooks
from tests.support import SMALL_MODEL

VIEW = CurvesView(model=SMALL_MODEL, word=("bank", "bat"), show="patching", pairs=6)


def test_means_are_those_of_tracing_each_sampled_pair():
    data = VIEW.uses()
    pairs = trace_sample(ExtractionRequest.checked(SMALL_MODEL), data, 6, 0).pairs
    senses, words = (data.uses[column].to_numpy() for column in ("sense", "word"))
    assert (senses[pairs.first] == senses[pairs.second]).tolist() == [False] * 6 + [True] * 6
    assert sorted(words[pairs.first[:6]]) == ["bank"] * 3 + ["bat"] * 3

    table = VIEW.run().table.set_index(["pairs", "patched"]).sort_index()
    for kind, same in (("cross-sense", 0), ("same-sense", 1)):
        chosen = pairs.where(pairs.same == same)
        both = [data.take([first, second]) for first, second in zip(chosen.first, chosen.second, strict=True)]
        effects = [ctxviz.trace(each, model=SMALL_MODEL, by="sublayer")["effect"] for each in both]
        np.testing.assert_allclose(table.loc[kind, "sublayer"]["effect"], np.mean(effects, axis=0), atol=1e-4)
    best, random = (table.loc["cross-sense", name]["effect"].item() for name in ("best heads", "random heads"))
    assert best > random


def test_the_mean_effect_on_sense_is_that_of_plain_transformers(monkeypatch):
    """In a random space over the small model, at a fraction of BERT's cost."""
    sites, random = [Site(3, "output"), Site(6, "attention")], np.random.default_rng(0)
    mean, spread, *weights = (
        random.normal(size=shape).astype(np.float32) for shape in [768, 768, (2, 768, 16), (2, 16), (2, 16, 8), (2, 8)]
    )
    about = {"id": "random", "model": SMALL_MODEL, "revision": "", "credit": "", "held_out": frozenset()}
    scaling = {"mean": mean / 100, "spread": 1 + abs(spread), "calibration": Calibration(1, 0)}
    space = SenseSpace(sites=sites, weights=NetworkWeights(*weights), **scaling, **about)
    monkeypatch.setattr("ctxviz.views.curves.patching.find_space", lambda *_: space)
    view = replace(VIEW, pairs=4)
    result, data, plain = view.run(), view.uses(), PlainHooks(SMALL_MODEL)

    pairs = trace_sample(ExtractionRequest.checked(SMALL_MODEL), data, 4, 0, space).pairs
    uses, patches = [use[:3] for use in targets_of(data)], [(part,) for part in sublayer_parts(view.info)]
    ends = zip(pairs.first[:4], pairs.second[:4], strict=True)
    expected = np.mean([plain.sense_effects(uses[one], uses[other], patches, space) for one, other in ends], axis=0)
    rows = result.table.query("patched == 'sublayer'").set_index("pairs")
    assert abs(expected - rows["effect"]["cross-sense"]).max() > 0.05
    np.testing.assert_allclose(rows["sense_effect"]["cross-sense"], expected, atol=1e-3)
    assert rows["sense_effect"]["same-sense"].isna().all()
    drawn = next(line for line in result.figure.data if line.name == "effect on sense" and line.mode == "lines+markers")
    np.testing.assert_allclose(drawn.y, expected[::2], atol=1e-3)


def test_the_best_heads_are_set_beside_their_effect_within_a_sense():
    def said(*same):
        rows = [("cross-sense", "best heads", 0.36), ("cross-sense", "random heads", 0.13)]
        rows += [("same-sense", "best heads", effect) for effect in same]
        table = pd.DataFrame(rows, columns=["pairs", "patched", "effect"])
        return heads_finding(table.assign(effect_low=table["effect"] - 0.07, effect_high=table["effect"] + 0.07), 20)

    assert said().endswith("36% of the way, and random ones 13%.")
    assert said(0.35).endswith("moves 35% with the best, so this may be context, not sense.")
    assert said(0.1).endswith("moves less with the best, 10%.")


def test_one_sense_has_nothing_to_patch(tmp_path):
    sentences = [f"The [[bank]] lent {count} pounds." for count in range(8)]
    pd.DataFrame({"sentence": sentences, "sense": "money"}).to_csv(path := tmp_path / "one.csv", index=False)
    with pytest.raises(CtxvizError, match="there are 0"):
        replace(VIEW, data=str(path), word=()).run()
