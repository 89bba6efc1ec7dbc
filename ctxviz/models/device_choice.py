"""Which device works, tried once for the whole process. Naming the CPU does not import torch."""

import logging
import threading
from functools import cache
from importlib import import_module
from types import ModuleType

_log = logging.getLogger(__name__)
_importing = threading.Lock()


def import_devices() -> ModuleType:
    """`models.devices`, and with it torch."""
    with _importing:  # two threads importing torch at once can meet it half made
        return import_module("ctxviz.models.devices")


@cache
def checked_device(name: str) -> str:
    """The device's full name. Raises CtxvizError if torch cannot compute on it."""
    return name if name == "cpu" else import_devices().tried_device(name)


@cache
def best_working_device() -> tuple[str, str]:
    """Its name, with a notice if torch offered a better one."""
    devices = import_devices()
    try:
        return checked_device(devices.best_device()), ""
    except devices.UnusableDevice as error:
        _log.warning("The device %s failed its trial (%s).", error.name, error.reason)
        return "cpu", (
            f"Models run on the CPU, since the device {error.name} failed its trial ({error.reason}). "
            "A build of torch that supports this graphics card would be quicker."
        )
