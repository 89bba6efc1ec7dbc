"""Splits a sentence into words or search tokens, in any script, and folds them for comparison."""

import re
import unicodedata

import regex

from ctxviz.data.parts import Span

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CHARACTER = rf"[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_LETTERS = rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200c\u200d]*"
_WORD = regex.compile(rf"{_CHARACTER}|{_LETTERS}(?:['’]{_LETTERS})*", regex.V1)
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]+(?:'[a-zA-Z0-9]+)*")  # the same, faster
# An apostrophe parts tokens, so that "play's" and "l'avion" are found; but "won't" is no use of "won".
_TOKEN = regex.compile(rf"{_CHARACTER}|{_LETTERS}(?:(?<=[nN])['’][tT](?!{_LETTER}))?|\S", regex.V1)
_ASCII_TOKEN = re.compile(r"[a-zA-Z0-9]+(?:(?<=[nN])'[tT](?![a-zA-Z0-9]))?|\S", re.ASCII)  # the same, faster
LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
_ALIKE = str.maketrans({"’": "'", "\u00ad": None, **LIGATURES})


def word_spans(sentence: str) -> list[Span]:
    """The words, without punctuation. Scripts without spaces go a character at a time."""
    return [match.span() for match in (_ASCII_WORD if sentence.isascii() else _WORD).finditer(sentence)]


def token_spans(sentence: str) -> list[Span]:
    """The units that a search matches whole: words and single punctuation marks."""
    return [match.span() for match in (_ASCII_TOKEN if sentence.isascii() else _TOKEN).finditer(sentence)]


def tokens(sentence: str) -> list[str]:
    """The texts at `token_spans`."""
    return (_ASCII_TOKEN if sentence.isascii() else _TOKEN).findall(sentence)


def fold(text: str) -> str:
    """One spelling for texts that differ only in letter case, apostrophes, ligatures or Unicode composition."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.replace("İ", "i").lower().translate(_ALIKE))
