"""Matrix products through oneDNN with pre-packed weights, where that beats torch's default.

The operators are private to torch, so nothing is assumed: they are tried once, and used only if they
exist, agree and are faster.
"""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

import torch
from torch import Tensor, nn

from ctxviz.models.base import Precision

Product = Callable[[Tensor], Tensor]
_PLAIN = ("none", "")
_FUSABLE = {
    "GELUActivation": ("gelu", "none"),
    "GELUTanh": ("gelu", "tanh"),
    "NewGELUActivation": ("gelu", "tanh"),
    "ReLU": ("relu", ""),
    "SiLU": ("swish", ""),
    "SiLUActivation": ("swish", ""),
}
_USUAL_ROWS = 512
_WORTH_IT = 0.9  # of the time it replaces


def _packed(weight: Tensor, bias: Tensor | None, dtype: torch.dtype, then: tuple[str, str] = _PLAIN) -> Product:
    weight = torch.ops.mkldnn._reorder_linear_weight(weight.detach().to(dtype).contiguous(), _USUAL_ROWS)
    bias = None if bias is None else bias.detach().to(dtype)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda inputs: product(inputs, weight, bias, then[0], [], then[1])


@cache
def best_dtype(precision: Precision) -> torch.dtype | None:
    """What to pack weights in on this CPU; None to leave the products to torch."""
    seeded = torch.Generator().manual_seed(0)
    inputs, weight = (torch.randn(rows, 768, generator=seeded) / 5 for rows in (256, 768))
    stock = partial(nn.functional.linear, weight=weight)
    dtype, tolerance = (torch.float32, 1e-4) if precision == "exact" else (torch.bfloat16, 0.1)
    otherwise = None if precision == "exact" else best_dtype("exact")
    try:
        rival = stock if otherwise is None else _packed(weight, None, otherwise)
        product = _packed(weight, None, dtype)
        if not torch.allclose(product(inputs.to(dtype)).float(), stock(inputs), atol=tolerance):
            return otherwise
    except (AttributeError, RuntimeError, TypeError):
        return otherwise
    # The best of several, taken in turn, so that a busy machine does not decide.
    contenders = (lambda: product(inputs.to(dtype)).float(), lambda: rival(inputs))
    ours, theirs = map(min, zip(*([_seconds(run) for run in contenders] for _ in range(7)), strict=True))
    return dtype if ours < _WORTH_IT * theirs else otherwise


def _seconds(run: Callable[[], object]) -> float:
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def keep_freed_memory() -> None:
    """Have the allocator reuse a batch's buffers, in place of new pages that must each be faulted in.

    glibc hands large blocks straight back to the system until it has seen a larger one freed; 32 MB is
    the most that it learns from.
    """
    torch.empty(31 << 20, dtype=torch.uint8)


class Linears:
    """Takes over the `forward` of linear modules, leaving them in place for hooks and for torch's own path."""

    def __init__(self, modules: Iterable[nn.Module], fused: Mapping[nn.Module, nn.Module] | None = None) -> None:
        """`fused` gives, for a linear module, the non-linearity that follows it and nothing else."""
        self.dtype: torch.dtype | None = None
        self.only_rows: Tensor | None = None  # once no other token's row can matter any more
        self._products: dict[torch.dtype, dict[nn.Module, Product]] = {}
        self._modules = [m for m in modules if type(m) is nn.Linear or type(m).__name__ == "Conv1D"]
        self._then: dict[nn.Module, tuple[str, str]] = {}
        self._converted: tuple[Tensor, Tensor] | None = None
        for module in self._modules:
            module.forward = partial(self._multiply, module, module.forward)
            activation = (fused or {}).get(module)
            if activation is not None and type(activation).__name__ in _FUSABLE:
                self._then[module] = _FUSABLE[type(activation).__name__]
                activation.forward = partial(self._activate, activation.forward)

    def use(self, dtype: torch.dtype | None) -> None:
        if dtype is not None and dtype not in self._products:
            self._products[dtype] = {module: self._pack(module, dtype) for module in self._modules}
        self.dtype, self.only_rows, self._converted = dtype, None, None

    def keep_only(self, dtypes: set[torch.dtype | None]) -> None:
        self._products = {dtype: packed for dtype, packed in self._products.items() if dtype in dtypes}

    def memory(self) -> int:
        weights = sum(module.get_parameter("weight").numel() for module in self._modules)
        return weights * sum(dtype.itemsize for dtype in list(self._products))

    def _pack(self, module: nn.Module, dtype: torch.dtype) -> Product:
        weight = module.get_parameter("weight")
        oriented = weight if isinstance(module, nn.Linear) else weight.T
        return _packed(oriented, module._parameters.get("bias"), dtype, self._then.get(module, _PLAIN))

    def _activate(self, stock: Product, inputs: Tensor) -> Tensor:
        return stock(inputs) if self.dtype is None else inputs

    def _multiply(self, module: nn.Module, stock: Product, inputs: Tensor) -> Tensor:
        if self.only_rows is None:
            return self._product(module, stock, inputs)
        flat = inputs.flatten(0, -2)
        few = self._product(module, stock, flat[self.only_rows])
        spread = few.new_zeros(len(flat), few.shape[1]).index_copy_(0, self.only_rows, few)
        return spread.unflatten(0, inputs.shape[:-1])

    def _product(self, module: nn.Module, stock: Product, inputs: Tensor) -> Tensor:
        if self.dtype is None:
            return stock(inputs)
        # Query, key and value read the same tensor.
        if self._converted is None or self._converted[0] is not inputs:
            self._converted = inputs, inputs.to(self.dtype).contiguous()
        outputs = self._products[self.dtype][module](self._converted[1])
        # An activation goes straight into the next product; all else stays in 32 bits.
        return outputs if module in self._then else outputs.float()
