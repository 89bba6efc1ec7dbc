"""Starting Streamlit on the app, from a checkout or from an installed wheel."""

import os
import sys
from pathlib import Path

from streamlit import delta_generator
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.web import cli

import ctxviz

# What `ctxviz app` was asked to open on. It belongs to the server, so every visitor starts there.
OPENING: dict[str, str] = {}


def app_folder() -> Path:
    """Where `app.py`, `pages/` and `.streamlit/` lie."""
    package = Path(ctxviz.__file__).parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def serve(*, host: str, port: int | None, browser: bool, opening: dict[str, str]) -> None:
    OPENING.update(opening)
    has_screen = sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    flags = [f"--server.address={host}", f"--server.headless={not (browser and has_screen)}"]
    if port is not None:
        flags.append(f"--server.port={port}")
    _skip_searches()
    cli.main(["run", str(app_folder() / "app.py"), *flags], prog_name="streamlit")


def _skip_searches() -> None:
    """Streamlit would look through every installed package for components, and every module for a sign of a REPL."""
    BidiComponentManager.discover_and_register_components = lambda *_, **__: None  # type: ignore[method-assign]
    delta_generator._use_warning_has_been_displayed = True
