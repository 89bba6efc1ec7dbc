"""The bound widgets that the browser has yet to draw.

Streamlit sends a widget's value once, and the browser fetches each kind of widget's script when it first needs it. If
the page runs again meanwhile, the widget starts from its default and reports that as the user's choice. So the value
of such a widget is sent at every run.
"""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def undrawn_widgets() -> set[str]:
    keys: set[str] = st.session_state.setdefault("undrawn_widgets", set())
    return keys


def note_drawn_widgets() -> None:
    """Call it before any bound widget is made: until then, Streamlit has only the values that the browser sent."""
    if context := get_script_run_ctx():
        state = context.session_state._state  # no public function tells which values those are
        sent = state._new_widget_state.states
        undrawn_widgets().difference_update([key for key in undrawn_widgets() if state._get_widget_id(key) in sent])
