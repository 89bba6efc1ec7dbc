"""`ctxviz probe task`: from a user's table to the five figures, and what their sentences claim."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ctxviz.analysis.tasks import training
from ctxviz.analysis.tasks.outcomes import TaskOutcome, summarise
from ctxviz.analysis.tasks.variants import AT_INPUT, BASELINE, LAST_LAYER, planned_runs
from ctxviz.cache import maintenance
from ctxviz.data.dataset import Dataset
from ctxviz.data.tasks.examples import Example, Text
from ctxviz.data.tasks.splits import TaskData
from ctxviz.models.elmo import Elmo
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.probes.task.comparisons import COMPARISONS, comparison_result
from ctxviz.views.probes.task.scores import TaskScores
from ctxviz.views.probes.task.size import size_result
from ctxviz.views.probes.task.weights import weights_result
from ctxviz.views.probes.view import Probes
from tests.support import SMALL_MODEL, shared


@pytest.fixture
def reviews(tmp_path):
    """`label` says whether a sentence has "good" or "bad" in it, and `shuffled` says nothing."""
    chance, words = random.Random(0), ["the", "a", "film", "plot", "was", "is", "very", "actor", "music", "and"]
    labels = chance.choices(["good", "bad"], k=200)
    texts = [" ".join(chance.sample([label, *chance.choices(words, k=5)], 6)) for label in labels]
    labels = [{"good": "positive", "bad": "negative"}[label] for label in labels]
    frame = pd.DataFrame({"text": texts, "label": labels, "shuffled": chance.sample(labels, len(labels))})
    frame["part"] = ["old", "new"] * 100
    frame.to_csv(path := tmp_path / "<b>reviews.csv", index=False)
    return path


def test_one_experiment_reads_each_sentence_once_and_gives_all_five_figures(cli, home, reviews, monkeypatch):
    monkeypatch.setattr(training, "FEWEST_STEPS", 3)
    read, plain_read = Counter(), Elmo.read

    def counting(model, batch, *others):
        read.update({" ".join(item.tokens[1:-1]) for item in batch})
        return plain_read(model, batch, *others)

    monkeypatch.setattr(Elmo, "read", counting)
    view = Probes(probe="task", data=str(reviews), model=str(shared("elmo")), test="part=new", also_label=("shuffled",))
    command = ("probe", "task", reviews, "--model", view.model, "--test", view.test, "--also-label", "shuffled")
    first = cli(*command)
    assert first.code == 0 and first.err.startswith("This takes about") and "48 small models" in first.err
    assert {read[text] for text in pd.read_csv(reviews)["text"]} == {1}
    scores = first.table().set_index(["source", "task", "variant"])
    assert scores.loc[("measured", reviews.name, "mix"), "score"] > 80
    assert scores.loc[("quoted", "SQuAD", "mix"), ["score", "change"]].tolist() == [85.8, 4.7]

    monkeypatch.setattr(training.TaskTrainer, "train", None)
    assert "This takes" not in cli(*command, "--figure", "size").err
    for figure in ("gain", "layers", "place", "weights", "size"):
        result = replace(view, figure=figure).run()
        of_real, _, of_shuffled = result.summary.partition(f"On {reviews.name} (shuffled), ")
        assert "a trivial guess" in of_shuffled and "a trivial guess" not in of_real
        assert "<b>reviews" not in str(result.figure.to_dict()).replace("<b>&lt;", "")
    assert replace(view, also_label=()).experiment().forecast().startswith("Its models are trained already")
    assert "layers for tasks" in maintenance.contents()["kind"].tolist()


def test_the_layers_at_each_word_are_the_models_normalised(reviews):
    view = Probes(probe="task", data=str(reviews), model=SMALL_MODEL)
    layers = view.experiment().tasks[0].layers
    uses = [("w", text.sentence, *span) for text in layers.texts for span in text.words]
    vectors = view.vectors_of(Dataset.build(pd.DataFrame(uses, columns=["word", "sentence", "start", "end"])))
    for site, stored in zip(layers.request.sites, layers.arrays(), strict=True):
        plain = (vectors[site] - vectors[site].mean(axis=1, keepdims=True)) / vectors[site].std(axis=1, keepdims=True)
        training_words = plain[: layers.training_words]
        expected = (plain - training_words.mean(axis=0)) / training_words.std(axis=0)
        np.testing.assert_allclose(stored, expected, atol=0.03)


def simulated(accuracy, weights=(0.6, 0.3, 0.1)):
    """A task of two equally common labels, on which each run gets each example right by chance."""
    chance = np.random.default_rng(0)
    examples = [Example((Text(str(i), ()),), ("ab"[i % 2],)) for i in range(700)]
    data = TaskData("T", "sentences", "label", examples[:300], [], examples[300:])
    outcomes = {
        run: TaskOutcome([[int(hit), 1] for hit in chance.random(400) < accuracy(run)], 1, list(weights), 1.0)
        for run in planned_runs(300, range(3))
    }
    return TaskScores("T", "accuracy", **summarise(data, outcomes))


def summaries(task):
    results = [comparison_result(each, [task]) for each in COMPARISONS.values()]
    return [result.summary for result in (*results, weights_result([task]), size_result([task]))]


def test_the_share_of_errors_saved_is_given_only_for_a_clear_change():
    def share(accuracy):
        measured, quoted = comparison_result(COMPARISONS["gain"], [simulated(accuracy)]).typeset.blocks
        assert quoted[0][-1].text == "25%"
        return measured[0][-1].text

    assert share(lambda run: 0.8) == "unclear"
    assert share(lambda run: 0.6 if run.variant == BASELINE else 1.0) == "100%"


def test_the_sentences_name_the_differences_that_there_are_and_no_others():
    gain, layers, place, weights, size = summaries(
        simulated(lambda run: {BASELINE: 0.6, LAST_LAYER: 0.7}.get(run.variant, 0.9))
    )
    assert gain.startswith("On T, the model with the mix beats the baseline alone: accuracy is")
    assert layers == (
        "On T, the mix at λ = 1 and the mix at λ = 0.001 beat the last layer alone; no other difference is clear."
    )
    assert "no clear difference" in place and "lower layers, and gives layer 0 the most" in weights
    assert size.endswith("every amount of data; with 30 examples it already beats the baseline with all 300.")
    assert (
        "the baseline alone beats the model with"
        in summaries(simulated(lambda run: 0.9 - 0.2 * run.variant.at_input))[0]
    )
    alike = summaries(simulated(lambda run: 0.8, weights=(0.3, 0.35, 0.35)))
    assert "no clear difference" in alike[0] and "leans only slightly to the upper" in alike[3]
    for summary in summaries(simulated(lambda run: 0.5 if run.variant == AT_INPUT else 0.3)):
        assert "a trivial guess" in summary and "baseline" not in summary


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"seeds": 1}, "Choose 2 to 20"),
        ({"also_data": ("starter",) * 6}, "at most 6 tasks"),
        ({"test": "split=test"}, "no column 'split'"),
    ],
)
def test_bad_options_are_refused(reviews, options, refusal):
    with pytest.raises(CtxvizError, match=refusal):
        Probes(probe="task", data=str(reviews), model=str(shared("elmo")), **options).run()
