"""What each column of a table stands for: by its name if its cells bear that out, else by its cells alone."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from ctxviz.data.dataset import USE_COLUMNS
from ctxviz.data.targets import NO_NUMBER, NUMBER
from ctxviz.data.tokens import fold
from ctxviz.runtime.errors import CtxvizError, suggest

Roles = dict[str, str]  # role: column

# Usual column names, the likeliest first, in lower case and without spaces or punctuation.
_USUAL_NAMES = {
    "sentence": "sentence sent context text example usage utterance sentencetext snippet content tokens",
    "word": "word lemma lexeme headword targetlemma targetword term homonym target",
    "form": "form wordform keyword kwic node hit match query queryitem pivot token target targetword",
    "sense": "sense senselabel senseid sensekey meaning label gold goldsense class synset",
    "id": "id identifier useid instanceid uid",
    "start": "start begin charstart startchar startoffset offsetstart targetstart spanstart startindex offset",
    "end": "end stop charend endchar endoffset offsetend targetend spanend endindex",
    "span": "span offsets indexestargettoken targetspan charspan range ranges",
    "index": "tokenindex targetindex wordindex tokenidx targetidx wordidx tokenposition targetposition "
    "wordposition position index idx loc target",
    "left": "left leftcontext contextleft contextbefore before pre",
    "right": "right rightcontext contextright contextafter after post",
    "rating": "rating similarity score judgment judgement relatedness meanrating sim label",
    "same": "same samesense label gold tag",
}
NAMES = {role: names.split() for role, names in _USUAL_NAMES.items()}
USE_ROLES = tuple(role for role in NAMES if role not in ("rating", "same"))
SIDED = ("sentence", "word", "form", "sense", "start", "end", "span", "index")
PAIR_ROLES = (*(f"{role}{side}" for role in SIDED for side in "12"), "word", "rating", "same")
_PAIR_NAMES = {
    f"{role}{side}": [f"{name}{ending}" for name in NAMES[role] for ending in (side, letter)]
    for role in SIDED
    for side, letter in ("1a", "2b")
} | {role: NAMES[role] for role in ("word", "same", "rating")}
_PAIR_NAMES["sentence1"].append("s1")
_PAIR_NAMES["sentence2"].append("s2")
_KNOWN = {name for names in (*NAMES.values(), *_PAIR_NAMES.values()) for name in names}

TRUTH = dict.fromkeys(("t", "true", "yes", "y", "1", "1.0", "same"), True) | dict.fromkeys(
    ("f", "false", "no", "n", "0", "0.0", "different"), False
)
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20  # of each column at least, however far down it begins
_STEM = 3  # letters that most forms share with their word
_MAYBE_ROW_NUMBERS = ("index", "idx", "position", "loc", "target")
_NUMBER_OR_NAME = r"[A-Za-z0-9_.-]*[A-Za-z0-9]( [A-Za-z]+)?"
_MAYBE_CLASSES = ("target", "term")


def plain_name(header: object) -> str:
    return re.sub(r"[\W_]+", "", fold(str(header)))


def known_names(cells: Iterable[object]) -> int:
    """How much a row looks like a header."""
    return len({plain_name(cell) for cell in cells if len(str(cell)) < 40} & _KNOWN)


def is_concordance(roles: Roles) -> bool:
    return {"left", "right"} <= roles.keys() and bool({"form", "word"} & roles.keys())


def choose_roles(frame: pd.DataFrame, corrections: Mapping[str, str | None] | None = None) -> Roles:
    roles = guess_roles(frame, corrections)
    if not roles.keys() & {"sentence", "sentence1"} and not is_concordance(roles):
        raise CtxvizError(
            f"No column of sentences was found among: {', '.join(list(frame)[:12])}. "
            "Name that column 'sentence', or say which it is."
        )
    return roles


def guess_roles(frame: pd.DataFrame, corrections: Mapping[str, str | None] | None = None) -> Roles:
    """By the columns' names, else by what they hold. A correction names a role's column, or None for none."""
    given = {role: _column(frame, role, name) for role, name in (corrections or {}).items()}
    sample = _sample(frame)
    roles = _by_name(sample, _PAIR_NAMES, given)
    if {"sentence1", "sentence2"} <= roles.keys():
        return roles
    if given.get("sentence1") or given.get("sentence2"):
        raise CtxvizError("A table of pairs has two columns of sentences. Say which the other is.")
    if set(USE_COLUMNS) <= set(frame):  # written by ctxviz, so any other column is just that
        names = {role: [role] for role in USE_ROLES if role in (*USE_COLUMNS, "sense")}
        return _by_name(sample, names, given) | {role: column for role, column in given.items() if column}
    roles = _by_name(sample, {role: NAMES[role] for role in USE_ROLES}, given)
    if {"left", "right"} <= roles.keys() and "form" not in given:
        between = list(frame)[list(frame).index(roles["left"]) + 1 : list(frame).index(roles["right"])]
        if len(between) == 1 and between[0] not in roles.values():  # the keyword, whatever it is called
            roles["form"] = between[0]
    if "sentence" not in roles and not is_concordance(roles):
        roles = _by_content(sample.drop(columns=list(roles.values())), roles) | roles
    return {role: column for role, column in roles.items() if given.get(role, column)}


def _column(frame: pd.DataFrame, role: str, name: object) -> str | None:
    if role not in USE_ROLES and role not in PAIR_ROLES:
        raise CtxvizError(f"A column cannot stand for {role!r}. {suggest(role, USE_ROLES, most=20)}")
    if name is None or name == "":
        return None
    if (name := str(name)) in frame:
        return name
    for column in frame:
        if plain_name(column) == plain_name(name):
            return str(column)
    raise CtxvizError(f"There is no column {name!r}. {suggest(name, frame.columns)}")


def _by_name(sample: pd.DataFrame, names: dict[str, list[str]], given: dict[str, str | None]) -> Roles:
    roles = {role: column for role, column in given.items() if column and role in names}
    plain = {column: plain_name(column) for column in sample}
    if "lemma" in names.get("word", ()) and "word" not in given and {"word", "lemma"} <= set(plain.values()):
        names = names | {"word": ["lemma"]} | ({"form": ["word"]} if "form" in names else {})
    for role in (role for role in names if role not in given):
        candidates = [column for name in names[role] for column in sample if plain[column] == name]
        if role.startswith("sentence"):  # beside a text, "sentence" may be its number and "context" its topic
            candidates.sort(key=lambda column: _mostly(sample[column], _NUMBER_OR_NAME))
        for column in candidates:
            if column not in roles.values() and _suits(role.rstrip("12"), sample, column, roles):
                roles[role] = column
                break
    return roles


def _suits(role: str, sample: pd.DataFrame, column: str, roles: Roles) -> bool:
    """Some names, such as "target", "label" and "index", mean different things to different people."""
    name, cells = plain_name(column), _filled(sample[column])
    numbers = cells[~cells.str.lower().isin(NO_NUMBER)]
    sentences = sample[roles["sentence"]] if "sentence" in roles else None
    match role:
        case "same":
            return bool(cells.str.lower().isin(TRUTH).mean() >= 0.8)
        case "rating":
            return _mostly(numbers, NUMBER)
        case "index" if name == "target" and not {"word", "form"} & roles.keys():
            return False
        case "index" if name in _MAYBE_ROW_NUMBERS and sentences is not None:
            return _mostly(numbers, NUMBER) and not _numbers_the_rows(sample, column, roles)
        case "start" | "end" | "index":  # a transcript's start and end are seconds
            return _mostly(numbers, NUMBER) and not _mostly(numbers, r"\d+[.,]\d*[1-9]0*")
        case "span":
            return bool(cells.str.fullmatch(r"\W*\d+\D+\d+.*").any())
        case "word" | "form" if name == "target" and _mostly(cells, NUMBER):
            return False
        case "form" if sentences is not None:
            return _share_in(sample[column], sentences) >= 0.5
        case "word" if name in _MAYBE_CLASSES and sentences is not None and cells.nunique() > 1:
            return _share_in(sample[column].str[:_STEM], sentences) >= 0.25
    return len(cells) > 0


def _numbers_the_rows(sample: pd.DataFrame, column: str, roles: Roles) -> bool:
    """Token indices repeat. Among too few rows for that, they point at the word, or at least into the sentence."""
    numbers = pd.to_numeric(sample[column].where(sample[column].str.fullmatch(NUMBER)), errors="coerce").dropna()
    if len(numbers) < 2 or not numbers.is_unique:
        return False
    rows = sample.loc[numbers.index]
    places = zip(rows[roles["sentence"]], numbers.astype("float64").map(int), strict=True)
    # The token that is meant, whether they count from 0 or from 1.
    nearby = [fold(sentence).split()[max(number - 1, 0) : number + 1] for sentence, number in places]
    if word_column := roles.get("form") or roles.get("word"):
        words = zip(rows[word_column].map(fold), nearby, strict=True)
        return 2 * sum(any(token[0] == word[:1] for token in tokens) for word, tokens in words) < len(numbers)
    return numbers.max() - numbers.min() == len(numbers) - 1 or not all(nearby)


def _by_content(sample: pd.DataFrame, named: Roles) -> Roles:
    """For headers in another language, or none."""
    lengths = {column: sample[column].str.len().mean() for column in sample}
    is_prose = {column: _is_prose(sample[column]) for column in sample}
    columns = list(sample)
    for left, form, right in zip(columns, columns[1:], columns[2:], strict=False):
        if is_prose[left] and is_prose[right] and not is_prose[form] and sample[form].str.contains(r"\D").all():
            return {"left": left, "form": form, "right": right}
    sentence = max((column for column in columns if is_prose[column]), key=lengths.__getitem__, default=None)
    if sentence is None:
        return {}
    words = (
        column
        for column in columns
        if not is_prose[column]
        and not sample[column].str.fullmatch(NUMBER).any()
        and _share_in(sample[column], sample[sentence]) >= 0.7
    )
    word = None if "word" in named else next(words, None)
    return {"sentence": sentence} | ({"word": word} if word else {})


def _share_in(words: pd.Series, sentences: pd.Series) -> float:
    found = [fold(word.strip()) in fold(text) for word, text in zip(words, sentences, strict=True) if word]
    return sum(found) / max(len(found), 1)


def _sample(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.reset_index(drop=True)
    rows = {*frame.index[:_SAMPLE_ROWS]}
    for column in frame:
        rows.update(frame.index[frame[column].notna()][:_SAMPLE_CELLS])
    return frame.iloc[sorted(rows)].astype("str").fillna("")


def _filled(column: pd.Series) -> pd.Series:
    cells = column.str.strip()
    return cells[cells != ""]


def _mostly(cells: pd.Series, pattern: str) -> bool:
    return bool(cells.str.fullmatch(pattern).mean() >= 0.5)


def _is_prose(column: pd.Series) -> bool:
    return bool(column.str.contains(r" \S+ |[。，、]|\[\[").mean() >= 0.5)
