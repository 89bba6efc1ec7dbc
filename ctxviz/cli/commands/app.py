"""`ctxviz app`: start the server. Nothing here imports pandas unless it must, since the server would wait for it."""

import gc
import os
import socket
from typing import Annotated

import typer

from ctxviz.cli.messages import say
from ctxviz.data.names import SOURCE_HELP
from ctxviz.models.locate import locate
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.imports import collector_paused


def start(
    source: Annotated[str | None, typer.Argument(help=SOURCE_HELP, show_default=False)] = None,
    word: Annotated[str | None, typer.Option(help="The word to open on.")] = None,
    model: Annotated[str, typer.Option(help="The model to open on.")] = DEFAULT_MODEL,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Else the first free one from 8501.")] = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs CTXVIZ_PASSWORD.")] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Start the app. A SOURCE is imported into the workspace and opened."""
    if not access.is_loopback(host) and not access.password():
        raise CtxvizError(f"Listening on {host} lets other machines in. Set a password in CTXVIZ_PASSWORD first.")
    os.environ.setdefault("CTXVIZ_MODELS", model)  # whoever names it here allows it
    if port is not None:
        _check_free(host, port)
    opening = {"data": _imported(source) if source else None, "word": word, "model": model}
    if not locate(model):
        say(f"{model} is not on this machine yet. The app downloads it, and shows how far that has come.")
    elif model != DEFAULT_MODEL:
        from ctxviz.models.info import describe

        describe(model)  # refuses one that cannot be run

    with collector_paused():
        from ctxviz.ui.server import serve  # no other command needs Streamlit

        gc.freeze()  # all that is imported stays for good, so later collections need not look at it

    serve(host=host, port=port, browser=browser, opening={k: v for k, v in opening.items() if v})


def _imported(source: str) -> str:
    from ctxviz.views.sources import import_source

    return import_source(source)


def _check_free(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.socket(family) as probe:
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((host, port))
    except OSError as fault:
        raise CtxvizError(f"Cannot listen on {host}:{port}: {fault.strerror}. Try another --port or --host.") from None


def register(app: typer.Typer) -> None:
    app.command("app")(start)
