"""The changes that one annotator can make to one word. Each call is one stored action, undone as a whole."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.workspace.labels.baseline import link_history
from ctxviz.workspace.labels.history import Action, History, RecordKey, Step, Value, now, transaction
from ctxviz.workspace.labels.inventory import NON_SENSES, checked_name
from ctxviz.workspace.labels.pending_action import Outcome, PendingAction
from ctxviz.workspace.labels.snapshot import AnnotationSnapshot, Mode, label_key, label_value


@dataclass(frozen=True)
class AcceptPreview:
    """What accepting a cluster as a sense would do to one annotator's labels. The lists hold use keys."""

    unlabelled: list[str]  # these get the sense
    agreeing: list[str]  # these have it already
    accepted_before: dict[str, str]  # with the other sense that an earlier cluster gave them; changed only on request
    decided: dict[str, str]  # with the other sense that the person chose for them; never changed

    @property
    def question(self) -> str:
        """What to ask before `accept_cluster(relabel=True)`. Empty if no label would be overwritten."""
        sizes = Counter(self.accepted_before.values()).most_common()
        senses = ", ".join(f"{size:,} as “{name}”" for name, size in sizes)
        kept = f" The {counted(len(self.decided), 'label')} that you chose yourself will stay." if self.decided else ""
        return senses and f"Before, you accepted {senses}. Relabel them?{kept}"


def preview_accept(
    snapshot: AnnotationSnapshot, annotator: str, uses: pd.DataFrame, *, name: str, key: str = ""
) -> AcceptPreview:
    sense = snapshot.inventory.find_key(key) or snapshot.inventory.find(name)
    name = snapshot.inventory.name(sense) if sense else name
    own, preview = snapshot.by(annotator), AcceptPreview([], [], {}, {})
    for use_key in uses["use_key"]:
        if (label := own.get(use_key)) is None:
            preview.unlabelled.append(use_key)
        elif label.name == name:
            preview.agreeing.append(use_key)
        else:
            (preview.accepted_before if label.from_cluster else preview.decided)[use_key] = label.name
    return preview


