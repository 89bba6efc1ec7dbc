"""The part of the Export menu that copies a view as a command, as Python or as a methods paragraph."""

import secrets

import streamlit as st

from ctxviz.data.names import STARTER
from ctxviz.ui import assets
from ctxviz.ui.guard import guarded
from ctxviz.views.base import Result, View
from ctxviz.views.copying import as_command, as_python
from ctxviz.views.methods.paragraph import methods_paragraph

_mount = assets.component("app/copy.js", css=("app/copy.css",), html='<div class="cv-copy"></div>')
_CODE = {"Command": as_command, "Python": as_python}
_HINTS = {
    "Command": "It prints the table. Add --out figure.pdf for the picture.",
    "Python": "There are also view.figure and view.save(path). In a notebook, view shows itself.",
    "Methods": "A paragraph for a paper, with its references.",
}


def show_copy_as(view: View, result: Result, key: str) -> None:
    """Nothing is computed until a button is pressed."""
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption("Copy as", width="content")
        pressed = [name for name in _HINTS if st.button(name, key=f"copy-{key}-{name}", width="stretch")]
    for name in pressed:
        with guarded():
            is_code, hint = name in _CODE, _HINTS[name]
            text = _CODE[name](view) if is_code else methods_paragraph(view, result)
            if is_code and set(view.sources()) - {STARTER}:
                hint += " Run it on the machine that has this app’s workspace."
            _mount(data={"token": secrets.token_hex(8), "text": text, "isCode": is_code, "hint": hint})
