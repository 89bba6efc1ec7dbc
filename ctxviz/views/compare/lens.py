"""Compare's logit lens section: the words that each layer's vector decodes to, and substitutes for the target."""

from dataclasses import replace

import pandas as pd

from ctxviz.data.tokens import fold
from ctxviz.extraction.lens import lens_words
from ctxviz.extraction.masking import Substitutes, substitutes
from ctxviz.figures.theme import PALETTE
from ctxviz.figures.typeset import Cell, TypesetTable
from ctxviz.models.sites import Site, in_words
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Result
from ctxviz.views.compare.comparison import Comparison
from ctxviz.views.typed import LETTERS, related_forms

_SHOWN = 5
_OWN_FORMS = 6  # spare words, for the forms of the target that are left out
_COLUMNS = ("id", "kind", "layer", "sublayer", "rank", "word", "probability")


def lens(comparison: Comparison) -> Result:
    info, rows = comparison.info, sorted(comparison.rows)
    if not info.has_lm_head:
        raise CtxvizError(
            f"{info.name} comes without a head that predicts words, so its vectors cannot be read as words. "
            "Choose a language model such as bert-base-uncased or gpt2."
        )
    # Only the residual stream is in the space that the head reads.
    site = comparison.site_in_layer("residual" if comparison.site.sublayer == "residual" else "output")
    sites = [Site(layer, site.sublayer) for layer in range(1, info.depth + 1)] if info.heads else []
    found = substitutes(comparison.data.take(rows), model=comparison.view.model, k=_SHOWN + _OWN_FORMS)
    lists: dict[Site | None, list[Substitutes]] = {each: [] for each in sites}
    for row in rows if sites else ():
        for each, words in zip(sites, _read(comparison, row, sites), strict=True):
            lists[each].append(words)
    lists[None] = [_other_words(comparison, row, words) for row, words in zip(rows, found, strict=True)]
    table = [
        (LETTERS[row], "lens" if each else "substitute", *(each or (None, None)), rank, word, probability)
        for each, both in lists.items()
        for row, words in zip(rows, both, strict=True)
        for rank, (word, probability) in enumerate(words, 1)
    ]
    reading = f"What is expected after {comparison.word}" if info.left_to_right else f"What {comparison.word} reads as"
    return Result(
        title=f"{reading}, layer by layer" if sites else f"Substitutes for {comparison.word}",
        summary=_summary(comparison, site if sites else None, lists),
        table=pd.DataFrame(table, columns=_COLUMNS).astype({"layer": "Int64"}),
        typeset=_typeset(comparison, site, lists),
        notes=_notes(comparison),
    )


def _read(comparison: Comparison, row: int, sites: list[Site]) -> list[Substitutes]:
    request, target = comparison.request, comparison.targets[row]
    if comparison.info.left_to_right:  # only a word's last piece predicts the next word
        return lens_words(replace(request, pooling="last"), target, sites, _SHOWN)
    return [_other_words(comparison, row, words) for words in lens_words(request, target, sites, _SHOWN + _OWN_FORMS)]


def _other_words(comparison: Comparison, row: int, words: Substitutes) -> Substitutes:
    own = related_forms(comparison.data.forms[row], comparison.view.language)
    return [(word, probability) for word, probability in words if fold(word) not in own][:_SHOWN]


def _summary(comparison: Comparison, site: Site | None, lists: dict[Site | None, list[Substitutes]]) -> str:
    if comparison.verdict == "identical":
        return f"The two read alike at every layer: {comparison.why_identical}."
    (one, other), (first, second) = sorted(comparison.letters), ([word for word, _ in words] for words in lists[site])
    if not (first and second):
        return f"{comparison.caveat}The model offers no other word for {one if second else other} here."
    shared = f"{len(set(first) & set(second)) or 'none'} of their first {max(len(first), len(second))} words"
    if site is None:
        return f"{comparison.caveat}The two share {shared}."
    verb = "points to a next word" if comparison.info.left_to_right else "reads, its own forms aside, most like"
    return (
        f"{comparison.caveat}At {in_words(site)} the target {verb} “{first[0]}” in {one} and “{second[0]}” in {other}; "
        f"the two share {shared}."
    )


def _notes(comparison: Comparison) -> tuple[str, ...]:
    method = (
        "Each layer’s vector is turned into words as the last layer’s would be (a logit lens), so early layers read "
        "poorly."
    )
    if not comparison.info.heads:
        return (f"ctxviz does not know the inner parts of {comparison.info.name}, so it cannot read its layers.",)
    if comparison.info.left_to_right:
        return (
            method,
            f"{comparison.info.name} reads left to right: a vector reads as the word after the target, and "
            "substitutes go by the words before it alone.",
        )
    return (
        method,
        "Forms of the target itself are left out. Substitutes are what it puts there when the target is masked.",
    )


def _typeset(comparison: Comparison, site: Site, lists: dict[Site | None, list[Substitutes]]) -> TypesetTable:
    lines = comparison.lines(context=28)
    headings = [
        Cell(lines[row]._replace(before=f"{LETTERS[row]}: {lines[row].before}"), colour=PALETTE[row])
        for row in sorted(comparison.rows)
    ]
    rows = [
        tuple(
            Cell(text, strong=each == site)
            for text in (
                str(each.layer) if each else "Substitutes",
                *(", ".join(word for word, _ in words) or "–" for words in both),
            )
        )
        for each, both in lists.items()
    ]
    return TypesetTable((Cell("Layer"), *headings), tuple(filter(None, (tuple(rows[:-1]), tuple(rows[-1:])))))
