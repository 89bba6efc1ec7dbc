import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import ctxviz
from ctxviz.cache.key import VECTORS, CacheKey, model_key
from ctxviz.extraction.masking import hide_each
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.models import forward
from ctxviz.models.acceleration import layouts, linears, plans
from ctxviz.models.acceleration.matmul_kernels import Kernel, make_matmul
from ctxviz.models.architectures import ARCHITECTURES, into
from ctxviz.models.forward import ExecutionPlan
from ctxviz.models.info import find
from ctxviz.models.loaded import load
from tests.models.by_hand import ByHand, assert_agrees
from tests.models.tiny import VOCABULARY, save_tiny

# Together they are longer than the models' position tables, and most are longer than their sliding windows.
DATA = ctxviz.read(
    [
        "the [[bank]]",
        "[[bank]] of the river, or of the [[canal]].",
        "A very steep and muddy [[river bank]] gave way.",
        "One [[bank]] lent to the other one.",
        "Two [[banks]] of oars.",
    ]
)
LEFT_TO_RIGHT = {"gpt2", "llama", "mistral", "qwen2", "qwen3", "smollm3", "phi", "phi3", "gpt_neox"}
LEFT_TO_RIGHT |= {"gemma", "gemma2", "gemma3_text", "gemma4_text"}
NOT_PACKED = {
    "mpnet",
    "deberta",
    "deberta-v2",
    "modernbert",
    "mistral",
    "t5",
    "mt5",
    "gemma2",
    "gemma3_text",
    "gemma4_text",
}


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_each_architecture_gives_the_tensors_worked_out_by_hand(kind, tmp_path):
    folder = save_tiny(tmp_path, kind)
    vectors = ctxviz.extract(DATA, model=folder, device="cpu")
    assert_agrees(vectors, ByHand(folder))
    assert not vectors.info.notices
    assert vectors.info.left_to_right == (kind in LEFT_TO_RIGHT)
    assert load(find(folder), "cpu").plans["exact"].layout == ("padded" if kind in NOT_PACKED else "packed")
    for site in [(0, "token"), (2, "attention"), (2, "activation")]:  # stopping early changes nothing
        alone = ctxviz.extract(DATA, model=folder, sites=[site], cache=False)
        np.testing.assert_allclose(alone[site], vectors[site], atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "options"), [("deberta-v2", {"conv_kernel_size": 0}), ("gpt_neox", {"use_parallel_residual": False})]
)
def test_so_does_the_other_variant_of_a_family(kind, options, tmp_path):
    folder = save_tiny(tmp_path, kind, **options)
    assert_agrees(ctxviz.extract(DATA, model=folder), ByHand(folder))


@pytest.mark.parametrize("kind", ["gemma3", "gemma4"])
def test_a_gemma_that_also_reads_images_gives_its_language_models_vectors(kind, tmp_path):
    alone = save_tiny(tmp_path / "alone", f"{kind}_text", auto=transformers.AutoModelForCausalLM)
    text = transformers.AutoModel.from_pretrained(alone)
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.AutoConfig.for_model(kind, text_config=text.config, vision_config=vision)
    whole = transformers.AutoModelForCausalLM.from_config(config)
    whole.model.language_model.load_state_dict(text.state_dict())
    whole.save_pretrained(shutil.copytree(alone, tmp_path / "whole"))
    vectors = ctxviz.extract(DATA, model=tmp_path / "whole")
    assert_agrees(vectors, ByHand(alone))
    assert vectors.info.has_lm_head


def test_gemma_hides_a_word_behind_its_average_token_vector(tmp_path):
    folder = save_tiny(tmp_path, "gemma")
    model = transformers.AutoModel.from_pretrained(folder).requires_grad_(False)
    tokens = model.embed_tokens(torch.tensor([[VOCABULARY.index(piece) for piece in ("[CLS]", "river", "bank")]]))
    tokens[0, 1] = model.embed_tokens(torch.arange(len(VOCABULARY))).mean(0)
    expected = model(inputs_embeds=tokens, output_hidden_states=True).hidden_states[2][:, 2]
    hidden = hide_each("river bank", 6, 10, [(0, 5)], model=folder).hidden
    np.testing.assert_allclose(hidden[2, "output"], expected, atol=1e-4)


