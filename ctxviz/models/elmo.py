"""ELMo as a model with sites. Every sentence starts from a zero state, so their order does not matter."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from ctxviz.models.acceleration.executors import BatchExecutor, PerCoreExecutor, SingleThreadExecutor
from ctxviz.models.acceleration.linears import PatchedLinears
from ctxviz.models.acceleration.matmul_kernels import Kernel, best_kernel, keep_freed_memory
from ctxviz.models.base import MAX_TOKENS, ModelInfo, Precision, Target, TokenizedTarget, window
from ctxviz.models.bilm import END, START, BiLM, word_spans
from ctxviz.models.devices import mean_pool, memory_errors_explained
from ctxviz.models.locate import ModelLocation, elmo_files
from ctxviz.models.sites import EMBEDDING, Site

_BLANK = ""  # a hidden word, whose token vector is zero
_WORDS_AT_ONCE = 64  # the CNN's windows take 200 KB a word
_DIRECTIONS = ("forward", "backward")


class Elmo:
    """A `Model` whose sites are the token layer and each LSTM layer's forward, backward and joined output."""

    def __init__(self, location: ModelLocation, device: torch.device, *, can_pack_weights: bool = True) -> None:
        files = elmo_files(location.path)
        assert files
        with memory_errors_explained(location.name):
            self._network = BiLM(*files).to(device)
        on_cpu = device.type == "cpu"
        self.executor: BatchExecutor = PerCoreExecutor() if on_cpu else SingleThreadExecutor()
        # Each step reads all the recurrent weights, so it pays to have many sentences in it.
        self.batch_tokens = 1024 if on_cpu else 8192
        self._linears = PatchedLinears(self._network.modules())
        self._kernel = best_kernel("exact") if on_cpu and can_pack_weights else Kernel()
        self._linears.prepare(self._kernel)
        keep_freed_memory()
        width = self._network.width
        widths = {EMBEDDING: 2 * width}
        for layer in range(1, self._network.depth + 1):
            widths |= {Site(layer, direction): width for direction in _DIRECTIONS}
            widths[Site(layer, "output")] = 2 * width
        self.info = ModelInfo(
            name=location.name,
            revision=location.revision,
            sites=list(widths),
            widths=widths,
            hiding="ELMo has no mask token, so a hidden word's token vector is replaced by zeros.",
        )

    def tokenize(self, targets: Sequence[Target]) -> list[TokenizedTarget]:
        return [_tokenized(target) for target in targets]

    def read(
        self, batch: Sequence[TokenizedTarget], sites: Sequence[Site], precision: Precision
    ) -> dict[Site, np.ndarray]:
        """Always in float32, since rounding errors would accumulate along the sentence."""
        sentences = list(dict.fromkeys(item.tokens for item in batch))
        lengths = [len(sentence) for sentence in sentences]
        start = dict(zip(sentences, accumulate([0, *lengths]), strict=False))
        rows = [start[item.tokens] + position for item in batch for position in item.positions]
        with self._linears.using(self._kernel), torch.inference_mode(), memory_errors_explained(self.info.name):
            tokens = self._token_vectors([word for sentence in sentences for word in sentence])
            found = {EMBEDDING: tokens[rows].repeat(1, 2)}
            for direction, stack in zip(_DIRECTIONS, self._network.stacks, strict=True):
                depth = max((site.layer for site in sites if site.sublayer in (direction, "output")), default=0)
                for layer, outputs in enumerate(stack(tokens, lengths, depth), 1):
                    found[Site(layer, direction)] = outputs[rows]
            for site in sites:
                if site.sublayer == "output":
                    found[site] = torch.cat([found[Site(site.layer, way)] for way in _DIRECTIONS], dim=1)
            return {site: mean_pool(found[site], batch) for site in sites}

    def word_table(self, vocabulary: Sequence[str]) -> tuple[Sequence[str], np.ndarray]:
        words = [TokenizedTarget((word,), (0,)) for word in vocabulary]
        groups = (words[first : first + self.batch_tokens] for first in range(0, len(words), self.batch_tokens))
        parts = self.executor.map(lambda group: self.read(group, [EMBEDDING], "exact")[EMBEDDING], groups)
        return vocabulary, np.concatenate([np.empty((0, self.info.widths[EMBEDDING]), np.float32), *parts])

    def memory(self) -> int:
        return sum(weight.nbytes for weight in self._network.parameters()) + self._linears.memory()

    def _token_vectors(self, words: list[str]) -> Tensor:
        distinct = list(dict.fromkeys(words))
        groups = (distinct[i : i + _WORDS_AT_ONCE] for i in range(0, len(distinct), _WORDS_AT_ONCE))
        vectors = torch.cat([self._network.encoder(group) for group in groups])
        row = {word: i for i, word in enumerate(distinct)}
        if _BLANK in row:
            vectors[row[_BLANK]] = 0
        return vectors[[row[word] for word in words]]


def _tokenized(target: Target) -> TokenizedTarget:
    spans = word_spans(target.sentence)
    words = [target.sentence[start:end] for start, end in spans]

    def covering(start: int, end: int) -> list[int]:
        return [i for i, (a, b) in enumerate(spans) if a < end and b > start]

    positions = sorted({i for span in target.spans for i in covering(*span)})
    for hidden in set(covering(*target.hidden) if target.hidden else ()) - set(positions):
        words[hidden] = _BLANK
    if unknown := not positions:  # nothing but white space
        positions = [sum(end <= target.start for _, end in spans)]
        words.insert(positions[0], _BLANK)
    first, end = window(len(words), positions, MAX_TOKENS)
    kept = tuple(i - first + 1 for i in positions if first <= i < end)
    return TokenizedTarget((START, *words[first:end], END), kept, unknown, truncated=end - first < len(words))
