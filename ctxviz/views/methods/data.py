"""Sentences on the data: the source with its credit, the words, the filters, the sample and whose senses count."""

from collections.abc import Sequence

from ctxviz.data.dataset import Dataset
from ctxviz.data.marks import parse_marked
from ctxviz.data.selection import Selection
from ctxviz.data.source import Source
from ctxviz.data.tokens import fold
from ctxviz.runtime.wording import counted
from ctxviz.views.base import Result
from ctxviz.views.data_view import DataView
from ctxviz.views.methods.base import Methods
from ctxviz.views.site_wording import listed
from ctxviz.views.sources import is_registered
from ctxviz.views.typed import LETTERS
from ctxviz.workspace.labels import TEAM

TEAM_LABELS = "the annotators’ labels (the adjudicated one, or else the one that no annotator contested)"
_MOST_NAMED = 8
_FROM_PYTHON = "[Add how these uses were selected and labelled before they were given to ctxviz.view.]"


def uses_methods(view: DataView, result: Result) -> Methods:
    data = view.uses()
    return Methods(data=uses_sentences(view, data), seeded=bool(data.total))


def credited(source: Source | Dataset) -> str:
    return f"“{source.name}” ({source.credit.rstrip('.')})" if source.credit else f"“{source.name}”"


def quoted(texts: Sequence[str], last: str = "and") -> str:
    return listed([f"“{text}”" for text in texts], last)


def counted_uses(data: Dataset) -> str:
    """As in "44 uses of “bank”"."""
    words = data.uses["word"].unique().tolist()
    return f"{counted(len(data), 'use')} of {quoted(words) if len(words) <= _MOST_NAMED else f'{len(words):,} words'}"


def uses_sentences(view: DataView, data: Dataset, opening: str = "The data were") -> str:
    """For the uses that `view` selects, or those of them that were used."""
    sentences = [
        f"{opening} {counted_uses(data)} from {credited(data)}.",
        from_python_sentence(view),
        "Other written forms, such as inflections, counted as the word." * _has_other_forms(data),
        filter_sentence(view.selection),
        _sample_sentence(view, data),
        labels_sentence(view.labels),
    ]
    return " ".join(filter(None, sentences))


def senses_sentence(data: Dataset) -> str:
    """How many senses the labelled uses have. A word's few senses are named, with their sizes."""
    if not data.has_senses:
        return ""
    sizes = data.uses.groupby(["word", "sense"], sort=False, observed=True).size()
    labelled = int(sizes.sum())
    which = "The uses" if labelled == len(data) else f"Of the uses, {labelled:,}"
    named = ""
    if data.uses["word"].nunique() == 1 and len(sizes) <= _MOST_NAMED:
        named = f": {listed([f'“{sense}” ({size:,})' for (_, sense), size in sizes.items()])}"
    return f"{which} were labelled with {counted(len(sizes), 'sense')}{named}."


def from_python_sentence(view: DataView) -> str:
    """A Dataset does not record how it came about."""
    return _FROM_PYTHON * is_registered(view.data)


def _has_other_forms(data: Dataset) -> bool:
    return any(fold(form) != fold(word) for form, word in zip(data.forms, data.uses["word"], strict=True))


def filter_sentence(selection: Selection) -> str:
    values: dict[str, list[str]] = {}
    for column, _, value in (condition.partition("=") for condition in selection.where):
        values.setdefault(column, []).append(value)
    kept = listed([f"“{column}” is {quoted(own, 'or')}" for column, own in values.items()]) if values else ""
    parts = [f"kept only uses whose {kept}"] * bool(kept)
    if forms := selection.without_form:
        parts.append(f"left out the written form{'s' * (len(forms) > 1)} {quoted(forms)}")
    if selection.min_sense > 1:
        parts.append(f"left out any of the source’s own senses with fewer than {selection.min_sense} uses")
    return f"We {listed(parts)}." if parts else ""


def _sample_sentence(view: DataView, data: Dataset) -> str:
    if not data.total:
        return ""
    balanced = view.balance and view.source.select(view.selection).has_senses
    how = ", taken in turn from the source’s own senses" if balanced else ""
    return f"They come from a random sample of at most {view.limit:,} uses a word{how}, out of {data.total:,} in all."


def labels_sentence(whose: str) -> str:
    if not whose:
        return ""
    labels = TEAM_LABELS if whose.casefold() == TEAM else f"the labels of one annotator ({whose})"
    return f"Senses were {labels}; uses labelled as not being this word were left out."


def typed_sentences(view: DataView, sentences: Sequence[str], opening: str = "The data were") -> str:
    """Sentences that were taken from the view's source keep its credit."""
    texts = {letter: f"({letter}) “{_bracketed(text)}”" for letter, text in zip(LETTERS, sentences, strict=False)}
    plain = [parse_marked(text)[0] for text in sentences]
    found = view.source.among_sentences(set(plain))
    taken = [letter for letter, text in zip(texts, plain, strict=True) if text in found]
    credit = f" {listed(taken)} come{'s' * (len(taken) == 1)} from {credited(view.source)}." if taken else ""
    return f"{opening} the sentence{'s' * (len(texts) > 1)} {listed(texts.values())} (targets in brackets).{credit}"


def _bracketed(marked: str) -> str:
    return " ".join(marked.replace("[[", "[").replace("]]", "]").split())