@pytest.mark.parametrize(("kind", "changed"), [("deberta-v2", True), ("gpt_neox", True), ("bert", False)])
def test_vectors_cached_for_other_tensors_are_not_served(kind, changed, tmp_path):
    """The first release's keys are made of the files' revision."""
    folder = save_tiny(tmp_path, kind)
    request = ExtractionRequest.checked(folder)
    as_released = CacheKey(VECTORS, revision=find(folder).revision, options=("mean", "exact"))
    assert (model_key(request, VECTORS).digest != as_released.digest) == changed


def test_a_change_between_two_blocks_is_noticed_at_load(tmp_path, monkeypatch):
    monkeypatch.setitem(ARCHITECTURES, "deberta-v2", ARCHITECTURES["deberta-v2"]._replace(after_first_block=None))
    folder = save_tiny(tmp_path, "deberta-v2", seed=7)
    vectors = ctxviz.extract(DATA, model=folder)
    assert "are not where they are" in vectors.notices[0]
    expected = ByHand(folder).vectors("the bank", 4, 8)[1, "output"]
    np.testing.assert_allclose(vectors[1, "output"][:1], expected, atol=1e-4)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
@pytest.mark.parametrize(("kind", "fuses"), [("bert", False), ("bert", True), ("gpt2", True), ("llama", True)])
def test_packed_weights_give_the_same_vectors(kind, fuses, tmp_path, monkeypatch):
    kernel = Kernel(torch.float32, fuses)
    monkeypatch.setattr(plans, "best_kernel", lambda precision: kernel)
    folder = save_tiny(tmp_path, kind, seed=1 + fuses)
    assert_agrees(ctxviz.extract(DATA, model=folder, device="cpu"), ByHand(folder))
    assert load(find(folder), "cpu").plans["exact"].kernel == kernel


@pytest.mark.parametrize("kind", ["bert", "gpt2", "llama"])
def test_fast_rounds_to_16_bits_and_leaves_exact_alone(kind, tmp_path, monkeypatch):
    """Through torch's own bfloat16 product, which every CPU can run, however slowly."""

    def emulated(kernel, weight, bias, then, quantiser):
        rounded = (None if tensor is None else tensor.to(kernel.packed or torch.float32) for tensor in (weight, bias))
        return make_matmul(Kernel(), *rounded, then)

    monkeypatch.setattr(linears, "make_matmul", emulated)
    monkeypatch.setattr(plans, "best_kernel", {"exact": Kernel(), "fast": Kernel(torch.bfloat16)}.get)
    folder = save_tiny(tmp_path, kind, seed=5)
    fast, exact = (ctxviz.extract(DATA, model=folder, precision=p, device="cpu") for p in ("fast", "exact"))
    assert_agrees(exact, ByHand(folder))
    assert abs(fast[3, "output"] - exact[3, "output"]).max() > 1e-4
    for site in exact.sites:
        assert torch.cosine_similarity(torch.tensor(fast[site]), torch.tensor(exact[site])).min() >= 0.999


def test_a_long_sentence_does_not_pad_many_short_ones(tmp_path, monkeypatch):
    folder, shapes = save_tiny(tmp_path, "mpnet"), []
    data = ctxviz.read([*(f"[[bank]] {letter}" for letter in "abcdefghij"), "of " * 40 + "the [[bank]]"])
    load(find(folder), "cpu")

    def padded(sentences, device):
        shapes.append((len(sentences), max(map(len, sentences))))
        return layouts.padded(sentences, device)

    monkeypatch.setattr(forward, "padded", padded)
    assert_agrees(ctxviz.extract(data, model=folder, device="cpu", cache=False), ByHand(folder))
    assert shapes == [(10, 4), (1, 44)]


