"""Chooses a transformer's execution plan: the quickest that agrees with the model's own code on trial sentences."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from ctxviz.models.acceleration.executors import PerCoreExecutor
from ctxviz.models.acceleration.int8 import CALIBRATION_SENTENCES, CHECK_SENTENCES
from ctxviz.models.acceleration.matmul_kernels import INT8, NEXT_FINER, Kernel, best_kernel
from ctxviz.models.base import Precision, Target, TokenizedTarget
from ctxviz.models.forward import ExecutionPlan, ForwardRunner
from ctxviz.models.sites import Site

_log = logging.getLogger(__name__)
_MAX_EXACT_ERROR = 1e-4
_MAX_MAGNIFIED_ERROR = 1e-2
_MIN_FAST_COSINE = 0.999  # of each vector
_MIN_DRAFT_COSINE = 0.995  # of each site, as a mean over the tokens of CHECK_SENTENCES
_BITS = {"fast": 16, "draft": 8}


class PlanSelector:
    """`selector[precision]` is that precision's plan, chosen at first use. Each plan that is rejected is logged."""

    def __init__(
        self,
        name: str,
        runner: ForwardRunner,
        trials: Sequence[TokenizedTarget],
        expected: dict[Site, np.ndarray],
        *,
        tokenize: Callable[[Sequence[Target]], list[TokenizedTarget]],
        can_pack_weights: bool,
    ) -> None:
        self._name, self._runner, self._trials, self._expected = name, runner, trials, expected
        self._tokenize, self._can_pack_weights = tokenize, can_pack_weights
        self.notices: dict[Precision, str] = {}  # for each precision that runs as a finer one
        self._chosen: dict[Precision, ExecutionPlan] = {}
        self._choosing = threading.RLock()

    def __getitem__(self, precision: Precision) -> ExecutionPlan:
        if precision not in self._chosen:
            with self._choosing:
                if precision not in self._chosen:
                    self._choose(precision)
        return self._chosen[precision]

    def _choose(self, precision: Precision) -> None:
        candidates = self._candidates(precision)
        chosen = next((plan for plan in candidates if self._agrees(plan, precision)), None)
        if chosen is None and (finer := NEXT_FINER.get(precision)):
            chosen = self[finer]
            runs_as = NEXT_FINER[finer] if finer in self.notices else finer
            problem = "is not accurate enough in {} bits" if candidates else "gains nothing from {} bits here"
            self.notices[precision] = (
                f"{self._name} {problem.format(_BITS[precision])}, so precision {precision} runs as {runs_as} does."
            )
        self._chosen[precision] = chosen = chosen or ExecutionPlan()
        _log.info("%s at precision %s runs with %s.", self._name, precision, chosen)
        self._runner.linears.keep_only({plan.kernel for plan in self._chosen.values()})

    def _candidates(self, precision: Precision) -> list[ExecutionPlan]:
        """The quickest first. All keep the layout of `exact`, since they may be running at once."""
        if not self._runner.has_architecture:
            return []  # padding leaks into the vectors of some models, and two sentences cannot rule that out
        if self._runner.device.type != "cpu":
            if precision == "exact":
                return [ExecutionPlan("padded")]
            return [self["exact"]._replace(autocast=torch.float16)] if precision == "fast" else []
        kernel = best_kernel(precision) if self._can_pack_weights else Kernel()
        if precision != "exact":
            has_its_bits = kernel.packed and 8 * kernel.packed.itemsize == _BITS[precision]
            return [self["exact"]._replace(kernel=kernel)] if has_its_bits else []
        kernels = dict.fromkeys([kernel, Kernel()])
        return [ExecutionPlan(layout, kernel) for kernel in kernels for layout in self._runner.layouts]

    def _agrees(self, plan: ExecutionPlan, precision: Precision) -> bool:
        try:
            agrees = self._draft_is_close(plan) if precision == "draft" else self._is_close(plan, precision)
        except Exception as error:  # a private operator or a model's own `forward` may raise anything
            _log.warning("%s falls back to a slower path: %s raised %r.", self._name, plan, error)
            return False
        if not agrees:
            _log.warning("%s falls back to a slower path: %s gives other vectors than its own code.", self._name, plan)
        return agrees

    def _is_close(self, plan: ExecutionPlan, precision: Precision) -> bool:
        found = self._runner.read(self._trials, list(self._expected), plan)
        pairs = [(found[site], expected) for site, expected in self._expected.items()]
        if precision == "exact":
            errors = np.array([_relative_error(a, b) for a, b in pairs])
            return bool(errors.max() <= _MAX_EXACT_ERROR or (errors <= self._allowed_errors).all())
        return all(_cosines(a, b).min() >= _MIN_FAST_COSINE for a, b in pairs)

    @cached_property
    def _allowed_errors(self) -> np.ndarray:
        """For each site. Some models magnify float32's rounding, as Pythia's huge attention scores do.

        Their own code then gives other vectors when its input changes in the last bit, and a plan may stray likewise.
        """
        table, seeded = self._runner.network.get_input_embeddings(), torch.Generator().manual_seed(0)

        def nudge(module: nn.Module, args: tuple, vectors: Tensor) -> Tensor:
            return vectors * (1 + 2**-23 * torch.randn(vectors.shape, generator=seeded).sign()).to(vectors)

        with table.register_forward_hook(nudge):
            runs = [self._runner.read(self._trials, list(self._expected), ExecutionPlan()) for _ in range(3)]
        noise = [max(_relative_error(run[site], own) for run in runs) for site, own in self._expected.items()]
        return np.clip(10 * np.array(noise), _MAX_EXACT_ERROR, _MAX_MAGNIFIED_ERROR)

    def _draft_is_close(self, plan: ExecutionPlan) -> bool:
        """Calibrates the plan on some sentences, and checks it on others."""
        runner, sites, unrounded = self._runner, list(self._expected), plan._replace(kernel=Kernel())
        calibration, checked = (
            self._tokenize([Target(sentence, 0, len(sentence)) for sentence in sentences])
            for sentences in (CALIBRATION_SENTENCES, CHECK_SENTENCES)
        )

        def prepare() -> None:
            runner.linears.calibrate(lambda: runner.read(calibration, None, unrounded))
            runner.linears.prepare(INT8)

        # On one thread with torch's own kernel, so that every process rounds the weights alike.
        PerCoreExecutor(1).run(prepare)
        tokens = [item._replace(positions=(at,)) for item in checked for at in item.positions]
        found, expected = (runner.read(tokens, sites, each) for each in (plan, self["exact"]))
        return all(_cosines(found[site], expected[site]).mean() >= _MIN_DRAFT_COSINE for site in sites)


def _relative_error(found: np.ndarray, expected: np.ndarray) -> float:
    return float(np.abs(found - expected).max() / max(1, np.abs(expected).max()))


def _cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row. Two equal rows have 1, even if they are zero."""
    cosines = torch.cosine_similarity(torch.tensor(first), torch.tensor(second), eps=1e-20).numpy()
    return np.where((first == second).all(axis=1), 1, cosines)
