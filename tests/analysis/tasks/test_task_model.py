"""The task model, on made-up layers of which it is known what each holds."""

import numpy as np
import pytest
import torch

from ctxviz.analysis.probes.scalar_mix import ScalarMix
from ctxviz.analysis.tasks.batches import Batcher
from ctxviz.analysis.tasks.network import TaskModel, weighted_sum
from ctxviz.analysis.tasks.scoring import counts, ratio
from ctxviz.analysis.tasks.training import TaskTrainer
from ctxviz.analysis.tasks.variants import AT_BOTH, AT_INPUT, AT_OUTPUT, BASELINE, LAST_LAYER, NEAR_AVERAGE, Run
from ctxviz.data.tasks.examples import Example, Text
from ctxviz.data.tasks.splits import TaskData


def task(kind):
    """Its labels are in layer 1 of 0 to 2, and nowhere else."""
    random, examples, signs = np.random.default_rng(0), [], []
    for number in range(200):
        lengths = random.integers(2, 6, 2 if kind == "pairs" else 1)
        texts = tuple(Text(f"w {number} {side}", ((0, 1),) * length) for side, length in enumerate(lengths))
        own = random.choice([-1, 1], lengths[0] if kind == "words" else len(texts))
        signs += [*own] if kind == "words" else [*np.repeat(own, lengths)]
        examples.append(Example(texts, tuple(map(str, own if kind == "words" else [own.prod()]))))
    frozen = random.normal(size=(4, len(signs), 8))
    frozen[2] += np.array(signs)[:, None]
    return TaskData("made up", kind, "label", examples[:110], examples[110:130], examples[130:]), list(
        np.float16(frozen)
    )


def trained(kind, *variants):
    data, frozen = task(kind)
    ended = dict(TaskTrainer(data, frozen).train_all([Run(variant, 0, len(data.train)) for variant in variants], ""))
    scores = {run.variant: ratio(counts(kind, data.test, model.answers)) for run, model in ended.items()}
    return scores, {run.variant: model for run, model in ended.items()}


def test_only_a_variant_that_sees_the_layer_with_the_labels_learns_them_and_lambda_holds_the_weights():
    scores, models = trained("words", BASELINE, LAST_LAYER, NEAR_AVERAGE, AT_INPUT, AT_OUTPUT)
    assert max(scores[BASELINE], scores[LAST_LAYER]) < 0.62 and min(scores[AT_INPUT], scores[AT_OUTPUT]) > 0.95
    assert models[AT_INPUT].weights[1] > 0.6 > 0.42 > models[NEAR_AVERAGE].weights[1]
    assert trained("words", AT_INPUT)[1][AT_INPUT] == models[AT_INPUT]  # whatever else trains beside it


def test_a_label_that_depends_on_both_sentences_of_a_pair_is_learned():
    assert trained("pairs", AT_INPUT)[0][AT_INPUT] > 0.9


@pytest.mark.parametrize("kind", ["words", "sentences", "pairs"])
def test_an_example_gets_the_same_answer_alone_as_padded_in_a_batch(kind):
    data, frozen = task(kind)
    model = TaskModel(kind, 2, AT_BOTH, list(map(torch.from_numpy, frozen)), torch.Generator().manual_seed(0)).eval()
    (together,), alone = Batcher(data).batches(data.dev, 1000), Batcher(data).batches(data.dev, 1)
    torch.testing.assert_close(model(together), torch.cat([model(batch) for batch in alone]))


def test_the_sum_over_float16_layers_is_the_scalar_mix_with_the_same_gradients():
    layers, mix = list(torch.randn(3, 5, 8, generator=torch.Generator().manual_seed(0)).half()), ScalarMix(3)
    mix.logits.data += torch.tensor([0.5, -1, 0])
    ours, plain = weighted_sum(mix.gamma * mix.weights, layers), mix([layer.float() for layer in layers])
    gradients = [torch.autograd.grad(each.sin().sum(), [*mix.parameters()]) for each in (ours, plain)]
    torch.testing.assert_close((ours, gradients[0]), (plain, gradients[1]))
