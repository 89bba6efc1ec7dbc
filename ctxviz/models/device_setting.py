"""The device that models run on when none is named: CTXVIZ_DEVICE, else the choice made in the app."""

import json
import os
from contextlib import suppress
from pathlib import Path

from ctxviz.runtime.atomic_files import atomic_write_or_error
from ctxviz.runtime.paths import home

SETTING = "CTXVIZ_DEVICE"
_FORMAT_VERSION = 1


def default_device() -> str | None:
    """None for the best that works."""
    return device_from_environment() or ("cpu" if keeps_to_cpu() else None)


def device_from_environment() -> str:
    return os.environ.get(SETTING, "").strip()


def keeps_to_cpu() -> bool:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return json.loads(_path().read_bytes())["device"] == "cpu"
    return False


def keep_to_cpu(wanted: bool) -> None:
    with atomic_write_or_error(_path()) as draft:
        draft.write_text(json.dumps({"version": _FORMAT_VERSION, "device": "cpu" if wanted else None}))


def _path() -> Path:
    return home() / "device.json"
