"""Limits on disk and memory that the user may set in the environment."""

import math
import os

from ctxviz.runtime.errors import CtxvizError

GB = 10**9


def limit_in_bytes(variable: str, *, default: int) -> int:
    given = os.environ.get(variable, "").strip()
    if not given:
        return default
    try:
        if 0 <= float(given) < math.inf:
            return round(float(given) * GB)
    except ValueError:
        pass
    raise CtxvizError(f"{variable} is set to {given!r}. It must be a number of gigabytes, such as 10.")
