import numpy as np
import pytest

from ctxviz.analysis.senses.features import sense_features
from ctxviz.analysis.senses.review import MISLABELLED, ROUTINE, UNFAMILIAR, Reviewer


def labels_at(senses, rows):
    labels = np.full(len(senses), None, dtype=object)
    labels[rows] = np.asarray(senses)[rows]
    return labels


def follow(reviewer, senses, decisions):
    rows = []
    for _ in range(decisions):
        rows.append(reviewer.queue(labels_at(senses, rows)).index[0])
    return rows


def test_ten_decisions_settle_a_real_word(homonyms):
    is_match = homonyms.data.uses["word"].eq("match").to_numpy()
    reviewer, senses = Reviewer(sense_features(homonyms)[is_match]), homonyms.data.uses["sense"][is_match].to_numpy()
    queue = reviewer.queue(labels_at(senses, follow(reviewer, senses, 10)))
    waiting = queue[queue["waiting"]]
    assert len(waiting) == len(senses) - 10
    assert (waiting["suggestion"] == senses[waiting.index]).mean() > 0.9


def test_rare_senses_come_up_early_even_if_the_queue_is_never_updated(crowds):
    features, senses = crowds(270, 20, 6, 4, apart=8)
    reviewer = Reviewer(features)
    assert set(senses[follow(reviewer, senses, 15)]) == {0, 1, 2, 3}
    assert set(senses[reviewer.queue([None] * 300).index[:15]]) == {0, 1, 2, 3}


def test_uses_of_an_unknown_sense_are_said_to_fit_none(crowds):
    features, senses = crowds(100, 100, 10, apart=9)
    queue = Reviewer(features).queue(labels_at(senses, np.arange(0, 200, 10)))
    assert 2 in senses[queue.index[:4]]
    unfamiliar = senses[queue.index[queue["reason"] == UNFAMILIAR]]
    assert set(unfamiliar) == {2}
    assert len(unfamiliar) >= 8


def test_a_use_between_two_senses_comes_before_the_clear_ones(crowds):
    features, senses = crowds(50, 50, apart=8)
    features[1] = (features[1] + features[99]) / 2
    queue = Reviewer(features).queue(labels_at(senses, np.arange(0, 100, 5)))
    assert 1 in queue.index[:2]
    assert queue.loc[1, "reason"] != ROUTINE


def test_a_wrong_bulk_label_comes_first_with_the_right_suggestion_until_it_is_settled(crowds):
    features, senses = crowds(50, 50)
    senses[7] = 1
    reviewer, settled = Reviewer(features), np.zeros(100, dtype=bool)
    first = reviewer.queue(senses, settled=settled).iloc[0]
    assert (first.name, first["reason"], first["suggestion"]) == (7, MISLABELLED, 0)
    settled[7] = True
    last = reviewer.queue(senses, settled=settled).iloc[-1]
    assert (last.name, last["waiting"]) == (7, False)


def test_after_labelling_in_bulk_the_doubtful_come_before_any_exploring(crowds):
    features, senses = crowds(50, 50, apart=8)
    features[1] = (features[1] + 1.2 * features[50:].mean(axis=0) - 0.2 * features[:50].mean(axis=0)) / 2
    assert Reviewer(features).queue(senses, settled=np.zeros(100, dtype=bool)).index[0] == 1


@pytest.mark.parametrize(
    ("count", "labelled"), [(1, 0), (1, 1), (2, 1), (2, 2), (3, 0), (3, 2), (60, 1), (60, 60), (1100, 2)]
)
@pytest.mark.parametrize("alike", [False, True])
def test_every_use_is_queued_once_with_those_waiting_first(crowds, count, labelled, alike):
    features = crowds(count)[0] * (not alike)
    labels = [f"sense {row % 2}" if row < labelled else None for row in range(count)]
    queue = Reviewer(features).queue(labels)
    assert sorted(queue.index) == list(range(count))
    assert queue["waiting"].tolist() == sorted((label is None for label in labels), reverse=True)
    assert queue["suggestion"].notna().tolist() == [labelled > 0] * count
    assert queue["suspicion"].between(0, 1).all()


def test_a_skipped_use_is_not_asked_about_again(crowds):
    reviewer = Reviewer(crowds(20, 20)[0])
    first = reviewer.queue([None] * 40).index[0]
    assert reviewer.queue([None] * 40, settled=np.arange(40) == first).index[-1] == first


def test_examples_are_the_nearest_other_labelled_uses(crowds):
    features, senses = crowds(20, 20)
    features[0] = features[5]
    reviewer = Reviewer(features)
    near_first, near_labelled = reviewer.examples(labels_at(senses, [3, 4, 5, 30, 31]), [0, 30], k=3)
    assert (near_first[0], set(near_first)) == (5, {3, 4, 5})
    assert near_labelled[0] == 31
    assert 30 not in near_labelled
    assert reviewer.examples([None] * 40, [0]) == [[]]
