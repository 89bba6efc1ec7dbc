"""What visitors may do when the app serves a team. Scripts and commands are never restricted."""

import ipaddress
import os
import threading

from ctxviz.runtime.errors import CtxvizError

_serving = threading.Event()


def start_serving() -> None:
    _serving.set()


def password() -> str:
    return os.environ.get("CTXVIZ_PASSWORD", "")


def shared_server() -> bool:
    """Without a password nobody gets in from another machine, so having one is what makes a server shared."""
    return _serving.is_set() and bool(password())


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def allowed_models(default: str) -> list[str] | None:
    """None where any model may be named."""
    if not shared_server():
        return None
    listed = [name.strip() for name in os.environ.get("CTXVIZ_MODELS", "").split(",") if name.strip()]
    return listed or [default]


def check_model(model: str, default: str) -> None:
    allowed = allowed_models(default)
    if allowed is not None and model not in allowed:
        raise CtxvizError(
            f"This server does not offer the model {model!r}. Whoever runs it can add it to CTXVIZ_MODELS."
        )
