"""The effect of patching: how far one use's last vector moves toward another's when it is given part of the other.

With a and b the two uses' vectors at the last layer's output, effect = (patched - a) · (b - a) / |b - a|².
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ctxviz.analysis.senses.space import SenseSpace
from ctxviz.cache import use_cache
from ctxviz.cache.key import model_key
from ctxviz.data.dataset import Dataset
from ctxviz.data.tokens import token_spans
from ctxviz.extraction.loader import VectorLoader
from ctxviz.extraction.patching import gradients_at_attention, patched_vectors, why_no_parts
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.models.base import ModelInfo, Target
from ctxviz.models.parts import PART_NAMES, Part, Patch, head_parts, sublayer_parts
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError, suggest

CHECKED_HEADS = 24  # patched exactly where the rest are estimated
_ROUNDING = 1e-4  # two vectors that differ by less than this share of their length are one
_QUICK_FLOPS = 4e11  # a few seconds on two cores: all of BERT's heads for a sentence of 25 words


def movement(moved: np.ndarray, start: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """For each row of `moved`, the share of the way from `start` to `goal` that it has come."""
    way = goal.astype(np.float64) - start
    return (moved - start) @ way / (way @ way)


def coincide(one: np.ndarray, other: np.ndarray) -> bool:
    return bool(np.linalg.norm(one - other) <= _ROUNDING * np.linalg.norm(one))


def why_identical(info: ModelInfo, first: Target, second: Target) -> str:
    """The cause of two targets having the same vectors, as a clause."""
    if info.left_to_right and first.sentence[first.spans[-1][1] :] != second.sentence[second.spans[-1][1] :]:
        return f"{info.name} reads left to right, and the sentences differ only after the target"
    return "the sentences are the same to the model"


class PairTracer:
    """Patches the `receiver` with activations of the `donor`. Results are cached.

    With a sense `space`, tables also have `sense_effect`: the same share, measured in that space.
    """

    def __init__(
        self, request: ExtractionRequest, receiver: Target, donor: Target, space: SenseSpace | None = None
    ) -> None:
        if problem := why_no_parts(request.info):
            raise CtxvizError(problem)
        self.info, self._request, self._space = request.info, request, space
        self._targets = (receiver, donor)
        self._vectors = VectorLoader(request, self._targets)
        self._last = Site(self.info.depth, "output")

    @cached_property
    def identical(self) -> bool:
        """Whether the two end at the same vector. No effect is defined then."""
        return coincide(*self._vectors[self._last])

    def effects(self, patches: Sequence[Patch]) -> pd.DataFrame:
        """A row a patch, computed exactly."""
        self.check_distinct()
        key = model_key(
            self._request, "patching", options=(self._space and self._space.id, patches), data=self._targets
        )
        if (found := use_cache.load([key.digest]).get(key.digest)) is None:
            found = self._compute(patches)
            use_cache.save({key.digest: found})
        return pd.DataFrame(found)

    def sublayers(self) -> pd.DataFrame:
        """A row for each layer's attention and feed-forward part: layer, sublayer, head (missing), effect."""
        return self._table(sublayer_parts(self.info))

    def heads(self) -> pd.DataFrame:
        """A row a head, each patched exactly: layer, sublayer, head, effect."""
        return self._table(head_parts(self.info))

    def quick_heads(self) -> pd.DataFrame:
        """As `heads`, with a column `exact`. Where that would be slow, only the strongest by estimate are patched."""
        parts = head_parts(self.info)
        if self._flops_of_heads() <= _QUICK_FLOPS or len(parts) <= CHECKED_HEADS:
            return self.heads().assign(exact=True)
        estimates = self.estimated_heads()
        checked = np.sort(np.argsort(-np.abs(estimates), kind="stable")[:CHECKED_HEADS])
        exact = self.effects([(parts[row],) for row in checked]).set_axis(checked).reindex(range(len(parts)))
        exact = exact.assign(effect=exact["effect"].fillna(pd.Series(estimates)), exact=exact["effect"].notna())
        return parts_frame(parts).join(exact)

    def estimated_heads(self) -> np.ndarray:
        """Gradient times difference for each of `head_parts`: the first-order estimate of its effect."""
        self.check_distinct()
        key = model_key(self._request, "attribution patching", data=self._targets).digest
        if (found := use_cache.load([key]).get(key)) is None:
            (way,) = np.diff(self._vectors[self._last], axis=0)
            gradients = gradients_at_attention(self._request, self._targets[0], way / (way @ way))
            found = []
            for layer, gradient in enumerate(gradients, 1):
                (change,) = np.diff(self._vectors[Site(layer, "attention")], axis=0)
                found += (gradient * change).reshape(self.info.heads, -1).sum(axis=1).tolist()
            use_cache.save({key: found})
        return np.array(found)

    def _table(self, parts: list[Part]) -> pd.DataFrame:
        return parts_frame(parts).join(self.effects([(part,) for part in parts]))

    def check_distinct(self) -> None:
        if self.identical:
            raise CtxvizError(
                f"The two targets end at the same vector ({why_identical(self.info, *self._targets)}), so there is no "
                "difference to trace. Choose uses whose contexts differ where the model can see them."
            )

    def _compute(self, patches: Sequence[Patch]) -> dict[str, list[float]]:
        space = self._space
        sites = list(dict.fromkeys([self._last, *(space.sites if space else ())]))
        donor = {site: self._vectors[site][1] for site in self.info.sites if site.sublayer in PART_NAMES}
        patched = patched_vectors(self._request, self._targets[0], donor, patches, sites)
        found = {"effect": movement(patched[self._last], *self._vectors[self._last]).tolist()}
        if space:
            ends = space.embed({site: self._vectors[site] for site in space.sites})
            found["sense_effect"] = movement(space.embed(patched), *ends).tolist()
        return found

    def _flops_of_heads(self) -> float:
        """Roughly, and with no tokeniser at hand, so that a cached answer loads no model."""
        info, target = self.info, self._targets[0]
        tokens = 2 + 1.15 * len(token_spans(target.sentence[: target.end if info.left_to_right else None]))
        width, hidden = info.widths[self._last], info.widths[Site(1, "activation")]
        return info.heads * info.depth * (info.depth + 1) * tokens * (4 * width**2 + 2 * width * hidden)


def trace(data: Dataset, request: ExtractionRequest, by: str) -> pd.DataFrame:
    """The exact effect of each head or sub-layer of the second use on the first."""
    targets = targets_of(data)
    if by not in ("head", "sublayer"):
        raise CtxvizError(f"Tracing cannot go by {by!r}. {suggest(str(by), ('head', 'sublayer'))}")
    if len(targets) != 2:
        raise CtxvizError(f"Tracing takes two uses, not {len(targets):,}. Choose them with data.take([first, second]).")
    tracer = PairTracer(request, targets[0], targets[1])
    return tracer.heads() if by == "head" else tracer.sublayers()


def parts_frame(parts: Sequence[Part]) -> pd.DataFrame:
    """layer, sublayer and head, which is missing for a whole sub-layer."""
    frame = pd.DataFrame(parts, columns=list(Part._fields))
    return frame.assign(head=frame["head"].astype("Int64").mask(frame["head"] == 0))


def parts_in(table: pd.DataFrame) -> list[Part]:
    rows = zip(table["layer"], table["sublayer"], table["head"].fillna(0), strict=True)
    return [Part(int(layer), sublayer, int(head)) for layer, sublayer, head in rows]
