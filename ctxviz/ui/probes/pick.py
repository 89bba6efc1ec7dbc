"""The select box that the Probes page's controls are made of."""

import streamlit as st

from ctxviz.ui.state import PageState
from ctxviz.views.probes.view import Probes


def pick(state: PageState[Probes], name: str, label: str, options: dict[str, str], *, width: int = 185) -> None:
    """Edits the option of this name. `options` gives each value's text."""
    state.keep_within(name, options)
    # A box goes on showing its old text if only the text of its value changes, so another text makes another box.
    key = f"{name}: {options['']}" if "" in options else name
    st.selectbox(label, options, format_func=options.__getitem__, width=width, **state.bind(name, key=key))
