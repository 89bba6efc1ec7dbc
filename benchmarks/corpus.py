"""Importing plain text of 100,000 to a million sentences, and then asking it for a word.

The text is generated: hard-wrapped paragraphs of 20-word sentences, in files of 10,000 sentences, with 200,000
distinct words at Zipf frequencies. Each step runs in a process of its own, so memory is that step's alone.
"""

import multiprocessing
import os
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

SIZES = (100_000, 300_000, 1_000_000)
QUERIES = ("play", "the", "run of", "rare")  # "play" comes first, and so also pays for opening the index
_SENTENCES_A_FILE = 10_000
_VOCABULARY = 200_000
_FULL_LINE = re.compile("(.{1,72}) ")
_RANKS = {"the": 0, "of": 1, "run": 150, "play": 200, "ran": 400, "played": 500, "plays": 900, "rare": 4000}


def write_texts(folder: Path, sentences: int) -> list[Path]:
    random = np.random.default_rng(0)
    letters = np.array(list("eeettaaooiinnsshhrrdlcumwfgypbvk"))
    lengths = np.log2(np.arange(4, _VOCABULARY + 4)).astype(int) // 2 + 2
    words = np.array(["".join(letters[random.integers(len(letters), size=length)]) for length in lengths], object)
    words[list(_RANKS.values())] = list(_RANKS)
    words[300::300] = [f"{word}’s" for word in words[300::300]]  # real text is seldom all ASCII
    weights = 1 / np.arange(2, _VOCABULARY + 2)
    paths = []
    for number in range(sentences // _SENTENCES_A_FILE):
        ends = np.cumsum(random.integers(6, 35, _SENTENCES_A_FILE))
        drawn = words[random.choice(_VOCABULARY, ends[-1], p=weights / weights.sum())]
        texts = [" ".join(sentence).capitalize() + "." for sentence in np.split(drawn, ends[:-1])]
        paragraphs = (" ".join(texts[first : first + 5]) + " " for first in range(0, len(texts), 5))
        paths.append(folder / f"{number:03}.txt")
        paths[-1].write_text("\n".join(_FULL_LINE.sub("\\1\n", text) for text in paragraphs), encoding="utf-8")
    return paths


def import_folder(folder: Path) -> tuple[str, int, float, float, float]:
    from ctxviz.views.sources import import_source, open_source

    began, cpu = time.perf_counter(), time.process_time()
    data_id = import_source(str(folder))
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return data_id, open_source(data_id).size, seconds, cpu, peak / 1e6


def find_words(data_id: str) -> list[tuple[int, float, float]]:
    """As the sidebar does: the true total, the counts by form, and a sample of 500."""
    from ctxviz.data.selection import Selection
    from ctxviz.data.source import ranked
    from ctxviz.views.sources import open_source

    found = []
    for word in QUERIES:
        began, cpu = time.perf_counter(), time.process_time()
        source = open_source(data_id)
        forms = ranked(source.find((word,), "en").forms)
        source.select(Selection(word=(word,), limit=500))
        found.append((int(forms.sum()), time.perf_counter() - began, time.process_time() - cpu))
    return found


def _in_new_process(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _measure(scratch: Path, texts: list[Path]) -> tuple[str, list[str]]:
    folder, home = scratch / f"texts-{len(texts)}", scratch / f"home-{len(texts)}"
    folder.mkdir()
    for path in texts:
        os.link(path, folder / path.name)
    os.environ["CTXVIZ_HOME"] = str(home)
    data_id, size, seconds, cpu, peak = _in_new_process(import_folder, folder)
    text, index = (sum(path.stat().st_size for path in paths) / 1e6 for paths in (texts, home.glob("workspace/*/*")))
    cost = f"{seconds:.1f} | {cpu:.1f} | {cpu / size * 1e6:.0f} | {peak:.0f}"
    finds = [
        f"| {size:,} | {word} | {uses:,} | {wall:.2f} | {busy:.2f} |"
        for word, (uses, wall, busy) in zip(QUERIES, _in_new_process(find_words, data_id), strict=True)
    ]
    return f"| {size:,} | {text:.0f} | {index:.0f} | {cost} |", finds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ):
        texts = _in_new_process(write_texts, Path(scratch), max(SIZES))
        results = [_measure(Path(scratch), texts[: size // _SENTENCES_A_FILE]) for size in SIZES]
    print("### Importing plain text\n")
    print("| sentences | text, MB | index, MB | seconds | CPU seconds | CPU µs a sentence | peak memory, MB |")
    print("|--:|--:|--:|--:|--:|--:|--:|", *(row for row, _ in results), sep="\n")
    print("\n### Finding a word\n\nThe first also opens the index and unpacks the English dictionary.\n")
    print("| sentences | word | uses | seconds | CPU seconds |")
    print("|--:|---|--:|--:|--:|", *(row for _, rows in results for row in rows), sep="\n")


if __name__ == "__main__":
    main()
