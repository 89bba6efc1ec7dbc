"""Resolves a model's name to its files on this disk and their revision, without using the network."""

import hashlib
import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from ctxviz.cache import metadata_cache
from ctxviz.cache.key import CacheKey
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime.access import check_model
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.paths import downloads_dir

SUGGESTED = (
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "answerdotai/ModernBERT-base",
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M",
    "google-t5/t5-small",
)
ELMO_NAMES = {
    "elmo-small": "2x1024_128_2048cnn_1xhighway",
    "elmo-medium": "2x2048_256_2048cnn_1xhighway",
    "elmo-original": "2x4096_512_2048cnn_2xhighway",
    "elmo-5.5b": "2x4096_512_2048cnn_2xhighway_5.5B",
}
VECTOR_ENDINGS = (".txt", ".vec", ".zip", ".gz")
# In order of preference, each whole or as an index of shards. A pickle is only ever opened for its tensors.
WEIGHT_NAMES = ("model.safetensors", "pytorch_model.bin")
ADAPTER_CONFIG = "adapter_config.json"
_PARTS_OF_A_MODEL = (".json", ".safetensors", ".hdf5", ".h5")
_HUB_ID = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
_READ_BY_TRANSFORMERS = (".json", ".safetensors", ".bin", ".txt", ".model")

Kind = Literal["transformer", "elmo", "static"]


class ModelLocation(NamedTuple):
    """A model's files. `revision` is its Hugging Face commit, or a hash of local files."""

    kind: Kind
    path: Path
    name: str
    revision: str
    member: str = ""  # of a zip file


def locate(model: str | Path) -> ModelLocation | None:
    """None for a model that would have to be downloaded. Every name that a user gives comes through here."""
    given = str(model).strip()
    check_model(given, DEFAULT_MODEL)
    if given.lower() in ELMO_NAMES:
        folder = elmo_folder(given.lower())
        complete = (folder / "options.json").is_file() and (folder / "weights.hdf5").is_file()
        return _local(folder, given.lower()) if complete else None
    with suppress(OSError, ValueError, RuntimeError):  # no possible path, such as one that is too long
        path = Path(given).expanduser().absolute()
        namesake = hub_id(given) in SUGGESTED and not (path / "config.json").exists()
        if given and path.exists() and not namesake:
            return _local(path, path.resolve().name)
        for archive in path.parents:
            if archive.suffix.lower() == ".zip" and archive.is_file():
                member = path.relative_to(archive).as_posix()
                return ModelLocation("static", archive, path.stem, _revision([archive], member), member)
    if given.lower().startswith("elmo") and "/" not in given:
        raise CtxvizError(f"There is no ELMo model called {given!r}. {suggest(given.lower(), ELMO_NAMES)}")
    if not is_hub_id(given):
        raise CtxvizError(
            f"There is no model at {given!r}. Give a folder or vector file that exists, "
            f"a Hugging Face id such as {SUGGESTED[0]}, or an ELMo name such as elmo-small."
        )
    return _downloaded(hub_id(given))


def is_hub_id(name: str) -> bool:
    plain = "--" not in name and ".." not in name and not name.lower().endswith(VECTOR_ENDINGS)
    return plain and bool(_HUB_ID.fullmatch(name))


def hub_id(name: str) -> str:
    """The well-known models are still called by their old names, without the publisher."""
    return next((known for known in SUGGESTED if known.partition("/")[2] == name), name)


def hub_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def downloaded_ids() -> list[str]:
    names = [repo.name.removeprefix("models--").replace("--", "/") for repo in hub_cache().glob("models--*")]
    return sorted((name for name in names if _downloaded(name)), key=str.lower)


def elmo_folder(name: str) -> Path:
    return downloads_dir() / name


def elmo_files(folder: Path) -> tuple[Path, Path] | None:
    """The options and the weights, under their official names or any that end like them."""
    options = sorted(folder.glob("*options.json"))
    weights = sorted(folder.glob("*weights.hdf5")) or sorted([*folder.glob("*.hdf5"), *folder.glob("*.h5")])
    if len(options) > 1 and len(weights) > 1:
        raise CtxvizError(f"{folder} holds several ELMo models. Give each a folder of its own.")
    return (options[0], weights[0]) if options and weights else None


