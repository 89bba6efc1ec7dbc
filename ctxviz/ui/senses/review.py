"""The Review step: the uses that a link asks for, the least sure tags, then the queue; and progress by word."""

from typing import Any

import pandas as pd
import streamlit as st

from ctxviz.analysis.senses.review import ROUTINE
from ctxviz.runtime.wording import counted
from ctxviz.ui import text
from ctxviz.ui.senses.inventory import starting_points
from ctxviz.ui.senses.panel import SENT_AHEAD, queue_item, show_panel, skipped_uses, use_data
from ctxviz.ui.senses.session import AnnotationSession
from ctxviz.views.senses.review import (
    count_doubtful,
    decisions_since_new_sense,
    find_uses,
    progress_table,
    review_order,
    senses_of,
    standing_labels,
    unsure_tags,
)
from ctxviz.views.senses.tags.columns import CONFIDENCE, TAG
from ctxviz.views.senses.tags.summary import tag_in_words

FEWEST_TO_TELL = 10  # decisions without a new sense; until then, a lack of doubt may only be ignorance of one
_WHOSE = {"own": "Your label", "team": "The team's label", "data": "In the data"}


def show_review(session: AnnotationSession) -> None:
    snapshot, uses = session.snapshot, session.uses
    order = review_order(session.analysis, snapshot, session.annotator, skipped_uses(session))
    head = order.head(SENT_AHEAD)
    senses = senses_of(standing_labels(uses, snapshot, session.annotator))
    examples = session.analysis.reviewer.examples(senses, list(head.index), k=3)
    records = uses.filter(["use_key", "sentence", "start", "end", "parts", "document", "sentence_number"]).to_dict(
        "records"
    )

    def item(row: int, advice: dict[str, Any], near: list[int]) -> dict[str, Any]:
        key, standing = records[row]["use_key"], advice["standing"]
        is_own = standing and standing.whose == "own"
        return queue_item(session, records[row]) | {
            "suggestion": advice["suggestion"] if isinstance(advice["suggestion"], str) else None,
            "reason": "" if advice["reason"] == ROUTINE else advice["reason"],
            "label": standing.name if is_own else None,
            "standing": None if is_own or not standing else {"name": standing.name, "whose": _WHOSE[standing.whose]},
            "examples": [use_data(records[other], context=80) | {"label": senses[other]} for other in near],
            "starred": key in snapshot.stars,
        }

    queued = [item(*one) for one in zip(head.index, head.to_dict("records"), examples, strict=True)]
    unsure = unsure_tags(session.view.source, snapshot, session.annotator, session.view.language)
    unsure = unsure[~unsure["use_key"].isin(skipped_uses(session))]
    items: dict[str, dict[str, Any]] = {}
    for each in [*_linked_items(session, order), *_items_ahead(session, unsure.head(SENT_AHEAD), order), *queued]:
        items.setdefault(each["key"], each)
    show_panel(
        session,
        "review",
        {
            "uses": list(items.values())[:SENT_AHEAD],
            **_progress(session, order, has_senses=any(senses), unsure=len(unsure)),
            "finished": "You have checked every use here. Choose the next word below.",
        },
        on_skim=lambda: session.open_lines(uses.iloc[order.index], "The rest", skim=True),
    )
    if not snapshot.inventory.senses:
        starting_points(session)
    _show_words(session)


def _linked_items(session: AnnotationSession, order: pd.DataFrame) -> list[dict[str, Any]]:
    """The uses that the link names, until each is labelled anew or skipped in this visit."""
    view, own = session.view, session.snapshot.by(session.annotator)
    session.state.check("use", lambda wanted: wanted and find_uses(view.source, session.word, view.language, wanted))
    if not (wanted := session.state.view.use):
        return []
    uses = find_uses(view.source, session.word, view.language, wanted)
    at_first = st.session_state.setdefault(session.state_key(f"linked-{session.annotator}-{hash(wanted)}"), own)
    skipped = skipped_uses(session)
    waiting = [own.get(key) == at_first.get(key) and key not in skipped for key in uses["use_key"]]
    return _items_ahead(session, uses[waiting], order)


def _items_ahead(session: AnnotationSession, uses: pd.DataFrame, order: pd.DataFrame) -> list[dict[str, Any]]:
    """Uses that go before the queue. They may lie outside the sample, where only a tag can suggest a sense."""
    snapshot, items = session.snapshot, []
    suggestions = dict(zip(session.uses["use_key"].iloc[order.index], order["suggestion"], strict=True))
    standing = standing_labels(uses, snapshot, session.annotator)
    for use, label in zip(uses.to_dict("records"), standing, strict=True):
        suggestion, reason = suggestions.get(use["use_key"]), ""
        if isinstance(tag := use.get(TAG), str):
            sense = snapshot.inventory.find_former(tag)
            suggestion = snapshot.inventory.name(sense) if sense else None
            reason = tag_in_words(tag, use[CONFIDENCE])
        advice: dict[str, Any] = {
            "suggestion": suggestion if isinstance(suggestion, str) else None,
            "reason": reason,
            "label": None,
            "standing": label and {"name": label.name, "whose": _WHOSE[label.whose]},
            "examples": [],
            "starred": use["use_key"] in snapshot.stars,
        }
        items.append(queue_item(session, use) | advice)
    return items


def _progress(session: AnnotationSession, order: pd.DataFrame, *, has_senses: bool, unsure: int) -> dict[str, Any]:
    total = len(session.uses)
    labelled = int(session.uses["use_key"].isin(session.snapshot.by(session.annotator)).sum())
    progress, is_clear = f"{labelled:,} of {total:,} labelled", False
    if 0 < (singly := total - len(order)) < labelled:
        progress += f", {singly:,} of them one by one"
    if unsure:
        progress += f" · {counted(unsure, 'doubtful tag')} first"
    elif has_senses and len(order):
        to_go = FEWEST_TO_TELL - decisions_since_new_sense(session.snapshot, session.annotator)
        if doubtful := count_doubtful(order):
            progress += f" · {doubtful:,} in doubt"
        elif to_go > 0:
            progress += f" · check {min(to_go, len(order))} more, in case of a rarer sense"
        else:
            progress, is_clear = f"{progress} · none in doubt", True
    return {"progress": progress, "clear": is_clear, "done": labelled, "total": total}


def _show_words(session: AnnotationSession) -> None:
    table = progress_table(session.view.data, {session.word: session.data.total or len(session.data)})
    words, sizes = (table.index.get_level_values(level) for level in range(2))
    # Columns go by number, since an annotator may well be called "Word".
    shown = table.set_axis([str(number) for number in range(table.shape[1])], axis=1).reset_index(drop=True)
    shown = (100 * shown).floordiv(sizes.to_series(index=shown.index).astype(float), axis=0).clip(upper=100)
    columns: dict[str, Any] = {
        str(number): st.column_config.ProgressColumn(name, min_value=0, max_value=100, format="%d%%")
        for number, name in enumerate(table)
    }
    shown.insert(0, "Word", words)
    shown.insert(1, "Uses", sizes)

    def open_word() -> None:
        for row, _ in st.session_state[session.state_key("words")]["selection"]["cells"]:
            session.state.set(word=(words[row],))

    text.heading("Progress by word")
    text.notes(["The share of each word's uses that each person has labelled. Click a word to open it."])
    st.dataframe(
        shown,
        hide_index=True,
        column_config=columns | {"Uses": st.column_config.NumberColumn(format="localized")},
        placeholder="",
        width=min(900, 280 + 200 * table.shape[1]),
        key=session.state_key("words"),
        on_select=open_word,
        selection_mode="single-cell",
    )
