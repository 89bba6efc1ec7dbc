"""What replacing a stored dataset by other content would change, worked out before anything is stored."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from ctxviz.data.dataset import USE_COLUMNS
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source, UnknownWord
from ctxviz.runtime.wording import counted
from ctxviz.views.senses.tags.files import tags_folder
from ctxviz.workspace.datasets import StoredDataset
from ctxviz.workspace.labels import read_snapshots

_SENTENCES_COMPARED = 20_000


def uses_of_words(source: Source, words: Iterable[str], language: str) -> pd.DataFrame:
    """All uses of these words. A word that the source lacks has none."""
    parts = []
    for word in words:
        with suppress(UnknownWord):
            parts.append(source.select(Selection(word=(word,), language=language)).uses)
    if not parts:
        return pd.DataFrame(columns=list(USE_COLUMNS), dtype="str").astype({"start": "int64", "end": "int64"})
    return pd.concat(parts, ignore_index=True).drop_duplicates(["word", "use_key"], ignore_index=True)


@dataclass(frozen=True)
class ReplacementPreview:
    """How new content differs from a stored dataset. Sentences are counted in a sample where there are very many."""

    sentences: int  # of the stored dataset
    removed: int
    added: int
    is_sample: bool
    labelled: int  # uses that have a label, a comment or a star
    lost: pd.DataFrame  # those of them that the new content lacks: word, sentence, annotators
    is_tagged: bool  # by the model, whose tags belong to the stored content

    @property
    def is_unrelated(self) -> bool:
        return 2 * (self.sentences - self.removed) < min(self.sentences, self.sentences - self.removed + self.added)

    def __str__(self) -> str:
        if self.removed == self.sentences:
            text = f"It keeps none of its {counted(self.sentences, 'sentence')}, and gains {self.added:,}"
        elif self.removed or self.added:
            text = f"Of its {counted(self.sentences, 'sentence')}, it loses {self.removed:,} and gains {self.added:,}"
        else:
            text = "Its sentences stay the same; targets, senses or other columns differ"
        text += " (counted in a sample)." if self.is_sample else "."
        if self.is_tagged:
            text += " The model's tags do not carry over, so tag again."
        if len(self.lost):
            return (
                f"{text} It loses {len(self.lost):,} of its {counted(self.labelled, 'labelled use')}. "
                "Their labels are kept, under Files on the Senses page."
            )
        return f"{text} No labelled use is lost ({self.labelled:,} stay)." if self.labelled else text


def preview_replacement(stored: StoredDataset, old: Source, new: Source, language: str) -> ReplacementPreview:
    before, after = (set(source.sentences(_SENTENCES_COMPARED, seed=0)) for source in (old, new))
    labelled, lost = 0, []
    for word, snapshot in read_snapshots(stored.id).items():
        uses = uses_of_words(old, [word], stored.language)
        uses = uses[(uses["word"] == word) & uses["use_key"].isin(snapshot.touched)]
        kept = uses_of_words(new, [word], language)
        labelled += len(uses)
        for use in uses[~uses["use_key"].isin(kept.loc[kept["word"] == word, "use_key"])].to_dict("records"):
            lost.append((word, use["sentence"], ", ".join(sorted(snapshot.opinions.get(use["use_key"], ())))))
    return ReplacementPreview(
        sentences=len(before),
        removed=len(before) - len(new.among_sentences(before)),
        added=len(after) - len(old.among_sentences(after)),
        is_sample=max(len(before), len(after)) >= _SENTENCES_COMPARED,
        labelled=labelled,
        lost=pd.DataFrame(lost, columns=["word", "sentence", "annotators"]),
        is_tagged=bool(stored.content) and any(tags_folder(stored.content).glob("*.parquet")),
    )
