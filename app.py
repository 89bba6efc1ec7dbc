"""Entry point: `streamlit run app.py`, or `ctxviz`."""

import streamlit as st

from ctxviz.ui import shell

# With a plain script, a link straight to a page on a fresh server would skip the shell.
app = st.App(shell.main, lifespan=shell.lifespan, routes=shell.routes(), middleware=shell.middleware())
