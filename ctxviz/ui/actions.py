"""What can be done with any view."""

import streamlit as st

from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.views.base import Result, View


def show_actions(view: View, result: Result, *, key: str) -> None:
    st.download_button(
        "CSV",
        lambda: csv_bytes(result.table),
        file_name=f"{key}.csv",
        mime="text/csv",
        key=f"csv-{key}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
