import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxviz.data.dataset import Dataset
from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace.database import database_path
from ctxviz.workspace.labels import annotator_named, count_labels, read_snapshot, recent_actions
from ctxviz.workspace.labels.editor import LabelEditor
from ctxviz.workspace.labels.inventory import NOT_THIS_WORD, UNSURE

pytestmark = pytest.mark.usefixtures("home")

USES = Dataset.build(
    pd.DataFrame({"word": "bank", "sentence": [f"bank {n}" for n in range(40)], "start": 0, "end": 4})
).uses
KEYS = list(USES["use_key"])
ANN, BO = LabelEditor("d", "bank", "Ann"), LabelEditor("d", "bank", "Bo")


def snapshot():
    return read_snapshot("d", "bank")


def team(count):
    return [snapshot().team.get(key) for key in KEYS[:count]]


def sense(name):
    return snapshot().inventory.find(name)


def test_a_label_records_who_when_and_how():
    before = pd.Timestamp.now("UTC").floor("s")
    ANN.label(USES[:2], name="river", mode="bulk")
    ANN.label(USES[1:2], name=" River ", mode="single")
    first, second = (snapshot().by("Ann")[key] for key in KEYS[:2])
    assert (first.annotator, first.name, first.mode, second.mode) == ("Ann", "river", "bulk", "single")
    assert before <= pd.Timestamp(first.time) <= pd.Timestamp.now("UTC")
    assert (count_labels("d"), count_labels("other")) == (2, 0)


def test_a_bulk_action_that_agrees_does_not_demote_a_single_label():
    ANN.label(USES[:1], name="river", mode="single")
    ANN.label(USES[:2], name="river", mode="bulk")
    assert [snapshot().by("Ann")[key].mode for key in KEYS[:2]] == ["single", "bulk"]


def test_the_team_label_is_the_final_one_or_the_uncontested_one():
    ANN.label(USES[:4], name="river", mode="bulk")
    BO.label(USES[:1], name="river", mode="blind")
    BO.label(USES[1:3], name="money", mode="blind")
    BO.label(USES[3:5], sense=UNSURE, mode="blind")
    assert team(6) == ["river", None, None, "river", UNSURE, None]
    ANN.label(USES[1:2], sense=NOT_THIS_WORD, mode="final")
    assert team(3) == ["river", NOT_THIS_WORD, None]
    assert snapshot().disputed == sorted(KEYS[1:3])


def test_a_blind_label_outlasts_a_change_of_mind():
    BO.label(USES[:1], name="money", mode="blind")
    BO.label(USES[:1], name="river", mode="single")
    assert (snapshot().blind_by("Bo")[KEYS[0]].name, snapshot().by("Bo")[KEYS[0]].name) == ("money", "river")


def test_a_merge_carries_everyones_labels_and_is_undone():
    ANN.label(USES[:1], name="river", mode="bulk")
    BO.label(USES[1:2], name="shore", mode="single")
    shore = sense("shore")
    ANN.merge(shore, sense("river"))
    BO.label(USES[2:3], sense=shore, mode="single")  # from a page drawn before the merge
    assert team(3) == ["river"] * 3
    assert ANN.undo().description == "Merged “shore” into “river”"
    assert team(3) == ["river", "shore", "shore"]
    ANN.redo()
    assert [one.name for one in snapshot().inventory.senses] == ["river"]


def test_undo_spares_what_others_have_built_on():
    ANN.label(USES[:2], name="river", mode="bulk")
    BO.label(USES[2:3], name="river", mode="single")
    assert ANN.undo().contested == 1
    assert team(3) == [None, None, "river"]


def test_redoing_a_merge_never_makes_a_circle():
    ANN.add_senses([("a", ""), ("b", "")])
    a, b = sense("a"), sense("b")
    ANN.merge(a, b)
    ANN.undo()
    BO.merge(b, a)
    assert ANN.redo().contested == 1
    assert [one.name for one in snapshot().inventory.senses] == ["a"]


def test_a_new_action_ends_redo():
    ANN.label(USES[:1], name="river", mode="single")
    ANN.undo()
    ANN.label(USES[1:2], name="money", mode="single")
    assert ANN.redo().changed == 0
    assert team(2) == [None, "money"]


def test_a_stale_browser_leaves_newer_work_alone():
    ANN.add_senses([("river", ""), ("money", "")])
    left, right = (replace(ANN, client=client, seen=snapshot().revision) for client in ("left", "right"))
    left.label(USES[:1], name="river", mode="single")
    assert right.label(USES[:2], name="money", mode="bulk").contested == 1
    assert team(2) == ["river", "money"]
    left.label(USES[:1], name="money", mode="single")  # its own newer work is its to change
    assert team(1) == ["money"]


def test_an_event_sent_twice_is_stored_once():
    first = replace(ANN, token="one")
    first.label(USES[:1], name="river", mode="single")
    replace(ANN, token="two").label(USES[:1], name="money", mode="single")
    first.label(USES[:1], name="river", mode="single")
    assert team(1) == ["money"]
    assert len(recent_actions("d", "bank", 10)) == 2


def test_many_writers_lose_nothing():
    def work(name):
        for row in range(10):
            LabelEditor("d", "bank", name).label(USES[row : row + 1], name="river", mode="single")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "ABCD"))
    assert (count_labels("d"), len(snapshot().inventory.senses)) == (40, 1)


