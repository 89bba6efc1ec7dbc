"""Matrix products through oneDNN with pre-packed weights, where that beats torch's default.

The operators are private to torch, so nothing is assumed: they are tried once, and used only if they
exist, agree and are faster.
"""

import logging
import os
import time
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ctxviz.models.acceleration.executors import PerCoreExecutor
from ctxviz.models.acceleration.int8 import Quantiser, int8_matmul
from ctxviz.models.base import Precision

_log = logging.getLogger(__name__)

Matmul = Callable[[Tensor], Tensor]
_USUAL_ROWS = 1024
_MAX_TIME_RATIO = 0.9  # of the time it replaces, since packing takes a second copy of the weights
# A thread's own time is blind to what else the machine is doing, but on Windows it ticks too slowly.
_clock = time.perf_counter if os.name == "nt" else time.thread_time


class Activation(NamedTuple):
    """A non-linearity: its name and variant in oneDNN, and the same as an in-place torch function."""

    in_onednn: str
    variant: str
    in_place: Matmul


IDENTITY = Activation("none", "", lambda x: x)
GELU = Activation("gelu", "none", torch.ops.aten.gelu_)
_GELU_TANH = Activation("gelu", "tanh", partial(torch.ops.aten.gelu_, approximate="tanh"))
_SILU = Activation("swish", "", torch.ops.aten.silu_)
# By the name of the module's class.
ACTIVATIONS = {
    "GELUActivation": GELU,
    "GELUTanh": _GELU_TANH,
    "NewGELUActivation": _GELU_TANH,
    "ReLU": Activation("relu", "", torch.relu_),
    "SiLU": _SILU,
    "SiLUActivation": _SILU,
}


class Kernel(NamedTuple):
    """A way to compute a linear layer: torch's default, or oneDNN with weights packed in some precision."""

    packed: torch.dtype | None = None  # None leaves the weights and the product to torch
    fuses: bool = False  # whether oneDNN applies the activation as well


INT8 = Kernel(torch.int8)
_PACKED_KERNELS: dict[Precision, list[Kernel]] = {
    "exact": [Kernel(torch.float32), Kernel(torch.float32, fuses=True)],
    "fast": [Kernel(torch.bfloat16), Kernel(torch.bfloat16, fuses=True)],
    "draft": [INT8],
}
# What each precision runs as, where its own kernels gain nothing.
NEXT_FINER: dict[Precision, Precision] = {"fast": "exact", "draft": "fast"}


def make_matmul(
    kernel: Kernel, weight: Tensor, bias: Tensor | None, then: Activation = IDENTITY, quantiser: Quantiser | None = None
) -> Matmul:
    """`then(inputs @ weight.T + bias)`, for inputs of the kernel's type. Those of INT8 come from its `quantiser`."""
    if kernel == INT8:
        assert quantiser
        return int8_matmul(weight, bias, quantiser, then.in_place)
    if kernel.packed is None:
        if bias is None:
            return lambda inputs: then.in_place(nn.functional.linear(inputs, weight))
        # Given the bias, torch would first write it into every row of the result and then read it back.
        return lambda inputs: then.in_place(nn.functional.linear(inputs, weight).add_(bias))
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().to(kernel.packed).contiguous(), _USUAL_ROWS)
    added = None if bias is None else bias.detach().to(kernel.packed)
    inside, after = (then, IDENTITY) if kernel.fuses else (IDENTITY, then)
    multiply = torch.ops.mkldnn._linear_pointwise.default
    return lambda inputs: after.in_place(multiply(inputs, packed, added, inside.in_onednn, [], inside.variant))


@cache
def best_kernel(precision: Precision) -> Kernel:
    """The quickest kernel on this CPU. Where fewer bits gain nothing, it is that of the next finer precision."""
    otherwise = Kernel() if precision == "exact" else best_kernel(NEXT_FINER[precision])
    seconds = PerCoreExecutor(1).run(partial(_time_kernels, [otherwise, *_PACKED_KERNELS[precision]]))
    quickest = min(seconds, key=seconds.__getitem__)
    return quickest if seconds[quickest] < _MAX_TIME_RATIO * seconds[otherwise] else otherwise


def _time_kernels(kernels: list[Kernel]) -> dict[Kernel, float]:
    """The best of several times, taken in turn, of each kernel that works and agrees with torch."""
    seeded = torch.Generator().manual_seed(0)
    inputs, weight = (torch.randn(rows, 768, generator=seeded) / 5 for rows in (256, 768))
    expected = make_matmul(Kernel(), weight, None, GELU)(inputs)
    quantiser, runs = Quantiser(inputs, [weight]), {}
    for kernel in kernels:
        dtype = kernel.packed or torch.float32
        try:
            convert = quantiser if kernel == INT8 else partial(Tensor.to, dtype=dtype)
            run = partial(_converted_product, make_matmul(kernel, weight, None, GELU, quantiser), convert, inputs)
            if torch.allclose(run().float(), expected, atol=1e-4 if dtype == torch.float32 else 0.1):
                runs[kernel] = run
            else:
                _log.warning("oneDNN's %s product disagrees with torch's, and is not used.", dtype)
        except (AttributeError, RuntimeError, TypeError) as error:
            _log.info("oneDNN's %s product is not available here: %s", dtype, error)
    seconds = dict.fromkeys(kernels, float("inf"))
    for _ in range(5 if len(runs) > 1 else 0):
        for kernel, run in runs.items():
            began = _clock()
            run()
            seconds[kernel] = min(seconds[kernel], _clock() - began)
    return seconds


def _converted_product(multiply: Matmul, convert: Matmul, inputs: Tensor) -> Tensor:
    return multiply(convert(inputs))


def keep_freed_memory() -> None:
    """Have the allocator reuse a batch's buffers, in place of new pages that must each be faulted in.

    glibc hands large blocks straight back to the system until it has seen a larger one freed; 32 MB is
    the most that it learns from.
    """
    torch.empty(31 << 20, dtype=torch.uint8)
