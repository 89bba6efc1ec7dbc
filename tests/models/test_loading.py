import gc
import json
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

import ctxviz
from ctxviz.extraction.static import static_neighbours
from ctxviz.models.acceleration import matmul_kernels
from ctxviz.models.acceleration.matmul_kernels import Kernel
from ctxviz.models.info import describe, download, find, known_models, warm
from ctxviz.models.loaded import load
from ctxviz.models.memory import size_when_loaded
from ctxviz.runtime import access
from tests.models.by_hand import ByHand, assert_agrees
from tests.models.tiny import BERTWEET_FILES, save_tiny

DATA = ctxviz.read(["the [[bank]]"])


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def as_pickle(folder, **extra):
    torch.save(load_file(folder / "model.safetensors") | extra, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_of_tensors_is_read_and_any_other_is_never_run(tmp_path):
    plain, other = save_tiny(tmp_path / "plain"), save_tiny(tmp_path / "other")
    as_pickle(plain)
    assert_agrees(ctxviz.extract(DATA, model=plain), ByHand(plain))
    as_pickle(other, extra=LeavesAMark(tmp_path / "mark"))
    with pytest.raises(ctxviz.CtxvizError, match="could run code"):
        ctxviz.extract(DATA, model=other)
    assert not (tmp_path / "mark").exists()


def test_a_models_own_code_is_never_run(tmp_path):
    folder = save_tiny(tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'mark')!r}, 'w')")
    edit_config(folder, auto_map=dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForMaskedLM"], "own.Own"))
    assert len(ctxviz.extract(DATA, model=folder).sites) == 14
    edit_config(folder, model_type="own")
    with pytest.raises(ctxviz.CtxvizError, match="never runs code"):
        ctxviz.extract(DATA, model=folder)
    assert not (tmp_path / "mark").exists()


def _without_a_tensor(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({name: weight.clone() for name, weight in weights.items() if "1.output" not in name}, folder / "less")
    (folder / "less").replace(folder / "model.safetensors")


def _replaced(pattern, files):
    def spoil(folder):
        for path in folder.glob(pattern):
            path.unlink()
        for name, content in files.items():
            (folder / name).write_bytes(content)

    return spoil


_ADAPTER = {"adapter_config.json": b'{"base_model_name_or_path": "a/base"}', "adapter_model.safetensors": b"0"}
_CUT_SHORT = {"spm.model": b"cut short", "tokenizer_config.json": b'{"tokenizer_class": "DebertaV2Tokenizer"}'}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (_without_a_tensor, "would be noise"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "could not be loaded"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has no weights"),
        (lambda folder: (folder / "config.json").write_text("{"), "is damaged"),
        (lambda folder: (folder / "config.json").unlink(), "holds no model"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "has no tokeniser"),
        (lambda folder: edit_config(folder, model_type="future"), "Upgrade transformers"),
        (lambda folder: edit_config(folder, quantization_config={"bits": 4}), "quantised"),
        (lambda folder: edit_config(folder, model_type=None), "has no model_type"),
        (_replaced("tokenizer*", BERTWEET_FILES), "does not tell which characters"),
        (_replaced("tokenizer*", _CUT_SHORT), "spm.model of .* is damaged"),
        (_replaced("*", _ADAPTER), "is an adapter.*of a/base"),
        (_replaced("model.*", _ADAPTER), "is an adapter"),
    ],
)
def test_a_broken_folder_is_refused_with_the_cause(tmp_path, spoil, message):
    spoil(save_tiny(tmp_path))
    with pytest.raises(ctxviz.CtxvizError, match=message):
        describe(tmp_path)


@pytest.mark.parametrize(("name", "message"), [("./no/such/folder", "no model at"), ("elmo-smal", "'elmo-small'")])
def test_a_name_that_can_be_no_model_is_refused(name, message):
    with pytest.raises(ctxviz.CtxvizError, match=message):
        describe(name)


def test_one_file_of_a_model_points_to_its_folder(tmp_path):
    with pytest.raises(ctxviz.CtxvizError, match="Give its folder"):
        describe(save_tiny(tmp_path) / "model.safetensors")


def test_loaded_models_keep_within_the_budget(tmp_path, monkeypatch):
    locations = [find(save_tiny(tmp_path / str(seed), seed=seed)) for seed in (10, 11, 12, 13)]
    size = load(locations[0]).memory()
    monkeypatch.setenv("CTXVIZ_MODELS_GB", str(1.9 * size / 1e9))
    models = [weakref.ref(load(location)) for location in locations[:3]]
    gc.collect()
    assert [model() is not None for model in models] == [False, False, True]
    monkeypatch.setenv("CTXVIZ_MODELS_GB", "1e-6")
    with pytest.raises(ctxviz.CtxvizError, match="raise CTXVIZ_MODELS_GB"):
        load(locations[3])


@pytest.mark.parametrize("as_zip", [True, False])
def test_a_pickle_in_16_bits_is_counted_at_its_size_in_32(tmp_path, as_zip):
    weights = load_file(save_tiny(tmp_path, vocab_size=10_000) / "model.safetensors")
    (tmp_path / "model.safetensors").unlink()
    halves = {name: weight.half() for name, weight in weights.items()}
    halves["tied"] = halves["embeddings.word_embeddings.weight"]
    torch.save(halves, tmp_path / "pytorch_model.bin", _use_new_zipfile_serialization=as_zip)
    assert size_when_loaded(find(tmp_path)) == pytest.approx(sum(w.nbytes for w in weights.values()), rel=0.1)


def test_many_threads_get_one_copy(tmp_path):
    location = find(save_tiny(tmp_path, seed=14))
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(load, [location] * 6))) == 1


def test_a_shared_server_resolves_only_the_models_allowed(tmp_path, monkeypatch):
    allowed, other = (str(save_tiny(tmp_path / name)) for name in "ab")
    describe(other)  # being loaded and known must not help
    monkeypatch.setattr(access, "_serving", threading.Event())
    monkeypatch.setenv("CTXVIZ_PASSWORD", "secret")
    monkeypatch.setenv("CTXVIZ_MODELS", allowed)
    access.start_serving()
    assert known_models() == [allowed] and describe(allowed).depth == 3
    for use in (
        describe,
        download,
        warm,
        lambda m: ctxviz.extract(DATA, model=m),
        lambda m: static_neighbours(m, "of"),
    ):
        with pytest.raises(ctxviz.CtxvizError, match="does not offer"):
            use(other)


@pytest.mark.parametrize("fault", ["missing", "wrong", "slow"])
def test_a_private_operator_is_used_only_if_it_exists_agrees_and_is_faster(fault, monkeypatch):
    stock, ticks = matmul_kernels.make_matmul, [0]

    def product(kernel, *given):
        if kernel.packed and fault == "missing":
            raise AttributeError

        def multiply(inputs):
            ticks[0] += 2 if not kernel.packed else 3 if fault == "slow" else 1
            return stock(Kernel(), *given)(inputs.float()) + bool(kernel.packed and fault == "wrong")

        return multiply

    monkeypatch.setattr(matmul_kernels, "make_matmul", product)
    monkeypatch.setattr(matmul_kernels, "_clock", lambda: ticks[0])
    monkeypatch.setattr(matmul_kernels, "best_kernel", matmul_kernels.best_kernel.__wrapped__)
    assert matmul_kernels.best_kernel("exact") == matmul_kernels.best_kernel("fast") == Kernel()
    fault = None
    assert matmul_kernels.best_kernel("exact").packed == torch.float32
