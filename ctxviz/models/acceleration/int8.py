"""Linear layers in 8-bit integers, through oneDNN.

Each token has its own scale and offset and each weight row its own scale, so no token affects another. The few input
channels that are far larger than the rest are scaled down, and their weights up (SmoothQuant, Xiao et al. 2023).
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

# Model-written. Varied in style, since they show how large each channel can get.
CALIBRATION_SENTENCES = (
    "The committee met again on Tuesday, but nobody could agree about who should pay for the new roof.",
    "“Where did you leave the keys?” she asked, and he said that he didn't remember.",
    "In 1987 the company (then based in Lyon) sold 42,000 units, or 3.5% of the European market.",
    "Cells take up glucose through proteins in their membranes; insulin speeds this up.",
    "Rain fell all night.",
    "we walked along the old canal until it got dark , then caught a bus back to town .",
    "Although the second album was praised by critics, it never reached the charts and the band split up.",
    "Der Zug kam spät an, mais personne ne s'est plaint: todos estaban cansados.",
)
# Other sentences, on which the calibrated layers are compared with the exact ones.
CHECK_SENTENCES = (
    "The river rose overnight and carried away two of the wooden piers below the mill.",
    "He plays the bass in a small band, though he has never learned to read music.",
    "Prices fell by a third between 2008 and 2011, according to the central bank.",
    "If the seal on the jar is broken, do not eat what is inside.",
    "the species is found in dry forests , where it feeds mainly on seeds and insects .",
    "Why would anyone leave a light on in an empty house for a whole winter?",
)
_BLOCK_VALUES = 1 << 17  # half a megabyte, which stays in the core's cache from one step to the next
_ROW_TRAILER = 8  # bytes that torch's row-wise quantiser appends to each row: its scale and offset, as float32
_USUAL_ROWS = 1024
_TINY = 1e-12
_UNSCALED = (1.0, 0)  # a scale and a zero point
_POINTWISE = ([1, 1], [0, 0], [1, 1], 1)  # stride, padding, dilation and groups


class Quantiser:
    """Turns float32 inputs into rows of bytes, for the linear layers that read those inputs."""

    def __init__(self, examples: Tensor, weights: Sequence[Tensor]) -> None:
        """`examples` are inputs of shape (tokens, channels); `weights` are the layers', as (outputs, channels)."""
        self.mean = examples.mean(0)
        spread = (examples - self.mean).abs().amax(0)
        norms = torch.stack([weight.square().sum(0) for weight in weights]).sum(0).sqrt()
        # A channel that was quiet in a few sentences may not be in others, so none counts as less than typical.
        spread, norms = spread.clamp(min=spread.median() + _TINY), norms.clamp(min=norms.median() / 100 + _TINY)
        self.smoothing = (spread / norms).sqrt()  # inputs are divided by it, and weights multiplied
        self._gain, self._shift = 1 / self.smoothing, -self.mean / self.smoothing

    def __call__(self, inputs: Tensor) -> Tensor:
        """From (..., channels) to (..., channels + trailer)."""
        blocks = inputs.flatten(0, -2).split(_rows_in_block(inputs))
        smoothed = (torch.addcmul(self._shift, block, self._gain).contiguous() for block in blocks)
        quantised = [torch.ops.quantized.embedding_bag_byte_prepack(block) for block in smoothed]
        return torch.cat(quantised).unflatten(0, inputs.shape[:-1])


def int8_matmul(
    weight: Tensor, bias: Tensor | None, quantiser: Quantiser, activate: Callable[[Tensor], Tensor]
) -> Callable[[Tensor], Tensor]:
    """From `quantiser(inputs)` to about `activate(inputs @ weight.T + bias)`, in float32. `activate` works in place.

    It runs as a 1 × 1 convolution over the tokens, since on AVX2 oneDNN's matrix product packs its weights anew
    at every call.
    """
    added = weight @ quantiser.mean + (0 if bias is None else bias)
    integers, row_scales = _quantised_rows(weight * quantiser.smoothing)
    row_sums = integers.sum(1) * row_scales
    # With zero weights for the trailer, quantised inputs go into the product without being copied.
    filters = nn.functional.pad(integers.to(torch.int8), (0, _ROW_TRAILER)).contiguous()[..., None, None]
    usual_shape = [1, filters.shape[1], _USUAL_ROWS, 1]
    packed = torch.ops.onednn.qconv_prepack(filters, row_scales, *_UNSCALED, *_POINTWISE, usual_shape)
    arguments = (*_UNSCALED, packed, row_scales, torch.zeros(len(weight), dtype=torch.long), None, *_POINTWISE)
    convolve = torch.ops.onednn.qconv_pointwise.default

    def multiply(quantised: Tensor) -> Tensor:
        rows = quantised.flatten(0, -2)
        image = rows.view(1, len(rows), 1, -1).permute(0, 3, 1, 2)
        outputs = convolve(image, *arguments, *_UNSCALED, torch.float32, "none", [], "")[0, :, :, 0].T
        trailers = rows[:, -_ROW_TRAILER:].flatten().clone().view(torch.float32).view(-1, 2)
        by_block = (each.split(_rows_in_block(outputs)) for each in (outputs, trailers[:, :1], trailers[:, 1:]))
        for block, scales, offsets in zip(*by_block, strict=True):
            activate(torch.addcmul(added, block, scales, out=block).addcmul_(offsets, row_sums))
        return outputs.unflatten(0, quantised.shape[:-1])

    return multiply


def _rows_in_block(tensor: Tensor) -> int:
    return max(1, _BLOCK_VALUES // tensor.shape[-1])


def _quantised_rows(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers from -127 to 127, and each row's scale.

    A CPU without VNNI adds each two neighbouring products in 16 bits, and saturates. Inputs reach 255, so two
    neighbouring weights may sum to 128 at most. That costs about half a bit, where 7-bit weights would cost a whole.
    """
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    scales = torch.maximum(pairs.abs().amax(1), weight.abs().amax(1)).clamp(min=_TINY) / 127
    return (weight / scales[:, None]).round_(), scales
