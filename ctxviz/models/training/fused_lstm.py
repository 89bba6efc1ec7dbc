"""A projected LSTM layer for training on a CPU, where torch has no fused kernel for one.

Only the recurrent products are made step by step. The input's product and all the weights' gradients
are one large product each, and the gate arithmetic is one compiled loop a step.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from ctxviz.models.training.cell_kernels import backward_step, forward_step


def fused_lstm(layer: nn.LSTM, inputs: Tensor) -> Tensor:
    """What `layer` gives for (steps, sentences, width) from a zero state, with products in the inputs' type."""
    weights = (weight.to(inputs.dtype) for weight in (layer.weight_ih_l0, layer.weight_hh_l0, layer.weight_hr_l0))
    return _FusedLstm.apply(inputs.contiguous(), *weights, layer.bias_ih_l0 + layer.bias_hh_l0)  # type: ignore


def _array(tensor: Tensor) -> np.ndarray:
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).detach().numpy()


class _FusedLstm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, from_input: Tensor, from_state: Tensor, project: Tensor, bias: Tensor) -> Any:
        (steps, rows, _), (width, size) = inputs.shape, project.shape
        gates = inputs @ from_input.T
        states, unprojected = inputs.new_empty(steps, rows, width), inputs.new_empty(steps, rows, size)
        cells = np.empty((steps + 1, rows, size), np.float32)
        cells[0] = 0
        recurrent = inputs.new_zeros(rows, 4 * size)
        to_gates, to_state = from_state.T.contiguous(), project.T.contiguous()
        gate_values, fixed, outputs = _array(gates), (_array(recurrent), _array(bias)), _array(unprojected)
        for step, (state, output) in enumerate(zip(states, unprojected, strict=True)):
            forward_step(gate_values[step], *fixed, cells[step], cells[step + 1], outputs[step])
            torch.mm(output, to_state, out=state)
            if step + 1 < steps:
                torch.mm(state, to_gates, out=recurrent)
        ctx.save_for_backward(inputs, from_input, from_state, project, states, unprojected, gates)
        ctx.cells = cells
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor, ...]:
        inputs, from_input, from_state, project, states, unprojected, gates = ctx.saved_tensors
        cells = ctx.cells
        del ctx.cells  # the gates are overwritten by their gradients, so a second pass must fail
        d_states = d_outputs[0].clone(memory_format=torch.contiguous_format)
        d_output = torch.empty_like(unprojected[0])
        d_bias = np.zeros(gates.shape[2], np.float32)
        gate_values, carried = _array(gates), (_array(d_output), np.zeros_like(cells[0]), d_bias)
        for step in reversed(range(len(gates))):
            torch.mm(d_states[step], project, out=d_output)
            backward_step(gate_values[step], cells[step], cells[step + 1], *carried)
            if step:
                d_states[step - 1].addmm_(gates[step], from_state)
        return (
            gates @ from_input,
            _summed_products(gates, inputs),
            _summed_products(gates[1:], states[:-1]),
            _summed_products(d_states, unprojected),
            torch.from_numpy(d_bias),
        )


def _summed_products(left: Tensor, right: Tensor) -> Tensor:
    return left.flatten(0, 1).T @ right.flatten(0, 1)
