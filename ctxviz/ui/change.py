"""The Change page's controls, its ranking as a job, and one word's results."""

import re
from dataclasses import replace
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.figures.html_table import dot_html, marked_html
from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted, duration
from ctxviz.ui import assets, text
from ctxviz.ui.components.chart import Point
from ctxviz.ui.job_progress import follow_job, start_job
from ctxviz.ui.navigation import page_at
from ctxviz.ui.present import presenting
from ctxviz.ui.result import chart, show
from ctxviz.ui.state import PageState
from ctxviz.views.base import Result
from ctxviz.views.change.grouped import are_periods, groupings_of
from ctxviz.views.change.ranking import Ranking
from ctxviz.views.change.view import ChangeView
from ctxviz.views.change.word import WordChange, example_cells
from ctxviz.views.codec import to_query
from ctxviz.views.data_view import DataView
from ctxviz.views.sources import list_sources

_SENSES = {
    "labels": "People’s labels",
    "data": "The data itself",
    "tags": "The model’s tags",
    "clusters": "The model’s clusters",
}
_SPANS = (0, 1, 2, 5, 10, 20, 25, 50, 100)
_UNASKED_USES = 600  # that the model may read without a click
_QUICK_SECONDS = 0.7  # a job that ends within these shows no progress bar
_FIRST_STEPS = """
<ol class="cv-summary">
  <li>Put a year in each file’s name, as in <i>1851-letter.txt</i>. Or sort the files into a folder for each period or
    genre. A spreadsheet will do too, with a column of text and a column of dates.</li>
  <li>Press <b>Add data</b> below. Upload the files, or under <b>Folder</b> the folder that holds them all, and press
    <b>Import</b>.</li>
  <li>Come back to <b>Change</b>. Type your word under <b>Word</b> in the sidebar, and choose the question about it at
    the top of this page.</li>
</ol>
"""


def settle_groups(state: PageState[ChangeView]) -> bool:
    """False while there is nothing to compare."""
    columns = groupings_of(state.view.source)
    state.keep_within("against", _other_sources(state.view))
    state.keep_within("by", columns)
    if state.view.against:
        state.assume(by="")
    elif columns and not state.view.by:
        state.assume(by=next(iter(columns)))
    return bool(state.view.by or state.view.against)


def _other_sources(view: ChangeView) -> dict[str, str]:
    return {id: name for id, name in list_sources() if id != view.data}


def question_picker(state: PageState[ChangeView]) -> None:
    view = state.view
    if view.by and are_periods(groupings_of(view.source)[view.by]):
        of_all, of_one = "Which words changed?", f"How did “{view.word[0]}” change?"
    else:
        of_all, of_one = "Which words differ?", f"How does “{view.word[0]}” differ?"
    questions = {"ranking": of_all, "shares": text.label(of_one)}
    binding = state.bind("show", show=lambda part: "ranking" if part == "ranking" else "shares", key=of_all)
    st.segmented_control(
        "Question", questions, format_func=questions.__getitem__, required=True, label_visibility="collapsed", **binding
    )


def group_picker(state: PageState[ChangeView]) -> None:
    """One list of the data's columns and of the other datasets."""
    columns, others = groupings_of(state.view.source), _other_sources(state.view)
    choices = {f"by {name}": name for name in columns} | {
        f"with {id}": f"Against {name}" for id, name in others.items()
    }
    chosen = f"with {state.view.against}" if state.view.against else f"by {state.view.by}" if state.view.by else None

    def choose() -> None:
        how, _, name = st.session_state["change-groups"].partition(" ")
        state.set(by=name if how == "by" else "", against=name if how == "with" else "")

    st.session_state["change-groups"] = chosen
    if choices:
        label, placeholder = "Compare by", "Choose a second dataset"
        st.selectbox(
            label,
            choices,
            0 if chosen else None,
            choices.__getitem__,
            "change-groups",
            on_change=choose,
            placeholder=placeholder,
            width=230,
        )
    grouping = columns.get(state.view.by)
    if grouping and grouping.is_time and len(grouping.group_of) > 2:
        spans = sorted({*_SPANS, state.view.span})
        st.selectbox("Bins of", spans, format_func=_span_name, width=140, **state.bind("span"))
    else:
        state.assume(span=0)


def _span_name(years: int) -> str:
    return counted(years, "year") if years else "A fitting size"


def show_empty(state: PageState[ChangeView]) -> None:
    text.heading("Trace a word through time, or compare genres")
    text.summary(f"{state.view.source.name} has no dates or other groups to compare. To bring your own:")
    st.html(_FIRST_STEPS)
    st.page_link(page_at("data"), label="Add data", icon=":material/upload:")
    if _other_sources(state.view):
        text.notes(["Or choose data that you have added: under Data in the sidebar, or as the second dataset above."])


