"""Devices, simulated. Tensors on torch's `meta` device hold no numbers, so it fails as an unsupported card does."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from streamlit.testing.v1 import AppTest

import ctxviz
from ctxviz.extraction.static import static_neighbours
from ctxviz.models import device_choice, devices, loaded, transformer
from ctxviz.models.acceleration.executors import SingleThreadExecutor
from ctxviz.models.device_setting import default_device, keep_to_cpu
from ctxviz.models.info import find
from ctxviz.models.memory import size_when_loaded
from tests.models.by_hand import ByHand, assert_agrees
from tests.models.tiny import save_tiny
from tests.support import ROOT

DATA = ctxviz.read(["the river [[bank]]", "a loan of the [[bank]]"])


@pytest.fixture(autouse=True)
def new_process(monkeypatch, home):
    device_choice.best_working_device.cache_clear()
    for name in ("_recent", "_alive", "_failed_on_device"):
        monkeypatch.setattr(loaded, name, type(getattr(loaded, name))())
    yield
    device_choice.checked_device.cache_clear()
    device_choice.best_working_device.cache_clear()


class OnAnotherDevice(str):
    """The CPU to torch, and a graphics card to ctxviz."""

    type = "card"


@pytest.fixture
def card(monkeypatch):
    """A card that works and computes on the CPU. `loads` lists the device of each model that is loaded."""
    state, real = SimpleNamespace(name="cuda:0", memory=10**9, loads=[]), transformer.Transformer

    def load(location, device, **options):
        state.loads.append(str(device))
        return real(location, device if device.type == "cpu" else OnAnotherDevice("cpu"), **options)

    monkeypatch.setattr(transformer, "Transformer", load)
    monkeypatch.setattr(devices, "best_device", lambda: state.name)
    monkeypatch.setattr(devices, "tried_device", lambda name: name)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (state.memory, state.memory))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 0)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: state.memory)
    return state


def test_the_cpu_stands_in_for_a_card_that_fails_its_trial(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "best_device", lambda: "meta")
    vectors = ctxviz.extract(DATA, model=save_tiny(tmp_path))
    assert_agrees(vectors, ByHand(tmp_path))
    assert "run on the CPU, since the device meta failed its trial" in vectors.notices[0]
    assert not ctxviz.extract(DATA, model=tmp_path, device="cpu").notices


def test_and_for_one_that_fails_only_with_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "best_device", lambda: "meta")
    monkeypatch.setattr(devices, "tried_device", lambda name: name)
    vectors = ctxviz.extract(DATA, model=save_tiny(tmp_path))
    assert_agrees(vectors, ByHand(tmp_path))
    assert "runs on the CPU, since it failed on meta" in vectors.notices[0]


def test_a_damaged_model_is_not_blamed_on_the_card(tmp_path, card):
    (save_tiny(tmp_path) / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ctxviz.CtxvizError, match="could not be loaded"):
        ctxviz.extract(DATA, model=tmp_path)
    assert not loaded._failed_on_device


def test_a_device_that_is_named_must_work_even_if_the_cache_has_the_answer(tmp_path, cli, monkeypatch):
    command = ("extract", "starter", "--word", "bank", "--limit", 2, "--model", save_tiny(tmp_path))
    assert cli(*command).code == 0
    for name in ("cdua", "meta"):
        run = cli(*command, "--device", name)
        assert run.code == 2 and f"cannot use the device '{name}'" in run.err
    monkeypatch.setenv("CTXVIZ_DEVICE", "cdua")
    assert "Change or unset CTXVIZ_DEVICE" in cli(*command).err
    assert cli(*command, "--device", "cpu").code == 0


def test_training_chooses_its_device_as_extraction_does(tmp_path, cli, monkeypatch):
    (text := tmp_path / "short.txt").write_text("Too little to train on.", encoding="utf-8")
    command = ("train", "bilm", text, "--out", tmp_path / "elmo")
    monkeypatch.setattr(devices, "best_device", lambda: "meta")
    said = cli(*command).err
    assert "run on the CPU, since the device meta" in said and "too little text" in said
    monkeypatch.setenv("CTXVIZ_DEVICE", "cdua")
    assert "Change or unset CTXVIZ_DEVICE" in cli(*command).err


def test_a_cards_memory_is_counted_apart(tmp_path, card):
    first, second, on_cpu = (find(save_tiny(tmp_path / str(seed), seed=seed)) for seed in range(3))
    card.memory = 2 * size_when_loaded(first)
    models = [weakref.ref(loaded.load(*each)) for each in ((on_cpu, "cpu"), (first,), (second,))]
    gc.collect()
    assert [model() is not None for model in models] == [True, False, True]

    large = save_tiny(tmp_path / "large", vocab_size=5000)
    with pytest.raises(ctxviz.CtxvizError, match="cuda:0 has room for"):
        ctxviz.extract(DATA, model=large, device="cuda:0")
    assert "failed on cuda:0 (large needs about" in ctxviz.extract(DATA, model=large).notices[0]
    assert card.loads == ["cpu", "cuda:0", "cuda:0", "cpu"]


def test_everything_on_mps_runs_on_one_thread(tmp_path, card, monkeypatch):
    card.name, threads = "mps:0", set()
    folders = [save_tiny(tmp_path / str(seed), seed=seed) for seed in range(2)]

    def noted(method):
        return lambda *given, **options: threads.add(threading.get_ident()) or method(*given, **options)

    def use(folder):
        ctxviz.extract(DATA, model=folder, cache=False)
        ctxviz.trace(DATA, model=folder, by="sublayer")
        static_neighbours(folder, "bank")

    for owner, name in ((torch.nn.Module, "to"), (torch.nn.Module, "__call__"), (torch.Tensor, "cpu")):
        monkeypatch.setattr(owner, name, noted(getattr(owner, name)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, folders * 2))
    assert card.loads == ["mps:0"] * 2
    assert threads == {SingleThreadExecutor().run(threading.get_ident)}


def test_the_apps_setting_keeps_models_off_the_card(tmp_path, card):
    page = AppTest.from_file(str(ROOT / "pages" / "data.py"), default_timeout=120)
    page.query_params.update(word="bank")
    next(box for box in page.run().selectbox if box.label == "Run models on").select(True).run()
    assert default_device() == "cpu"
    ctxviz.extract(DATA, model=save_tiny(tmp_path), cache=False)
    keep_to_cpu(False)
    ctxviz.extract(DATA, model=tmp_path, cache=False)
    assert card.loads == ["cpu", "cuda:0"]
    assert next(box for box in page.run().selectbox if box.label == "Run models on").value is False
