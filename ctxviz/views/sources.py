"""Opens data by the name that a link or a command gives it, and imports it into the workspace."""

import hashlib
import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxviz.data.catalogue import CATALOGUE
from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.files import changes_of
from ctxviz.data.names import STARTER
from ctxviz.data.read import STARTER_NAME, PendingImport, existing_path, resolve, starter, unknown_source
from ctxviz.data.read_options import ReadOptions, options_for
from ctxviz.data.source import Source
from ctxviz.data.wordnet import keep_wordnet
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.paths import home
from ctxviz.views.replacement import ReplacementPreview, preview_replacement
from ctxviz.views.senses.tags.columns import with_tags
from ctxviz.views.senses.tags.files import delete_tags
from ctxviz.workspace import datasets
from ctxviz.workspace.dataset_contents import content_hash
from ctxviz.workspace.datasets import StoredDataset

MOST_USES_AT_ONCE = 3000  # of a dataset that opens on all its words
_registered: dict[str, Source] = {}


class SourceInfo(NamedTuple):
    """A dataset as a picker lists it."""

    id: str
    name: str


def list_sources() -> list[SourceInfo]:
    return [SourceInfo(STARTER, STARTER_NAME), *(SourceInfo(item.id, item.name) for item in datasets.stored_datasets())]


def open_source(ref: str, language: str = "en") -> Source:
    """An existing path, else a workspace dataset by id or name, else a catalogue name. Quick when repeated.

    `language` serves to find the targets of a table that is read now and gives only their lemmas. Words that a
    model has tagged come with their tags as columns.
    """
    return with_tags(_open(ref, language))


def _open(ref: str, language: str) -> Source:
    if ref in _registered:
        return _registered[ref]
    if (options := options_for(ref)).columns and not existing_path(ref):
        return _corrected(ref, language, options)
    if ref == STARTER:
        return _starter()
    if path := existing_path(ref):
        return _read_path(path.absolute(), changes_of(path), language, options)
    if stored := in_workspace(ref):
        return _loaded(home(), stored)
    return _from_catalogue(home(), ref)


def source_id(ref: str, language: str = "en") -> str:
    """The lasting id that labels are kept under, however the data was named. Nothing is imported."""
    if ref == STARTER or ref in _registered:
        return ref
    path = existing_path(ref)
    if not path and (stored := in_workspace(ref)):
        return stored.id
    return id_of_opened(open_source(ref, language), path)


def id_of_opened(source: Source, path: Path | None) -> str:
    """The id that it has in the workspace, or would get."""
    earlier = stored_from_path(source, path)
    return earlier.id if earlier else datasets.id_for(source)


def language_of(data_id: str) -> str:
    """The language that was chosen when it was imported."""
    return next((item.language for item in datasets.stored_datasets() if item.id == data_id), "en")


def opening_words(source: Source, *, several: bool) -> tuple[str, ...]:
    """What a page shows until a word is chosen. None stands for all, which only a page for `several` may show."""
    if several and not source.is_corpus and source.size <= MOST_USES_AT_ONCE:
        return ()
    return tuple(source.words(1).index)


def import_source(ref: str, language: str = "en") -> str:
    """Keep a source in the workspace, and give its lasting id.

    A file that was imported before in another language is not read again as English, which would lose uses.
    """
    if ref == STARTER or ref in _registered:
        return ref
    if not existing_path(ref) and (stored := in_workspace(ref)):
        return stored.id
    pending = resolve(ref)
    if language == "en":
        language = next((item.language for item in stored_at_path(pending.path)), language)
    source = pending.open(language)
    replacing = stored_from_path(source, pending.path)
    stored = replacing or datasets.find(datasets.id_for(source))
    changes = replacing and replacement_changes(replacing, source, language)
    data_id = keep(pending, source, language="" if language == "en" else language, replacing=replacing)
    # Only commands name paths here. The Data page shows the same before it replaces anything.
    if stored and stored.deleted and pending.path:
        print(f"The dataset {stored.name!r} had been deleted, and is restored.", file=sys.stderr)
    if replacing and changes:
        print(
            f"{pending.name} has changed, so it replaces the stored dataset {replacing.name!r}. {changes} "
            "To undo that, choose Versions on the Data page.",
            file=sys.stderr,
        )
    return data_id


def replacement_changes(stored: StoredDataset, source: Source, language: str) -> ReplacementPreview | None:
    """What storing `source` in its place would change. None if it is the same, or too damaged to compare."""
    if content_hash(source) == stored.content:
        return None
    try:
        return preview_replacement(stored, _loaded(home(), stored), source, language)
    except CtxvizError:
        return None


