"""Downloading a model in the background, and what a page that needs it shows meanwhile."""

import logging
from contextlib import suppress

import streamlit as st

from ctxviz.models.info import download
from ctxviz.models.locate import hub_id, locate
from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.job_progress import follow_job, start_job
from ctxviz.ui.text import notice

_log = logging.getLogger(__name__)


def download_at_start(model: str) -> None:
    """Of the model that the app opens on, which needs no consent: whoever started the app chose it."""

    def work() -> None:
        try:
            download(model)
        except CtxvizError as refusal:
            _log.warning("%s The app runs without it.", refusal)
            raise

    with suppress(CtxvizError):  # the page says what is wrong with the name
        if not locate(model):
            jobs.start(_key(model), _label(model), work)


def offer_download(model: str) -> None:
    """The download goes on through a reload, and every visitor who needs the model sees it."""
    job = jobs.find(_key(model))
    if job and job.active:
        notice(f"The model {model} is being downloaded. That happens once, and then it works offline.")
        follow_job(job)
        return
    if locate(model):  # the download ended just now
        st.rerun()
    failure = job and job.error
    absent = f"The model {model} is not on this machine yet. It is downloaded once, and then works offline."
    notice(str(failure or absent))
    if st.button("Try again" if failure else "Download it", type="primary", icon=":material/download:"):
        start_job(_key(model), _label(model), lambda: download(model))
        st.rerun()


def _label(model: str) -> str:
    return f"the download of {model}"


def _key(model: str) -> tuple[str, str]:
    return "model download", hub_id(model)
