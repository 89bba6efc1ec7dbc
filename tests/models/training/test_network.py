import numpy as np
import pytest
import torch
from torch import nn

import ctxviz
from ctxviz.models.training.batches import PADDING, make_batch
from ctxviz.models.training.folder import RunRecord, save
from ctxviz.models.training.fused_lstm import fused_lstm
from ctxviz.models.training.optimiser import Optimiser
from ctxviz.models.training.softmax import SampledSoftmax
from ctxviz.models.training.text import prepare_text
from ctxviz.models.training.trainer import Trainer

pytestmark = pytest.mark.filterwarnings("ignore:LSTM with projections")
CPU = torch.device("cpu")


def assert_alike(found, expected, share):
    for one, other in zip(found, expected, strict=True):
        assert (one.to_dense() - other).norm() <= share * other.norm()


@pytest.mark.parametrize(("dtype", "share"), [(torch.float32, 1e-4), (torch.bfloat16, 0.04)])
def test_the_fused_lstm_has_the_outputs_and_gradients_of_torchs(dtype, share):
    torch.manual_seed(0)
    layer, inputs = nn.LSTM(8, 21, proj_size=8), (4 * torch.randn(9, 5, 8)).requires_grad_()
    wanted, pull = [inputs, *layer.parameters()], torch.randn(9, 5, 8)
    found, expected = (
        [outputs, *torch.autograd.grad((outputs * pull).sum(), wanted)]
        for outputs in (fused_lstm(layer, inputs.to(dtype)).float(), layer(inputs)[0])
    )
    assert_alike(found, expected, share)


def softmax_case(samples):
    torch.manual_seed(0)
    softmax = SampledSoftmax(8, 3000 // np.arange(1, 301), samples)
    states, targets = (5 * torch.randn(300, 8)).requires_grad_(), torch.randint(300, (300,))
    targets[::7] = PADDING
    logits = states @ softmax.weight.T + softmax.bias
    return softmax, states, targets, nn.functional.cross_entropy(logits, targets, reduction="sum")


def test_a_sample_of_every_word_is_the_whole_softmax():
    softmax, states, targets, whole = softmax_case(samples=1000)
    found, expected = (
        [loss, *torch.autograd.grad(loss, [states, *softmax.parameters()])]
        for loss in (softmax(states, targets), whole)
    )
    assert_alike(found, expected, 1e-4)
    with torch.no_grad():
        assert softmax.exact(states, targets) == pytest.approx(whole.item())


def test_a_smaller_sample_estimates_it():
    softmax, states, targets, whole = softmax_case(samples=40)
    losses = [softmax(states, targets).item() for _ in range(30)]
    assert len(set(losses)) > 20
    assert np.mean(losses) == pytest.approx(whole.item(), rel=0.003)


def test_the_inner_matrices_move_as_under_torchs_muon(text, options):
    network = Trainer(text, options, CPU, 0).network
    network.dtype = torch.float32
    optimiser, layer = Optimiser(network), network.stacks[1][0]
    ours = [layer.weight_ih_l0, layer.weight_hr_l0]
    first, theirs = [weight.detach().clone() for weight in ours], [nn.Parameter(w.detach().clone()) for w in ours]
    muon = torch.optim.Muon(theirs, lr=0.1, weight_decay=0.08, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for own, other in zip(ours, theirs, strict=True):
            other.grad = torch.randn_like(other)
            own.grad += other.grad
        optimiser.step(0.1)
        muon.step()
    assert_alike(*([now - then for now, then in zip(side, first, strict=True)] for side in (ours, theirs)), 0.03)


def test_training_and_extraction_compute_the_same_vectors(sentences, options, tmp_path):
    awkward = ["Go", "It isn't <S> , is it ?", f"Ein {'Größen' * 9}wahn, 東京!"]
    text = prepare_text([*awkward, *sentences])
    trainer = Trainer(text, options, CPU, 0)
    for number, planned in enumerate(trainer.plan(0)[:5]):
        trainer.step(trainer.batch(planned), 50 + number, 0)
    evaluation = {"steps": 0, "forward": 1, "backward": 1}
    save(tmp_path, trainer, RunRecord("", "tiny", 0, [], 1, 1, 1, evaluations=[evaluation]))
    network = trainer.network.eval()
    network.dtype = torch.float32
    with torch.no_grad():
        forward, backward = network.layers(make_batch(text, np.arange(4), 50))
    for row in range(4):
        words = [text.words[number] for number in text.sentence(row)]
        vectors = ctxviz.extract(ctxviz.read([" ".join(f"[[{w}]]" for w in words)]), model=tmp_path, cache=False)
        own = slice(1, len(words) + 1)
        for layer, sublayer in enumerate(("embedding", "output", "output")):
            expected = torch.cat([forward[layer][own, row], backward[layer][own, row].flip(0)], dim=1)
            np.testing.assert_allclose(vectors[layer, sublayer], expected, atol=2e-4, rtol=0)


def test_torchs_lstm_as_on_a_graphics_card_gives_the_same_perplexity(text, options, monkeypatch):
    trainer = Trainer(text, options, CPU, 0)
    trainer.network.dtype = torch.float32
    fused = trainer.perplexity()
    monkeypatch.setattr(trainer.network, "run_lstm", lambda layer, inputs: layer(inputs)[0])
    assert trainer.perplexity() == pytest.approx(fused, rel=1e-4)


def test_a_network_that_knows_nothing_has_the_vocabularys_size_as_its_perplexity(text, options):
    trainer = Trainer(text, options, CPU, 0)
    for weight in trainer.network.softmax.parameters():
        nn.init.zeros_(weight)
    assert trainer.perplexity() == pytest.approx([len(text.vocabulary)] * 2, rel=1e-2)
