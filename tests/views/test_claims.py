"""Sentences on the pages, each on data for which it holds and on data for which it would be false."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import transformers
from sklearn.metrics import adjusted_rand_score

import ctxviz
from ctxviz.analysis.patching import PairTracer
from ctxviz.analysis.probes.accuracy import uncertainty_table
from ctxviz.analysis.projection.plane import project_plane
from ctxviz.models.sites import Site
from ctxviz.runtime.wording import percent
from ctxviz.views.compare import CompareView
from ctxviz.views.compare.heads import draws_on
from ctxviz.views.curves.breakdowns import extremes
from ctxviz.views.curves.patching import against_control
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.influence import Influence
from ctxviz.views.map import wording
from ctxviz.views.neighbour_findings import chance_notes, finding, replacement_finding
from ctxviz.views.neighbours import NeighboursView
from ctxviz.views.probes.both import both_summary
from ctxviz.views.probes.labels import linear_summary, mix_summary
from ctxviz.views.probes.paper import order_in_words
from ctxviz.views.probes.ranking import SiteRanking
from ctxviz.views.probes.view import Probes
from ctxviz.views.senses.agreement import agreement_summary
from ctxviz.views.senses.cluster_agreement import best_site_summary, contingency_summary
from ctxviz.views.senses.clusters import ClustersView, all_labelled, clusters_summary
from ctxviz.views.senses.summary import SummaryView
from ctxviz.views.senses.tags.summary import tag_in_words
from ctxviz.views.sources import register
from ctxviz.views.talk.offline import Readiness
from ctxviz.views.uses import UsesView
from tests.models.tiny import save_tiny
from tests.support import SMALL_MODEL

TWO = ("The muddy [[bank]] of the river collapsed.", "I opened a savings account at the [[bank]].")
BANK = CurvesView(model=SMALL_MODEL, word=("bank",))


def starter(change, *words):
    data = ctxviz.read("starter", word=list(words or ["bank"]))
    return register(ctxviz.Dataset.build(change(data.uses)))


def text_of(view):
    result = view.run()
    return " ".join([result.title, result.summary, *result.notes, result.caption])


def test_a_share_reads_as_all_or_none_only_if_it_is():
    assert list(map(percent, [0, 0.005, 0.5, 0.996, 1])) == ["0%", "under 1%", "50%", "over 99%", "100%"]


def test_the_map_calls_near_points_alike_only_where_they_are():
    def plane(vectors):
        return project_plane(vectors.astype(np.float32), method="pca", normalise="none", seed=0)

    def said(vectors):
        return wording.summary(Site(1, "output"), plane(vectors), 0)

    noise = np.random.default_rng(0).normal(size=(60, 3000))
    flat = noise[:, :2] @ noise[:2]
    assert "near those that the model reads alike" in said(flat)
    assert "nearness says little" in said(np.hstack([noise, np.full((60, 1), 100)]))
    assert "Two distinct groups do that" in said(noise + 9 * (np.arange(60) % 2)[:, None])
    assert "the same vector" in said(np.ones((5, 4)))
    assert "only 2 distinct vectors" in said(flat[:2])
    copies = plane(flat[[0, 1, 2, 2]])
    assert "3 distinct vectors here" in wording.cautions("pca", [copies])[0]
    assert "in the last panel" in wording.cautions("pca", [plane(flat[:4]), copies])[0]


def test_compare_owns_up_to_a_difference_of_form():
    view = CompareView(model=SMALL_MODEL, sentence=TWO)
    assert "written differently" not in view.run().summary
    plural = replace(view, sentence=(TWO[0], "Two [[banks]] raised their interest rates."))
    assert "written differently lowers it too" in plural.run().summary


def test_no_head_is_named_for_moving_nothing(monkeypatch):
    view, heads = CompareView(model=SMALL_MODEL, sentence=TWO, show="heads"), PairTracer.quick_heads
    assert "move A furthest toward B" in view.run().summary
    monkeypatch.setattr(PairTracer, "quick_heads", lambda tracer: heads(tracer).assign(effect=-0.01))
    assert view.run().summary.startswith("No head by itself")


@pytest.mark.parametrize(
    ("added", "said"),
    [
        ([9, 1, 5, 1], "draws most on “a” and the target itself"),
        ([5, 4, 4, 4], "draws on 4 words much alike"),
        ([2, 1, 0, 0], "adds little"),
    ],
)
def test_a_head_draws_most_on_a_word_only_if_that_stands_out(added, said):
    assert draws_on(pd.DataFrame({"word": list("abcd"), "start": range(4), "added": added}), 2, 17) == said


@pytest.fixture(scope="module")
def causal(tmp_path_factory):
    """It has one layer, whose feed-forward part runs beside attention and so sees no context."""
    folder, auto = tmp_path_factory.mktemp("causal"), transformers.AutoModelForCausalLM
    return str(save_tiny(folder, "gpt_neox", auto=auto, num_hidden_layers=1))


def test_compare_on_a_left_to_right_model_of_one_layer(causal):
    pair = ("the river [[bank]] of", "of the [[bank]] of")
    view = CompareView(model=causal, sentence=pair, show="neurons", word=("bank",), limit=3)
    assert "no context has reached them" in view.run().summary
    assert replace(view, show="lens").run().title.startswith("What is expected after “bank”")
    assert replace(view, show="paths").run().summary.startswith("Each point is a target.")


def test_nothing_is_ranked_among_identical_vectors(causal):
    sentences = [f"[[bank]] {rest}" for rest in ("of", "the", "river", "of the", "a", "b", "c", "the river")]
    data = register(ctxviz.read(pd.DataFrame({"sentence": sentences, "sense": list("aabbaabb")})))
    assert "at no one sub-layer" in CurvesView(model=causal, data=data, show="summary").run().summary
    assert "their order means nothing" in NeighboursView(model=causal, data=data).run().summary


def test_no_word_decides_it_where_none_moves_the_target(monkeypatch):
    view = CompareView(model=SMALL_MODEL, sentence=TWO, show="words")
    assert view.run().title == "Which words decide it"
    assert "decide it" not in replace(view, site=Site(0, "embedding")).run().title
    monkeypatch.setattr("ctxviz.views.compare.hiding.movement", lambda moved, *ends: np.full(len(moved), 0.01))
    assert "moves neither target even 2%" in text_of(view) and "decide it" not in text_of(view)


def test_a_tie_for_the_extreme_is_named():
    means = pd.Series({"a": 0.6, "b": 0.999, "c": 1.0, "d": 1.0})
    assert extremes(means) == "on average lowest for “a” (0.60) and highest for “c” (1.00, like 2 more)"
    assert extremes(means[1:]) == "on average 1.00 for every word"
    assert replacement_finding({2: 0.2, 3: 0.4}) == "the most are replaced on the way to layer 3 (40%)"
    assert replacement_finding({2: 0.2, 3: 0.2}) == "20% are replaced from one layer to the next"


def test_a_doubtful_tag_never_reads_as_a_confident_one():
    assert tag_in_words("shore", 0.899).endswith("“shore”, with a confidence of 0.89")


def test_influence_names_no_word_where_none_counts_and_says_which_use_it_draws():
    view = Influence(model=SMALL_MODEL, sentence=TWO)
    assert "depends most on" in text_of(view) and "first of 2 uses" in text_of(view)
    alone = text_of(replace(view, sentence=TWO[:1], site=(Site(0, "embedding"),)))
    assert "no word moves it" in alone and "first of" not in alone


def test_curves_says_how_few_pairs_sense_separation_rests_on():
    assert "rests on only" not in text_of(BANK)
    data = starter(lambda uses: uses.assign(sense=uses["sense"].where(uses.groupby("sense").cumcount() < 5)))
    view = replace(BANK, data=data)
    assert "Over 496 pairs of 32 uses" in text_of(view) and "rests on only 45 of those pairs" in text_of(view)
    assert "Over 45 pairs of 10 uses" in text_of(replace(view, panel=("auc",)))


def test_curves_on_two_uses_of_two_senses_claims_nothing():
    view = replace(BANK, data=starter(lambda uses: uses.drop_duplicates("sense")))
    said = text_of(view)
    assert "too few for an interval" in said and "needs labelled pairs of one sense" in said and "best" not in said
    assert "at no one sub-layer" in replace(view, show="summary").run().summary


def test_breakdowns_name_what_they_leave_out():
    data = starter(lambda uses: uses.assign(sense=uses["sense"].mask(uses["word"] == "bat", "one")), "bank", "bat")
    view = replace(BANK, data=data, word=(), show="words")
    assert "Left out" not in text_of(view)
    said = text_of(replace(view, measure="auc"))
    assert "1 of 2 words" in said and "Add words" not in said and "Add words" in text_of(replace(BANK, show="words"))

    early = register(ctxviz.read(["[[Bank]] it now.", "[[Bank]] on that.", "Go to the [[bank]]."]))
    said = text_of(replace(BANK, data=early, word=(), show="position"))
    assert "lack of pairs to measure: the last third" in said and "only one group" in said
    assert "only one group" not in text_of(replace(BANK, show="position"))


def test_one_sub_layer_is_not_called_the_best(tmp_path):
    assert "least alike at" in replace(BANK, show="summary").run().summary
    outputs_only = str(save_tiny(tmp_path, "roformer"))
    said = replace(BANK, model=outputs_only, show="summary", limit=8).run().summary
    assert "the likeness of uses is" in said and "least" not in said and "best" not in said


def test_curves_names_no_choice_that_the_section_ignores():
    centred = replace(BANK, normalise="centre")
    assert "centred" in text_of(centred) and "centred" not in text_of(replace(centred, show="steps"))


def test_patching_warns_only_where_the_control_has_the_same_profile():
    assert "any change of context" in against_control(0.9) and "context" not in against_control(0.3)


@pytest.mark.parametrize(
    ("neighbours", "said"),
    [
        ({"A": "xxy", "B": "yyy"}, "“x” for the first (2 of 3) and “y” for the second (all 3)"),
        ({"A": "xyz", "B": "x--"}, "of no one sense for the first and too seldom labelled to tell for the second"),
        ({"A": "xxy"}, "the nearest are “x” (2 of 3)"),
        ({"B": "xxx"}, "“x” for the second (all 3)"),
        (dict.fromkeys("ABCD", "xxx"), "and “x” for the fourth (all 3)"),
    ],
)
def test_neighbours_are_of_a_sense_only_if_most_are(neighbours, said):
    rows = [(query, None if sense == "-" else sense) for query, senses in neighbours.items() for sense in senses]
    hits = pd.DataFrame(rows, columns=["query", "sense"]).assign(id=range(len(rows)), similarity=0.5)
    pool = pd.DataFrame({"sense": list("xxxxxxyyyz")})
    assert finding(hits, pool, "sense", {}).endswith(said)
    assert chance_notes(pool, {}) == ["By chance, 60% of the neighbours would be “x”."]
    for trivial in (pool.assign(sense="x"), pool[4:8]):
        assert "“" not in finding(hits, trivial, "sense", {})


def test_neighbours_before_any_context_are_of_no_sense():
    view = NeighboursView(model=SMALL_MODEL, word=("bank",))
    assert "the nearest are" in view.run().summary
    assert "only form and position decide" in replace(view, site=(Site(0, "embedding"),)).run().summary


def test_data_says_how_many_uses_are_labelled_and_ranks_no_senses_of_a_balanced_sample():
    some = starter(lambda uses: uses.assign(sense=["a"] * 20 + ["b"] * 4 + [None] * 8))
    assert UsesView(word=("bank",)).run().summary.startswith("32 uses, labelled with 2 senses")
    assert "24 of the uses labelled with 2 senses; the most frequent, with 20" in UsesView(data=some).run().summary
    assert "most frequent" not in UsesView(data=some, limit=15, balance=True).run().summary


def test_one_sense_is_not_found_where_the_model_could_find_no_other(tmp_path):
    def said(sentences, model=SMALL_MODEL):
        view = ClustersView(model=model, data=register(ctxviz.read(sentences)))
        return clusters_summary(view.analysis(view.uses()), 0)

    assert "too few different ones" in said(list(TWO))
    (static := tmp_path / "static.txt").write_text("bank 1 0\nriver 0 1\n")
    assert "sees forms here, not senses" in said(list(TWO), str(static))
    assert "too few" not in said([f"The [[bank]] lent {count} pounds." for count in range(8)])


def test_clusters_are_scored_beside_not_clustering():
    said = contingency_summary(pd.DataFrame([[45, 5], [45, 5]]), -0.001)
    assert said.startswith("90% of") and "for all would give 90%" in said and "is 0.00" in said
    assert "for all would give 50%" in contingency_summary(pd.DataFrame([[50, 0], [0, 50]]), 1)


@pytest.mark.parametrize("uses", [16, 60])
def test_no_site_is_best_at_matching_shuffled_senses(uses):
    def said(scores):
        sites = {"layer": range(1, len(scores) + 1), "sublayer": "output", "clusters": 2.0}
        return best_site_summary(pd.DataFrame({**sites, "ari": scores}), uses)

    random, senses = np.random.default_rng(0), np.arange(uses) % 2
    by_luck = [adjusted_rand_score(senses, random.permutation(senses)) for _ in range(180)]
    assert sum("agree best" in said(scores) for scores in np.reshape(by_luck, (10, 18))) <= 1
    assert said([0.2, 1, 1]).startswith("They agree best at output in layers 2 and 3 (ARI 1.00)")


@pytest.mark.parametrize(
    ("alphas", "said"),
    [([0.8, 0.8], "alpha) is 0.80."), ([0.1, 0.8], "0.10 to 0.80, by word."), ([np.nan] * 2, "would do as well.")],
)
def test_agreement_is_never_given_without_chance(alphas, said):
    table = pd.DataFrame({"word": ["a", "b"], "labels": "blind", "uses": 30, "agreement": 1.0, "alpha": alphas})
    assert agreement_summary(table).endswith(said)
    assert ("under 20 shared uses" in agreement_summary(table.assign(uses=[30, 9]))) == (not np.isnan(alphas[0]))


def test_all_uses_are_called_labelled_only_if_they_are_all():
    data = ctxviz.read("starter", word="bank")
    assert all_labelled(data, filtered=False) == "You have labelled all 32 uses of “bank”."
    assert all_labelled(data, filtered=True).endswith("that the filters keep.")
    assert all_labelled(replace(data, total=900), filtered=False).endswith("in this sample of 900.")


def test_the_smallest_group_is_that_of_any_word():
    data = starter(
        lambda uses: uses.assign(genre=np.where(uses.index == len(uses) - 1, "verse", "prose")), "bank", "bat"
    )
    assert "smallest group has 1 use " in SummaryView(data=data, by="genre").run().summary


@pytest.mark.parametrize(
    ("right", "weights", "said"),
    [(95, [0.2, 0.8], "leans most on layer 1"), (95, [0.49, 0.51], "on no one layer"), (52, [0.2, 0.8], "not clearly")],
)
def test_a_mix_leans_on_a_layer_only_if_it_works_and_the_weights_differ(right, weights, said):
    hits = np.array([np.arange(100) < right] * 4 + [np.arange(100) % 2 == 0])
    rows = {"variant": list("abcdd"), "layer": [0, 1, 0, 0, 1], "weight": [1, 1, 1, *weights]}
    table = pd.DataFrame(rows).assign(score=float(right), baseline=50.0)
    summary = mix_summary(table, uncertainty_table(hits, list(map(str, range(100)))), "tag")
    assert said in summary and "50.0%" in summary


def ranking_of(right, baseline=50, control=50):
    """Of a probe that gets so many of 100 uses right at each layer."""
    hits = np.array([np.arange(100) < count for count in (*right, baseline)])
    scores = pd.DataFrame({"layer": range(1, len(right) + 1), "sublayer": "output", "score": map(float, right)})
    uncertainty = uncertainty_table(hits, list(map(str, range(100))))
    return SiteRanking(scores.assign(baseline=baseline, control=control), uncertainty, ["output"])


@pytest.mark.parametrize(
    ("right", "baseline", "said"),
    [
        ([70, 95, 70], 50, "reads the tag best at layer 2’s output: 95.0% correct, and 70.0% at layer 3’s output."),
        ([90, 90, 90], 50, "reads the tag with no site drawn clearly ahead: up to 90.0% correct."),
        ([90, 91], 50, "reads the tag with no site drawn clearly ahead: up to 91.0% correct."),
        ([90], 50, "reads the tag at layer 1’s output: 90.0% correct."),
        ([50, 51, 49], 50, "At no site drawn"),
        ([50, 54, 49], 15, "At no site drawn"),  # the commonest label of training is rare in the test set
    ],
)
def test_a_probe_reads_a_label_only_better_than_guessing_and_best_only_where_sites_differ(right, baseline, said):
    assert said in linear_summary(ranking_of(right, baseline), "tag")


def test_the_sense_comes_later_only_if_both_probes_work_and_have_their_places():
    early, late, flat, failing = map(ranking_of, ([95, 70, 70], [70, 70, 95], [90, 90, 90], [40, 40, 52]))
    assert both_summary(late, early, "tag").endswith("The sense comes later.")
    assert both_summary(early, late, "tag").endswith("The sense comes earlier.")
    assert both_summary(flat, early, "tag").endswith("does not show that either comes later.")
    assert "best" not in both_summary(flat, flat, "tag") and "comes" not in both_summary(failing, early, "tag")


def test_the_papers_order_is_found_only_in_means_that_differ():
    assert order_in_words(np.array([0.56, 0.69, 0.83])) == "the same order"
    assert order_in_words(np.array([0.7, 0.7, 0.6])) == "another order"
    for flat in ([0.7, 0.7, 0.7], [0.998, 0.999, 1], [0.701, 0.7, 0.9]):
        assert order_in_words(np.array(flat)).startswith("too close")


def test_redundancy_warns_of_few_uses():
    view = Probes(probe="redundancy", model=SMALL_MODEL, site=(Site(1, "output"), Site(2, "output")))
    assert "even unrelated sites" in text_of(replace(view, word=("bank",)))
    assert "even unrelated sites" not in text_of(replace(view, word=("play",)))


def test_a_talk_without_a_model_promises_no_new_words():
    assert str(Readiness(1, [], [])) == "Ready without a network: 1 view."
    assert str(Readiness(2, ["gpt2"], [])).endswith("the audience's input with gpt2.")
