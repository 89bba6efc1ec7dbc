"""What runs around every page: navigation, presenting, error handling and the address."""

from pathlib import Path

import streamlit as st

from ctxviz.ui import growing, present, warm_up
from ctxviz.ui.guard import guarded
from ctxviz.ui.navigation import pages
from ctxviz.ui.state import write_link
from ctxviz.ui.talk.current import remember_choice

_HERE = Path(__file__).parent


def run_page() -> None:
    page = st.navigation(pages(), position="top")
    st.set_page_config(
        page_title=f"{page.title} · ctxviz", page_icon=_HERE / "icon.svg", layout="wide", initial_sidebar_state=250
    )
    st.logo(_HERE / "logo.svg", icon_image=_HERE / "icon.svg")
    present.apply()
    with growing.cancelling_what_is_left(), guarded():
        page.run()
    remember_choice()
    state = st.session_state.get("page_state")
    warm_up.after_page(state and state.view)
    write_link()
