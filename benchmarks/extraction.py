"""Extraction beside a plain loop, minicons and TransformerLens, and against this machine's limit.

All contenders take turns in each round, since timings drift. ctxviz reads every sentence in every round,
into an empty cache; the others, which gain nothing from having more sentences, read a share of them. The
precisions are then compared by what they find in the starter set. To imitate a CPU that has only AVX2, set
the variables that docs/performance.md names.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import transformers
from sklearn.metrics import adjusted_rand_score

import ctxviz
from benchmarks.extraction_peers import BATCH, PACKAGES, Peer, Use
from ctxviz.models.acceleration.executors import PerCoreExecutor
from ctxviz.models.acceleration.int8 import Quantiser
from ctxviz.models.acceleration.matmul_kernels import INT8, Kernel, make_matmul
from ctxviz.models.base import Precision
from ctxviz.models.info import find
from ctxviz.models.loaded import load
from ctxviz.models.sites import DEFAULT_MODEL
from tests.support import SHARED_DATA

KERNELS: dict[Precision, list[Kernel]] = {
    "exact": [Kernel(), Kernel(torch.float32)],
    "fast": [Kernel(torch.bfloat16)],
    "draft": [INT8],
}
PLAIN = "plain loop, a sentence at a time"
LEAST_COSINE = 0.999


class PlainLoop:
    """What one would write by hand. Its vectors are also what ours must agree with."""

    def __init__(self, folder: str) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModel.from_pretrained(folder, add_pooling_layer=False)
        self.vectors: dict[Use, dict[tuple[int, str], np.ndarray]] = {}
        self._seen: dict[tuple[int, str], torch.Tensor] = {}
        self._watch((0, "token"), self.model.embeddings.word_embeddings)
        self._watch((0, "embedding"), self.model.embeddings)
        for number, layer in enumerate(self.model.encoder.layer, 1):
            self._watch((number, "attention"), layer.attention.output.dense, its_input=True)
            self._watch((number, "residual"), layer.attention.output)
            self._watch((number, "activation"), layer.output.dense, its_input=True)
            self._watch((number, "output"), layer)

    def _watch(self, site: tuple[int, str], module: torch.nn.Module, *, its_input: bool = False) -> None:
        module.register_forward_hook(
            lambda _, args, output: self._seen.update({site: args[0] if its_input else output})
        )

    def seconds(self, uses: list[Use]) -> float:
        began = time.perf_counter()
        for sentence, start, end in uses:
            encoded = self.tokenizer(sentence, return_offsets_mapping=True, return_tensors="pt")
            offsets = encoded.pop("offset_mapping")[0]
            pieces = (offsets[:, 0] < end) & (offsets[:, 1] > start)
            with torch.no_grad():
                self.model(**encoded)
            self.vectors[sentence, start, end] = {site: x[0, pieces].mean(0).numpy() for site, x in self._seen.items()}
        return time.perf_counter() - began

    def operations(self, uses: list[Use]) -> tuple[int, int]:
        """In the blocks' matrix products: all of them, and without what the last block need not do for the context."""
        tokens = sum(len(self.tokenizer(sentence).input_ids) for sentence, _, _ in uses)
        layers = self.model.encoder.layer
        weights, last, needed = (
            sum(weight.numel() for weight in part.parameters() if weight.ndim == 2)
            for part in (layers, layers[-1], layers[-1].attention.self)
        )
        return 2 * tokens * weights, 2 * tokens * (weights - last + needed)


def product_rate(kernels: list[Kernel]) -> float:
    """The most operations a second: of any kernel, with the cores sharing each product or taking one each."""
    lanes, best = PerCoreExecutor(), 0.0
    for kernel in kernels:
        for rows, inner, columns in ((512, 768, 768), (512, 768, 3072), (1024, 3072, 768)):
            with suppress(AttributeError, RuntimeError):  # a kernel that this machine lacks
                weight, given = torch.randn(columns, inner), torch.randn(rows, inner)
                quantiser = Quantiser(given, [weight]) if kernel == INT8 else None
                multiply = make_matmul(kernel, weight, None, quantiser=quantiser)
                inputs = [quantiser(given) if quantiser else given.to(kernel.packed or torch.float32)] * (
                    2 * lanes.count
                )
                for each in (map, lanes.map):
                    seconds = min(_timed(partial(list, each(multiply, inputs)))[0] for _ in range(2))
                    best = max(best, len(inputs) * 2 * rows * inner * columns / seconds)
    return best


def ours(data: ctxviz.Dataset, precision: Precision) -> tuple[float, dict[Any, np.ndarray]]:
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, CTXVIZ_HOME=home):
        seconds, vectors = _timed(lambda: ctxviz.extract(data, precision=precision, device="cpu"))
        return seconds, {site: vectors[site] for site in vectors.sites}


def agreement(found: dict[Any, np.ndarray], expected: list[dict[Any, np.ndarray]]) -> str:
    pairs = [(rows, np.stack([use[site] for use in expected]).astype(float)) for site, rows in found.items()]
    difference = max(np.abs(a - b).max() for a, b in pairs)
    cosines = np.array([_cosines(a, b) for a, b in pairs])
    return (
        f"difference ≤ {difference:.1e}; cosine ≥ {cosines.mean(axis=1).min():.5f} as a site's mean, "
        f"≥ {cosines.min():.5f} singly, {(cosines < LEAST_COSINE).sum()} of {cosines.size:,} below {LEAST_COSINE}"
    )


