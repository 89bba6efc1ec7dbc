"""The merge of one word's links to WordNet: of two histories of a link, one that continues the other wins."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ctxviz.workspace.labels.baseline import link_history, name_checksum, with_link
from ctxviz.workspace.labels.history import RecordKey
from ctxviz.workspace.labels.inventory import SENSE_KEY, folded
from ctxviz.workspace.labels.pending_action import PendingAction
from ctxviz.workspace.labels.report import BOTH_CHANGED, OUTDATED, TAKE, CellChange, Decision
from ctxviz.workspace.labels.rows import LabelRow, SenseRow
from ctxviz.workspace.labels.versions import RecordVersions


class FileLink(NamedTuple):
    """What a file says of one sense's link."""

    row: str
    sense: str  # its name
    key: str
    history: str  # as exported, followed by the cell's value if that was edited


def file_links(rows: Sequence[LabelRow], listed: Sequence[SenseRow]) -> list[FileLink]:
    """One for each sense. Of its rows, the first with the longest history counts, so an edit of any one does."""
    # The key beside a corrected label is still that of the former sense.
    unedited = (row for row in rows if not row.baseline or row.baseline.label == name_checksum(row.label))
    speaking: list[SenseRow | LabelRow] = [*listed, *unedited]
    links: dict[str, FileLink] = {}
    for row in speaking:
        if row.key is None or not (row.key or row.baseline):
            continue
        link = FileLink(row.row, row.label, row.key, with_link(row.baseline.links if row.baseline else "", row.key))
        if len(link.history) > len(links.setdefault(folded(row.label), link).history):
            links[folded(row.label)] = link
    return list(links.values())


def merge_links(
    links: Iterable[FileLink], action: PendingAction, versions: RecordVersions, overwrite: Callable[[CellChange], bool]
) -> list[CellChange]:
    """Applies the links of senses that exist, and gives those that differed. A new sense's own link is no news."""
    inventory, changes = action.inventory, []
    # A key may have moved between two senses, so it is given up before it is taken.
    for link in sorted(links, key=lambda link: bool(inventory.find_key(link.key))):
        sense = inventory.find(link.sense) or ""
        if sense not in inventory.values or (decision := _decide(link, sense, action, versions)) is None:
            continue
        (verdict, reason), record, here = decision, RecordKey("sense", sense), inventory.sense(sense).key
        word = action.before.word
        change = CellChange(verdict, link.row, "wordnet_key", word, record, link.sense, here, link.key, reason)
        if verdict == "changed" or (verdict == "conflict" and overwrite(change)):
            action.set(record, inventory.values[sense] | {"key": link.key, "links": link.history})
            if not action.stored(record):
                continue
            change = change._replace(verdict="changed" if here else "added", reason="")
        changes.append(change)
    return changes


def _decide(link: FileLink, sense: str, action: PendingAction, versions: RecordVersions) -> Decision:
    inventory = action.inventory
    if link.key == inventory.sense(sense).key:
        return None
    if not link.history:
        return "ignored", "The link is kept: the file does not show its removal. If it should go, unlink it here."
    if link.key and not re.fullmatch(SENSE_KEY, link.key):
        return "ignored", "That is no WordNet sense key. Write it like bank%1:17:01::."
    had = (link_history(version.value) for version in versions.of(RecordKey("sense", sense)) if version.value)
    if any(history.startswith(link.history) for history in had):
        return OUTDATED
    if (other := inventory.find_key(link.key)) not in (None, sense):
        return "ignored", f"“{inventory.name(str(other))}” has that link here. Merge the two, or unlink it."
    return TAKE if link.history.startswith(link_history(inventory.values[sense])) else BOTH_CHANGED
