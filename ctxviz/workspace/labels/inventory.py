"""A word's senses, which the whole team shares."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace.labels.history import Value

# Two answers that are not senses. Each is its own id.
UNSURE = "unsure"
NOT_THIS_WORD = "not this word"
NON_SENSES = (UNSURE, NOT_THIS_WORD)
LONGEST_NAME = 200


class Sense(NamedTuple):
    id: str
    name: str
    definition: str


def tidy(name: str) -> str:
    """Without control characters, which would make two names that look like one."""
    spaced = (" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name)
    return " ".join(unicodedata.normalize("NFC", "".join(spaced)).split())


def folded(name: str) -> str:
    """Names that differ only in case, spacing or the width of their letters are one name."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def checked_name(name: str, of: str) -> str:
    if not (name := tidy(name)):
        raise CtxvizError(f"The name of {of} is empty. Type one first.")
    if len(name) > LONGEST_NAME:
        raise CtxvizError(f"The name of {of} has {len(name):,} characters. Keep it to {LONGEST_NAME}.")
    return name


class Inventory:
    """A merged sense stays, pointing `into` another, so a merge rewrites nobody's labels."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values = dict(sorted(values.items(), key=lambda item: item[1]["order"]))
        self.senses = [
            Sense(sense, value["name"], value["definition"])
            for sense, value in self.values.items()
            if "into" not in value
        ]
        self._by_name = {folded(sense.name): sense.id for sense in self.senses}

    @property
    def colour_order(self) -> list[str]:
        """The senses' names. A merged one leaves its id in its place, so that the rest keep their colours."""
        return [sense if "into" in value else value["name"] for sense, value in self.values.items()]

    def current(self, sense: str) -> str | None:
        """The id that stands for this one after any merges; None if there is no such sense."""
        if sense in NON_SENSES:
            return sense
        for _ in self.values:
            if sense not in self.values:
                break
            if "into" not in self.values[sense]:
                return sense
            sense = self.values[sense]["into"]
        return None

    def name(self, sense: str) -> str:
        current = self.current(sense) or sense
        return self.values[current]["name"] if current in self.values else current

    def find(self, name: str) -> str | None:
        return folded(name) if folded(name) in NON_SENSES else self._by_name.get(folded(name))

    def find_former(self, name: str) -> str | None:
        """Like `find`, but a name from before a renaming or a merge serves too."""
        if found := self.find(name):
            return found
        for sense, value in self.values.items():
            if folded(name) in map(folded, [value["name"], *value.get("former", [])]):
                return self.current(sense)
        return None

    @property
    def is_sound(self) -> bool:
        """No two senses share a name, and every merge leads to a sense."""
        return len(self._by_name) == len(self.senses) and all(map(self.current, self.values))
