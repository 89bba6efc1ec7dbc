"""Downloads a model from Hugging Face, or ELMo's weights, after checking that ctxviz could run it."""

import errno
import re
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download
from huggingface_hub.utils import httpx
from tqdm import tqdm

from ctxviz.models import memory
from ctxviz.models.locate import (
    ADAPTER_CONFIG,
    ELMO_NAMES,
    SUGGESTED,
    WEIGHT_NAMES,
    adapter_refusal,
    elmo_folder,
    hub_cache,
    hub_id,
    shard_names,
)
from ctxviz.runtime.downloads import fetch
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.progress import task

ELMO_ADDRESS = "https://s3-us-west-2.amazonaws.com/allennlp/models/elmo"
_TOKENISER = re.compile(
    r"(tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab)\.json|(vocab|merges)\.txt|[\w.]+\.model"
)
_MB = 10**6
_BUSY = (429, 500, 502, 503, 504)
_RETRY_SECONDS = (1, 2, 4, 8)
_LONGEST_WAIT_SECONDS = 60  # asked to wait longer, it gives up at once


def fetch_model(name: str) -> None:
    if full := ELMO_NAMES.get(name.lower()):
        for file in ("options.json", "weights.hdf5"):
            fetch(f"{ELMO_ADDRESS}/{full}/elmo_{full}_{file}", elmo_folder(name.lower()) / file)
        return
    repository = hub_id(name)
    with _explained(repository):
        listing = _listing(repository)
        sizes = {file.rfilename: file.size or 0 for file in listing.siblings or ()}
        weights = _weight_files(repository, sizes)
        tokeniser = list(filter(_TOKENISER.fullmatch, sizes))
        total = sum(sizes[file] for file in (*tokeniser, *weights)) // _MB
        with task(f"Downloading {repository} (MB)", total or None) as advance:
            config = _download(repository, "config.json", advance)
            from ctxviz.models.checkpoint import check_before_weights, check_config

            dtype = check_config(repository, config.read_bytes())
            parameters = listing.safetensors.total if listing.safetensors else 0
            stored = sum(sizes[file] for file in weights)
            memory.check_fits(repository, 4 * parameters or stored * (2 if dtype in ("float16", "bfloat16") else 1))
            for file in tokeniser:
                _download(repository, file, advance)
            check_before_weights(repository, config.parent)
            # Weights come last: with them there, the model counts as downloaded.
            for file in weights:
                _download(repository, file, advance)


def _listing(repository: str) -> Any:
    """The Hub's client tries a file again when the Hub is busy, but not this request."""
    delays = iter(_RETRY_SECONDS)
    while True:
        try:
            return HfApi().model_info(repository, files_metadata=True, timeout=20)
        except errors.HfHubHTTPError as error:
            asked = error.response.headers.get("Retry-After", "")
            least = int(asked) if asked.isdecimal() else 0
            delay = next(delays, None)
            if error.response.status_code not in _BUSY or delay is None or least > _LONGEST_WAIT_SECONDS:
                raise
        seconds = max(delay, least)
        with task("Waiting for Hugging Face, which is busy (s)", seconds) as advance:
            for _ in range(seconds):
                sleep(1)
                advance(1)


def _weight_files(repository: str, listed: Collection[str]) -> list[str]:
    """The files that transformers would read. An index is downloaded, since only it knows its shards' names."""
    for name in WEIGHT_NAMES if "config.json" in listed else ():
        if name in listed:
            return [name]
        if (index := f"{name}.index.json") in listed:
            with suppress(ValueError):
                shards = shard_names(_download(repository, index))
                if shards and all(shard in listed for shard in shards):
                    return shards
            raise CtxvizError(
                f"The {index} of {repository} is damaged, or names files that are not there. Choose another model."
            )
    if ADAPTER_CONFIG in listed:
        raise adapter_refusal(repository, _download(repository, ADAPTER_CONFIG))
    raise CtxvizError(
        f"{repository} has no config.json with PyTorch weights, so transformers cannot run it. "
        "If it holds static vectors, download their file and give its path."
    )


def _download(repository: str, file: str, advance: Callable[[int], object] = lambda megabytes: None) -> Path:
    """The Hub's client reports from threads of its own, while progress must be shown by the one that asked."""
    received, shown, abandoned = 0, 0, threading.Event()

    class Counter(tqdm):
        """A silent progress bar that counts the bytes received, and stops the download once it is abandoned."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: Any = 1) -> None:
            nonlocal received
            if abandoned.is_set():
                raise InterruptedError
            received += int(n)

    pool = ThreadPoolExecutor(1)
    try:
        transfer = pool.submit(hf_hub_download, repository, file, etag_timeout=20, tqdm_class=Counter)
        while True:
            done = wait([transfer], timeout=0.2).done
            advance(step := max(0, received // _MB - shown))
            shown += step
            if done:
                return Path(transfer.result())
    finally:
        abandoned.set()
        pool.shutdown(wait=False)


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError as error:
        raise CtxvizError(
            f"{repository} is gated. Accept its terms at https://huggingface.co/{repository}, "
            "sign in with `hf auth login`, and try again."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise CtxvizError(_missing(repository)) from error
    except errors.OfflineModeIsEnabled as error:
        raise CtxvizError(f"{repository} is not on this machine, and HF_HUB_OFFLINE forbids downloads.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise CtxvizError(_missing(repository)) from error
        if status == 429:
            raise CtxvizError(
                f"Hugging Face has had too many requests from this machine, and refuses {repository} for now. "
                "Try again in a few minutes, or sign in with `hf auth login` for a higher limit."
            ) from error
        raise CtxvizError(f"Hugging Face answered {status} for {repository}. Try again later.") from error
    except (OSError, RuntimeError, httpx.HTTPError) as error:
        if isinstance(error, OSError) and error.errno in (
            errno.ENOSPC,
            errno.EACCES,
            errno.EROFS,
            errno.ENOTDIR,
        ):
            raise CtxvizError(
                f"{repository} cannot be saved in {hub_cache()}: {error.strerror}. "
                "Free some space, or set HF_HOME to another folder."
            ) from error
        raise CtxvizError(
            f"{repository} could not be downloaded: Hugging Face cannot be reached, or the connection broke off. "
            "Check the network and try again; the files that arrived whole are kept."
        ) from error


def _missing(repository: str) -> str:
    return (
        f"There is no model {repository} on Hugging Face that you can reach, and no folder of that name. "
        f"If it is private, sign in with `hf auth login`. {suggest(repository, SUGGESTED, most=3)}"
    )
