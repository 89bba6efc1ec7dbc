"""Two people do seeded random things to one word, and the workspace must always agree with a plain model of them."""

import csv
import io
import itertools
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

import pytest

from ctxviz import CtxvizError
from ctxviz.data.read import open_data
from ctxviz.views.senses.exchange import export_tables
from ctxviz.views.senses.labelling import rows_of_sense
from ctxviz.views.sources import open_source
from ctxviz.workspace import datasets
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from ctxviz.workspace.labels.writers import WRITERS
from tests.workspace.label_files import import_labels

SENTENCES = [f"The [[bank]] number {number}." for number in range(6)]
SENSES = ["money", "river", "slope", "tier", "rely"]
WEIGHTS = {"label": 5, "clear": 2, "accept": 4, "split": 2, "merge": 1, "undo": 4, "export": 2, "edit": 9}
WEIGHTS |= {"import_": 7, "replace": 1, "undo_replace": 1, "delete": 1}


class Decision(NamedTuple):
    sense: str
    accepted: bool
    serial: int


@dataclass
class Sheet:
    """An export in someone's hands. Cells are named by annotator and use."""

    rows: list[dict]
    exported: dict
    export: int


@dataclass
class Model:
    """`facts` maps ("label", person, use), ("merged", sense) and ("taken", importer, export, person, use) to values."""

    facts: dict = field(default_factory=dict)
    undo: dict = field(default_factory=lambda: {"Ann": [], "Bo": []})
    actions: int = 0

    def do(self, person, changes):
        if changes := {key: (self.facts.get(key), new) for key, new in changes.items() if new != self.facts.get(key)}:
            self.facts |= {key: new for key, (_, new) in changes.items()}
            self.undo[person].append(changes)
            self.actions += 1

    def take_back(self, person):
        """Whatever has been changed since stays."""
        changes = self.undo[person].pop() if self.undo[person] else {}
        reverted = {key: old for key, (old, new) in changes.items() if self.facts.get(key) == new}
        self.facts |= reverted
        self.actions += bool(reverted)
        return len(reverted) < len(changes)

    def name(self, sense):
        return self.name(into) if (into := self.facts.get(("merged", sense))) else sense

    def label(self, person, use):
        decision = self.facts.get(("label", person, use))
        return self.name(decision.sense) if decision else ""


