"""The column `as_exported`: checksums of a row's editable cells, by which an import tells what was edited.

The checksums travel in the file, so they work on any machine, and a find-and-replace over the sheet leaves them alone.
"""

import hashlib
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ctxviz.workspace.labels.history import Value
from ctxviz.workspace.labels.inventory import folded, sense_key

BASELINE_COLUMN = "as_exported"
_VERSION = "v1"
_FORMAT = re.compile(rf"{_VERSION}/[0-9]*-[0-9]+/[a-z]*(/[0-9a-f]*){{7,8}}")
_UNLINKED = "0" * 8  # as long as a checksum


@lru_cache(maxsize=4096)
def text_checksum(text: str) -> str:
    """Blind to spacing and line ends, which spreadsheets change. Empty for an empty cell."""
    text = " ".join(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", unicodedata.normalize("NFC", text)).split())
    return text and hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]


@lru_cache(maxsize=4096)
def name_checksum(name: str) -> str:
    return text_checksum(folded(name))


def link_history(sense: Value) -> str:
    """The checksums of the WordNet keys that a sense has had in turn, its present one last. Empty if it never had one.

    An empty cell alone does not say whether a sense was unlinked, or the file is older than the link.
    """
    return with_link(sense.get("links", ""), sense_key(sense))


def with_link(history: str, key: str) -> str:
    """The history with this key at its end, or with "" the removal of the link."""
    last = text_checksum(key) or (history and _UNLINKED)
    return history if history.endswith(last) else history + last


class Baseline(NamedTuple):
    """One exported row. All fields but the first two are checksums."""

    export: str  # the time and revision of the word's last change; sorts by time
    mode: str = ""
    use_key: str = ""
    annotator: str = ""
    label: str = ""
    comment: str = ""
    starred: str = ""
    team_label: str = ""
    definition: str = ""
    links: str = ""  # the sense's `link_history`; not written if it is empty

    def __str__(self) -> str:
        return "/".join((_VERSION, *(self if self.links else self[:-1])))

    @classmethod
    def parse(cls, text: str) -> "Baseline | None":
        return cls(*text.strip().split("/")[1:]) if _FORMAT.fullmatch(text.strip()) else None