@dataclass(frozen=True)
class LabelEditor:
    """Edits one word of one dataset as one annotator. A `sense` is an id from the inventory, or one of NON_SENSES."""

    data: str
    word: str
    annotator: str
    client: str = ""  # tells one browser from another
    seen: int | None = None  # the revision on screen when the person acted
    token: str | None = None  # an action is stored once, however often its token is sent

    @contextmanager
    def _action(self, step: Step = "do") -> Iterator[PendingAction]:
        checked_name(self.annotator, "the annotator")
        with transaction(write=True) as db:
            history = History(db, self.data, self.word)
            action = PendingAction(history, self.word, client=self.client, seen=self.seen if step == "do" else None)
            yield action
            if self.token and history.has_token(self.token):
                action.outcome.contested = 0
                return
            changes, description = action.changes, action.outcome.description
            # An undo that could change nothing is stored all the same, to get past it to the one before.
            if changes or (step != "do" and description):
                history.append(
                    changes,
                    annotator=self.annotator,
                    client=self.client,
                    step=step,
                    description=description,
                    token=self.token,
                )
                action.outcome.changed = len(changes)

    def label(self, uses: pd.DataFrame, *, mode: Mode, sense: str | None = None, name: str | None = None) -> Outcome:
        """Give the uses that the person picked a sense, or the one called `name`, which is added if it is new."""
        with self._action() as action:
            sense = sense or action.find_or_add_sense(name or "")
            name = action.inventory.name(action.require_sense(sense))
            action.history.remember_uses(uses)
            own, value = action.before.by(self.annotator), label_value(sense, self.annotator, now(), mode)
            for use_key in uses["use_key"]:
                record, earlier = label_key(use_key, self.annotator, mode), own.get(use_key)
                # A bulk action that agrees with a label given singly must not demote it.
                is_repeat = earlier and earlier.name == name and not earlier.from_cluster and mode == "bulk"
                if not is_repeat:
                    action.set(record, value)
            verb = "Settled" if mode == "final" else "Labelled"
            action.outcome.description = f"{verb} {counted(len(uses) - action.outcome.contested, 'use')} as “{name}”"
        return action.outcome

    def accept_cluster(
        self, uses: pd.DataFrame, *, name: str, definition: str = "", key: str = "", relabel: bool = False
    ) -> Outcome:
        """Label a cluster's unlabelled uses; with `relabel`, also those that an earlier cluster gave another sense.

        A label that the person chose in any other way stays. `preview_accept` says beforehand which is which.
        """
        with self._action() as action:
            preview = preview_accept(action.before, self.annotator, uses, name=name, key=key)
            wanted = [*preview.unlabelled, *(preview.accepted_before if relabel else ())]
            count = 0
            if wanted or preview.agreeing:
                sense = action.find_or_add_sense(name, definition, key)
                name = action.inventory.name(sense)
                action.history.remember_uses(uses[uses["use_key"].isin(wanted)])
                value = label_value(sense, self.annotator, now(), "bulk") | {"cluster": True}
                count = sum(action.set(label_key(use_key, self.annotator, "bulk"), value) for use_key in wanted)
            kept = action.outcome.kept = len(uses) - len(wanted) - len(preview.agreeing)
            labelled = f"Labelled {counted(count, 'use')} as “{name}”" if count else "No label changed"
            action.outcome.description = labelled + (f"; kept your other label on {kept:,}" if kept else "")
        return action.outcome

    def clear(self, uses: pd.DataFrame, *modes: Mode) -> Outcome:
        with self._action() as action:
            cleared = {
                use_key
                for use_key in uses["use_key"]
                for mode in modes
                if action.set(label_key(use_key, self.annotator, mode), None)
            }
            action.outcome.description = f"Cleared the label of {counted(len(cleared), 'use')}"
        return action.outcome

    def comment(self, uses: pd.DataFrame, text: str) -> Outcome:
        value = {"text": text.strip()} if text.strip() else None
        with self._action() as action:
            action.history.remember_uses(uses)
            count = sum(action.set(RecordKey("comment", key, self.annotator), value) for key in uses["use_key"])
            verb = "Commented on" if value else "Removed the comment on"
            action.outcome.description = f"{verb} {counted(count, 'use')}"
        return action.outcome

    def star(self, uses: pd.DataFrame, starred: bool) -> Outcome:
        value = {"starred": True} if starred else None
        with self._action() as action:
            action.history.remember_uses(uses)
            count = sum(action.set(RecordKey("star", use_key), value) for use_key in uses["use_key"])
            action.outcome.description = f"{'Starred' if starred else 'Unstarred'} {counted(count, 'use')}"
        return action.outcome

    def add_senses(self, senses: Iterable[Sequence[str]]) -> Outcome:
        """From (name, definition) or (name, definition, WordNet key). Existing senses only gain what they lack."""
        with self._action() as action:
            for sense in senses:
                action.find_or_add_sense(*sense)
            added = action.inventory.senses[len(action.before.inventory.senses) :]
            what = f"“{added[0].name}”" if len(added) == 1 else counted(len(added), "sense")
            completed = f"Completed the definition of {counted(len(action.changes), 'sense')}"
            action.outcome.description = f"Added {what}" if added else completed
        return action.outcome

    def rename(self, sense: str, name: str) -> Outcome:
        name = checked_name(name, "a sense")
        with self._action() as action:
            record, value = _sense_record(action, sense)
            if (other := action.inventory.find(name)) in NON_SENSES:
                raise CtxvizError(f"“{name}” is an answer for uses without a sense. Choose another name.")
            if other not in (None, record.key):
                raise CtxvizError(f"There is a sense called “{name}” already. Merge the two instead.")
            if name != value["name"]:
                action.set(record, value | {"name": name, "former": [*value.get("former", []), value["name"]]})
            action.outcome.description = f"Renamed “{value['name']}” to “{name}”"
        return action.outcome

    def define(self, sense: str, definition: str) -> Outcome:
        with self._action() as action:
            record, value = _sense_record(action, sense)
            if definition.strip() != value["definition"]:
                action.set(record, value | {"definition": definition.strip()})
            action.outcome.description = f"Defined “{value['name']}”"
        return action.outcome

    def link(self, sense: str, key: str, glosses: Mapping[str, str]) -> Outcome:
        """Give a sense this WordNet key, or with "" none. A definition that is only a gloss follows the key."""
        with self._action() as action:
            record, value = _sense_record(action, sense)
            if (other := action.inventory.find_key(key)) not in (None, record.key):
                name = action.inventory.name(str(other))
                raise CtxvizError(f"“{name}” is linked to that WordNet sense already. Merge the two, or unlink it.")
            if key != (former := value.get("key", "")):
                own = "" if value["definition"] == glosses.get(former) else value["definition"]
                definition = own or glosses.get(key, "")
                action.set(record, value | {"key": key, "links": link_history(value), "definition": definition})
            name = value["name"]
            action.outcome.description = f"Linked “{name}” to {key}" if key else f"Unlinked “{name}” from WordNet"
        return action.outcome

    def merge(self, sense: str, into: str) -> Outcome:
        with self._action() as action:
            (record, value), (target, kept) = _sense_record(action, sense), _sense_record(action, into)
            if record == target:
                raise CtxvizError(f"These are one sense already, “{kept['name']}”. Choose two senses.")
            if record.key != sense:  # else a stale page would merge a sense that it never named
                raise CtxvizError(f"That sense has just been merged into “{value['name']}”. Look again, then retry.")
            action.set(record, value | {"into": target.key})
            action.outcome.description = f"Merged “{value['name']}” into “{kept['name']}”"
        return action.outcome

    def remove(self, sense: str) -> Outcome:
        with self._action() as action:
            record, value = _sense_record(action, sense)
            if any(label.name == value["name"] for label in action.before.labels):
                raise CtxvizError(f"Some uses are labelled “{value['name']}”. Merge it into another sense.")
            for merged in [one for one in action.inventory.values if action.inventory.current(one) == record.key]:
                action.set(RecordKey("sense", merged), None)
            if action.outcome.contested:
                raise CtxvizError(f"Someone has just changed “{value['name']}”. Look again, then retry.")
            action.outcome.description = f"Removed “{value['name']}”"
        return action.outcome

    def undo(self, *, only: str | int | None = None) -> Outcome:
        """With `only`, nothing happens unless the last action has that token or id."""
        return self._reverse_last("undo", only)

    def redo(self, *, only: int | None = None) -> Outcome:
        return self._reverse_last("redo", only)

    def _reverse_last(self, step: Step, only: str | int | None) -> Outcome:
        with self._action(step) as action:
            done, undone = action.history.undo_stacks(self.annotator)
            stack = done if step == "undo" else undone
            if stack and only in (None, stack[-1].token, stack[-1].id):
                action.reverse(stack[-1].id)
                action.outcome.description = stack[-1].description
        return action.outcome

    def next_steps(self) -> tuple[Action | None, Action | None]:
        """What `undo` would take back, and what `redo` would do again."""
        with transaction() as db:
            done, undone = History(db, self.data, self.word).undo_stacks(self.annotator)
        return (done[-1] if done else None), (undone[-1] if undone else None)


def _sense_record(action: PendingAction, sense: str) -> tuple[RecordKey, Value]:
    """A sense's record and value. A WordNet key that was only part of its name or definition becomes a field."""
    current = action.require_sense(sense)
    key = action.inventory.sense(current).key
    return RecordKey("sense", current), action.inventory.values[current] | ({"key": key} if key else {})
