"""English forms that the lemmatiser's dictionary does not file under their word.

It gives each form one lemma, so a form that is also a word of its own, such as "left", "fixed" or "sales", is
missing from "leave", "fix" and "sale". Others are under an old spelling: "guarded" under "guarde".
"""

import re
from collections.abc import Callable

_IRREGULAR_FORMS = """
    abide abode, awake awoken, axis axes, bad worse worst, basis bases, bear bore born, begin beginning, bend bent,
    bid bade bidden bidding, big bigger, bind bound, bite bit, break broke, calf calves, cast casting, datum data,
    diagnosis diagnoses, dive dove, drink drunk, feel felt feeling, go gone, grind ground, half halves, hot hotter,
    housewife housewives, leaf leaves, leave left, life lives, loaf loaves, ring rung, rise rose, shake shook,
    shelf shelves, shoot shot, sink sunken, smell smelt, spell spelt, split splitting, swear swore, thief thieves,
    think thought, tread trod, underlie underlay, wife wives, win won, wind wound
"""
_IRREGULAR = {word: forms for word, *forms in map(str.split, _IRREGULAR_FORMS.split(","))}
_ONLY_LOOK_INFLECTED = {"economics", "feed", "lens", "news", "seed", "singed", "species", "weed"}
# No verbs, though "united" and the like would be their regular forms.
_NO_VERBS = "ant breath cloth emphasis hypothesis lung past rare secret severe suite synthesis unit wreath".split()  # noqa: SIM905


def further_forms(word: str, filed: set[str], lemma_of: Callable[[str], str | None]) -> set[str]:
    """`filed` are the forms under `word` in the dictionary, and `lemma_of` gives None for a form not in it."""
    irregular = set(_IRREGULAR.get(word, ()))
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return irregular

    # "does" is no form of "doe", but "masses" is one of "mass" as well as of "masse".
    plural = _with_s(word)
    regular = {plural} if plural != word + "s" or lemma_of(plural) in (None, plural) else set()
    pasts, participles = _with_ending(word, "ed"), _with_ending(word, "ing")
    is_unknown = not filed and lemma_of(word) is None
    has_verb_form = any(form.isalpha() and not form.endswith(("s", "er", "est")) for form in filed - {word})
    both_exist = any(map(lemma_of, pasts)) and any(map(lemma_of, participles))
    if (is_unknown or has_verb_form or both_exist) and word not in _NO_VERBS:
        regular |= pasts | participles
    return irregular | (regular - _ONLY_LOOK_INFLECTED)


def _with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _with_ending(word: str, ending: str) -> set[str]:
    """Whether a longer word doubles its last letter depends on stress and on the country, so both are given."""
    if ending == "ed" and re.search("[^aeiou]y$", word):
        return {word[:-1] + "ied"}
    if ending == "ing" and word.endswith(("ee", "ie")):
        return {re.sub("ie$", "y", word) + "ing"}
    doubled = word + ("k" if word.endswith("c") else word[-1]) + ending
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return {doubled}
    if re.search("[^aeiou][aeiou][^aeiouwxy]$", word):
        return {doubled, word + ending}
    return {word.removesuffix("e") + ending}
