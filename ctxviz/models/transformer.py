"""Any model that transformers can load, run in the quickest manner that gives the same vectors."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import torch

from ctxviz.models.architectures import ARCHITECTURES
from ctxviz.models.base import ModelInfo, Precision, Reading, Target
from ctxviz.models.checkpoint import open_checkpoint
from ctxviz.models.devices import memory_errors_explained
from ctxviz.models.linears import best_dtype, keep_freed_memory
from ctxviz.models.locate import Location
from ctxviz.models.passes import Manner, Passes
from ctxviz.models.pieces import Pieces
from ctxviz.models.sites import EMBEDDING, Site
from ctxviz.models.taps import SUBLAYERS, TOKEN
from ctxviz.models.turns import Turns
from ctxviz.runtime.errors import CtxvizError

_MOST_TOKENS = 1024  # even of a model that could read more: one sentence must not take minutes
_TRIALS = (Target("The bank is shut.", 4, 8), Target("The bank was steep, so we waded upstream.", 4, 8))
_LEAST_FAST_COSINE = 0.999


class Transformer:
    def __init__(self, location: Location, device: torch.device, *, room_to_tune: bool = True) -> None:
        self._network, self._with_head, tokenizer = open_checkpoint(location)
        self._on_cpu, self._room_to_tune = device.type == "cpu", room_to_tune
        self.batch_tokens = 512 if self._on_cpu else 8192
        self._turns = Turns()
        self._manners: dict[Precision, Manner] = {}
        with memory_errors_explained(location.name):
            (self._with_head or self._network).to(device)
        self._trials = Pieces(tokenizer, most=_MOST_TOKENS).readings(_TRIALS)
        notices = self._choose_row(location.name)

        last = self._expected[next(reversed(self._expected))]
        left_to_right = self._sees_nothing_later(last[0])
        self.pieces = Pieces(tokenizer, most=self._most_tokens(tokenizer), left_to_right=left_to_right)
        mask = tokenizer.mask_token and f"the mask token {tokenizer.mask_token}"
        self.info = ModelInfo(
            name=location.name,
            revision=location.revision,
            sites=list(self._expected),
            widths={site: vectors.shape[1] for site, vectors in self._expected.items()},
            left_to_right=left_to_right,
            can_mask=not left_to_right and self._head_works(),
            hiding=f"Each piece of a hidden word is replaced by {mask}."
            if mask
            else "This model has no mask token, so each piece of a hidden word is replaced by the average "
            "of all its token vectors.",
            notices=notices,
        )
        keep_freed_memory()
        self.manner("exact")

    def readings(self, targets: Sequence[Target]) -> list[Reading]:
        return self.pieces.readings(targets)

    def read(self, batch: Sequence[Reading], sites: Sequence[Site], precision: Precision) -> dict[Site, np.ndarray]:
        with self._turns, memory_errors_explained(self.info.name):
            return self._passes.read(batch, sites, self.manner(precision))

    def likeliest_words(self, gaps: Sequence[Reading], count: int) -> list[list[tuple[str, float]]]:
        """For each gap, whole words with their probability among all that the model could put there."""
        with self._turns, memory_errors_explained(self.info.name):
            scores = self._passes.predict(self._with_head, gaps, self.manner("exact"))
        probabilities = scores.softmax(-1).cpu().numpy()
        likeliest: list[list[tuple[str, float]]] = [[] for _ in gaps]
        for opening in {self.pieces.opens(gap) for gap in gaps}:
            table = self.pieces.whole_words(opening=opening)
            words, ids = list(table), np.fromiter(table.values(), int)
            for gap, row, found in zip(gaps, probabilities, likeliest, strict=True):
                if self.pieces.opens(gap) == opening:
                    best = torch.from_numpy(row[ids]).topk(min(count, len(ids)))
                    found += zip((words[i] for i in best.indices), best.values.tolist(), strict=True)
        return likeliest

    def word_table(self, spelt: Sequence[str]) -> tuple[Sequence[str], np.ndarray]:
        words = self.pieces.whole_words()
        return list(words), self._network.get_input_embeddings().weight[list(words.values())].cpu().numpy()

    def memory(self) -> int:
        weights = (self._with_head or self._network).parameters()
        return sum(weight.nbytes for weight in weights) + self._passes.linears.memory()

    def manner(self, precision: Precision) -> Manner:
        """The first of the quick ways that agrees with the model's own code on the trial sentences."""
        if precision not in self._manners:
            fallback = Manner() if precision == "exact" else self.manner("exact")
            agreeing = (manner for manner in self._candidates(precision) if self._agrees(manner, precision))
            self._manners[precision] = next(agreeing, fallback)
            self._passes.linears.keep_only({manner.dtype for manner in self._manners.values()})
        return self._manners[precision]

    def _candidates(self, precision: Precision) -> list[Manner]:
        if not self._has_row:
            return []  # padding leaks into the vectors of some models, and two sentences cannot rule that out
        if not self._on_cpu:
            return [Manner("padded", None if precision == "exact" else torch.float16)]
        dtype = best_dtype(precision) if self._room_to_tune else None
        if precision == "fast":
            return [self.manner("exact")._replace(dtype=dtype)] if dtype == torch.bfloat16 else []
        return [Manner(layout, d) for d in dict.fromkeys([dtype, None]) for layout in ("packed", "padded")]

    def _agrees(self, manner: Manner, precision: Precision) -> bool:
        try:
            found = self._passes.read(self._trials, self.info.sites, manner)
        except Exception:  # whatever a private operator or another's `forward` may raise
            return False
        pairs = [(found[site], expected) for site, expected in self._expected.items()]
        if precision == "exact":
            return all(np.abs(a - b).max() <= 1e-4 * max(1, np.abs(b).max()) for a, b in pairs)
        cosines = [torch.cosine_similarity(torch.tensor(a), torch.tensor(b)).min() for a, b in pairs]
        return all(cosine >= _LEAST_FAST_COSINE for cosine in cosines)

    def _choose_row(self, name: str) -> tuple[str, ...]:
        """Read the trial sentences with the architecture's row if it holds, else without. Gives the notices."""
        config = self._network.config
        problem = f"ctxviz does not know the inner parts of {config.model_type} models"
        if architecture := ARCHITECTURES.get(config.model_type):
            problem = f"The inner parts of {name} are not where they are in other {config.model_type} models"
            with suppress(AttributeError, IndexError, KeyError, TypeError, RuntimeError):
                self._passes, self._has_row = Passes(self._network, architecture), True
                self._expected = self._passes.read(self._trials, None, Manner())
                if self._row_holds():
                    return ()
        try:
            self._passes, self._has_row = Passes(self._network, None), False
            self._expected = self._passes.read(self._trials, None, Manner())
        except Exception as error:  # it is not known what this model's `forward` wants
            raise CtxvizError(
                f"{name} cannot be run on plain text ({str(error)[:200]}). Choose a text encoder or language model."
            ) from error
        return (f"{problem}, so only each block's output is shown. The last may include the final normalisation.",)

    def _row_holds(self) -> bool:
        config, found = self._network.config, self._expected
        layers = range(1, config.num_hidden_layers * getattr(config, "inner_group_num", 1) + 1)
        in_order = [TOKEN, EMBEDDING, *(Site(layer, name) for layer in layers for name in SUBLAYERS)]
        stream = [site for site in in_order if site.sublayer in ("embedding", "residual", "output")]
        return list(found) == in_order and len({found[site].shape for site in stream}) == 1

    def _sees_nothing_later(self, at_last_site: np.ndarray) -> bool:
        tokens, positions, *_ = self._trials[0]
        changed = Reading((*tokens[: positions[-1] + 1], *reversed(tokens[positions[-1] + 1 :]))[:-1], positions)
        site = next(reversed(self._expected))
        moved = self._passes.read([changed], [site], Manner())[site][0] - at_last_site
        return bool(np.abs(moved).max() < 1e-5 * np.abs(at_last_site).max())

    def _most_tokens(self, tokenizer: object) -> int:
        positions = getattr(self._network.config, "max_position_embeddings", None) or -1
        limits = (
            positions - self._passes.first_position,
            getattr(tokenizer, "model_max_length", 0),
            _MOST_TOKENS,
        )
        return int(min(limit for limit in limits if limit and limit > 0))

    def _head_works(self) -> bool:
        if self._with_head is None:
            return False
        gap = self.pieces.gap(self._trials[0])
        with suppress(AttributeError, IndexError, KeyError, TypeError, RuntimeError):
            return len(self._passes.predict(self._with_head, [gap], Manner())) == 1
        return False
