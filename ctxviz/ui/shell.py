"""The app's entry points: what runs around every page (navigation, styles, error handling), routes and start-up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute

from ctxviz.runtime import access
from ctxviz.runtime.blas_threads import limit_blas_threads
from ctxviz.ui import assets, growing, present, warm_up
from ctxviz.ui.gate import PasswordMiddleware
from ctxviz.ui.guard import guarded
from ctxviz.ui.model_download import download_at_start
from ctxviz.ui.navigation import pages
from ctxviz.ui.server import OPENING
from ctxviz.ui.state import write_link
from ctxviz.ui.talk.current import remember_choice

_HERE = Path(__file__).parent
_page_script = assets.component("app/page.js")
_warm_up_script = assets.component("app/warm_up.js")


def main() -> None:
    warm_up.before_page()
    page = st.navigation(pages(), position="top")
    st.set_page_config(
        page_title=f"{page.title} · ctxviz", page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=250
    )
    st.logo(_HERE / "logo.svg", icon_image=_HERE / "icon.svg")
    assets.add_styles("app/style.css", "app/growing.css", "figures/table.css")
    _page_script(key="page-script")
    _warm_up_script(key="page-script-warm-up")
    present.apply()
    with growing.cancelling_what_is_left(), guarded():
        page.run()
    remember_choice()
    state = st.session_state.get("page_state")
    warm_up.after_page(state and state.view)
    write_link()


def routes() -> list[BaseRoute]:
    return [warm_up.route(), *assets.routes()]


def middleware() -> list[Middleware]:
    return [Middleware(PasswordMiddleware)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    access.start_serving()
    limit_blas_threads()
    if "model" in OPENING:
        download_at_start(warm_up.opening_model())
    warm_up.at_start()
    yield
