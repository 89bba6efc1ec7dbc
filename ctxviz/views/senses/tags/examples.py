"""The examples that tags are learned from: people's labels, or else the senses that came with the data."""

from typing import NamedTuple

import pandas as pd

from ctxviz.cache.key import digest_of
from ctxviz.data.dataset import Dataset
from ctxviz.data.selection import Selection
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted
from ctxviz.views.senses.tags.files import NONE_OF_THESE
from ctxviz.views.sources import open_source, source_id
from ctxviz.workspace.labels import TEAM, annotator_named, read_snapshot, read_snapshots, remembered_uses
from ctxviz.workspace.labels.inventory import NON_SENSES

MOST_EXAMPLES, FEWEST_A_SENSE = 2000, 50  # a sample keeps this many of each sense, however rare


class TagExamples(NamedTuple):
    """Uses of one word, each with a `sense`."""

    data: Dataset
    senses: list[str]  # in the order that gives them their colours
    origin: str  # in words, such as "the team's 120 labels in Novels"

    @property
    def digest(self) -> str:
        return digest_of(self.data.uses[["use_key", "sense"]].to_numpy().tolist())


def tag_examples(ref: str, word: str, *, whose: str = "", language: str = "en") -> TagExamples | None:
    """`whose` is "team" or an annotator. Without it: the team's labels if there are any, else the data's senses."""
    source, data_id = open_source(ref, language), source_id(ref, language)
    snapshot = read_snapshot(data_id, word)
    is_team = whose.casefold() in ("", TEAM)
    whose = whose if is_team else annotator_named(whose)
    labels = snapshot.team if is_team else {key: label.name for key, label in snapshot.by(whose).items()}
    labels = {key: name for key, name in labels.items() if name not in (*NON_SENSES, NONE_OF_THESE)}
    if labels:
        uses = remembered_uses(data_id, word).assign(word=word)
        uses = uses.assign(sense=uses["use_key"].map(labels)).dropna(subset="sense")
        origin = f"{counted(len(uses), 'label')} by {'the team' if is_team else whose} in {source.name}"
        return _sampled(uses, snapshot.inventory.colour_order, origin)
    if whose or not (senses := source.senses(word, language)):
        return None
    uses = source.select(Selection(word=(word,), language=language)).uses.dropna(subset="sense").assign(word=word)
    return _sampled(uses, senses, f"{counted(len(uses), 'use')} that came with senses in {source.name}")


def words_with_senses(ref: str, language: str) -> list[str]:
    """The words that people have labelled in this source; if none, those that came with senses."""
    if labelled := [word for word, each in read_snapshots(source_id(ref, language)).items() if each.labels]:
        return labelled
    source = open_source(ref, language)
    return (
        [] if source.is_corpus else [word for word in source.words(source.size).index if source.senses(word, language)]
    )


def required_examples(ref: str, word: str, *, whose: str, language: str) -> TagExamples:
    if examples := tag_examples(ref, word, whose=whose, language=language):
        return examples
    by = f" by {whose}" if whose else ""
    raise CtxvizError(
        f"{open_source(ref, language).name} has no senses of “{word}”{by} to tag with. Accept its clusters on the "
        "Senses page first, or name a dataset that has senses with --senses-from."
    )


def _sampled(uses: pd.DataFrame, senses: list[str], origin: str) -> TagExamples:
    """In the order of the keys, which are hashes, so that neither the file's order nor the labels' matters."""
    uses = uses.filter(["word", "sentence", "start", "end", "parts", "sense", "use_key"])
    uses = uses.sort_values("use_key", ignore_index=True)
    kept = uses[(uses.index < MOST_EXAMPLES) | (uses.groupby("sense").cumcount() < FEWEST_A_SENSE)]
    origin = f"{len(kept):,} of the {origin}" if len(kept) < len(uses) else origin
    return TagExamples(Dataset.build(kept.astype({"sense": "str"})), senses, origin)