def weight_files(folder: Path) -> list[Path]:
    """Those that transformers would read; none unless all are there."""
    for name in WEIGHT_NAMES:
        if (folder / name).is_file():
            return [folder / name]
        with suppress(OSError, ValueError):
            parts = [folder / part for part in shard_names(folder / f"{name}.index.json")]
            return parts if all(part.is_file() for part in parts) else []
    return []


def shard_names(index: Path) -> list[str]:
    """The files that an index of weights names. Raises ValueError if it is damaged."""
    try:
        return sorted(set(map(str, json.loads(index.read_bytes())["weight_map"].values())))
    except (KeyError, TypeError, AttributeError):
        raise ValueError(f"{index.name} has no weight_map") from None


def adapter_refusal(name: str, config: Path) -> CtxvizError:
    base = "the model that it was trained on"
    with suppress(OSError, ValueError, AttributeError):
        base = json.loads(config.read_bytes()).get("base_model_name_or_path") or base
    return CtxvizError(
        f"{name} is an adapter, such as LoRA, and holds only changes to the weights of {base}. Merge the two with "
        "peft's merge_and_unload(), save the result and its tokeniser with save_pretrained(), and give that folder."
    )


def _downloaded(name: str) -> ModelLocation | None:
    """Reads the cache's documented layout, since importing the hub's own functions would hold up the app's start."""
    repo = hub_cache() / f"models--{name.replace('/', '--')}"
    try:
        current = repo / "snapshots" / (repo / "refs" / "main").read_text("utf-8").strip()  # named after its commit
        # Another program may have fetched only the tokeniser of a newer commit; an earlier one then still serves.
        others = sorted(set((repo / "snapshots").iterdir()) - {current}, key=lambda folder: -folder.stat().st_mtime)
    except (OSError, ValueError):
        return None
    tokeniser = ("tokenizer.json", "vocab.*", "*.model")
    for folder in (current, *others):
        if (folder / "config.json").is_file() and weight_files(folder) and any(any(folder.glob(f)) for f in tokeniser):
            return ModelLocation("transformer", folder, name.rpartition("/")[2], folder.name)
    return None


def _local(path: Path, name: str) -> ModelLocation:
    if path.is_file():
        if path.suffix.lower() in _PARTS_OF_A_MODEL:
            raise CtxvizError(f"{path.name} is only one of a model's files. Give its folder, {path.parent}.")
        return ModelLocation("static", path, re.sub(r"(\.(txt|vec|zip|gz))+$", "", name), _revision([path]))
    if (path / "config.json").is_file():
        files = sorted(file for file in path.iterdir() if file.suffix in _READ_BY_TRANSFORMERS and file.is_file())
        return ModelLocation("transformer", path, name, _revision(files))
    if (path / ADAPTER_CONFIG).is_file():
        raise adapter_refusal(name, path / ADAPTER_CONFIG)
    if pair := elmo_files(path):
        return ModelLocation("elmo", path, name, _revision(list(pair)))
    vectors = [file for file in path.iterdir() if file.suffix.lower() in VECTOR_ENDINGS]
    if len(vectors) == 1:
        return _local(vectors[0], vectors[0].name)
    raise CtxvizError(
        f"{path} holds no model. A transformer's folder has config.json, ELMo's has options.json and "
        "HDF5 weights, and for static vectors give the file itself."
    )


def _revision(files: list[Path], member: str = "") -> str:
    try:
        stats = [(file, file.stat()) for file in files]
        hashes = [_file_hash(str(file), f"{s.st_size}:{s.st_mtime_ns}:{s.st_ctime_ns}") for file, s in stats]
    except OSError as error:
        raise CtxvizError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.") from None
    return hashlib.sha256(" ".join([*hashes, member]).encode()).hexdigest()[:40]


@lru_cache(maxsize=1024)
def _file_hash(path: str, stamp: str) -> str:
    def compute() -> str:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return metadata_cache.get(CacheKey("file hash", data=(path, stamp)), compute)
