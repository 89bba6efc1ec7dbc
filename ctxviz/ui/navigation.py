"""The pages, and ways to get to one."""

from typing import Any

import streamlit as st

from ctxviz.ui.server import app_folder
from ctxviz.views.base import View
from ctxviz.views.codec import to_query

ROUTES = {
    "": "Compare",
    "curves": "Curves",
    "map": "Map",
    "neighbours": "Neighbours",
    "senses": "Senses",
    "probes": "Probes",
    "data": "Data",
    "talk": "Talk",
}


def page_at(route: str) -> Any:
    title = ROUTES[route]
    script = app_folder() / "pages" / f"{title.lower()}.py"
    return st.Page(script, title=title, url_path=route or None, default=not route)


def pages() -> list[Any]:
    return [page_at(route) for route in ROUTES]


def open_view(view: View) -> None:
    st.switch_page(page_at(view.page), query_params=to_query(view))
