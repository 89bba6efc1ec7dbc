"""One cluster's card, with the controls that accept it as a sense, and the card of the uses set apart."""

import html
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ctxviz.analysis.senses.cards.patterns import Pattern
from ctxviz.analysis.senses.cards.quotations import own_sentence
from ctxviz.data.marked_sentence import marked
from ctxviz.data.parts import parts_text
from ctxviz.data.wordnet import WordNet, WordNetSense
from ctxviz.figures.html_table import dot_html, marked_html
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.senses.accepting import accept, show_question
from ctxviz.ui.senses.session import AnnotationSession
from ctxviz.views.senses.base import label_styles
from ctxviz.views.senses.labelling import majority_name
from ctxviz.views.senses.word_analysis import SET_APART, NumberedCard

WORDNET_SENSES_SHOWN, LEAST_CHANCE_SHOWN = 3, 0.1
SET_APART_SHOWN, SET_APART_REVIEWED = 4, 40
LABELS_SHOWN = 3
_EXAMPLE_CONTEXT, _BORDERLINE_CONTEXT = 150, 35  # characters on each side of the target


def show_card(
    session: AnnotationSession, numbered: NumberedCard, wordnet: WordNet | None, *, is_open: bool | None = None
) -> Callable[[], None]:
    """Gives the function that fills in WordNet's senses. With `is_open`, a button shows or hides the finer parts."""
    card, uses = numbered.card, session.uses.iloc[numbered.card.rows]
    title, number = f"Cluster {numbered.number}", numbered.number
    with st.container(border=True, key=f"senses-card-{number}", gap="xsmall"):
        st.html(_heading_html(session, numbered, uses))
        left, right = st.columns(2, gap="medium")
        left.html(_facts_html(numbered))
        right.html(_examples_html(session, card.examples[: 4 if wordnet else 3], card.borderline))
        with left, st.container(horizontal=True, vertical_alignment="center", gap="small", wrap=False):
            _name_form(session, uses, title, number, card.name)
            _lines_button(session, uses, title, number)
        if numbered.parts and is_open is not None:
            with right:
                _parts_button(session, int(number), numbered.parts, is_open)
        show_question(session, uses)
    return partial(_show_wordnet_senses, session, numbered, wordnet, left) if wordnet else lambda: None


def show_set_apart(session: AnnotationSession, rows: np.ndarray) -> None:
    uses = session.uses.iloc[rows]
    with st.container(border=True, key="senses-card-apart", gap="xsmall"):
        heading = f'<b>{SET_APART}</b><span class="cv-card-about">{counted(len(rows), "use")}</span>'
        st.html(f'<div class="cv-card-heading">{heading}{_given_html(session, uses)}</div>')
        left, right = st.columns(2, gap="medium")
        with left:
            text.notes(["These fit no cluster. Rare senses, idioms and names turn up here."])
            with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                keys = tuple(uses["use_key"].head(SET_APART_REVIEWED))
                review = partial(session.state.set, step="review", use=keys)
                label = "Review them" if len(rows) > 1 else "Review it"
                st.button(label, key="senses-review-apart", on_click=review, disabled=session.is_partial)
                _lines_button(session, uses, SET_APART, "apart")
        right.html(_examples_html(session, rows[:SET_APART_SHOWN].tolist(), None))


def _name_form(session: AnnotationSession, uses: pd.DataFrame, title: str, number: str, suggested: str) -> None:
    name = majority_name(session.snapshot, session.annotator, uses) or suggested
    locked = not session.annotator or session.is_partial
    # The key names the uses, so that a name typed for one cluster never accepts another.
    field = session.state_key(f"name-{number}-{hash(tuple(uses['use_key']))}-{name}")
    is_done = uses["use_key"].isin(session.snapshot.by(session.annotator)).all()
    kind: Literal["primary", "secondary"] = "secondary" if is_done or not number.isdigit() else "primary"
    # Alone in its form, since Enter may press any of a form's buttons.
    with st.form(f"senses-accept-{number}", border=False), st.container(horizontal=True, gap="xsmall", wrap=False):
        st.text_input(
            f"Sense of {title}",
            name,
            placeholder="Name the sense",
            label_visibility="collapsed",
            key=field,
            autocomplete="off",
            disabled=locked,
        )
        st.form_submit_button(
            "Accept", type=kind, on_click=lambda: accept(session, uses, st.session_state[field]), disabled=locked
        )


def _parts_button(session: AnnotationSession, number: int, count: int, is_open: bool) -> None:
    others = tuple(other for other in session.view.opened if other != number)
    st.button(
        f"{count} finer parts",
        icon=":material/expand_less:" if is_open else ":material/expand_more:",
        type="tertiary",
        key=f"senses-open-{number}",
        on_click=partial(session.state.set, opened=others if is_open else (*others, number)),
        disabled=session.is_partial,
    )


def _lines_button(session: AnnotationSession, uses: pd.DataFrame, title: str, number: str) -> None:
    open_lines = partial(session.open_lines, uses, title)
    help = "Open all its lines in the concordance"
    key = f"senses-lines-{number}"
    st.button("Lines", help=help, type="tertiary", key=key, on_click=open_lines, disabled=session.is_partial)


