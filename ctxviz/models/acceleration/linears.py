"""Routes a network's linear modules through a chosen matrix-product kernel."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn

from ctxviz.models.acceleration.int8 import Quantiser
from ctxviz.models.acceleration.matmul_kernels import (
    ACTIVATIONS,
    IDENTITY,
    INT8,
    Activation,
    Kernel,
    Matmul,
    make_matmul,
)


class _KernelState(threading.local):
    """The kernel and rows of the forward pass that this thread is running."""

    kernel: Kernel | None = None
    only_rows: Tensor | None = None
    converted: tuple[Tensor, Quantiser | None, Tensor] | None = None
    recorded: dict[nn.Module, list[Tensor]] | None = None  # each module's inputs, during calibration


class PatchedLinears:
    """Replaces the `forward` of linear modules. The modules stay in place, so hooks on them still fire."""

    def __init__(self, modules: Iterable[nn.Module], fused: Mapping[nn.Module, nn.Module] | None = None) -> None:
        """`fused` gives, for a linear module, the non-linearity that follows it and nothing else."""
        self._state = _KernelState()
        self._matmuls: dict[Kernel, dict[nn.Module, Matmul]] = {}
        self._modules = [m for m in modules if type(m) is nn.Linear or type(m).__name__ == "Conv1D"]
        self._fused_activations: dict[nn.Module, Activation] = {}
        self._quantisers: dict[nn.Module, Quantiser] = {}
        for module in self._modules:
            module.forward = partial(self._multiply, module, module.forward)
            following = (fused or {}).get(module)
            if following is not None and (activation := ACTIVATIONS.get(type(following).__name__)):
                self._fused_activations[module] = activation
                following.forward = partial(self._activate, following.forward)

    def calibrate(self, run_network: Callable[[], object]) -> None:
        """Fits the 8-bit kernel's quantisers to the inputs that the modules get while the network runs."""
        recorded: dict[nn.Module, list[Tensor]] = {module: [] for module in self._modules}
        self._state.recorded = recorded
        try:
            run_network()
        finally:
            self._state.recorded = None
        readers: dict[int, list[nn.Module]] = {}  # of one tensor
        for module, inputs in recorded.items():
            readers.setdefault(id(inputs[0]), []).append(module)
        for modules in readers.values():
            examples = torch.cat([inputs.flatten(0, -2) for inputs in recorded[modules[0]]])
            self._quantisers |= dict.fromkeys(modules, Quantiser(examples, list(map(_weight, modules))))

    def prepare(self, kernel: Kernel) -> None:
        if kernel not in self._matmuls:
            self._matmuls[kernel] = {module: self._matmul_of(module, kernel) for module in self._modules}

    @contextmanager
    def using(self, kernel: Kernel | None) -> Iterator[None]:
        """Sets the kernel for this thread. With None the modules run their own `forward`."""
        if kernel is not None:
            self.prepare(kernel)
        self._state.kernel = kernel
        try:
            yield
        finally:
            self._state.kernel = self._state.only_rows = self._state.converted = None

    def narrow(self, rows: Tensor) -> None:
        """Computes only these tokens' rows for the rest of this pass. Valid after the last attention that is read."""
        self._state.only_rows = rows.unique()

    def keep_only(self, kernels: set[Kernel | None]) -> None:
        self._matmuls = {kernel: matmuls for kernel, matmuls in self._matmuls.items() if kernel in kernels}

    def memory(self) -> int:
        weights = sum(module.get_parameter("weight").numel() for module in self._modules)
        return weights * sum(kernel.packed.itemsize for kernel in list(self._matmuls) if kernel.packed)

    def _matmul_of(self, module: nn.Module, kernel: Kernel) -> Matmul:
        bias, then = module._parameters.get("bias"), self._fused_activations.get(module, IDENTITY)
        return make_matmul(kernel, _weight(module), bias, then, self._quantisers.get(module))

    def _activate(self, own: Matmul, inputs: Tensor) -> Tensor:
        return own(inputs) if self._state.kernel is None else inputs

    def _multiply(self, module: nn.Module, own: Matmul, inputs: Tensor) -> Tensor:
        kernel, rows = self._state.kernel, self._state.only_rows
        if self._state.recorded is not None:
            self._state.recorded[module].append(inputs)
        if kernel is None:
            return own(inputs)
        if rows is None:
            return self._apply_kernel(module, kernel, inputs)
        flat = inputs.flatten(0, -2)
        few = self._apply_kernel(module, kernel, flat[rows])
        spread = few.new_zeros(len(flat), few.shape[1]).index_copy_(0, rows, few)
        return spread.unflatten(0, inputs.shape[:-1])

    def _apply_kernel(self, module: nn.Module, kernel: Kernel, inputs: Tensor) -> Tensor:
        multiply, now = self._matmuls[kernel][module], self._state
        if kernel.packed is None:
            return multiply(inputs)
        quantiser = self._quantisers[module] if kernel == INT8 else None
        # Query, key and value read the same tensor.
        if now.converted is None or now.converted[0] is not inputs or now.converted[1] is not quantiser:
            converted = quantiser(inputs) if quantiser else inputs.to(kernel.packed).contiguous()
            now.converted = inputs, quantiser, converted
        outputs = multiply(now.converted[2])
        # An activation goes straight into the next product; all else stays in 32 bits.
        return outputs if module in self._fused_activations else outputs.float()


def _weight(module: nn.Module) -> Tensor:
    """Of shape (outputs, inputs). GPT-2's Conv1D stores it the other way round."""
    weight = module.get_parameter("weight")
    return weight if isinstance(module, nn.Linear) else weight.T
