"""Downloads, from a stand-in for Hugging Face on loopback."""

import errno
import hashlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
import transformers
from huggingface_hub import constants, file_download
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

import ctxviz
from ctxviz.models import hub as hub_module
from ctxviz.models.info import NeedsDownload, describe, download, downloads_forbidden, known_models
from tests.models.tiny import BERTWEET_FILES, save_tiny
from tests.support import shared

NAME, COMMIT = "someone/tiny", "c" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        hub.asked.append(name := path.rpartition("/")[2])
        if hub.busy:
            status, headers = hub.busy.pop(0)
            return self.answer(status, b"{}", headers)
        if hub.refusal:
            return self.answer(hub.refusal[0], b"{}", {"X-Error-Code": hub.refusal[1]})
        if path.startswith("/api/models/"):
            files = [{"rfilename": name, "size": len(data)} for name, data in hub.files.items()]
            counted = {"parameters": {}, "total": hub.parameters} if hub.parameters else None
            listing = {"id": NAME, "sha": hub.commit, "siblings": files, "safetensors": counted}
            return self.answer(200, json.dumps(listing).encode())
        if name not in hub.files:
            return self.answer(404, b"{}")
        headers = {"X-Repo-Commit": hub.commit, "ETag": hashlib.sha256(hub.files[name]).hexdigest()}
        return self.answer(200, hub.files[name], headers, broken=name == hub.broken)

    do_HEAD = do_GET

    def answer(self, status, body, headers=None, broken=False):
        self.send_response(status)
        for header in ({"Content-Length": str(len(body))} | (headers or {})).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:100] if broken else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch, home):
    files = {path.name: path.read_bytes() for path in save_tiny(tmp_path / "source").iterdir()}
    files |= {"pytorch_model.bin": b"unwanted", "own.py": b"unwanted"}
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hub = SimpleNamespace(files=files, asked=[], refusal=None, broken=None, parameters=1000)
        server.hub.busy, server.hub.slept, server.hub.commit = [], [], COMMIT
        monkeypatch.setattr(hub_module, "sleep", server.hub.slept.append)
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(hub_module, "ELMO_ADDRESS", address)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.hub
        server.shutdown()


def test_a_model_is_downloaded_only_when_asked_for_and_then_needs_no_network(hub):
    with downloads_forbidden():
        with pytest.raises(NeedsDownload):
            describe(NAME)
        assert not hub.asked
        download(NAME)
    assert not {"pytorch_model.bin", "own.py"} & set(hub.asked)
    hub.asked.clear()
    vectors = ctxviz.extract(ctxviz.read(["the [[bank]]"]), model=NAME)
    assert (vectors.info.revision, len(vectors.sites)) == (COMMIT, 14)
    assert known_models()[0] == NAME and not hub.asked


@pytest.mark.parametrize(
    ("refusal", "message"),
    [((404, "RepoNotFound"), "There is no model"), ((403, "GatedRepo"), "is gated"), ((418, ""), "answered 418")],
)
def test_a_missing_or_gated_model(hub, refusal, message):
    hub.refusal = refusal
    with pytest.raises(ctxviz.CtxvizError, match=message):
        describe(NAME)


def test_an_oversized_model_is_refused_before_its_weights_are_fetched(hub):
    hub.parameters = 10**13
    with pytest.raises(ctxviz.CtxvizError, match="needs about 40,000 GB of memory"):
        describe(NAME)
    assert "model.safetensors" not in hub.asked


def test_so_is_one_that_needs_its_own_code(hub):
    hub.files["config.json"] = b'{"model_type": "own", "auto_map": {}}'
    with pytest.raises(ctxviz.CtxvizError, match="never runs code"):
        describe(NAME)
    assert "model.safetensors" not in hub.asked


def test_the_size_of_a_pickle_in_16_bits_is_doubled(hub, monkeypatch):
    monkeypatch.setenv("CTXVIZ_MODELS_GB", "0.0015")
    hub.files.pop("model.safetensors")
    hub.parameters, hub.files["pytorch_model.bin"] = 0, bytes(10**6)
    hub.files["config.json"] = b'{"model_type": "bert", "torch_dtype": "float16"}'
    with pytest.raises(ctxviz.CtxvizError, match=r"needs about 0\.002 GB"):
        describe(NAME)
    assert "pytorch_model.bin" not in hub.asked


def test_a_busy_hub_is_asked_again_but_not_for_ever(hub):
    hub.busy = [(503, {})] * 5
    with pytest.raises(ctxviz.CtxvizError, match="answered 503"):
        describe(NAME)
    hub.busy = [(429, {"Retry-After": "3600"})]
    with pytest.raises(ctxviz.CtxvizError, match="too many requests"):
        describe(NAME)
    assert sum(hub.slept) == 1 + 2 + 4 + 8
    hub.slept.clear()
    hub.busy = [(429, {"Retry-After": "7"}), (503, {})]
    assert describe(NAME).depth == 3 and sum(hub.slept) == 7 + 2