def test_a_batch_that_overflows_float16_is_read_again_in_32_bits(tmp_path, monkeypatch):
    """`fast` as a graphics card runs it."""
    folder = save_tiny(tmp_path, seed=6)
    weights = load_file(folder / "model.safetensors")
    weights["encoder.layer.1.output.dense.weight"] *= 1e6
    save_file({name: weight.clone() for name, weight in weights.items()}, folder / "model.safetensors")
    on_a_card = {"exact": ExecutionPlan("padded"), "fast": ExecutionPlan("padded", autocast=torch.float16)}
    monkeypatch.setattr(load(find(folder), "cpu"), "plans", on_a_card)

    def read(site, precision):
        return ctxviz.extract(DATA, model=folder, sites=[site], precision=precision, device="cpu", cache=False)[site]

    assert 1e-5 < abs(read("1:output", "fast") - read("1:output", "exact")).max() < 0.05
    np.testing.assert_allclose(read("3:output", "fast"), read("3:output", "exact"), atol=1e-5)


def test_an_unknown_architecture_gives_block_outputs_and_says_so(tmp_path):
    folder = save_tiny(tmp_path, "gpt_bigcode")
    vectors = ctxviz.extract(DATA, model=folder)
    assert vectors.sites == [(0, "token"), (0, "embedding"), (1, "output"), (2, "output"), (3, "output")]
    assert "does not know the inner parts of gpt_bigcode" in vectors.notices[0]
    ids = transformers.AutoTokenizer.from_pretrained(folder)("the bank", return_tensors="pt").input_ids
    states = transformers.AutoModel.from_pretrained(folder)(ids, output_hidden_states=True).hidden_states
    np.testing.assert_allclose(vectors[2, "output"][0], states[2][0, 2].detach(), atol=1e-5)


@pytest.mark.parametrize(("seed", "wrong"), [(3, into("no.such.module")), (4, into("output.dense"))])
def test_an_architecture_that_does_not_fit_is_noticed_at_load(seed, wrong, tmp_path, monkeypatch):
    monkeypatch.setitem(ARCHITECTURES, "bert", ARCHITECTURES["bert"]._replace(residual=wrong))
    folder = save_tiny(tmp_path, seed=seed)
    vectors = ctxviz.extract(DATA, model=folder)
    assert "are not where they are in other bert models" in vectors.notices[0]
    assert {site.sublayer for site in vectors.sites} == {"token", "embedding", "output"}
    expected = ByHand(folder).vectors("the bank", 4, 8)[3, "output"]
    np.testing.assert_allclose(vectors[3, "output"][:1], expected, atol=1e-4)


def test_a_shortcut_that_gives_other_vectors_is_dropped_and_logged(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(forward, "packed", lambda sentences, first: layouts.packed(sentences, first + 1))
    folder = save_tiny(tmp_path, seed=43)
    assert_agrees(ctxviz.extract(DATA, model=folder, device="cpu"), ByHand(folder))
    assert load(find(folder), "cpu").plans["exact"].layout == "padded"
    assert "falls back to a slower path" in caplog.text and "packed" in caplog.text


def test_a_model_that_magnifies_rounding_keeps_its_shortcuts(tmp_path, monkeypatch):
    """Like Pythia, it adds a huge constant to its attention scores, which softmax then takes away."""

    def rounding_otherwise(kernel, weight, bias, then, quantiser):
        return lambda inputs: then.in_place((inputs.double() @ weight.double().T + bias).float())

    monkeypatch.setattr(linears, "make_matmul", rounding_otherwise)
    weights = load_file(save_tiny(tmp_path, "gpt_neox", seed=10) / "model.safetensors")
    weights["layers.1.attention.query_key_value.bias"].view(4, 3, 4)[:, 1, -1] = 3e4
    save_file({name: weight.clone() for name, weight in weights.items()}, tmp_path / "model.safetensors")
    vectors = ctxviz.extract(DATA, model=tmp_path, device="cpu")
    assert load(find(tmp_path), "cpu").plans["exact"].layout == "packed"
    plain = ByHand(tmp_path)
    ids = plain.tokenizer("the bank", return_tensors="pt").input_ids
    expected = plain.model.double()(ids, output_hidden_states=True).hidden_states[2][0, 2].detach()
    np.testing.assert_allclose(vectors[2, "output"][0], expected, atol=1e-2)
