"""The forms of a word, from simplemma's dictionaries."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from importlib import metadata
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from ctxviz.data.drafts import appearing_whole
from ctxviz.data.tokens import fold
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.paths import cache_dir

NO_LANGUAGE = "none"  # only the form that was typed
_UNINFLECTED = ("ja", "ko", "th", "vi", "zh")  # languages without a dictionary, searched as typed
_NAMES = """
    sq Albanian, grc Ancient Greek, ar Arabic, hy Armenian, ast Asturian, bg Bulgarian, ca Catalan, cs Czech,
    da Danish, nl Dutch, en English, eo Esperanto, et Estonian, fi Finnish, fr French, gl Galician, ka Georgian,
    de German, el Greek, he Hebrew, hi Hindi, hu Hungarian, is Icelandic, id Indonesian, ga Irish, it Italian,
    la Latin, lv Latvian, lt Lithuanian, lb Luxembourgish, mk Macedonian, ms Malay, ml Malayalam, gv Manx,
    enm Middle English, se Northern Sami, nb Norwegian Bokmål, nn Norwegian Nynorsk, fa Persian, pl Polish,
    pt Portuguese, ro Romanian, ru Russian, gd Scottish Gaelic, hbs Serbo-Croatian, sk Slovak, sl Slovene,
    es Spanish, sw Swahili, sv Swedish, tl Tagalog, tr Turkish, uk Ukrainian, cy Welsh
"""
LANGUAGES = dict(entry.strip().split(" ", 1) for entry in _NAMES.split(",")) | {NO_LANGUAGE: "None: only as typed"}


class _Dictionary(NamedTuple):
    """Forms and their lemmas in lower case, as arrays: a tenth of a dict's memory."""

    forms: pa.Array
    lemmas: pa.Array  # in ascending order

    def forms_under(self, lemma: str) -> list[str]:
        first, last = (find(self.lemmas, lemma, key=pa.StringScalar.as_py) for find in (bisect_left, bisect_right))
        return self.forms[first:last].to_pylist()


def check_language(language: str) -> None:
    if language not in LANGUAGES and language not in _UNINFLECTED:
        raise CtxvizError(
            f"There are no inflections for the language {language!r}. Give {NO_LANGUAGE!r} for the word as typed, "
            f"or one of: {', '.join(sorted(LANGUAGES.keys() - {NO_LANGUAGE}))}."
        )


@lru_cache(maxsize=50_000)
def forms_of(word: str, language: str) -> frozenset[str]:
    """The word and its inflected forms, folded."""
    word = fold(word)
    found = {word, *map(fold, _dictionary(language).forms_under(word))}
    if language == "en" and len(word) > 2 and word.isascii() and word.isalpha():
        found |= _regular_english(word, found)
    return frozenset(found)


def is_listed(word: str, language: str) -> bool:
    dictionary = _dictionary(language)
    return bool(dictionary.forms_under(word)) or pc.index(dictionary.forms, word).as_py() >= 0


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
    if not is_listed(word, "en"):
        return {_with_ending(word, ending) for ending in ("s", "ed", "ing")}
    is_verb = any(form.isalpha() and not form.endswith(("s", "er", "est")) for form in listed - {word})
    doubled = {word + word[-1] + "ing"} if word + word[-1] + "ed" in listed else set()  # travelled, travelling
    return {_with_ending(word, "ing"), *doubled} if is_verb else set()


def _with_ending(word: str, ending: str) -> str:
    if ending != "ing" and re.search("[^aeiou]y$", word):
        return word[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return word + word[-1] + ending
    return (word if ending == "ing" and word.endswith("ee") else word.removesuffix("e")) + ending


@lru_cache(maxsize=4)
def _dictionary(language: str) -> _Dictionary:
    check_language(language)
    if language == NO_LANGUAGE or language in _UNINFLECTED:
        return _Dictionary(pa.array([], pa.string()), pa.array([], pa.string()))
    # Unpacking takes from half a second for English to many for Finnish, so the result is kept.
    path = cache_dir() / "inflections" / f"{language}-{metadata.version('simplemma')}-1.arrow"
    with suppress(OSError, pa.ArrowException):
        return _Dictionary(*(column.combine_chunks() for column in feather.read_table(path).columns))
    dictionary = _unpacked(language)
    with suppress(CtxvizError), appearing_whole(path) as draft:
        feather.write_feather(pa.table(dictionary._asdict()), draft)
    return dictionary


def _unpacked(language: str) -> _Dictionary:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    dictionary = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)
    forms, lemmas = pa.array(list(dictionary)), pa.array(list(dictionary.values()))
    words = pc.invert(pc.utf8_is_upper(forms))  # it lists abbreviations too, such as LGT for "light"
    forms, lemmas = pc.utf8_lower(forms.filter(words)), pc.utf8_lower(lemmas.filter(words))
    order = pc.sort_indices(lemmas)
    return _Dictionary(forms.take(order), lemmas.take(order))
