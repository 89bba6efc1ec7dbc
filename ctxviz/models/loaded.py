from functools import cache
import threading

_lock = threading.RLock()


@cache
def _load(location, device):
    from ctxviz.models.transformer import Transformer

    return Transformer(location, device)


def load(location, device=None):
    with _lock:
        return _load(location, device)
