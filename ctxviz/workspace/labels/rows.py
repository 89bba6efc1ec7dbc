"""Reads the rows of a label table, exported or typed, into checked values, and finds the use of each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple, get_args

import pandas as pd

from ctxviz.data.dataset import Problem, use_keys
from ctxviz.runtime.errors import CtxvizError
from ctxviz.workspace.labels import annotator_named, known_annotators
from ctxviz.workspace.labels.baseline import BASELINE_COLUMN, Baseline, name_checksum
from ctxviz.workspace.labels.history import TIME_FORMAT
from ctxviz.workspace.labels.inventory import checked_name, folded
from ctxviz.workspace.labels.snapshot import Mode, label_key
from ctxviz.workspace.labels.table import KEY_COLUMN, VERSION_COLUMN

Row = Mapping[str, str]
_YES, _NO = ("yes", "y", "true", "1", "1.0", "x", "*", "★"), ("", "no", "n", "false", "0", "0.0")


class Use(NamedTuple):
    """One occurrence of a word."""

    word: str
    use_key: str
    id: str
    sentence: str
    start: int
    end: int


class LabelRow(NamedTuple):
    """A row of a label table. A field is None where the file lacks its column."""

    row: str  # what a message calls it
    use: Use
    is_in_dataset: bool
    label: str
    annotator: str
    time: str  # empty if unknown
    mode: Mode
    comment: str | None
    starred: bool | None
    team_label: str | None
    definition: str
    key: str | None
    baseline: Baseline | None
    is_export: bool

    @property
    def says_anything(self) -> bool:
        return bool(self.label or self.comment or self.starred or self.team_label)


class SenseRow(NamedTuple):
    """A row of the table of senses."""

    row: str
    word: str
    label: str
    definition: str
    key: str | None
    baseline: Baseline | None
    is_export: bool


class UseFinder:
    """Finds a row's use by its key, sentence or id. A spreadsheet may have mangled any one, so each is tried."""

    def __init__(self, uses: pd.DataFrame) -> None:
        self._index: dict[tuple[str, str], list[Use]] = defaultdict(list)
        for use in map(Use._make, uses[list(Use._fields)].to_numpy(dtype=object).tolist()):
            for lookup in (("use_key", use.use_key), ("id", use.id), ("sentence", _letters(use.sentence))):
                self._index[lookup].append(use)

    def find(self, row: Row) -> Use | None:
        word, sentence = folded(row.get("word", "")), _letters(row.get("sentence", ""))

        def matching(column: str, value: str) -> list[Use]:
            return [use for use in self._index.get((column, value), []) if word in ("", folded(use.word))]

        key = row.get("use_key", "").strip().lower()
        if len(found := matching("use_key", key) or self._index.get(("use_key", key), [])) == 1:
            return found[0]
        by_id = matching("id", row.get("id", "").strip())
        # An id alone proves little where there is a sentence: in another file it may be a row number.
        found = matching("sentence", sentence) if sentence else by_id
        found = [use for use in found if use.sentence == row.get("sentence")] or found
        if sentence and (start := _offset(row, "start")) is not None:
            before = _letters(row["sentence"][:start])
            shifted = [use for use in found if _letters(use.sentence[: use.start]) == before]
            found = [use for use in found if use.start == start] or shifted
        if len(found := [use for use in found if use in by_id] or found) > 1:
            raise CtxvizError(f"{len(found)} uses fit this row; give its id or use_key")
        return found[0] if found else None


def _letters(sentence: str) -> str:
    """A sentence without its quotes, dashes and spaces, which word processors change."""
    return re.sub(r"\W+", "", sentence).casefold()


def read_rows(rows: Mapping[str, Row], finder: UseFinder, annotator: str) -> Iterator[LabelRow | Problem]:
    """Each row as a `LabelRow`, or what is wrong with it. `annotator` is the name for rows that give none."""
    names = {name_checksum(name): name for name in known_annotators()}
    for number, row in rows.items():
        baseline = Baseline.parse(row.get(BASELINE_COLUMN, ""))
        is_blank = not any(row.get(column, "").strip() for column in ("label", "comment", "starred", "team_label"))
        try:
            use = finder.find(row)
            if use or not is_blank or baseline:
                yield _read_row(number, row, use, baseline, names, annotator)
        except CtxvizError as fault:
            if not is_blank:
                yield Problem(number, str(fault).rstrip("."))


