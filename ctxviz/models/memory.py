"""How much memory loaded models may take, and how much one will."""

import math
from pathlib import Path

import psutil
from safetensors import SafetensorError, safe_open

from ctxviz.models.locate import ModelLocation, elmo_files, weight_files
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.limits import GB, limit_in_bytes

SETTING = "CTXVIZ_MODELS_GB"
_CARD_SHARE = 0.8  # the rest is for a batch's activations


def budget() -> int:
    return limit_in_bytes(SETTING, default=psutil.virtual_memory().total // 2)


def check_fits(name: str, size: int) -> None:
    if size > budget():
        raise CtxvizError(
            f"{name} needs about {_gigabytes(size)} of memory, and models may take {_gigabytes(budget())} here. "
            f"Choose a smaller model, or raise {SETTING} if this machine has the room."
        )


def device_budget(device: str) -> int:
    """The bytes that models may take on a device: its own memory on a CUDA card, else the machine's."""
    if device == "cpu":
        return budget()
    import torch

    if has_own_memory(device):
        # What other programs hold is not ours to use, but what torch has reserved here is.
        return int(_CARD_SHARE * (torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)))
    if device.startswith("mps"):
        return min(budget(), int(_CARD_SHARE * torch.mps.recommended_max_memory()))
    return budget()


def has_own_memory(device: str) -> bool:
    return device.startswith("cuda")


def check_fits_device(name: str, size: int, device: str) -> None:
    if size > (room := device_budget(device)):
        raise CtxvizError(
            f"{name} needs about {_gigabytes(size)} of memory, and the device {device} has room for "
            f"{_gigabytes(room)}. Choose the device cpu, or a smaller model."
        )


def _gigabytes(size: int) -> str:
    return f"{size / GB:,.0f} GB" if size >= 10 * GB else f"{size / GB:.2g} GB"


def size_when_loaded(location: ModelLocation) -> int:
    """In 32 bits, judged from the files. Static vectors stay on disk."""
    if location.kind == "static":
        return 0
    files = weight_files(location.path) if location.kind == "transformer" else elmo_files(location.path) or ()
    size = 0
    for path in files:
        try:
            with safe_open(path, "np") as file:
                names = file.keys()
                size += 4 * sum(math.prod(file.get_slice(name).get_shape()) for name in names)
        except (SafetensorError, OSError):
            size += round(path.stat().st_size * (_widening(path) if path.suffix == ".bin" else 1))
    return size


def _widening(pickled: Path) -> float:
    """How many times larger a pickle's tensors are in 32 bits. Those that are tied are stored, and loaded, once."""
    import torch

    try:
        stored = torch.load(pickled, map_location="meta", weights_only=True).values()
        tensors = [tensor for tensor in stored if isinstance(tensor, torch.Tensor) and tensor.is_floating_point()]
        return 4 * sum(tensor.numel() for tensor in tensors) / sum(tensor.nbytes for tensor in tensors)
    except Exception:  # loading will say what is wrong with the file
        return 1
