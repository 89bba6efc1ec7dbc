"""The choice of device. It belongs to the machine, so it is no option of a view and is in no link."""

import streamlit as st

from ctxviz.models.device_setting import SETTING, device_from_environment, keep_to_cpu, keeps_to_cpu
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.text import label

_KEY = "keep to the cpu"


def device_picker() -> None:
    """On a shared server the device is its operator's choice."""
    if access.shared_server():
        return
    if fixed := device_from_environment():
        st.selectbox("Run models on", [fixed], disabled=True, help=f"Set by `{SETTING}`.")
        return
    st.session_state[_KEY] = keeps_to_cpu()  # another tab may have changed it
    st.selectbox(
        "Run models on",
        [False, True],
        format_func=lambda only_cpu: "The CPU" if only_cpu else "A GPU, if any",
        key=_KEY,
        on_change=_store,
        help="Where a graphics card fails or lacks the memory, the CPU takes over. "
        "The choice is kept on this machine, and holds for commands too.",
    )


def _store() -> None:
    try:
        keep_to_cpu(st.session_state[_KEY])
    except CtxvizError as error:
        st.toast(label(error))
