"""The forms of a word, from simplemma's dictionaries."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from ctxviz.data.tokens import fold
from ctxviz.runtime.errors import CtxvizError, suggest

NO_LANGUAGE = "none"  # only the form that was typed
_UNINFLECTED = ("ja", "ko", "th", "vi", "zh")  # languages without a dictionary, searched as typed


def languages() -> list[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return [*sorted(SUPPORTED_LANGUAGES), NO_LANGUAGE]


@lru_cache(maxsize=50_000)
def forms_of(word: str, language: str) -> frozenset[str]:
    """The word and its inflected forms, folded."""
    word = fold(word)
    forms, lemmas = _dictionary(language)
    found = {word, *map(fold, forms.filter(pc.equal(lemmas, word)).to_pylist())}
    if language == "en" and len(word) > 2 and word.isascii() and word.isalpha():
        found |= _regular_english(word, found)
    return frozenset(found)


def words_for(forms: Iterable[str], language: str) -> dict[str, str]:
    """A word for each written form: forms that belong together get their lemma, any other stays itself.

    Alone, "saw" or "left" may well be a word of its own, which a lemmatiser would turn into another.
    """
    folded = {form: " ".join(fold(form).split()) for form in forms}
    distinct = set(folded.values())
    lemmas = _lemmas(distinct, language) if len(distinct) > 1 else {}
    sharing = Counter(lemmas.values())
    heads = distinct | {lemma for lemma, count in sharing.items() if count > 1}
    words = {form: lemma for form, lemma in lemmas.items() if lemma in heads and not sharing[form]}
    if language == "en":
        for head in heads - words.keys():
            if (participle := _with_ending(head, "ing")) in distinct and participle in forms_of(head, "en"):
                words[participle] = head
    return {form: words.get(key, key) for form, key in folded.items()}


def _lemmas(written: set[str], language: str) -> dict[str, str]:
    forms, lemmas = _dictionary(language)
    known = pc.is_in(forms, pa.array(written, pa.string()))
    entries = zip(forms.filter(known).to_pylist(), lemmas.filter(known).to_pylist(), strict=True)
    return {form: lemma for form, lemma in entries if form != lemma}


def _regular_english(word: str, listed: set[str]) -> set[str]:
    """The dictionary gives each form one lemma, so "building" and "playing" are not under their verbs."""
    if pc.index(_dictionary("en")[0], word).as_py() < 0:
        return {_with_ending(word, ending) for ending in ("s", "ed", "ing")}
    is_verb = any(form.isalpha() and not form.endswith(("s", "er", "est")) for form in listed - {word})
    return {_with_ending(word, "ing")} if is_verb else set()


def _with_ending(word: str, ending: str) -> str:
    if ending != "ing" and re.search("[^aeiou]y$", word):
        return word[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return word + word[-1] + ending
    return (word if ending == "ing" and word.endswith("ee") else word.removesuffix("e")) + ending


@lru_cache(maxsize=4)
def _dictionary(language: str) -> tuple[pa.Array, pa.Array]:
    """Forms and their lemmas in lower case, as arrays: a tenth of a dict's memory, and quick both ways."""
    if language == NO_LANGUAGE or language in _UNINFLECTED:
        return pa.array([], pa.string()), pa.array([], pa.string())
    if language not in languages():
        raise CtxvizError(
            f"There are no inflections for the language {language!r}; give an ISO code such as 'de', "
            f"or {NO_LANGUAGE!r} for the word as typed. {suggest(language, languages(), most=60)}"
        )
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    dictionary = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)
    forms, lemmas = pa.array(list(dictionary)), pa.array(list(dictionary.values()))
    words = pc.invert(pc.utf8_is_upper(forms))  # it lists abbreviations too, such as LGT for "light"
    return pc.utf8_lower(forms.filter(words)), pc.utf8_lower(lemmas.filter(words))
