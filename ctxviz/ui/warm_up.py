"""Loading the model and UMAP ahead of their first use, once there is a sign that they will be wanted.

Importing torch holds the interpreter for seconds, in which the server answers nothing, not even the browser's requests
for its scripts. So the starter set, whose answers are cached, opens without it.
"""

import importlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ctxviz.analysis.projection.umap_worker import warm_umap
from ctxviz.data.read import STARTER
from ctxviz.models.info import warm
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.present import presenting
from ctxviz.ui.server import OPENING
from ctxviz.views.base import View

_DRAWING_SECONDS = 3  # what the browser is given to draw the page first


def opening_model() -> str:
    model, allowed = OPENING.get("model", DEFAULT_MODEL), access.allowed_models(DEFAULT_MODEL)
    return model if not allowed or model in allowed else allowed[0]


def after_page(view: View | None) -> None:
    """Other data, or an audience, will soon bring uses that are not cached. `view` is None on a page without one."""
    _once(_import_scipy, _DRAWING_SECONDS)
    if getattr(view, "data", None) != STARTER or presenting():
        _once(_load_model, _DRAWING_SECONDS)
    if view is not None and view.page in ("map", "senses"):
        _once(warm_umap, _DRAWING_SECONDS)


def route() -> Route:
    """What `app/warm_up.js` calls when the user begins to type."""

    async def typing(request: Request) -> Response:
        _once(_load_model, 0)
        return Response(status_code=204)

    return Route("/{base:path}_ctxviz/warm-up", typing, methods=["POST"])


@cache
def _once(work: Callable[[], object], delay: float) -> None:
    if os.environ.get("CTXVIZ_WARM_UP") != "0":
        timer = threading.Timer(delay, work)
        timer.daemon = True
        timer.start()


def _import_scipy() -> None:
    """The parts that Curves and Map would import at their first visit."""
    for name in ("scipy.special", "scipy.sparse.linalg"):
        importlib.import_module(name)


def _load_model() -> None:
    with suppress(CtxvizError):  # the page that needs the model says what is wrong
        warm(opening_model())
