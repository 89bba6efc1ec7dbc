"""The feed-forward neurons that differ most between two uses, each with the uses that excite it."""

import numpy as np
import pandas as pd

from ctxviz.analysis.patching import coincide
from ctxviz.data.dataset import Dataset
from ctxviz.data.every_word import every_word
from ctxviz.data.marked_sentence import marked
from ctxviz.data.wordnet import sense_names
from ctxviz.extraction.patching import why_no_parts
from ctxviz.figures.theme import UNLABELLED
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.wording import percent
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison, uses_of_targets

_EACH_WAY = 3  # neurons that are higher in one sentence, and as many in the other
_USES_A_NEURON = 3
_WORDS_SEARCHED = 3000
_COLUMNS = (
    "layer",
    "neuron",
    "activation1",
    "activation2",
    "rank",
    "id",
    "sentence",
    "start",
    "end",
    "sense",
    "activation",
)


def neurons(comparison: Comparison) -> Result:
    if problem := why_no_parts(comparison.info):
        raise CtxvizError(problem)
    site, (one, other) = comparison.site_in_layer("activation"), comparison.letters
    title = f"Neurons that differ, in layer {site.layer}"
    first, second = comparison.vectors[site][comparison.rows]
    if coincide(first, second):
        # Where attention and the feed-forward part run side by side, the first layer's neurons see no context.
        cause = comparison.why_identical if comparison.verdict == "identical" else "no context has reached them yet"
        summary = f"No neuron differs: {cause}."
        return Result(title=title, summary=summary, table=pd.DataFrame(columns=_COLUMNS))
    difference = first - second
    order = np.argsort(-difference, kind="stable")
    chosen = list(dict.fromkeys([*order[:_EACH_WAY], *order[::-1][:_EACH_WAY]]))
    pool, searched = _pool(comparison)
    activations = comparison.view.vectors_of(pool, [site])[site]
    tables = []
    for neuron in chosen:
        uses = pool.uses.assign(activation=activations[:, neuron]).sort_values(
            "activation", ascending=False, kind="stable"
        )
        uses = uses.drop_duplicates("sentence").head(_USES_A_NEURON)
        own = {"layer": site.layer, "neuron": neuron + 1, "activation1": first[neuron], "activation2": second[neuron]}
        tables.append(
            uses.assign(**own, rank=range(1, len(uses) + 1)).reindex(columns=[*_COLUMNS, *uses.filter(["parts"])])
        )
    share = np.square(difference[chosen]).sum() / np.square(difference).sum()
    return Result(
        title=title,
        summary=f"{comparison.caveat}Of the layer’s {len(first):,} feed-forward neurons, these lean furthest toward "
        f"{one} and toward {other}, {_EACH_WAY} each way. They carry {percent(share)} of the squared difference.",
        table=pd.concat(tables, ignore_index=True),
        typeset=_typeset(comparison, tables, pool),
        notes=(f"The examples are taken from {searched}. Neurons count from 1.",),
    )


def _pool(comparison: Comparison) -> tuple[Dataset, str]:
    """The uses to search, and what to call them."""
    view = comparison.view
    if (uses := uses_of_targets(view)) is not None:
        return uses, f"this word’s {len(uses):,} uses in {uses.name}"
    words = every_word(view.source.sentences(_WORDS_SEARCHED // 12, view.seed), most=_WORDS_SEARCHED)
    return words, f"{len(words):,} words of {view.source.name}, since no use of the target is selected there"


def _typeset(comparison: Comparison, tables: list[pd.DataFrame], pool: Dataset) -> TypesetTable:
    names, styles = sense_names(pool, characters=30), comparison.view.sense_styles(pool)
    header = (
        Cell("Neuron"),
        *(Cell(f"In {letter}", number=True) for letter in comparison.letters),
        Cell("Uses that excite it most"),
        Cell("Activation", number=True),
        *[Cell("Sense")] * pool.has_senses,
    )
    blocks = []
    for table in tables:
        rows = []
        for use in table.itertuples():
            sense = Cell()
            if pd.notna(use.sense):
                sense = Cell(names[use.sense], colour=styles.get(use.sense, UNLABELLED).colour)
            line = Cell(marked(use.sentence, use.start, use.end, getattr(use, "parts", None), context=40))
            rows.append((line, Cell(_number(use.activation), number=True), *[sense] * pool.has_senses))
        values = table[["activation1", "activation2"]].iloc[0].tolist()
        opening = (
            Cell(str(table["neuron"].iloc[0]), rows=len(rows)),
            *(Cell(_number(value), rows=len(rows), number=True, strong=value == max(values)) for value in values),
        )
        blocks.append(((*opening, *rows[0]), *rows[1:]))
    return TypesetTable(header, tuple(blocks))


def _number(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")