def word_list_picker(state: PageState[ChangeView]) -> None:
    def split(typed: list[str]) -> list[str]:
        return list(
            dict.fromkeys(word.strip() for entry in typed for word in re.split(r"[,;\n]", entry) if word.strip())
        )

    offered = list(dict.fromkeys([*state.view.source.words(300).index, *state.view.rank]))
    st.multiselect(
        "Words to rank",
        offered,
        placeholder="The frequent ones" if state.view.source.is_corpus else "All",
        help="Type words, or paste a list with commas between them.",
        accept_new_options=True,
        select_all=False,
        width=300,
        **state.bind("rank", read=split),
    )


def show_ranking(state: PageState[ChangeView]) -> None:
    view = replace(state.view, word=(), without_form=(), limit=0, show="ranking")
    ranking = Ranking(view)
    job = jobs.find(ranking.key.digest)

    def start() -> None:
        long = len(ranking.uncached_rows) > _UNASKED_USES
        start_job(ranking.key.digest, f"Change · {ranking.uses.data.name}", ranking.tables, long=long)

    def draw(result: Result) -> None:
        def open_word(point: Point) -> None:
            assert result.figure is not None
            state.set(word=result.figure.layout.meta["words"][int(point["y"])], show="shares")

        st.caption("Click a word’s marker to see its senses in each group.")
        chart(result, key="ranking", on_click=open_word)

    if not ranking.is_saved and job is None and len(ranking.uncached_rows) <= _UNASKED_USES:
        start()
        job = jobs.find(ranking.key.digest)
    if ranking.is_saved or (job and job.wait(_QUICK_SECONDS) and job.status == "done"):
        result = show(view, key="ranking", result=ranking.result(job.result if job else None), draw=draw)
        with st.expander("Table"):
            st.dataframe(result.table.round(4), hide_index=True)
        return
    text.heading(ranking.title)
    size = f"{counted(ranking.words, 'word')} with {counted(len(ranking.uses.data), 'use')}"
    if job and job.status not in ("failed", "cancelled"):
        text.summary(f"Comparing {size}.")
        follow_job(job)
        text.notes(["You can leave this page: the job goes on, and its result is kept."])
        return
    if job:
        text.notice(str(job.error or "This job was cancelled. What it had done is kept."))
    else:
        text.summary(f"Ranking {size} takes about {duration(ranking.seconds_needed())}.")
    st.button("Run again" if job else "Rank them", type="primary", icon=":material/play_arrow:", on_click=start)


def show_word(state: PageState[ChangeView], controls: DeltaGenerator) -> None:
    try:
        change = WordChange(state.view)
    except CtxvizError:
        if state.view.senses == "auto":
            raise
        state.set(senses="auto")  # what was chosen for another word, which this one lacks
        change = WordChange(state.view)
    view, found = state.view, change.found
    if len(found.offered) > 1:
        with controls:
            binding = state.bind("senses", show=lambda _: found.origin)
            st.selectbox("Senses from", found.offered, format_func=_SENSES.__getitem__, width=200, **binding)
    assets.add_styles("app/change.css")
    for part in ("shares", "examples", "maps"):
        if part == view.show or not presenting():
            draw = (lambda _: _draw_examples(view, change)) if part == "examples" else None
            show(replace(view, show=part), key=part, result=getattr(change, part)(), draw=draw)


def _draw_examples(view: ChangeView, change: WordChange) -> None:
    """The exported table, with a link to Review on each line."""
    for key, own in change.example_table.groupby("sense", sort=False):
        name, colour = change.found.names[str(key)], change.found.styles[str(key)].colour
        with st.container(gap=None, key=f"change-sense-{change.found.keys.index(str(key))}"):
            st.html(f'<p class="cv-change-sense">{dot_html(colour)}{escape(name)}</p>')
            for example in own.to_dict("records"):
                when, role, line, confidence = example_cells(example)
                kind = " cv-doubtful" if role.startswith("Doubtful") else ""
                cells = (f"<b>{escape(when)}</b> {escape(role.lower())}", marked_html(line), escape(confidence))
                query = to_query(view.turned_into(DataView, data=example["source"], word=(change.word,), where=()))
                with st.container(horizontal=True, wrap=False, vertical_alignment="top", gap="xsmall"):
                    spans = "".join(f'<span dir="auto">{cell}</span>' for cell in cells)
                    st.html(f'<div class="cv-change-use{kind}">{spans}</div>')
                    review = query | {"step": ["review"], "use": [example["use_key"]]}
                    st.page_link(page_at("senses"), label="Check", query_params=review, help="Open this use in Review.")
