"""The app's entry points: its script, routes and start-up.

Only Streamlit is imported before the server listens. The pages' own imports take longer, and run while the browser
starts and loads its scripts.
"""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ctxviz.runtime import access
from ctxviz.runtime.blas_threads import limit_blas_threads
from ctxviz.runtime.imports import collector_paused
from ctxviz.ui import assets
from ctxviz.ui.gate import PasswordMiddleware

_page_script = assets.component("app/page.js")
_warm_up_script = assets.component("app/warm_up.js")
_importing: list[threading.Thread] = []


def main() -> None:
    assets.add_styles("app/style.css", "app/growing.css", "figures/table.css")
    _warm_up_script(key="page-script-warm-up")
    _page_script(key="page-script")
    _wait_for_imports()
    from ctxviz.ui.every_page import run_page

    run_page()


def routes() -> list[BaseRoute]:
    return [Route("/{base:path}_ctxviz/warm-up", _user_is_typing, methods=["POST"]), *assets.routes()]


def middleware() -> list[Middleware]:
    return [Middleware(PasswordMiddleware)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    access.start_serving()
    limit_blas_threads()
    _importing.append(threading.Thread(target=_import_pages, name="ctxviz-start", daemon=True))
    _importing[-1].start()
    yield


def _import_pages() -> None:
    with collector_paused():
        from ctxviz.ui import every_page, warm_up  # noqa: F401

        warm_up.at_start()
        gc.freeze()


def _wait_for_imports() -> None:
    """Two threads that import one package at once can meet it half made."""
    for thread in _importing:
        thread.join()


def _user_is_typing(request: Request) -> Response:
    """Called by `app/warm_up.js`."""
    _wait_for_imports()
    from ctxviz.ui import warm_up

    warm_up.load_model_now()
    return Response(status_code=204)
