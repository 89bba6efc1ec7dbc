"""What Probes says of ties and of its test set."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import ctxviz
from ctxviz.analysis.probes.accuracy import beats_baseline, tied_rows, uncertainty_table
from ctxviz.models.sites import Site
from ctxviz.views.probes.labelled_uses import labelled_uses
from ctxviz.views.probes.view import Probes
from ctxviz.views.site_wording import sites_in_words
from ctxviz.views.sources import register
from tests.support import SMALL_MODEL

PLAY = Probes(model=SMALL_MODEL, word=("play",))


def play_with(**columns):
    data = ctxviz.read("starter", word="play")
    return register(replace(data, uses=data.uses.assign(**columns)))


def test_intervals_are_binomial_and_ties_are_paired():
    best = np.arange(400) < 320
    close, behind = np.roll(best, 10) & (np.arange(400) != 50), best & (np.arange(400) >= 16)
    table = uncertainty_table(np.array([best, close, behind, np.roll(behind, 100)]), list(map(str, range(400))))
    expected = binomtest(320, 400).proportion_ci(method="wilson")
    assert table.loc[0, ["score_low", "score_high"]].tolist() == pytest.approx(100 * np.array(expected), abs=0.1)
    # The last two score the same, but only one of them errs wherever the best does.
    assert tied_rows(table, [0, 1, 2]).tolist() == [True, True, False]
    assert not beats_baseline(table, [0, 1])


def test_the_sentence_names_the_ringed_sites():
    result = replace(PLAY, sublayer=("attention",)).run()
    tied = result.shown[result.shown["tied"]]
    assert len(tied) > 1 and set(tied["sublayer"]) == {"attention"}
    assert sites_in_words([Site(layer, "attention") for layer in tied["layer"]]) in result.summary
    assert list(next(trace for trace in result.figure.data if trace.mode == "markers+text").x) == list(tied["layer"])


def test_no_place_is_claimed_for_shuffled_labels():
    data = play_with(sense=lambda uses: np.random.default_rng(0).permutation(list(uses["sense"])))
    view = replace(PLAY, data=data, label="sense", site=(Site(2, "output"), Site(5, "output")))
    assert "no site drawn clearly beats" in view.run().summary
    assert "At no site drawn" in replace(view, probe="pos").run().summary
    both = replace(view, probe="both").run().summary
    assert both.count("nowhere") == 2 and "later" not in both


def test_the_same_labels_come_neither_earlier_nor_later():
    sites = tuple(Site(layer, "output") for layer in (1, 4, 5))
    assert "does not show that either" in replace(PLAY, probe="both", label="sense", site=sites).run().summary


@pytest.mark.parametrize("own_source", [False, True])
def test_the_smallest_sense_and_the_sample_leave_the_test_set_whole(own_source):
    senses = ["rare"] * 6 + ["one", "two"] * 62
    data = play_with(sense=senses, split=np.where(np.arange(130) % 3, "train", "test"))
    view = replace(PLAY, data=data, test=data if own_source else "split=test", min_sense=8, limit=20)
    train, test, notes = labelled_uses(view, "sense")
    assert len(test) == (130 if own_source else 44) and "rare" in set(test.uses["sense"])
    assert len(train) == 20 and "rare" not in set(train.uses["sense"])
    assert notes[0].startswith("Training takes only a seeded sample of 20 of")


def test_the_smallest_sense_is_counted_without_the_test_set():
    data = play_with(sense=["rare"] * 6 + ["one", "two"] * 62, split=np.where(np.arange(130) % 3, "train", "test"))
    train = labelled_uses(replace(PLAY, data=data, test="split=test", min_sense=5), "sense").train
    assert "rare" not in set(train.uses["sense"])


def test_cross_validation_says_what_it_leaves_out():
    view = replace(PLAY, data=play_with(sense=["rare"] * 6 + ["one", "two"] * 62), min_sense=8, limit=50)
    notes = " ".join(labelled_uses(view, "sense").notes)
    assert "sample of 50 of 124" in notes and "6 of 130 uses are left out" in notes
    assert not labelled_uses(replace(view, min_sense=2, limit=0), "sense").notes