def version_changes(stored: StoredDataset, version: StoredDataset) -> ReplacementPreview | None:
    """What going back to an earlier version would change."""
    return replacement_changes(stored, _loaded(home(), version), version.language)


def keep(
    pending: PendingImport,
    source: Source,
    *,
    name: str = "",
    language: str = "",
    replacing: StoredDataset | None = None,
) -> str:
    """Store what was read, in the place of `replacing` if that is given. Gives the id."""
    data_id = datasets.store(source, origin=_origin(pending.path), language=language, name=name, replacing=replacing)
    if isinstance(source, DatasetSource) and "gloss" in source.dataset.uses:
        keep_wordnet(pending.files, pending.path)
    return data_id


def remove_for_good(data_id: str) -> None:
    """Erase a deleted dataset, and whatever was computed from it that holds its text."""
    for content in datasets.discard(data_id):
        delete_tags(content)
    _loaded.cache_clear()
    datasets.erase_copies(data_id)


def register(dataset: Dataset, senses: Mapping[str, list[str]] | None = None) -> str:
    """A name by which views can open this dataset for as long as the process lives.

    `senses` gives words' senses in the order, and so the colours, that they had in a larger source.
    """
    about = json.dumps([dataset.fingerprint, dataset.name, dataset.credit, senses], sort_keys=True)
    ref = f"memory:{hashlib.sha256(about.encode()).hexdigest()[:24]}"
    _registered[ref] = DatasetSource(replace(dataset, total=None), senses)
    return ref


def is_registered(ref: str) -> bool:
    return ref in _registered


def in_workspace(ref: str) -> StoredDataset | None:
    """None for a name in the catalogue; any other unknown name is refused."""
    if ref.startswith("catalogue:"):
        if ref.removeprefix("catalogue:").lower() not in CATALOGUE:
            raise CtxvizError(f"The catalogue has no {ref!r}. {suggest(ref.partition(':')[2], CATALOGUE)}")
        return None
    name, stored = ref.removeprefix("workspace:"), datasets.stored_datasets()
    if found := [item for item in stored if item.id == name] or [item for item in stored if item.name == name]:
        if options_for(ref).columns:
            raise CtxvizError(f"{found[0].name} was read when it was imported. Give --column with its file.")
        return found[0]
    if ref.lower() in CATALOGUE:
        return None
    for item in datasets.stored_datasets(deleted=True):
        if name in (item.id, item.name):
            raise CtxvizError(
                f"The dataset {item.name!r} was deleted, and its labels kept. "
                "Restore it on the Data page, or choose other data."
            )
    names = [item.name for item in stored]
    if name != ref:
        raise CtxvizError(f"The workspace has no dataset {name!r}. {suggest(name, names) if names else 'It is empty.'}")
    raise unknown_source(ref, names)


def _origin(path: Path | None) -> str:
    return path.resolve().as_uri() if path else ""


def stored_at_path(path: Path | None) -> list[StoredDataset]:
    """The datasets that were read from this path, the latest first."""
    return [item for item in reversed(datasets.stored_datasets()) if path and item.origin == _origin(path)]


def stored_from_path(source: Source, path: Path | None) -> StoredDataset | None:
    """The dataset of which this file is a corrected or re-sorted version, and whose id and labels it therefore has."""
    return next((item for item in stored_at_path(path) if _is_revision(source, item)), None)


def _is_revision(new: Source, stored: StoredDataset) -> bool:
    """Whether half of the smaller one's sentences are in the other; else the path was merely used again."""
    if new.is_corpus != stored.is_corpus:
        return False
    try:
        few, many = sorted((new, _loaded(home(), stored)), key=lambda source: source.size)
        sample = set(few.sentences(200, seed=0))
        return 2 * len(many.among_sentences(sample)) >= len(sample)
    except CtxvizError:  # it is damaged, and importing it again is the remedy
        return True


@lru_cache(maxsize=1)
def _starter() -> Source:
    return starter().open()


@lru_cache(maxsize=4)
def _read_path(path: Path, changes: object, language: str, options: ReadOptions) -> Source:
    return PendingImport.at(path, options=options).open(language)


@lru_cache(maxsize=2)
def _corrected(ref: str, language: str, options: ReadOptions) -> Source:
    if ref != STARTER:
        in_workspace(ref)  # refuses a dataset of the workspace
    return resolve(ref).open(language)


@lru_cache(maxsize=8)
def _loaded(home: Path, stored: StoredDataset) -> Source:
    return datasets.load(stored)


@lru_cache(maxsize=2)
def _from_catalogue(home: Path, name: str) -> Source:
    return resolve(name).open()
