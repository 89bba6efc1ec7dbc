"""One LSTM step's gate arithmetic, forward and backward, each fused into one vectorised loop.

Gates are in torch's order: input, forget, candidate, output. An array of int16 holds bfloat16 values,
which numpy has no type for. Sums and cells are always float32.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import overload

_ONE, _HALF = np.float32(1), np.float32(0.5)
_compiled = njit(fastmath=True, error_model="numpy", nogil=True)


def _load(value: Any) -> Any:
    """A stored value as float32."""


def _store(row: np.ndarray, place: int, value: Any) -> None:
    """Round a float32 into a row of either type."""


@overload(_load, strict=False)
def _load_for(value: Any) -> Callable[..., Any]:
    if value == types.int16:
        return lambda value: np.int32(np.int32(value) << 16).view(np.float32)
    return lambda value: value


@overload(_store, strict=False)
def _store_for(row: Any, place: Any, value: Any) -> Callable[..., None]:
    def rounded(row: Any, place: Any, value: Any) -> None:
        row[place] = np.int32(np.float32(value).view(np.int32) + 0x8000) >> 16

    def whole(row: Any, place: Any, value: Any) -> None:
        row[place] = value

    return rounded if row.dtype == types.int16 else whole


@_compiled
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction to nine terms: within 1e-5, and unlike the C library's it vectorises."""
    f = np.float32
    x = min(max(x, f(-6.29)), f(6.29))
    s = x * x
    above = (((s + f(990)) * s + f(135135)) * s + f(4729725)) * s + f(34459425)
    below = (((f(45) * s + f(13860)) * s + f(945945)) * s + f(16216200)) * s + f(34459425)
    return x * above / below


@_compiled
def forward_step(
    gates: np.ndarray, recurrent: np.ndarray, bias: np.ndarray, before: np.ndarray, cell: np.ndarray, out: np.ndarray
) -> None:
    """`gates` comes as the input's product, and leaves activated. Fills `cell` and the unprojected `out`."""
    rows, size = cell.shape
    active = np.empty(4 * size, np.float32)
    admit, forget, candidate, emit = active[:size], active[size:], active[2 * size :], active[3 * size :]
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one loop serves all four gates.
    scale, shift = np.full(4 * size, _HALF), np.full(4 * size, _HALF)
    scale[2 * size : 3 * size], shift[2 * size : 3 * size] = 1, 0
    for row in range(rows):
        own, state, old, new, output = gates[row], recurrent[row], before[row], cell[row], out[row]
        for k in range(4 * size):
            active[k] = shift[k] + scale[k] * _tanh(scale[k] * (_load(own[k]) + _load(state[k]) + bias[k]))
            _store(own, k, active[k])
        for k in range(size):
            new[k] = forget[k] * old[k] + admit[k] * candidate[k]
        for k in range(size):
            _store(output, k, emit[k] * _tanh(new[k]))


@_compiled
def backward_step(
    gates: np.ndarray, before: np.ndarray, cell: np.ndarray, d_out: np.ndarray, d_cell: np.ndarray, d_bias: np.ndarray
) -> None:
    """Replaces the activated `gates` by their gradients, takes `d_cell` a step back, and adds to `d_bias`."""
    rows, size = cell.shape
    active, d_active = np.empty(4 * size, np.float32), np.empty(4 * size, np.float32)
    admit, forget, candidate, emit = active[:size], active[size:], active[2 * size :], active[3 * size :]
    d_admit, d_forget = d_active[:size], d_active[size:]
    d_candidate, d_emit = d_active[2 * size :], d_active[3 * size :]
    for row in range(rows):
        own, old, new, d_output, d_new = gates[row], before[row], cell[row], d_out[row], d_cell[row]
        # Short loops over few arrays, or the compiler gives up on proving that they do not overlap.
        for k in range(4 * size):
            active[k] = _load(own[k])
        for k in range(size):
            squashed, d_emitted = _tanh(new[k]), _load(d_output[k]) * emit[k]
            d_new[k] += d_emitted * (_ONE - squashed * squashed)
            d_emit[k] = d_emitted * squashed * (_ONE - emit[k])
        for k in range(size):
            d_admit[k] = d_new[k] * candidate[k] * admit[k] * (_ONE - admit[k])
        for k in range(size):
            d_candidate[k] = d_new[k] * admit[k] * (_ONE - candidate[k] * candidate[k])
        for k in range(size):
            d_new[k] *= forget[k]
            d_forget[k] = d_new[k] * old[k] * (_ONE - forget[k])
        for k in range(4 * size):
            d_bias[k] += d_active[k]
            _store(own, k, d_active[k])
