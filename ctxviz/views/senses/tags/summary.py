"""How many of a word's uses got each tag, and how confidently."""

import math
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import counted, percent
from ctxviz.views.base import Result
from ctxviz.views.senses.base import SenseView
from ctxviz.views.senses.tags.columns import TAG, sense_styles, tags_of
from ctxviz.views.senses.tags.files import NONE_OF_THESE, WordTags

SURE = 0.9
SENT_TO_REVIEW = 50  # of the uses that are less sure than that


@dataclass(frozen=True, kw_only=True)
class TagSummaryView(SenseView):
    """For each sense of one word, how many uses the model tagged with it, and how many of those confidently."""

    kind: ClassVar[str] = "senses-tags"

    def run(self) -> Result:
        tags = tags_of(self.source, self.word[0]) if len(self.word) == 1 else None
        if tags is None:
            raise CtxvizError(
                f"{self.source_name} has no tags for this word. Make them in the Senses page's Tags step."
            )
        table, styles = tag_counts(tags), sense_styles(tags.run.senses)
        rows = tuple(
            (
                Cell(name, colour=styles[name].colour),
                *(Cell(text, number=True) for text in (f"{uses:,}", percent(share), f"{examples:,}", f"{sure:,}")),
            )
            for name, uses, share, sure, examples in table.itertuples(index=False)
        )
        numbers = ("Uses", "Share", "Learned from", f"Others with confidence ≥ {SURE}")
        header = (Cell("The model's tag"), *(Cell(text, number=True) for text in numbers))
        return Result(
            title=f"The model's tags for “{tags.run.word}”",
            summary=tags_summary(tags),
            table=table,
            typeset=TypesetTable(header, (rows,)),
            notes=tag_notes(tags),
            caption=f"Tagged by {tags.run.model} · {self.source_name}, {len(tags.table):,} uses",
        )


def tag_in_words(tag: str, confidence: float) -> str:
    """Rounded down, so that a tag sent to review never reads as one that reached `SURE`."""
    return f"the model's tag is “{tag}”, with a confidence of {math.floor(100 * confidence) / 100:.2f}"


def tags_summary(tags: WordTags) -> str:
    """The share of sure tags leaves out the tagger's own examples, of which it is sure even if they are mislabelled."""
    tagged = f"{tags.run.model} tagged {counted(len(tags.table), 'use')} of “{tags.run.word}”"
    new = tags.table[~tags.table["is_example"]]
    if new.empty:
        return f"{tagged}, all of which it learned from. The tags mostly repeat the labels, right or wrong."
    share, examples = percent((new["confidence"] >= SURE).mean()), len(tags.table) - len(new)
    sure = f"a confidence of {SURE} or more"
    if examples:
        said = f"{tagged}, {examples:,} of which it learned from. It tagged {share} of the rest with {sure}"
    else:
        said = f"{tagged}, {share} of them with {sure}"
    unfitting = int((new["sense"] == NONE_OF_THESE).sum())
    return said + (f", and found no fitting sense for {unfitting:,}." if unfitting else ".")


def tag_notes(tags: WordTags) -> tuple[str, ...]:
    less_sure = () if tags.run.in_space else ("No sense space was used, so the confidences are rougher.",)
    return (
        f"Learned from {tags.run.examples_from}. Tags are the model's, and never count as labels.",
        "A sense that has no examples can get the nearest tag, even with high confidence, so read some of "
        "each tag's uses before you trust its share.",
        *less_sure,
    )


def tag_counts(tags: WordTags) -> pd.DataFrame:
    """A row a tag. `sure` leaves out the `examples` that the tagger learned from."""
    table = tags.table.assign(sure=tags.table["confidence"].ge(SURE) & ~tags.table["is_example"])
    by_tag = table.groupby("sense").agg(uses=("sure", "size"), sure=("sure", "sum"), examples=("is_example", "sum"))
    by_tag = by_tag.sort_values("uses", ascending=False, kind="stable")
    by_tag = by_tag.sort_index(key=lambda names: names == NONE_OF_THESE, kind="stable")
    by_tag.insert(1, "share", by_tag["uses"] / len(tags.table))
    return by_tag.rename_axis(TAG).reset_index()