def test_shards_have_the_names_that_their_index_gives(hub, tmp_path):
    transformers.AutoModel.from_pretrained(tmp_path / "source").save_pretrained(tmp_path / "cut", max_shard_size="20KB")
    hub.files.pop("model.safetensors")
    for path in (tmp_path / "cut").glob("model*"):  # as Qwen3.5 names them
        content = path.read_bytes().replace(b'"model-0', b'"model.safetensors-0')
        hub.files[path.name.replace("model-0", "model.safetensors-0")] = content
    lost = next(name for name in hub.files if "safetensors-00002" in name)
    content = hub.files.pop(lost)
    with pytest.raises(ctxviz.CtxvizError, match="names files that are not there"):
        describe(NAME)
    hub.files |= {lost: content, "model-00001-of-00001.safetensors": b"left over"}
    assert describe(NAME).depth == 3 and "model-00001-of-00001.safetensors" not in hub.asked


def test_a_model_stays_when_another_program_fetches_part_of_a_newer_commit(hub):
    download(NAME)
    hub.commit = "e" * 40
    file_download.hf_hub_download(NAME, "config.json", cache_dir=constants.HF_HUB_CACHE)
    with downloads_forbidden():
        assert describe(NAME).revision == COMMIT


def sentencepiece_files():
    """A tokeniser as DeBERTa-v2 and v3 ship it."""
    written = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(["the bank of the river", "The steep bank was shut, so we waded upstream."] * 20),
        model_writer=written,
        vocab_size=40,
        hard_vocab_limit=False,
        minloglevel=2,
        pad_id=0,
        bos_id=1,
        eos_id=2,
        unk_id=3,
        pad_piece="[PAD]",
        bos_piece="[CLS]",
        eos_piece="[SEP]",
        unk_piece="[UNK]",
    )
    return {"spm.model": written.getvalue(), "tokenizer_config.json": b'{"do_lower_case": false, "vocab_type": "spm"}'}


def test_a_sentencepiece_model_is_tokeniser_enough(hub, tmp_path):
    hub.commit = "d" * 40  # a loaded model is known by its commit, and other tests have loaded the usual one
    folder = save_tiny(tmp_path / "deberta", "deberta-v2")
    hub.files = {name: (folder / name).read_bytes() for name in ("config.json", "model.safetensors")}
    hub.files |= sentencepiece_files()
    vectors = ctxviz.extract(ctxviz.read(["the river [[bank]]", "the [[abank]] of"]), model=NAME, sites="0:token")
    pieces = SentencePieceProcessor(model_proto=hub.files["spm.model"])
    table = load_file(folder / "model.safetensors")["embeddings.word_embeddings.weight"]
    space = pieces.piece_to_id("▁")
    expected = [table[[i for i in pieces.encode(word) if i != space]].mean(0) for word in ("bank", "abank")]
    np.testing.assert_allclose(vectors[0, "token"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (BERTWEET_FILES, "does not tell which characters"),
        ({"config.json": b'{"hidden_size": 16}'}, "has no model_type"),
        ({"config.json": None, "adapter_config.json": b'{"base_model_name_or_path": "a/base"}'}, "adapter.*of a/base"),
    ],
)
def test_what_cannot_be_run_is_refused_before_its_weights_are_fetched(hub, files, message):
    hub.files.pop("tokenizer.json")
    hub.files = {name: content for name, content in (hub.files | files).items() if content}
    with pytest.raises(ctxviz.CtxvizError, match=message):
        describe(NAME)
    assert "model.safetensors" not in hub.asked


def test_an_interrupted_download_is_no_model_and_can_be_tried_again(hub, monkeypatch):
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
    hub.broken = "model.safetensors"
    with pytest.raises(ctxviz.CtxvizError, match="the connection broke off"):
        describe(NAME)
    assert NAME not in known_models()
    hub.broken = None
    assert describe(NAME).depth == 3


def test_a_full_disk_names_the_folder(hub, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file_download, "http_get", full)
    with pytest.raises(ctxviz.CtxvizError, match=r"cannot be saved in .*hub: No space left"):
        describe(NAME)


def test_elmo_is_downloaded_by_name_under_its_official_file_names(hub):
    stem = "elmo_2x1024_128_2048cnn_1xhighway"
    hub.files[f"{stem}_options.json"] = shared("elmo/options.json").read_bytes()
    hub.files[f"{stem}_weights.hdf5"] = shared("elmo/lm_weights.hdf5").read_bytes()
    hub.broken = f"{stem}_weights.hdf5"
    with pytest.raises(ctxviz.CtxvizError, match="Could not download"):
        describe("elmo-small")
    hub.broken = None
    assert (describe("elmo-small").name, describe("elmo-small").depth) == ("elmo-small", 2)
