"""The precision `draft`. Its kernel is forced, since the race at load may prefer 16 bits on this CPU."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

import ctxviz
from ctxviz.models.acceleration import int8, plans
from ctxviz.models.acceleration.matmul_kernels import INT8, Kernel, make_matmul
from ctxviz.views.curves.view import CurvesView
from tests.models.by_hand import ByHand, assert_agrees
from tests.models.tiny import save_tiny
from tests.support import ROOT, SMALL_MODEL

pytestmark = pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="the 8-bit kernel is known to run on x86"
)
DATA = ctxviz.read(["the [[bank]]", "A very steep and muddy [[river bank]] gave way.", "Two [[banks]] of oars."])


@pytest.fixture
def in_8_bits(monkeypatch):
    monkeypatch.setattr(plans, "best_kernel", lambda precision: INT8 if precision == "draft" else Kernel())


def cosines(first, second):
    return torch.cosine_similarity(torch.as_tensor(first), torch.as_tensor(second))


def product(inputs, weight, bias, examples):
    quantiser = int8.Quantiser(examples, [weight])
    return make_matmul(INT8, weight, bias, quantiser=quantiser)(quantiser(inputs))


@pytest.mark.parametrize(("rows", "channels"), [(1, 16), (7, 33), (700, 200)])
def test_the_product_copes_with_outlying_channels_and_tokens(rows, channels):
    torch.manual_seed(rows)
    examples, inputs = (torch.randn(count, channels) + 40 * (torch.arange(channels) == 3) for count in (100, rows))
    inputs[-1] *= 1000
    weight, bias = torch.randn(250, channels), torch.randn(250)
    found, expected = product(inputs, weight, bias, examples), inputs @ weight.T + bias
    assert ((found - expected).norm(dim=1) / expected.norm(dim=1)).max() < 0.02
    np.testing.assert_allclose(product(inputs[:1], weight, bias, examples), found[:1], atol=1e-3)


def test_the_largest_products_do_not_saturate_on_avx2():
    """There each two neighbouring products are added in 16 bits. The instruction set is fixed when torch starts."""
    script = """
import torch
from ctxviz.models.acceleration.int8 import Quantiser, int8_matmul
inputs, weight = torch.ones(1, 64), torch.ones(8, 64)
inputs[0, -1] = 0
quantiser = Quantiser(torch.tensor([[1.0], [-1.0]]).expand(2, 64), [weight])
print(int8_matmul(weight, None, quantiser, lambda x: x)(quantiser(inputs))[0, 0].item())
"""
    avx2 = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.run([sys.executable, "-c", script], env=avx2, cwd=ROOT, capture_output=True, check=True)
    assert float(printed.stdout) == pytest.approx(63, rel=0.02)


@pytest.mark.parametrize("kind", ["bert", "deberta-v2", "gpt2", "llama"])
def test_draft_is_close_is_cached_apart_and_leaves_exact_alone(kind, tmp_path, in_8_bits):
    folder = save_tiny(tmp_path, kind, seed=8)
    draft, exact = (ctxviz.extract(DATA, model=folder, precision=p, device="cpu") for p in ("draft", "exact"))
    assert_agrees(exact, ByHand(folder))
    assert not draft.notices and abs(draft[3, "output"] - exact[3, "output"]).max() > 1e-4
    assert min(cosines(draft[site], exact[site]).mean() for site in exact.sites) >= 0.995


def test_a_model_that_8_bits_do_not_suit_runs_finer_and_says_so(tmp_path, in_8_bits, monkeypatch):
    rounded = int8._quantised_rows
    monkeypatch.setattr(int8, "_quantised_rows", lambda weight: (rounded(weight)[0] // 32 * 32, rounded(weight)[1]))
    vectors = ctxviz.extract(DATA, model=save_tiny(tmp_path, seed=9), precision="draft", device="cpu")
    assert_agrees(vectors, ByHand(tmp_path))
    assert "is not accurate enough in 8 bits, so precision draft runs as exact does" in vectors.notices[0]


def test_a_real_model_gives_the_same_curves_and_the_caption_names_the_precision(in_8_bits):
    exact, draft = (CurvesView(model=SMALL_MODEL, word=("bank",), precision=p).run() for p in ("exact", "draft"))
    assert 0 < (draft.table["sublayersim"] - exact.table["sublayersim"]).abs().max() < 0.01
    assert (draft.table["auc"] - exact.table["auc"]).abs().max() < 0.01
    assert "draft precision" in draft.caption and "precision" not in exact.caption
