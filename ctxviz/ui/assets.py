"""Serving the browser code of `ctxviz.frontend`, and putting its components and stylesheets on a page."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from ctxviz import frontend
from ctxviz.runtime import access

# Streamlit runs a component's script from a blob: URL, where no import can be relative, so the script only loads the
# real module. The page's first address is used, as for Streamlit's own files, so that any base path or proxy works.
_LOADER = """
const firstAddress = performance.getEntriesByType("navigation")[0]?.name ?? location.href;
export default (await import(new URL("_ctxviz/{version}/{module}", firstAddress))).default;
"""


def component(module: str, *, css: tuple[str, ...] = (), **options: Any) -> Callable[..., Any]:
    """A Streamlit component that runs the default export of `module`. Paths are relative to `ctxviz/frontend`.

    `options` are those of `st.components.v2.component`, such as `html` and `isolate_styles`.
    """
    name = f"ctxviz_{module.removesuffix('.js').replace('/', '_')}"
    loader = _LOADER.format(version=_version(), module=module)
    return st.components.v2.component(name, js=loader, css=frontend.stylesheet(*css) or None, **options)


def add_styles(*paths: str) -> None:
    """Apply stylesheets of `ctxviz/frontend` to the whole page."""
    st.html(f"<style>{frontend.stylesheet(*paths)}</style>")


def routes() -> list[BaseRoute]:
    """The modules and Plotly, under any base path. The address holds a hash of them all, so browsers may keep them."""

    async def script(request: Request) -> Response:
        if (path := _scripts().get(request.path_params["name"])) is None:
            return Response(status_code=404)
        current = request.path_params["version"] == _version()
        headers = {"Cache-Control": "private, max-age=31536000, immutable" if current else "no-store"}
        if not access.shared_server():  # compressing Plotly takes far longer than sending it within one machine
            headers["Content-Encoding"] = "identity"
        return FileResponse(path, media_type="text/javascript", headers=headers)

    return [Route("/{base:path}_ctxviz/{version}/{name:path}", script)]


@cache
def _modules() -> dict[str, Path]:
    return {path.relative_to(frontend.FOLDER).as_posix(): path for path in sorted(frontend.FOLDER.rglob("*.js"))}


def _scripts() -> dict[str, Path]:
    return _modules() | {"plotly.min.js": frontend.PLOTLY_SCRIPT}


@cache
def _version() -> str:
    contents = [plotly.__version__.encode(), *(path.read_bytes() for path in _modules().values())]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]
