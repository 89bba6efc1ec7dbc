"""The Tags step: have the model apply the word's senses to all its uses, here or in another dataset."""

import re
from dataclasses import replace
from functools import partial

import streamlit as st

from ctxviz.data.source import Source, UnknownWord
from ctxviz.runtime import jobs
from ctxviz.runtime.spreadsheet import csv_chunks
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.job_progress import follow_job, start_job
from ctxviz.ui.navigation import page_at
from ctxviz.ui.result import show
from ctxviz.ui.senses.session import AnnotationSession, as_callback
from ctxviz.views.codec import to_query
from ctxviz.views.data_view import DataView
from ctxviz.views.senses.tags.columns import TAG, tag_files
from ctxviz.views.senses.tags.examples import TagExamples, tag_examples
from ctxviz.views.senses.tags.files import NONE_OF_THESE, TagRun, WordTags
from ctxviz.views.senses.tags.summary import SENT_TO_REVIEW, SURE, TagSummaryView
from ctxviz.views.senses.tags.tagging import CHUNK, tag_setting, tag_word, tagged_uses
from ctxviz.views.sources import list_sources, open_source
from ctxviz.workspace.labels import read_snapshot

_QUICK = 0.7  # seconds within which a job ends without a progress bar


def show_tags(session: AnnotationSession) -> None:
    view, names = session.view, dict(list_sources())
    session.state.keep_within("target", names)
    target = session.state.view.target or view.data
    source = open_source(target, view.language)
    examples = tag_examples(view.data, session.word, language=view.language)
    if examples:
        senses = counted(examples.data.uses["sense"].nunique(), "sense")
        text.summary(f"The model can tag every use of “{session.word}” with its {senses}, from {examples.origin}.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            binding = session.state.bind("target", show=lambda chosen: chosen or view.data)
            st.selectbox("Tag the uses in", names, format_func=names.__getitem__, width=280, **binding)
            _run_controls(session, target, source, examples)
    else:
        text.summary(f"To tag every use of “{session.word}”, the model needs examples. Accept its clusters first.")
        st.button("See the clusters", on_click=partial(session.state.set, step="clusters"))
    if tags := tag_files(source, session.word).read():
        show(TagSummaryView(data=target, word=(session.word,), language=view.language, step="tags"))
        _show_next_steps(session, target, source, tags)


def _run_controls(session: AnnotationSession, target: str, source: Source, examples: TagExamples) -> None:
    view, word = session.view, session.word
    try:
        total = len(source.find((word,), view.language).identities)
    except UnknownWord as refusal:
        text.notice(str(refusal))
        return
    key = ("tags", target, word)
    job = jobs.find(key)
    if job and not job.wait(_QUICK):
        follow_job(job, whole=total > 2 * CHUNK)
        return

    def start() -> None:
        work = partial(tag_word, source, word, examples, view.model_view, language=view.language)
        start_job(key, f"Tagging “{word}” in {source.name}", work, long=total > 2000)

    def is_current(run: TagRun | None) -> bool:
        return run is not None and (run.examples, run.setting) == (examples.digest, tag_setting(view.model_view))

    files = tag_files(source, word)
    (begun, done), tags = files.progress(), files.read()
    if tags and is_current(tags.run):
        text.notes(["These tags are up to date."])
    elif is_current(begun):
        st.button(f"Go on from {done:,} of {total:,}", type="primary", icon=":material/play_arrow:", on_click=start)
    else:
        label = f"Tag {counted(total, 'use')}" + (" again" if tags else "")
        st.button(label, type="primary", icon=":material/sell:", on_click=start)
        if tags:
            text.notes(["The tags below come from other labels or another model, and will be replaced."])
    if job and job.error:
        text.notice(str(job.error))


def _show_next_steps(session: AnnotationSession, target: str, source: Source, tags: WordTags) -> None:
    view, word = session.view, session.word
    unsure = min(SENT_TO_REVIEW, int((tags.table["confidence"] < SURE).sum()))

    def review() -> None:
        if target != view.data and session.annotator:  # Review suggests only senses that its dataset has
            known, used = read_snapshot(target, word).inventory, set(tags.table["sense"]) - {NONE_OF_THESE}
            own = {sense.name: sense for sense in session.snapshot.inventory.senses}
            lacking = [name for name in tags.run.senses if name in used and not known.find_former(name)]
            senses = [(name, *((own[name].definition, own[name].key) if name in own else ("", ""))) for name in lacking]
            if senses:
                as_callback(partial(replace(session.editor, data=target, seen=None).add_senses, senses))()
        session.state.set(data=target, word=(word,), language=view.language, step="review")

    with st.container(horizontal=True, vertical_alignment="center"):
        if unsure:
            st.button(f"Review {counted(unsure, 'doubtful tag')}", on_click=review)
        if st.button("See them on the map"):
            shown = replace(session.view_as(DataView), data=target, word=(word,))
            shown = shown if target == view.data else replace(shown, where=(), without_form=(), labels="", min_sense=0)
            st.switch_page(page_at("map"), query_params=to_query(shown) | {"colour": [TAG]})
        st.download_button(
            "CSV",
            lambda: b"".join(csv_chunks(tagged_uses(source, tags, view.language))),
            re.sub(r"[^\w-]+", "-", f"{source.name} {word} model tags").strip("-") + ".csv",
            key="csv-senses-tags",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )
    text.notes([f"On every page, the sidebar's Filter now offers the columns {TAG} and {TAG}_confidence."])
