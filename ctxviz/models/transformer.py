"""Any model that transformers can load, run under the quickest execution plan that gives the same vectors."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch

from ctxviz.models.acceleration.executors import BatchExecutor, PerCoreExecutor, SingleThreadExecutor
from ctxviz.models.acceleration.matmul_kernels import keep_freed_memory
from ctxviz.models.acceleration.plans import PlanSelector
from ctxviz.models.architectures import ARCHITECTURES
from ctxviz.models.base import MAX_TOKENS, ModelInfo, Precision, Target, TokenizedTarget
from ctxviz.models.checkpoint import open_checkpoint
from ctxviz.models.devices import memory_errors_explained
from ctxviz.models.forward import ExecutionPlan, ForwardRunner
from ctxviz.models.hooks import BLOCK_OUTPUT, SUBLAYERS, TOKEN
from ctxviz.models.locate import ModelLocation
from ctxviz.models.network_copy import NetworkCopy
from ctxviz.models.sites import EMBEDDING, Site
from ctxviz.models.tokenization import TargetTokenizer
from ctxviz.runtime.errors import CtxvizError

_log = logging.getLogger(__name__)
_TRIALS = (Target("The bank is shut.", 4, 8), Target("The bank was steep, so we waded upstream.", 4, 8))

_ONCE_WITHOUT_ARCHITECTURE = ("gemma", "gemma2", "gemma3_text", "gemma4_text", "gpt_neox", "phi", "phi3")


class Transformer:
    """A `Model` over a transformers checkpoint. Two trial sentences at load find its sites and check its plans."""

    def __init__(self, location: ModelLocation, device: torch.device, *, can_pack_weights: bool = True) -> None:
        self._network, self._language_model, tokenizer = open_checkpoint(location)
        self.batch_tokens = 1024 if device.type == "cpu" else 8192
        with memory_errors_explained(location.name):
            (self._language_model or self._network).to(device)
        self._trials = TargetTokenizer(tokenizer, most=MAX_TOKENS).tokenize(_TRIALS)
        notices = self._choose_architecture(location.name)

        last = self._expected[next(reversed(self._expected))]
        left_to_right = self._is_left_to_right(last[0])
        self.tokenizer = TargetTokenizer(tokenizer, most=self._max_tokens(tokenizer), left_to_right=left_to_right)
        has_lm_head = self._head_works()
        self.info = ModelInfo(
            name=location.name,
            revision=location.revision + ("+2" if _was_read_otherwise(self._network.config) else ""),
            sites=list(self._expected),
            widths={site: vectors.shape[1] for site, vectors in self._expected.items()},
            left_to_right=left_to_right,
            can_mask=has_lm_head and not left_to_right,
            has_lm_head=has_lm_head,
            heads=self._network.config.num_attention_heads if self._runner.has_architecture else 0,
            hiding=_hiding(tokenizer.mask_token),
            notices=notices,
        )
        keep_freed_memory()
        self.plans = PlanSelector(
            location.name,
            self._runner,
            self._trials,
            self._expected,
            tokenize=self.tokenizer.tokenize,
            can_pack_weights=can_pack_weights,
        )
        self.plans["exact"]  # settles the layout before any two threads can meet
        # A model with no `Architecture` may keep state as it runs.
        self.executor: BatchExecutor = (
            PerCoreExecutor() if device.type == "cpu" and self._runner.has_architecture else SingleThreadExecutor()
        )

    def tokenize(self, targets: Sequence[Target]) -> list[TokenizedTarget]:
        return self.tokenizer.tokenize(targets)

    def read(
        self, batch: Sequence[TokenizedTarget], sites: Sequence[Site], precision: Precision
    ) -> dict[Site, np.ndarray]:
        if self.info.left_to_right:
            batch = _up_to_last_target(batch)
        with memory_errors_explained(self.info.name):
            plan = self.plans[precision]
            found = self._runner.read(batch, sites, plan)
            # float16 ends at 65,504, which T5 and others pass on some sentences and not on the trials.
            if plan.autocast and not all(np.isfinite(vectors).all() for vectors in found.values()):
                _log.warning("A batch overflowed float16 in %s, and is run again in float32.", self.info.name)
                return self._runner.read(batch, sites, self.plans["exact"])
            return found

    def gap(self, item: TokenizedTarget) -> TokenizedTarget:
        """What the language-model head is given to predict the target: a mask in its place, or the words before it."""
        return self.tokenizer.preceding(item) if self.tokenizer.left_to_right else self.tokenizer.masked(item)

    def likeliest_words(self, gaps: Sequence[TokenizedTarget], count: int) -> list[list[tuple[str, float]]]:
        """For each `gap`, the likeliest whole words with their probability over the whole vocabulary."""
        with memory_errors_explained(self.info.name):
            scores = self._runner.predict(self._language_model, gaps, self.plans["exact"])
        later = int(self.info.left_to_right)  # the word that is predicted comes after the position that is read
        openings = [self.tokenizer.is_first(gap._replace(positions=(gap.positions[0] + later,))) for gap in gaps]
        return self._top_words(scores, openings, count)

    def words_of_vectors(self, vectors: np.ndarray, count: int, *, opening: bool) -> list[list[tuple[str, float]]]:
        """The likeliest whole words if each row of `vectors` were the last block's output: the logit lens."""
        with self.copied(with_head=True) as network, torch.inference_mode():
            # Whatever the family puts between its last block and its logits then runs as usual.
            network.hook(BLOCK_OUTPUT, lambda _, hidden: torch.from_numpy(vectors).to(hidden)[:, None])
            scores = network.run([self._trials[0].tokens[:1]] * len(vectors)).logits[:, 0]
        return self._top_words(scores, [opening] * len(vectors), count)

    @contextmanager
    def copied(self, *, with_head: bool = False, differentiable: bool = False) -> Iterator[NetworkCopy]:
        """A private copy of the network for one pass in full precision. The fast kernels have no gradients."""
        kernel = None if differentiable else self.plans["exact"].kernel
        architecture = ARCHITECTURES[self._network.config.model_type]
        with memory_errors_explained(self.info.name), self._runner.linears.using(kernel):
            yield NetworkCopy(self._language_model if with_head else self._network, architecture)

    def word_table(self, vocabulary: Sequence[str]) -> tuple[Sequence[str], np.ndarray]:
        words = self.tokenizer.whole_words()
        table = self._network.get_input_embeddings().weight
        return list(words), self.executor.run(lambda: table[list(words.values())].cpu().numpy())

    def memory(self) -> int:
        weights = (self._language_model or self._network).parameters()
        return sum(weight.nbytes for weight in weights) + self._runner.linears.memory()

    def _top_words(self, scores: torch.Tensor, openings: list[bool], count: int) -> list[list[tuple[str, float]]]:
        """`scores` are logits of shape (rows, vocabulary); `openings` marks the rows of a sentence's first word."""
        tables = {opening: self.tokenizer.whole_words(opening=opening) for opening in set(openings)}
        columns = {opening: (list(table), torch.tensor(list(table.values()))) for opening, table in tables.items()}
        likeliest = []
        for row, opening in zip(scores.softmax(-1).cpu(), openings, strict=True):
            words, ids = columns[opening]
            best = row[ids].topk(min(count, len(ids)))
            likeliest.append(list(zip((words[i] for i in best.indices), best.values.tolist(), strict=True)))
        return likeliest

    def _choose_architecture(self, name: str) -> tuple[str, ...]:
        """Runs the trial sentences with the family's `Architecture` if it fits, else without. Gives the notices."""
        config = self._network.config
        problem = f"ctxviz does not know the inner parts of {config.model_type} models"
        if architecture := ARCHITECTURES.get(config.model_type):
            problem = f"The inner parts of {name} are not where they are in other {config.model_type} models"
            with suppress(AttributeError, IndexError, KeyError, TypeError, RuntimeError), memory_errors_explained(name):
                self._runner = ForwardRunner(self._network, architecture)
                self._expected = self._runner.read(self._trials, None, ExecutionPlan())
                if self._architecture_holds():
                    return ()
        try:
            self._runner = ForwardRunner(self._network, None)
            self._expected = self._runner.read(self._trials, None, ExecutionPlan())
        except Exception as error:  # it is not known what this model's `forward` wants
            raise CtxvizError(
                f"{name} cannot be run on plain text ({str(error)[:200]}). Choose a text encoder or language model."
            ) from error
        _log.warning("%s, so %s runs one sentence at a time on its own code.", problem, name)
        return (f"{problem}, so only each block's output is shown. The last may include the final normalisation.",)

    def _architecture_holds(self) -> bool:
        config, found = self._network.config, self._expected
        layers = range(1, config.num_hidden_layers * getattr(config, "inner_group_num", 1) + 1)
        in_order = [TOKEN, EMBEDDING, *(Site(layer, name) for layer in layers for name in SUBLAYERS)]
        stream = [site for site in in_order if site.sublayer in ("embedding", "residual", "output")]
        return list(found) == in_order and len({found[site].shape for site in stream}) == 1

    def _is_left_to_right(self, at_last_site: np.ndarray) -> bool:
        tokens, positions, *_ = self._trials[0]
        so_far, later = tokens[: positions[-1] + 1], tokens[positions[-1] + 1 :]
        changed = TokenizedTarget((*so_far, *reversed(later[1:])), positions)
        site = next(reversed(self._expected))
        moved = self._runner.read([changed], [site], ExecutionPlan())[site][0] - at_last_site
        return bool(np.abs(moved).max() < 1e-5 * np.abs(at_last_site).max())

    def _max_tokens(self, tokenizer: object) -> int:
        positions = getattr(self._network.config, "max_position_embeddings", None) or -1
        limits = (
            positions - self._runner.first_position,
            getattr(tokenizer, "model_max_length", 0),
            MAX_TOKENS,
        )
        return int(min(limit for limit in limits if limit and limit > 0))

    def _head_works(self) -> bool:
        if self._language_model is None:
            return False
        gap = self.gap(self._trials[0])
        with suppress(AttributeError, IndexError, KeyError, TypeError, RuntimeError):
            return len(self._runner.predict(self._language_model, [gap], ExecutionPlan())) == 1
        return False


def _was_read_otherwise(config: Any) -> bool:
    """Whether earlier versions cached other vectors under the names of this model's sites, which must not be served.

    They took DeBERTa's first output before its convolution, and these families' last after the final normalisation.
    """
    has_convolution = config.model_type == "deberta-v2" and getattr(config, "conv_kernel_size", 0) > 0
    return has_convolution or config.model_type in _ONCE_WITHOUT_ARCHITECTURE


def _hiding(mask: str | None) -> str:
    if mask:
        return f"Each piece of a hidden word is replaced by the mask token {mask}."
    return (
        "This model has no mask token, so each piece of a hidden word is replaced by the average "
        "of all its token vectors."
    )


def _up_to_last_target(batch: Sequence[TokenizedTarget]) -> list[TokenizedTarget]:
    ends: dict[tuple, int] = {}
    for tokens, positions, *_ in batch:
        ends[tokens] = max(ends.get(tokens, 0), positions[-1] + 1)
    return [item._replace(tokens=item.tokens[: ends[item.tokens]]) for item in batch]