@pytest.mark.parametrize("statement", ["DELETE FROM label_changes", "UPDATE label_actions SET at = ''"])
def test_history_cannot_be_rewritten(statement):
    ANN.label(USES[:1], name="river", mode="single")
    with closing(sqlite3.connect(database_path())) as db, pytest.raises(sqlite3.Error, match="append-only"):
        db.execute(statement)


def test_a_newer_workspace_is_refused_untouched():
    ANN.label(USES[:1], name="river", mode="single")
    with closing(sqlite3.connect(database_path())) as db, db:
        db.execute("UPDATE versions SET version = 99 WHERE part = 'labels'")
    stored = database_path().read_bytes()
    with pytest.raises(CtxvizError, match="newer version"):
        ANN.label(USES[1:2], name="river", mode="single")
    assert database_path().read_bytes() == stored


def test_names_that_would_confuse_are_refused():
    ANN.label(USES[:1], name="river", mode="single")
    ANN.add_senses([("money", "")])
    for refused, message in [
        (lambda: ANN.rename(sense("money"), "RIVER"), "Merge the two"),
        (lambda: ANN.rename(sense("money"), "Unsure"), "without a sense"),
        (lambda: ANN.rename(sense("money"), "  "), "empty"),
        (lambda: ANN.remove(sense("river")), "Merge it"),
        (lambda: annotator_named("Team"), "another name"),
    ]:
        with pytest.raises(CtxvizError, match=message):
            refused()
    assert annotator_named(" ann ") == "Ann"


_NAMES = st.sampled_from("abcd")
_STEPS = st.one_of(
    st.tuples(st.just("label"), st.integers(0, 3), _NAMES, st.sampled_from(["single", "bulk", "final"])),
    st.tuples(st.sampled_from(["merge", "rename", "remove"]), _NAMES, _NAMES),
    st.tuples(st.sampled_from(["star", "comment", "clear"]), st.integers(0, 3)),
)


def state_of(editor):
    now = read_snapshot(editor.data, "bank")
    return now.inventory.senses, sorted(now.labels), now.stars, now.comments


def take(editor, verb, first=None, *rest):
    if verb in ("undo", "redo"):
        return getattr(editor, verb)()
    if verb == "label":
        return editor.label(USES[first:4], name=rest[0], mode=rest[1])
    if verb in ("star", "comment", "clear"):
        return getattr(editor, verb)(USES[first:4], {"star": True, "comment": "hm", "clear": "bulk"}[verb])
    find = read_snapshot(editor.data, "bank").inventory.find
    other = {"merge": [find(rest[0]) or "gone"], "rename": [rest[0]], "remove": []}[verb]
    return getattr(editor, verb)(find(first) or "gone", *other)


def with_three_senses(annotator):
    editor = LabelEditor(uuid.uuid4().hex, "bank", annotator)
    replace(editor, annotator="Cy").add_senses((name, "") for name in "abc")
    return editor


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(_STEPS, min_size=4, max_size=10))
def test_undo_and_redo_retrace_every_state(steps):
    editor = with_three_senses("Ann")
    states = [state_of(editor)]
    for step in steps:
        try:
            if take(editor, *step).changed:
                states.append(state_of(editor))
        except CtxvizError:
            assert state_of(editor) == states[-1]
    for expected in reversed(states[:-1]):
        editor.undo()
        assert state_of(editor) == expected
    for expected in states[1:]:
        editor.redo()
        assert state_of(editor) == expected


_TURNS = st.tuples(st.sampled_from(["Ann", "Bo"]), _STEPS | st.sampled_from([("undo",), ("redo",)]))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(_TURNS, min_size=10, max_size=25))
def test_whatever_two_people_do_neither_loses_a_label_to_the_other(turns):
    editor = with_three_senses("Ann")

    def labels_of_others(name):
        labels = read_snapshot(editor.data, "bank").labels
        return {(one.use_key, one.time, one.mode) for one in labels if one.annotator != name and one.mode != "final"}

    for name, step in turns:
        theirs = labels_of_others(name)
        with suppress(CtxvizError):
            take(replace(editor, annotator=name), *step)
        now = read_snapshot(editor.data, "bank")
        assert labels_of_others(name) == theirs
        assert len({sense.name for sense in now.inventory.senses}) == len(now.inventory.senses)
        assert all(map(now.inventory.current, now.inventory.values))
        assert {label.name for label in now.labels} <= {sense.name for sense in now.inventory.senses}


def test_a_sense_is_linked_to_one_wordnet_sense_and_keeps_its_own_definition():
    slope, firm = "bank%1:17:01::", "bank%1:14:00::"
    ANN.add_senses([("river", ""), ("money", "lends")])
    glosses = {slope: "a slope", firm: "a firm"}
    ANN.link(sense("river"), firm, glosses)
    ANN.link(sense("river"), slope, glosses)
    ANN.link(sense("money"), firm, glosses)
    linked = [("river", "a slope", slope), ("money", "lends", firm)]
    assert [each[1:] for each in snapshot().inventory.senses] == linked
    with pytest.raises(CtxvizError, match="“river” is linked"):
        BO.link(sense("money"), slope, glosses)
    BO.link(sense("river"), "", glosses)
    assert snapshot().inventory.find_key(slope) is None
    BO.undo()
    assert [each[1:] for each in snapshot().inventory.senses] == linked
