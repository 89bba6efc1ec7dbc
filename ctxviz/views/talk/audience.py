"""A slide computed again with a word or a sentence from the audience."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ctxviz.data.marks import parse_marked
from ctxviz.data.source import UnknownWord
from ctxviz.figures.export.slide import Slide
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.codec import options_of
from ctxviz.views.compare import CompareView
from ctxviz.views.data_view import DataView
from ctxviz.views.neighbours import NeighboursView
from ctxviz.views.talk.exports import for_any_layer, slides_of
from ctxviz.views.talk.recipe import to_reopen, with_model_in_title
from ctxviz.views.typed import examples, is_marked, mark_like, typed_uses
from ctxviz.workspace.talks import TalkSlide

_LONGEST_PHRASE = 3  # words; anything longer is a sentence
_NEIGHBOURS = 3


def audience_slide(entries: Sequence[TalkSlide], index: int, inputs: Sequence[str], default: DataView) -> Slide:
    """The slide at `index`, with each input applied in turn. Its title and text are computed, not the speaker's.

    A slide that cannot take an input shows its nearest neighbours instead, in the data and model of the nearest slide
    that has any, or else of `default`.
    """
    entry = entries[index]
    own = _data_view(entry)
    nearest_first = sorted(range(len(entries)), key=lambda other: abs(other - index))
    view = own or _neighbours(next(filter(None, (_data_view(entries[other]) for other in nearest_first)), default))
    for text in inputs:
        if not _is_word(view, text):
            view = _with_sentence(view, text)
        elif _is_static(view):
            view = _with_sentence(view, f"[[{text}]]")
        else:
            view = _with_word(view, text)
    slides = slides_of(for_any_layer(view.run()))
    slide = with_model_in_title(slides[-1 if "part" in (entry.recipe or {}) else 0], view, entries)
    return replace(slide, notes=entry.slide.notes, layers=entry.slide.layers)


def _data_view(entry: TalkSlide) -> DataView | None:
    view = to_reopen(entry.recipe) if entry.recipe else None
    return view if isinstance(view, DataView) else None


def _neighbours(view: DataView) -> DataView:
    return view.turned_into(NeighboursView, k=_NEIGHBOURS)


def _is_static(view: DataView) -> bool:
    return isinstance(view, NeighboursView) and view.show == "static"


def _needs_uses(view: DataView) -> bool:
    """Whether a sentence is set among uses of its own word. Among another word's, it would seem to have their sense."""
    if isinstance(view, NeighboursView):
        return view.among == "uses" and not _is_static(view)
    return not isinstance(view, CompareView)


def _is_word(view: DataView, text: str) -> bool:
    """A few words may be a phrase of the data, or a short sentence."""
    count = len(text.split())
    if "[[" in text or count > _LONGEST_PHRASE:
        return False
    return _has_word(view, text) or (count == 1 and not is_marked(mark_like(text, view.word, view.language)))


def _has_word(view: DataView, word: str) -> bool:
    try:
        view.source.find((word,), view.language)
    except UnknownWord:
        return False
    return True


def _with_word(view: DataView, word: str) -> DataView:
    """Options that belong to the old word, such as its sentences and pins, go back to the app's defaults."""
    view.source.find((word,), view.language)  # refuses an unknown word, and suggests others
    reset = {
        name: option.default if option.traits.page_default is None else option.traits.page_default
        for name, option in options_of(type(view)).items()
        if "word" in option.traits.reset_by
    }
    return replace(view, word=(word,), **reset)


def _with_sentence(view: DataView, text: str) -> DataView:
    """It comes first and the last sentence goes, so the slide is no fuller, and two in a row are seen together."""
    if "sentence" not in options_of(type(view)):
        view = _neighbours(view)
    marked, word = _marked(view, text)
    if word and not _is_static(view):
        view = _with_word(view, word)
    earlier: tuple[str, ...] = getattr(view, "sentence", ())
    kept = earlier[:-1]
    if not kept and isinstance(view, CompareView):
        kept = (earlier or examples(view.uses()))[:1]
    change: dict[str, Any] = {"sentence": (marked, *kept)}
    return replace(view, **change)


def _marked(view: DataView, text: str) -> tuple[str, str | None]:
    """The sentence with its [[target]], and the data's word that this is a form of, if that is not the view's word."""
    sentence, spans = parse_marked(text)
    target = " ".join(sentence[start:end] for start, end in spans) or sentence
    if is_marked(found := mark_like(target, view.word, view.language)):
        return mark_like(text, view.word, view.language) if spans else found, None
    earlier = getattr(view, "sentence", ())[:1]
    if earlier and not spans and is_marked(found := mark_like(text, typed_uses(earlier).forms, view.language)):
        return found, None
    words = [word for word in view.source.words(300).index if is_marked(mark_like(target, [word], view.language))]
    if len(words) == 1:
        return mark_like(text, words, view.language), words[0]
    if not spans:
        raise CtxvizError("Which word is it about? Mark the target [[like this]].")
    marked = mark_like(text, words, view.language)
    form = typed_uses([marked]).forms[0]
    if _has_word(view, form):
        return marked, form
    if _needs_uses(view):
        raise CtxvizError(f"This slide's data has no use of “{form}” to set it among. A Compare slide takes any word.")
    return marked, None
