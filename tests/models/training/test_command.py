import json
import shutil
import subprocess
import sys

import pytest
import torch

from ctxviz.data.read import open_data
from ctxviz.models.info import describe
from ctxviz.models.training import train, trainer
from ctxviz.models.training.network import SIZES
from tests.support import ROOT

# A run that checkpoints after every step, and waits to be killed halfway through writing the one after step 20.
TO_BE_KILLED = """
import json, os, sys, torch
from ctxviz.cli.main import main
from ctxviz.models.training import network, train, trainer
torch.set_num_threads(1)
network.SIZES["tiny"], train._CHECKPOINT_SECONDS = json.loads(sys.argv[1]), 0
trainer.product_type, trainer._LEARNING_RATE = lambda device: torch.float32, 0.05
def fsync(descriptor, writes=iter(range(99))):
    if next(writes) == 2 * 21:
        os.ftruncate(descriptor, 1000)
        print("writing", flush=True)
        sys.stdin.read()
os.fsync = fsync
main(sys.argv[2:])
"""


@pytest.fixture(scope="module", autouse=True)
def small_and_repeatable(options):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SIZES, "tiny", options)
        patch.setattr(trainer, "product_type", lambda device: torch.float32)
        patch.setattr(trainer, "_LEARNING_RATE", 0.05)
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def source(sentences, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "ring.txt"
    path.write_text("\n\n".join(sentences), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def finished(source, small_and_repeatable, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    train.train_bilm([open_data(source)], folder, train.Budget(epochs=2), device="cpu")
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def record(folder):
    return json.loads((folder / "training.json").read_bytes())


def test_it_learns_both_directions_but_cannot_foretell_chance(finished):
    first, last = record(finished)["evaluations"]
    # A sentence is one of 12 × 8 × 300, in 10.5 predictions: no model can be below 2.66.
    for direction in ("forward", "backward"):
        assert 2.6 < last[direction] < min(first[direction], 8)
    assert describe(finished).depth == 2


def test_a_killed_run_goes_on_to_the_very_same_weights(cli, source, options, finished, tmp_path):
    arguments = ["train", "bilm", source, "--out", tmp_path, "--epochs", "2", "--device", "cpu"]
    command = [sys.executable, "-c", TO_BE_KILLED, json.dumps(options), *arguments]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "writing\n"
            assert "Another run is training" in cli(*arguments).err
        finally:
            process.kill()
    assert (record(tmp_path)["steps"], len(list(tmp_path.glob("*.draft")))) == (20, 1)
    done = cli(*arguments)
    assert (done.code, done.out) == (0, f"{tmp_path}\n")
    assert "Going on from the checkpoint" in done.err
    assert (
        "Epoch 2.00: held-out perplexity {forward:.1f} forward".format(**record(finished)["evaluations"][1]) in done.err
    )
    assert (tmp_path / "weights.hdf5").read_bytes() == (finished / "weights.hdf5").read_bytes()
    assert not list(tmp_path.glob("*.draft"))


def test_a_run_killed_between_its_last_checkpoint_and_its_model_still_writes_the_model(cli, source, finished, folder):
    (folder / "weights.hdf5").unlink()
    assert "already done 2.00 epochs" in cli("train", "bilm", source, "--out", folder, "--epochs", 2).err
    assert (folder / "weights.hdf5").read_bytes() == (finished / "weights.hdf5").read_bytes()


def test_further_training_that_does_harm_leaves_the_better_weights(cli, source, finished, folder, monkeypatch):
    monkeypatch.setattr(trainer, "_LEARNING_RATE", 50)
    assert "Earlier weights did better" in cli("train", "bilm", source, "--out", folder, "--epochs", 2.05).err
    assert record(folder)["steps"] > record(finished)["steps"]
    assert (folder / "weights.hdf5").read_bytes() == (finished / "weights.hdf5").read_bytes()


def test_the_shortest_time_still_gives_a_model(cli, source, tmp_path):
    assert cli("train", "bilm", source, "--out", tmp_path, "--minutes", 1e-9).code == 0
    assert (record(tmp_path)["steps"], describe(tmp_path).depth) == (1, 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--minutes", "0"), "above 0"),
        (("--epochs", "nan"), "above 0"),
        (("--seed", "1"), "--size tiny and --seed 0"),
        (("{source}",), "started on other text (ring.txt)"),
    ],
)
def test_what_does_not_fit_the_run_leaves_it_untouched(cli, source, finished, folder, flags, message):
    refused = cli("train", "bilm", source, *(flag.format(source=source) for flag in flags), "--out", folder)
    assert (refused.code, message in refused.err) == (2, True)
    assert (folder / "checkpoint.pt").read_bytes() == (finished / "checkpoint.pt").read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: torch.save({"version": 2}, path), "newer version"),
        (lambda path: path.unlink(), "is not empty"),
    ],
)
def test_a_folder_without_a_sound_checkpoint_keeps_its_model(cli, source, finished, folder, spoil, message):
    spoil(folder / "checkpoint.pt")
    assert message in cli("train", "bilm", source, "--out", folder).err
    assert (folder / "weights.hdf5").read_bytes() == (finished / "weights.hdf5").read_bytes()


def test_too_little_text_leaves_no_folder(cli, tmp_path):
    (tmp_path / "short.txt").write_text("This is all there is.")
    refused = cli("train", "bilm", tmp_path / "short.txt", "--out", tmp_path / "new")
    assert (refused.code, "too little text" in refused.err, (tmp_path / "new").exists()) == (2, True, False)