def print_findings(precisions: list[Precision]) -> None:
    data = ctxviz.read("starter")
    senses, words = data.uses["sense"].to_numpy(), list(data.uses.groupby("word").indices.values())
    print(f"\nThe starter set, {len(data)} model-labelled uses of {len(words)} words; ARI is a mean over words.\n")
    print("| | best AUC | largest change in a site's AUC | ARI, coarse | ARI, fine | least mean cosine of a site |")
    print("|---|---|---|---|---|---|")
    for precision in precisions:
        vectors = ctxviz.extract(data, precision=precision, device="cpu", cache=False)
        auc = ctxviz.curves(vectors)["auc"]
        if precision == "exact":
            exact, exact_auc = vectors, auc
        clusters = (ctxviz.cluster(vectors, detail=detail) for detail in ("coarse", "fine"))
        aris = [np.mean([adjusted_rand_score(senses[rows], found[rows]) for rows in words]) for found in clusters]
        cosine = min(_cosines(vectors[site], exact[site]).mean() for site in exact.sites)
        figures = (auc.max(), (auc - exact_auc).abs().max(), *aris, cosine)
        print(f"| `{precision}` | {' | '.join(f'{figure:.4f}' for figure in figures)} |")


def _cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first * second).sum(1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def _kernel_in_words(kernel: Kernel | None) -> str:
    return f"oneDNN {str(kernel.packed).removeprefix('torch.')}" if kernel and kernel.packed else "torch's own float32"


def main(sentences: int, rounds: int, *, peers: bool) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    data = ctxviz.read(SHARED_DATA / "coarsewsd" / "bank").take(range(sentences))
    uses: list[Use] = list(zip(*(data.uses[name].tolist() for name in ("sentence", "start", "end")), strict=True))
    folder = str(find(DEFAULT_MODEL).path)
    plain = PlainLoop(folder)
    plans = load(find(DEFAULT_MODEL), "cpu").plans
    preparing = {precision: _timed(partial(plans.__getitem__, precision))[0] for precision in KERNELS}
    precisions = [precision for precision in KERNELS if precision not in plans.notices]
    limits, times, found = dict.fromkeys(precisions, 0.0), {precision: [] for precision in precisions}, {}
    with ExitStack() as stack:
        others: dict[str, PlainLoop | Peer] = {PLAIN: plain}
        for name in PACKAGES if peers else ():
            others[f"{name}, batches of {BATCH}"] = peer = Peer(name, DEFAULT_MODEL)
            stack.callback(peer.close)
        for other in others.values():  # loading is not timed
            other.seconds(uses[:2])
        for precision in precisions:
            ours(data.take(range(2)), precision)
        totals = dict.fromkeys(others, 0.0)
        for turn in range(rounds):
            for precision in precisions[:: 1 if turn % 2 else -1]:
                limits[precision] = max(limits[precision], product_rate(KERNELS[precision]))
                seconds, found[precision] = ours(data, precision)
                times[precision].append(seconds)
            for name, other in others.items():
                totals[name] += other.seconds(uses[turn::rounds])
    every, done = plain.operations(uses)

    print(f"{sentences} sentences, all sites of bert-base-uncased, {torch.get_num_threads()} threads,", end=" ")
    print(f"{torch.backends.cpu.get_cpu_capability()}, torch {torch.__version__}; median of {rounds} rounds.\n")
    print("| | uses a second | against the plain loop | against `exact` | of the limit", end=" ")
    print("| counting only products run | agreement with the plain loop |\n|---|---|---|---|---|---|---|")
    for name, seconds in totals.items():
        share = every / seconds / limits["exact"]
        print(f"| {name} | {sentences / seconds:.1f} | {totals[PLAIN] / seconds:.2f}x | | {share:.0%} | | |")
    for precision in precisions:
        seconds, limit = statistics.median(times[precision]), limits[precision]
        slowest, quickest = (sentences / extreme(times[precision]) for extreme in (max, min))
        gains = np.divide(times["exact"], times[precision])  # round by round, so that drift cancels
        cells = (
            f"ctxviz `{precision}`",
            f"{sentences / seconds:.1f} ({slowest:.1f}–{quickest:.1f})",
            f"{totals[PLAIN] / seconds:.2f}x",
            f"{np.median(gains):.2f}x ({gains.min():.2f}–{gains.max():.2f})",
            f"{every / seconds / limit:.0%}",
            f"{done / seconds / limit:.0%}",
            agreement(found[precision], [plain.vectors[use] for use in uses]),
        )
        print(f"| {' | '.join(cells)} |")
    print("", *plans.notices.values(), sep="\n")
    print("\n| | kernel chosen | its check at first use, s | limit, GFLOP/s | limit against the plain loop |")
    print("|---|---|---|---|---|")
    for precision, limit in limits.items():
        kernel, check = _kernel_in_words(plans[precision].kernel), preparing[precision]
        print(f"| `{precision}` | {kernel} | {check:.1f} | {limit / 1e9:.0f} | {totals[PLAIN] * limit / every:.2f}x |")
    print_findings(precisions)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true", help="Leave out minicons and TransformerLens.")
    given = parser.parse_args()
    main(given.sentences, given.rounds, peers=not given.no_peers)