class Project:
    def __init__(self, seed, folder):
        self.random, self.folder, self.model, self.seen = random.Random(seed), folder, Model(), Counter()
        self.versions, self.is_deleted, self.sheets = [SENTENCES[:5]], False, {}
        self.data = datasets.store(open_data(self.versions[0]))
        self.all_uses = open_data(SENTENCES).dataset.uses
        LabelEditor(self.data, "bank", "Cy").add_senses((name, "") for name in SENSES)

    def step(self):
        self.person = self.random.choice(["Ann", "Bo"])
        self.editor = LabelEditor(self.data, "bank", self.person)
        (verb,) = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        if self.is_deleted and verb in ("export", "import_", "replace", "undo_replace"):
            with pytest.raises(CtxvizError, match="was deleted"):
                export_tables(self.data, [], "en")
            verb = "delete"
        getattr(self, verb)()
        return verb

    def check(self):
        stored = {(one.annotator, one.use_key): one.name for one in read_snapshot(self.data, "bank").labels}
        decided = {key[1:]: self.model.label(*key[1:]) for key in self.model.facts if key[0] == "label"}
        assert stored == {key: name for key, name in decided.items() if name}
        if not self.is_deleted:
            assert sorted(open_source(self.data).dataset.uses["use_key"]) == sorted(self.uses["use_key"])

    @property
    def uses(self):
        return self.all_uses.iloc[[SENTENCES.index(sentence) for sentence in self.versions[-1]]]

    def some_uses(self, count):
        return self.uses.iloc[self.random.sample(range(len(self.uses)), count)]

    def a_sense(self):
        return self.model.name(self.random.choice(SENSES))

    def decide(self, keys, sense, accepted=False):
        decision = sense and Decision(sense, accepted, self.model.actions)
        self.model.do(self.person, {("label", self.person, key): decision for key in keys})

    def label(self):
        uses, sense = self.some_uses(1), self.a_sense()
        self.editor.label(uses, name=sense, mode="single")
        self.decide(uses["use_key"], sense)

    def clear(self):
        self.editor.clear(uses := self.some_uses(1), "single")
        self.decide(uses["use_key"], None)

    def accept(self):
        uses, sense, relabel = self.some_uses(3), self.a_sense(), self.random.random() < 0.5
        self.editor.accept_cluster(uses, name=sense, relabel=relabel)
        before = {key: self.model.facts.get(("label", self.person, key)) for key in uses["use_key"]}
        differing = {key: old for key, old in before.items() if self.model.label(self.person, key) != sense}
        self.seen["accept spared a decision"] += any(old and not old.accepted for old in differing.values())
        self.decide([key for key, old in differing.items() if not old or (relabel and old.accepted)], sense, True)

    def split(self):
        whole, part = self.a_sense(), self.a_sense()
        uses = self.uses.iloc[rows_of_sense(read_snapshot(self.data, "bank"), self.person, self.uses, whole)[::2]]
        if whole != part and len(uses):
            self.editor.label(uses, name=part, mode="bulk")
            self.decide(uses["use_key"], part)

    def merge(self):
        find, sense, into = read_snapshot(self.data, "bank").inventory.find, self.a_sense(), self.a_sense()
        if sense != into and len({*map(self.model.name, SENSES)}) > 2:
            self.editor.merge(find(sense), find(into))
            self.model.do(self.person, {("merged", sense): into})

    def undo(self):
        self.editor.undo()
        self.seen["undo spared later work"] += self.model.take_back(self.person)

    def cell(self, row):
        return row["annotator"] or self.person, row["use_key"]

    def export(self):
        text = WRITERS[".csv"](*export_tables(self.data, ["bank"], "en")).decode("utf-8-sig")
        rows = list(csv.DictReader(io.StringIO(text)))
        exported = {self.cell(row): row["label"] for row in rows}
        assert exported == {cell: self.model.label(*cell) for cell in exported}
        self.sheets[self.person] = Sheet(rows, exported, self.model.actions)

    def edit(self):
        if sheet := self.sheets.get(self.person):
            self.random.choice(sheet.rows[:4])["label"] = self.random.choice(["", *SENSES])

    def import_(self):
        if not (sheet := self.sheets.get(self.person)):
            return
        with (path := self.folder / f"{self.person}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, sheet.rows[0])
            writer.writeheader()
            writer.writerows(self.random.sample(sheet.rows, len(sheet.rows)))
        changes, conflicts = self.expected_import(sheet)
        try:
            report = import_labels(self.data, path, annotator=self.person)
        except CtxvizError as refusal:
            assert "has no labels" in str(refusal) and not changes
            return
        print(*report.cells, sep="\n")
        assert (2 * len(report.of("added", "changed")), len(report.of("conflict"))) == (len(changes), conflicts)
        self.model.do(self.person, changes)
        self.seen["conflict"] += conflicts

    def expected_import(self, sheet):
        """A cell that changed since it was exported or last taken is taken, unless the label changed here too."""
        model, changes, conflicts = self.model, {}, 0
        texts = {self.cell(row): row["label"] for row in sheet.rows}
        taken = {cell: model.facts.get(("taken", self.person, sheet.export, *cell)) for cell in texts}
        edited = [cell for cell, text in texts.items() if text != sheet.exported[cell]]
        is_other_copy = edited and all(taken[cell] is None for cell in edited)
        for cell, text in texts.items():
            base, here = sheet.exported[cell] if taken[cell] is None else taken[cell], model.label(*cell)
            if text == base or model.name(text) == here:
                continue
            was_ever_labelled = ("label", *cell) in model.facts
            if (model.name(base) != here and was_ever_labelled) or (is_other_copy and cell not in edited):
                conflicts += 1
                continue
            changes["label", *cell] = Decision(model.name(text), False, model.actions) if text else None
            changes["taken", self.person, sheet.export, *cell] = text
            self.seen["cell corrected twice"] += taken[cell] is not None
        return changes, conflicts

    def replace(self):
        if (sentences := sorted(self.random.sample(SENTENCES, 4))) != self.versions[-1]:
            datasets.store(open_data(sentences), replacing=datasets.find(self.data))
            self.versions = [*(version for version in self.versions if version != sentences), sentences]

    def undo_replace(self):
        if earlier := datasets.earlier_versions(datasets.find(self.data)):
            for _ in range(2):
                datasets.restore_version(earlier[0])
            self.versions.append(self.versions.pop(-2))

    def delete(self):
        for _ in range(2):
            (datasets.restore if self.is_deleted else datasets.delete)(self.data)
        self.is_deleted = not self.is_deleted


def play(seed, steps, folder, monkeypatch):
    monkeypatch.setenv("CTXVIZ_HOME", str(folder / str(seed)))
    seconds = itertools.count()

    def now():
        return f"{datetime(2030, 1, 1) + timedelta(seconds=next(seconds)):%Y-%m-%dT%H:%M:%SZ}"

    for module in ("editor", "history", "word_import"):
        monkeypatch.setattr(f"ctxviz.workspace.labels.{module}.now", now)
    project = Project(seed, folder)
    for number in range(steps):
        verb = project.step()
        print(f"seed {seed}, step {number}: {project.person} {verb}")
        project.check()
    return project.seen


def test_the_workspace_holds_what_each_person_decided(tmp_path, monkeypatch):
    seen = sum((play(seed, 100, tmp_path, monkeypatch) for seed in range(3)), Counter())
    assert len(seen) == 4, f"the runs missed a hard case: {seen}"