def _read_row(
    number: str, row: Row, found: Use | None, baseline: Baseline | None, names: dict[str, str], importer: str
) -> LabelRow:
    """`names` holds annotators' first spellings by checksum, and gains any new one."""
    use, time = found or _orphan(row), _time(row)
    if baseline and baseline.use_key not in (use.use_key[:8], row.get("use_key", "").strip().lower()[:8]):
        raise CtxvizError(f"its {BASELINE_COLUMN} is another use's, as if only some columns were sorted")
    name = row.get("annotator", "").strip() or (baseline and names.get(baseline.annotator)) or importer
    name = name and names.setdefault(name_checksum(name), annotator_named(name, []))
    mode = _mode(row.get("mode", "").strip() or (baseline.mode if baseline else ""))
    if baseline and baseline.annotator != name_checksum(name):  # a row that was copied for another person
        baseline, time = baseline._replace(label="", comment=""), ""
    elif baseline and label_key("", name, _mode(baseline.mode)) != label_key("", name, mode):
        baseline, time = baseline._replace(label=""), ""
    label, team_label, comment = (
        row[key].strip() if key in row else None for key in ("label", "team_label", "comment")
    )
    is_team_edited = team_label and not (baseline and baseline.team_label == name_checksum(team_label))
    if not name and (label or comment or (is_team_edited and baseline)):
        raise CtxvizError("it names no annotator; fill that column, or give --annotator")
    return LabelRow(
        number,
        use,
        found is not None,
        checked_name(label, "the sense") if label else "",
        name,
        time,
        mode,
        comment,
        _starred(row["starred"]) if "starred" in row else None,
        (team_label and checked_name(team_label, "the team's sense")) if name else None,
        row.get("definition", "").strip(),
        _sense_key(row),
        baseline,
        bool(baseline or row.get(VERSION_COLUMN, "").strip()),
    )


def read_sense_row(number: str, row: Row, *, is_export: bool) -> SenseRow:
    name, baseline = checked_name(row["label"], "a sense"), Baseline.parse(row.get(BASELINE_COLUMN, ""))
    return SenseRow(number, row["word"], name, row["definition"].strip(), _sense_key(row), baseline, is_export)


def _sense_key(row: Row) -> str | None:
    return row[KEY_COLUMN].strip() if KEY_COLUMN in row else None


def _orphan(row: Row) -> Use:
    """A use that the dataset lacks, from the row itself."""
    word, sentence = row.get("word", "").strip(), row.get("sentence", "")
    start, end = _offset(row, "start"), _offset(row, "end")
    if not word or start is None or end is None or not start < end <= len(sentence):
        raise CtxvizError("its use is not in the dataset")
    key = row.get("use_key", "").strip().lower()
    if not re.fullmatch("[0-9a-f]{16}", key):
        (key,) = use_keys([sentence], [start], [end])
    return Use(word, key, row.get("id", "").strip() or key, sentence, start, end)


def _offset(row: Row, name: str) -> int | None:
    found = re.fullmatch(r"\s*([0-9]{1,9})([.,]0+)?\s*", row.get(name, ""))
    return int(found[1]) if found else None


def _starred(text: str) -> bool:
    if folded(text) not in _YES + _NO:
        raise CtxvizError(f"starred is “{text}”; write yes, or leave it empty")
    return folded(text) in _YES


def _mode(text: str) -> Mode:
    """Without a mode, nothing says that the use was looked at singly."""
    for mode in get_args(Mode):
        if (folded(text) or "bulk") == mode:
            return mode
    raise CtxvizError(f"mode is “{text}”; write one of {', '.join(get_args(Mode))}")


def _time(row: Row) -> str:
    """In UTC, which a time without a zone is taken to be."""
    if not (text := row.get("labelled_at", "").strip()):
        return ""
    try:
        readings = {datetime.fromisoformat(text)}
    except ValueError:
        readings = _possible_times(text)
    if len(readings) != 1 or not 1970 <= (time := readings.pop()).year < 9999:
        raise CtxvizError(f"labelled_at “{text}” is not a clear time; write it as 2026-03-01T09:30:00Z")
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).strftime(TIME_FORMAT)


def _possible_times(text: str) -> set[datetime]:
    """Every way to read a time as a spreadsheet shows it. A part that is missing gives two as well."""
    from dateutil import parser

    day_first = (False,) if re.match(r"\d{4}\D", text) else (False, True)
    try:
        return {
            parser.parse(text, dayfirst=order, default=datetime(year, year - 2000, year - 2000))
            for order in day_first
            for year in (2001, 2002)
        }
    except (ValueError, OverflowError):
        return set()
