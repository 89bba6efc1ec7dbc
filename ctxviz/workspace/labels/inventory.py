"""A word's sense inventory, which the whole team shares, and the rules for names."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace.labels.history import Value

# Two answers that are not senses. Each is its own id.
UNSURE = "unsure"
NOT_THIS_WORD = "not this word"
NON_SENSES = (UNSURE, NOT_THIS_WORD)
LONGEST_NAME = 200
SENSE_KEY = r"[^\s%()]+%[1-5]:\d\d:\d\d:[^\s:()]*:\d*"


class Sense(NamedTuple):
    """An entry of the inventory."""

    id: str
    name: str
    definition: str
    key: str = ""  # its WordNet sense key, such as "play%1:10:01::", if it has one


def clean_name(name: str) -> str:
    """Without control characters, which would make two names that look like one."""
    spaced = (" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name)
    return " ".join(unicodedata.normalize("NFC", "".join(spaced)).split())


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """The form in which names are compared, so that case, spacing and the width of letters do not count."""
    return unicodedata.normalize("NFKC", clean_name(name)).casefold()


def checked_name(name: str, of: str) -> str:
    if not (name := clean_name(name)):
        raise CtxvizError(f"The name of {of} is empty. Type one first.")
    if len(name) > LONGEST_NAME:
        raise CtxvizError(f"The name of {of} has {len(name):,} characters. Keep it to {LONGEST_NAME}.")
    return name


def sense_key(value: Value) -> str:
    """Version 0.1.0 kept a key only as the name, or in brackets at the end of the definition."""
    if "key" in value:
        return value["key"]
    found = re.fullmatch(f"({SENSE_KEY})", value["name"]) or re.search(rf"\(({SENSE_KEY})\)$", value["definition"])
    return found[1] if found else ""


class Inventory:
    """Senses by id. A merged sense stays, pointing `into` another, so a merge rewrites nobody's labels."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values: dict[str, Value] = {}
        self.last_order = 0
        self._by_name: dict[str, str] = {}
        self._by_former_name: dict[str, str] = {}
        self._by_key: dict[str, str] = {}
        for sense, value in sorted(values.items(), key=lambda item: item[1]["order"]):
            self.put(sense, value)

    def put(self, sense: str, value: Value | None) -> None:
        """Add, change or (with None) remove a sense, in constant time. Only a `PendingAction` does, on its own copy."""
        if old := self.values.get(sense):
            for index, entry in self._index_entries(old):
                if index.get(entry) == sense:
                    del index[entry]
        if value is None:
            self.values.pop(sense, None)
            return
        self.values[sense] = value
        self.last_order = max(self.last_order, value["order"])
        for index, entry in self._index_entries(value):
            index.setdefault(entry, sense)

    def _index_entries(self, value: Value) -> list[tuple[dict[str, str], str]]:
        entries = [(self._by_former_name, folded(name)) for name in (value["name"], *value.get("former", []))]
        if "into" not in value:
            entries.append((self._by_name, folded(value["name"])))
        if key := sense_key(value):
            entries.append((self._by_key, key))
        return entries

    @property
    def senses(self) -> list[Sense]:
        """Those that are not merged, in the order they were added."""
        return [self.sense(sense) for sense, value in self.values.items() if "into" not in value]

    def sense(self, sense: str) -> Sense:
        value = self.values[sense]
        return Sense(sense, value["name"], value["definition"], sense_key(value))

    @property
    def colour_order(self) -> list[str]:
        """The senses' names. A merged one leaves its id in its place, so that the rest keep their colours."""
        return [sense if "into" in value else value["name"] for sense, value in self.values.items()]

    def _merge_chain(self, sense: str) -> list[str]:
        """This id, then each that it was merged into. Empty if the chain leads to no sense."""
        chain = [sense]
        while chain[-1] in self.values and len(chain) <= len(self.values):
            if "into" not in self.values[chain[-1]]:
                return chain
            chain.append(self.values[chain[-1]]["into"])
        return []

    def current(self, sense: str) -> str | None:
        """The id that stands for this one after any merges; None if there is no such sense."""
        if sense in NON_SENSES:
            return sense
        chain = self._merge_chain(sense)
        return chain[-1] if chain else None

    def name(self, sense: str) -> str:
        current = self.current(sense) or sense
        return self.values[current]["name"] if current in self.values else current

    def find(self, name: str) -> str | None:
        """The id of the sense with this name."""
        return folded(name) if folded(name) in NON_SENSES else self._by_name.get(folded(name))

    def find_former(self, name: str) -> str | None:
        """Like `find`, but a name from before a renaming or a merge serves too."""
        return self.find(name) or self.current(self._by_former_name.get(folded(name), ""))

    def find_key(self, key: str) -> str | None:
        """The id of the sense with this WordNet sense key, or of the sense that it was merged into."""
        return self.current(self._by_key.get(key, ""))

    def allows(self, sense: str, value: Value) -> bool:
        """Whether, with this value put, no two senses would share a name and every merge would lead to a sense."""
        if "into" in value:
            chain = self._merge_chain(value["into"])
            return bool(chain) and sense not in chain
        return self.find(value["name"]) in (None, sense)
