"""The app's entry points: its script, routes and start-up.

Only Streamlit is imported before the server listens. The pages' own imports take longer, and run while the browser
starts and loads its scripts.
"""

import gc
import importlib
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
from ctxviz.runtime.imports import collector_paused, other_threads_first
from ctxviz.ui import assets
from ctxviz.ui.gate import PasswordMiddleware

_page_script = assets.component("app/page.js")
_warm_up_script = assets.component("app/warm_up.js")
_starting: list[threading.Thread] = []


def main() -> None:
    assets.add_styles("app/style.css", "app/growing.css", "figures/table.css")
    _warm_up_script(key="page-script-warm-up")
    _page_script(key="page-script")
    for thread in _starting:  # two threads that import one package at once can meet it half made
        thread.join()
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
    _starting.append(threading.Thread(target=_start_pages, name="ctxviz-start", daemon=True))
    _starting[-1].start()
    yield


def _start_pages() -> None:
    with collector_paused(), other_threads_first():
        importlib.import_module("ctxviz.ui.every_page")
        from ctxviz.ui import warm_up

        warm_up.at_start()
        gc.freeze()


def _user_is_typing(request: Request) -> Response:
    """Called by `app/warm_up.js`."""
    for thread in _starting:
        thread.join()
    from ctxviz.ui import warm_up

    warm_up.load_model_now()
    return Response(status_code=204)
