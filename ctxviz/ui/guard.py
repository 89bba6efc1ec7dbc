"""`guarded`: a context manager that shows progress, asks before downloads, and turns exceptions into notices."""

import html
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from ctxviz.models.info import NeedsDownload, downloads_forbidden
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import Advance, Reporter, reporting_to
from ctxviz.ui.early_link import write_link_so_far
from ctxviz.ui.model_download import offer_download
from ctxviz.ui.text import notice

_log = logging.getLogger(__name__)
_REDRAW_SECONDS = 0.6  # each redraw holds up the parts of the page that the browser is still loading


@contextmanager
def guarded() -> Iterator[None]:
    """The shell puts this around every page. A fragment, a dialog or a part that may fail alone adds its own."""
    with reporting_to(_progress_bar()):
        try:
            try:
                with downloads_forbidden():
                    yield
            except NeedsDownload as missing:
                offer_download(missing.model)
        except CtxvizError as refusal:
            notice(str(refusal))
        except Exception as fault:
            _log.exception("A page failed")
            notice(
                f"Something went wrong here ({type(fault).__name__}). The server's log has the details.",
                fault=True,
            )


def _progress_bar() -> Reporter:
    """A progress bar that floats over the page and appears late, so quick work shows and moves nothing."""
    slot = st.empty()

    @contextmanager
    def report(label: str, total: int | None) -> Iterator[Advance]:
        began = drawn = time.monotonic()
        done = 0

        def draw() -> None:
            amount = f'value="{done}" max="{total}"' if total else ""
            share = f" {min(done / total, 1):.0%}" if total else "…"
            wait = max(0.0, 0.6 - (time.monotonic() - began))
            slot.html(
                f'<div class="cv-progress" role="status" style="animation-delay:{wait:.2f}s">'
                f"{html.escape(label)}{share}<progress {amount}></progress></div>"
            )

        def advance(steps: int) -> None:
            nonlocal done, drawn
            done += steps
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                drawn = time.monotonic()
                draw()

        write_link_so_far()
        draw()
        try:
            yield advance
        finally:
            slot.empty()

    return report
