"""The rules of labelling on the Senses page: what each event of a panel stores, and what a split proposes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from ctxviz.workspace.labels.pending_action import Outcome
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot, Mode

PanelKind = Literal["review", "blind", "concordance", "final"]
Event = Mapping[str, Any]  # from the browser: `type`, `token`, `client`, `seen`, `uses`, and the type's own fields

_MAJORITY = 0.75  # of a cluster's uses


def store_event(editor: LabelEditor, panel: PanelKind, event: Event, uses: pd.DataFrame) -> str:
    """Carry out a label, clear, star, comment or undo event on `uses`. Gives what to tell the person, if anything."""
    editor = replace(editor, client=event["client"], seen=event["seen"], token=event["token"])
    if event["type"] == "undo":
        outcome = editor.undo(only=event.get("only"))
        undone = f"Undone: {outcome.description}" if outcome.description else "Nothing was undone."
        return contested_note(outcome) or undone
    if uses.empty:
        raise CtxvizError("That use is no longer in the dataset.")
    mode: Mode = "single" if len(uses) == 1 else "bulk"
    if panel in ("blind", "final"):
        mode = panel
    actions = {
        "label": lambda: editor.label(uses, mode=mode, sense=event.get("sense"), name=event["name"]),
        "clear": lambda: editor.clear(uses, mode),
        "star": lambda: editor.star(uses, event["starred"]),
        "comment": lambda: editor.comment(uses, event["text"]),
    }
    outcome = actions[event["type"]]()
    notes = [contested_note(outcome)]
    if gone := len(event["uses"]) - len(uses):
        notes.append(f"Not saved for {counted(gone, 'use')} that the dataset no longer has.")
    if event["type"] == "clear" and panel == "concordance":
        blind = read_snapshot(editor.data, editor.word).blind_by(editor.annotator)
        if count := int(uses["use_key"].isin(blind).sum()):
            notes.append(f"{counted(count, 'blind label')} not cleared: agreement rests on those. Give another sense.")
    if event["type"] == "clear" and not outcome.changed and not any(notes):
        return "There was no label to clear."
    return " ".join(filter(None, notes))


def contested_note(outcome: Outcome) -> str:
    if not outcome.contested:
        return ""
    return f"{counted(outcome.contested, 'change')} not made, so as not to overwrite work done elsewhere."


def describe_merge(snapshot: AnnotationSnapshot, name: str, into: str) -> str:
    """What to show before one sense is merged into another."""
    people = Counter(label.annotator for label in snapshot.labels if label.name == name)
    if not people:
        return f"“{name}” has no labels, and becomes a former name of “{into}”."
    whose = ", ".join(f"{count:,} by {person}" for person, count in people.most_common())
    return f"{counted(people.total(), 'label')} “{name}” ({whose}) will read “{into}”. Undo takes that back."


def majority_name(snapshot: AnnotationSnapshot, annotator: str, uses: pd.DataFrame) -> str:
    """The name that most of a cluster has already: the annotator's, else the team's, else the data's. Or ""."""
    labels = snapshot.by(annotator)
    own = Counter(labels[key].name for key in uses["use_key"] if key in labels)
    team = Counter(snapshot.team[key] for key in uses["use_key"] if key in snapshot.team)
    imported = Counter(name for name in uses.get("sense", pd.Series()).dropna() if not name.isdigit())
    over_half = len(uses) // 2 + 1  # enough for a sense that people have named, which a new name would split
    for names, least in ((own, over_half), (team, over_half), (imported, _MAJORITY * len(uses))):
        for name, count in names.most_common(1):
            if count >= least:
                return name
    return ""


def rows_of_sense(snapshot: AnnotationSnapshot, annotator: str, uses: pd.DataFrame, name: str) -> np.ndarray:
    """The positions of the uses that have this sense, by the annotator's own label or else the team's."""
    labels = snapshot.team | {key: label.name for key, label in snapshot.by(annotator).items()}
    return np.flatnonzero(uses["use_key"].map(labels) == name)
