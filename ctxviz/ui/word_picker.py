"""The sidebar's word control: any word or phrase, its forms, and how many of its uses are in hand."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ctxviz.data.filtering import Hits, narrow
from ctxviz.data.inflection import check_language
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source, UnknownWord, ranked
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.data.filters import active_filters, editing, filter_controls, form_switches
from ctxviz.ui.state import PageState
from ctxviz.views.sources import language_of, open_source, opening_words

_SUGGESTIONS = 300
_FORMS_IN_SIGHT = 6  # more go behind the filter button
_MORE = 4  # times as many uses


def word_picker(state: PageState[Any], *, several: bool = False) -> None:
    source = open_source(state.view.data)
    settle_language(state)
    suggestions = list(source.words(_SUGGESTIONS).index)
    _settle_words(state, source, several)
    with st.container(gap="xsmall", key="word-picker"):
        _word_box(state, suggestions, several)
        hits = source.find(state.view.word, state.view.language)
        _settle_filters(state, hits)
        forms = _form_counts(hits, state.view.selection) if state.view.word else {}
        if 1 < len(forms) <= _FORMS_IN_SIGHT:
            form_switches(state, forms, labelled=False)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _sample_size(state, source)
            with st.popover("Filter", type="tertiary", size="small", key="word-filters"):
                if len(forms) > _FORMS_IN_SIGHT:
                    form_switches(state, forms, labelled=True)
                filter_controls(state, hits)
        hidden = state.view.without_form if len(forms) > _FORMS_IN_SIGHT else ()
        text.notes(active_filters(replace(state.view.selection, without_form=hidden)))


def settle_language(state: PageState[Any]) -> None:
    state.check("language", check_language)
    if not state.has_chosen("language"):
        state.assume(language=language_of(state.view.data))


def _form_counts(hits: Hits, selection: Selection) -> dict[str, int]:
    """Among the uses that the other filters keep, in an order that no filter changes."""
    counts = ranked(hits.forms).to_dict()
    if not selection.where and selection.min_sense < 2:
        return counts
    kept = ranked(hits.forms.iloc[narrow(hits, replace(selection, without_form=(), limit=0)).positions]).to_dict()
    return {form: kept.get(form, 0) for form in counts}


def _settle_words(state: PageState[Any], source: Source, several: bool) -> None:
    """A word that the data lacks gets a notice, and the page stays on the word before it."""
    asked = state.view.word if several else state.view.word[:1]
    found = tuple(word for word in asked if _is_found(state, source, word))
    last_found = st.session_state.setdefault("words found", {})
    key = (state.view.data, state.view.language)
    if found != asked:
        found = found or last_found.get(key, ())
        state.set(word=found)
    found = last_found[key] = found or opening_words(source, several=several)
    state.assume(word=found if several else found[:1])


def _is_found(state: PageState[Any], source: Source, word: str) -> bool:
    try:
        source.find((word,), state.view.language)
    except UnknownWord as refusal:
        state.notice(str(refusal))
        return False
    return True


def _settle_filters(state: PageState[Any], hits: Hits) -> None:
    """A filter that leaves nothing, as one set for another word may, is taken off with a notice."""
    sound = Selection()
    for name in ("without_form", "where", "min_sense"):
        tried = replace(sound, **{name: getattr(state.view, name)})
        try:
            narrow(hits, tried)
            sound = tried
        except CtxvizError as refusal:
            state.notice(f"A filter was taken off. {refusal}")
            state.set(**{name: getattr(sound, name)})


def _word_box(state: PageState[Any], suggestions: list[str], several: bool) -> None:
    options = list(dict.fromkeys([*suggestions, *state.view.word]))
    shared: dict[str, Any] = {
        "accept_new_options": True,
        "filter_mode": "prefix",
        "help": "Type any word or phrase. The list has the most frequent ones.",
    }
    if several:
        st.multiselect("Words", options, placeholder="All words", select_all=False, **shared, **state.bind("word"))
        return
    # A select box drops what has been typed once that equals its label, so "bank" to "banker" would give "er".
    current = next(iter(state.view.word), None)
    st.selectbox(
        "Word",
        options,
        options.index(current) if current else None,
        format_func=lambda word: word + text.WORD_JOINER if word == current else word,
        **shared,
        **editing(state, "word", lambda word: " ".join((word or "").replace(text.WORD_JOINER, "").split())),
    )


def _sample_size(state: PageState[Any], source: Source) -> None:
    data = source.select(state.view.selection)
    balanced = ", balanced" if state.view.balance and data.has_senses else ""
    text.notes([f"{len(data):,} of {data.total:,} uses{balanced}" if data.total else counted(len(data), "use")])
    if data.total:
        limit = _MORE * state.view.limit
        st.button(
            "All" if limit >= data.total else "More",
            help=f"Take up to {min(limit, data.total):,} uses of a word. Those in hand stay among them.",
            type="tertiary",
            size="small",
            key="more-uses",
            on_click=lambda: state.set(limit=limit),
        )
