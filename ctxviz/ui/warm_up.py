"""Loading things ahead of their first use: the first page's at once, the model and UMAP at a sign of need.

Importing torch holds the interpreter for seconds, in which the server answers nothing, not even the browser's requests
for its scripts. So the starter set, whose answers are cached, opens without it.
"""

import importlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from ctxviz.analysis.projection.umap_worker import warm_umap
from ctxviz.data.names import STARTER
from ctxviz.figures.theme import quick_figure
from ctxviz.models.info import known_models, warm
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.model_download import download_at_start
from ctxviz.ui.present import presenting
from ctxviz.ui.server import OPENING
from ctxviz.views.base import View
from ctxviz.views.registry import view_classes
from ctxviz.views.sources import open_source

_DRAWING_SECONDS = 3  # what the browser is given to draw the page first


def _opening_model() -> str:
    model, allowed = OPENING.get("model", DEFAULT_MODEL), access.allowed_models(DEFAULT_MODEL)
    return model if not allowed or model in allowed else allowed[0]


def at_start() -> None:
    """Does what the first page would begin with, while the browser starts and the server has nothing else to do."""
    if "model" in OPENING:
        download_at_start(_opening_model())
    view_classes()
    with suppress(CtxvizError):  # the page says what is wrong
        open_source(STARTER).words(1)
        known_models()
        quick_figure([{"type": "scatter"}]).to_json()  # Plotly imports its parts when they are first used


def after_page(view: View | None) -> None:
    """Other data, or an audience, will soon bring uses that are not cached. `view` is None on a page without one."""
    _once(_import_scipy, _DRAWING_SECONDS)
    if getattr(view, "data", None) != STARTER or presenting():
        _once(_load_model, _DRAWING_SECONDS)
    if view is not None and view.page in ("map", "senses"):
        _once(warm_umap, _DRAWING_SECONDS)


def load_model_now() -> None:
    _once(_load_model, 0)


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
        warm(_opening_model())
