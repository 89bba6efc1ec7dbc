"""Patching, attention sources and the logit lens against plain transformers, for every family."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers

import ctxviz
from ctxviz.analysis.patching import PairTracer
from ctxviz.extraction.head_sources import head_sources
from ctxviz.extraction.lens import lens_words
from ctxviz.extraction.masking import substitutes
from ctxviz.extraction.patching import patched_vectors
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.models.architectures import ARCHITECTURES
from ctxviz.models.parts import Part, head_parts, sublayer_parts
from ctxviz.models.sites import Site
from tests.models.by_hand import ByHand, block_of
from tests.models.plain_hooks import PlainHooks
from tests.models.tiny import VOCABULARY, save_tiny

# Targets of two pieces and of one, in sentences longer than the models' sliding windows.
DATA = ctxviz.read(["Two steep [[banks]] of the river.", "A loan of the [[bank]] is due."])
A, B = targets_of(DATA)


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_effects_and_what_words_add_are_those_of_plain_transformers(kind, tmp_path):
    folder = save_tiny(tmp_path, kind)
    request = ExtractionRequest.checked(folder)
    together = (Part(3, "attention", 4), Part(1, "activation"), Part(2, "attention", 1))
    patches = [together, *((part,) for part in (*head_parts(request.info), *sublayer_parts(request.info)))]
    expected = PlainHooks(folder).effects(A[:3], B[:3], patches)
    assert abs(expected).max() > 0.05
    np.testing.assert_allclose(PairTracer(request, A, B).effects(patches)["effect"], expected, atol=1e-3)

    layer = 4 if kind == "gemma4_text" else 2  # one that has no values of its own
    found = head_sources(request, A, layer, 3).set_index("word")
    attention, added = _by_hand(folder, A, (4, 9), layer=layer, head=3)
    assert found.loc["steep", ["attention", "added"]].tolist() == pytest.approx([attention, added], abs=1e-4)
    assert [word for word in found.dropna().index if word.strip()][:3] == ["Two", "steep", "banks"]
    assert found[["attention", "share"]].sum().tolist() == pytest.approx([1, 1], abs=1e-4)


@torch.no_grad()
def _by_hand(folder, target, source, *, layer, head):
    reference = ByHand(folder)
    model, encoded = reference.model, reference.tokenizer(target.sentence, return_offsets_mapping=True)
    queries, keys = (
        [i for i, (a, b) in enumerate(encoded["offset_mapping"]) if a < end and b > start]
        for start, end in (target[1:3], source)
    )
    ids = torch.tensor([encoded["input_ids"]])
    reported = model(input_ids=ids, output_hidden_states=True, output_attentions=True)
    block, stream = block_of(model, layer - 1, ids, reported), reported.hidden_states[layer - 1][0]
    values = block.value(block.first_norm(stream) if block.norms_first else stream)[keys].unflatten(1, (4, -1))
    weights = reported.attentions[layer - 1][0, head - 1, queries][:, keys].mean(0)
    only = torch.zeros_like(values[0])
    only[head - 1] = weights @ values[:, head - 1]
    return float(weights.sum()), float((block.project(only.flatten()) - block.project(0 * only.flatten())).norm())


@pytest.mark.parametrize("kind", ["bert", "albert", "llama", "gemma4_text"])
def test_the_estimate_is_the_slope_of_a_small_patch(kind, tmp_path):
    """Of one-piece targets, for which a patch with the target's own vector changes nothing."""
    first, second = targets_of(ctxviz.read(["the river [[bank]] of", "of the [[bank]]."]))
    folder = save_tiny(tmp_path, kind)
    request, plain = ExtractionRequest.checked(folder), PlainHooks(folder)
    patches = [(part,) for part in head_parts(request.info)]
    toward, away = (plain.effects(first[:3], second[:3], patches, share) for share in (0.01, -0.01))
    slopes = (toward - away) / 0.02
    np.testing.assert_allclose(PairTracer(request, first, second).estimated_heads(), slopes, atol=2e-3)


def test_patching_and_extraction_can_share_the_network_between_threads(tmp_path):
    folder = save_tiny(tmp_path)
    request = ExtractionRequest.checked(folder)
    patches = [(part,) for part in head_parts(request.info)]
    vectors = ctxviz.extract(DATA, model=folder, cache=False)[3, "output"]
    expected = PlainHooks(folder).effects(A[:3], B[:3], patches)

    def work(count):
        np.testing.assert_allclose(
            PairTracer(request, A, B).effects(patches[:count])["effect"], expected[:count], 0, 1e-3
        )
        np.testing.assert_allclose(ctxviz.extract(DATA, model=folder, cache=False)[3, "output"], vectors, atol=1e-5)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 13)))


@pytest.mark.parametrize("kind", ["bert", "distilbert", "albert", "modernbert", "gpt2", "llama", "gemma2", "gpt_neox"])
def test_the_lens_at_the_last_layer_gives_the_models_own_prediction(kind, tmp_path):
    auto = transformers.AutoModelForMaskedLM if "bert" in kind else transformers.AutoModelForCausalLM
    folder = save_tiny(tmp_path, kind, auto=auto)
    request = ExtractionRequest.checked(folder)
    ids = transformers.AutoTokenizer.from_pretrained(folder)(B.sentence, return_tensors="pt")["input_ids"]
    at = ids[0].tolist().index(VOCABULARY.index("bank"))
    probabilities = auto.from_pretrained(folder, attn_implementation="eager")(input_ids=ids).logits[0].softmax(-1)
    probabilities = probabilities.detach().numpy()

    first, last = lens_words(request, B, [Site(1, "output"), Site(3, "output")], 3)
    assert [p for _, p in last] == pytest.approx([probabilities[at, VOCABULARY.index(w)] for w, _ in last], abs=1e-4)
    assert first != last
    if request.info.left_to_right:
        found = substitutes(DATA, model=folder, k=3)[1]
        expected = [probabilities[at - 1, VOCABULARY.index(word)] for word, _ in found]
        assert len(found) == 3 and [p for _, p in found] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["gpt_neox", "deberta-v2"])
def test_a_patched_run_reads_the_same_sites_as_extraction(kind, tmp_path):
    folder = save_tiny(tmp_path, kind)
    request, vectors = ExtractionRequest.checked(folder), ctxviz.extract(DATA, model=folder)
    own, sites = {site: vectors[site][1] for site in vectors.sites}, vectors.sites[2:]
    found = patched_vectors(request, B, own, [(Part(1, "activation"),), (Part(2, "attention"),)], sites)
    for site in sites:
        np.testing.assert_allclose(found[site], [own[site]] * 2, atol=1e-4)


def test_a_model_saved_without_its_head_has_none(tmp_path):
    assert not ExtractionRequest.checked(save_tiny(tmp_path, "gpt2")).info.has_lm_head