def _show_wordnet_senses(
    session: AnnotationSession, numbered: NumberedCard, wordnet: WordNet, place: DeltaGenerator
) -> None:
    matches = session.analysis.ranked_wordnet_senses(wordnet, numbered.card)
    senses = [match.sense for match in matches]
    shown = 1 + sum(match.chance >= LEAST_CHANCE_SHOWN for match in matches[1:WORDNET_SENSES_SHOWN])
    uses, number = session.uses.iloc[numbered.card.rows], numbered.number
    locked, first, rest = not session.annotator, senses[:shown], senses[shown:]
    accepted = session.snapshot.inventory.find(majority_name(session.snapshot, session.annotator, uses))

    def accept_as(sense: WordNetSense) -> None:
        accept(session, uses, sense.short_name, definition=sense.gloss, key=sense.key)

    def button(sense: WordNetSense) -> None:
        is_accepted = accepted is not None and session.snapshot.inventory.find_key(sense.key) == accepted
        st.button(
            f":gray[{sense.code}] {text.label(_described(sense))}",
            icon=":material/check_circle:" if is_accepted else ":material/radio_button_unchecked:",
            type="tertiary",
            key=f"senses-wordnet-sense-{number}-{sense.code.replace('.', '-')}",
            on_click=partial(accept_as, sense),
            disabled=locked,
        )

    with place, st.container(key=f"senses-wordnet-list-{number}", gap=None):
        text.notes(["Or accept it as WordNet's sense, likeliest first:"])
        for sense in first:
            button(sense)
        if not rest:
            return
        listing = session.state_key("wordnet-listed")  # the number of the one card that lists the rest
        is_listed = st.session_state.get(listing) == number
        st.button(
            counted(len(rest), "other sense"),
            icon=":material/expand_less:" if is_listed else ":material/expand_more:",
            type="tertiary",
            key=f"senses-wordnet-more-{number}",
            on_click=lambda: st.session_state.update({listing: None if is_listed else number}),
        )
        if is_listed:
            with st.container(gap=None, height=240 if len(rest) > 8 else "content", border=False):
                for sense in rest:
                    button(sense)


def _described(sense: WordNetSense) -> str:
    return f"{', '.join(sense.synonyms[:2])}: {sense.gloss}" if sense.synonyms else sense.gloss


def _heading_html(session: AnnotationSession, numbered: NumberedCard, uses: pd.DataFrame) -> str:
    card = numbered.card
    share = f" ({len(uses) / len(session.uses):.0%})" if 0.005 <= len(uses) / len(session.uses) < 0.995 else ""
    about = filter(None, [f"Cluster {numbered.number}", card.part_of_speech, counted(len(uses), "use") + share])
    name = f'<b dir="auto">{html.escape(card.name)}</b>' if card.name else ""
    return (
        f'<div class="cv-card cv-card-heading">{name}<span class="cv-card-about">{" · ".join(about)}</span>'
        f"{_given_html(session, uses)}</div>"
    )


def _given_html(session: AnnotationSession, uses: pd.DataFrame) -> str:
    """The commonest of the annotator's own labels among these uses, and how many uses have another."""
    own, styles = session.snapshot.by(session.annotator), label_styles(session.snapshot)
    given = Counter(own[key].name for key in uses["use_key"] if key in own)
    shown = given.most_common(LABELS_SHOWN)
    counts = [f"{dot_html(styles[name].colour)}{html.escape(name)} {count:,}" for name, count in shown]
    if rest := given.total() - sum(count for _, count in shown):
        counts.append(f"and {rest:,} more")
    return "".join(f'<span class="cv-given">{count}</span>' for count in counts)


def _facts_html(numbered: NumberedCard) -> str:
    card = numbered.card
    facts = {
        "Patterns": "".join(map(_pattern_html, card.patterns)),
        "Collocates": html.escape(", ".join(card.collocates)),
        "Substitutes": html.escape(", ".join(card.substitutes)),
    }
    listed = "".join(f'<dt>{title}</dt><dd dir="auto">{words}</dd>' for title, words in facts.items() if words)
    notes = filter(None, [numbered.form_note, numbered.parts_note])
    said = "".join(f'<p class="cv-card-note">{html.escape(note)}</p>' for note in notes)
    return f'<dl class="cv-card-facts">{listed}</dl>{said}'


def _pattern_html(pattern: Pattern) -> str:
    before, target, after = map(html.escape, (pattern.before, pattern.target, pattern.after))
    return f'<span class="cv-pattern">{before} <b>{target}</b> {after}<small>{pattern.sentences:,}</small></span> '


def _examples_html(session: AnnotationSession, rows: Iterable[int], borderline: int | None) -> str:
    def line(row: int, context: int) -> str:
        contexts = session.analysis.contexts
        sentence = own_sentence(*contexts.spans[row], contexts.parts[row])
        return marked_html(marked(str(sentence), *sentence.spans[0], parts_text(sentence.spans), context=context))

    items = [f'<li dir="auto">{line(row, _EXAMPLE_CONTEXT)}</li>' for row in rows]
    if borderline is not None:
        items.append(f'<li class="cv-borderline">Borderline: <bdi>{line(borderline, _BORDERLINE_CONTEXT)}</bdi></li>')
    return f'<ul class="cv-card-examples">{"".join(items)}</ul>'
