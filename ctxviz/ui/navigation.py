"""The app's pages, as the views declare them, and switching to one."""

from typing import Any

import streamlit as st

from ctxviz.ui.server import app_folder
from ctxviz.views.base import NavigationEntry, View
from ctxviz.views.codec import to_query
from ctxviz.views.registry import navigation_entries

_PAGES_WITHOUT_A_VIEW = {"talk": NavigationEntry("Talk", 80, "Arrange figures as slides, and present or export them.")}


def _entries() -> dict[str, NavigationEntry]:
    return navigation_entries() | _PAGES_WITHOUT_A_VIEW


def page_titles() -> dict[str, str]:
    """The title of each route, in the order of the top bar."""
    entries = _entries()
    return {route: entries[route].title for route in sorted(entries, key=lambda route: entries[route].position)}


def page_at(route: str) -> Any:
    entry = _entries()[route]
    script = app_folder() / "pages" / f"{entry.title.lower()}.py"
    return st.Page(script, title=entry.title, url_path=route or None, default=not route, help=entry.purpose)


def pages() -> list[Any]:
    return [page_at(route) for route in page_titles()]


def open_view(view: View) -> None:
    st.switch_page(page_at(view.page), query_params=to_query(view))
