"""Sentences whose targets are marked [[like this]]."""

import re

Span = tuple[int, int]
_SAMPLE_SENTENCES = 400

# A backslash escapes only in a run with two brackets or more, so "C:\temp" and "\[x\]" stay as typed.
_RUN = re.compile(r"[\\\[\]]+")
_PIECE = re.compile(r"\\[\\\[\]]|\[\[(?!\[)|\]\]|.")
_OTHER_MARKS = re.compile(
    r"<(b|strong|em|u|mark|target|head|t)(?: [^<>]{0,200})?>(?P<tag>[^<]+)</\1>"
    r"|\*\*(?P<stars>[^*\s](?:[^*]*[^*\s])?)\*\*",
    re.IGNORECASE,
)


def parse_marked(text: str) -> tuple[str, list[Span]]:
    """The sentence without its marks, and where the targets are in it. Unpaired brackets are text."""
    parts: list[str] = []
    pairs: list[tuple[int, int]] = []  # positions in `parts` of an opening mark and its closing one
    opened, done = None, 0
    for run in _RUN.finditer(text):
        if not _is_special(run[0]):
            continue
        if run.start() > done:
            parts.append(text[done : run.start()])
        done = run.end()
        for piece in _PIECE.findall(run[0]):
            if piece == "[[":
                opened = len(parts)
            elif piece == "]]" and opened is not None and len(parts) > opened + 1:
                pairs.append((opened, len(parts)))
                opened = None
            parts.append(piece[-1] if piece[0] == "\\" else piece)
    parts.append(text[done:])
    for first, last in pairs:
        parts[first] = parts[last] = ""
    offsets = [0]
    for part in parts:
        offsets.append(offsets[-1] + len(part))
    return "".join(parts), [(offsets[first], offsets[last]) for first, last in pairs]


def with_marks(sentence: str, start: int, end: int) -> str:
    """The text that `parse_marked` reads back as this sentence and this one target."""
    plain = f"{sentence[:start]}[[{sentence[start:end]}]]{sentence[end:]}"
    if parse_marked(plain) == (sentence, [(start, end)]):
        return plain
    pieces = list(plain)
    marks = {start, start + 1, end + 2, end + 3}
    for run in _RUN.finditer(plain):
        if _is_special(run[0]):
            for position in set(range(*run.span())) - marks:
                pieces[position] = "\\" + pieces[position]
    return "".join(pieces)


def parse_any_marks(text: str) -> tuple[str, list[Span]]:
    """Like `parse_marked`; a text without [[ ]] may use <b> </b> or ** ** instead."""
    sentence, spans = parse_marked(text)
    if spans:
        return sentence, spans
    sentence, done = "", 0
    for match in _OTHER_MARKS.finditer(text):
        target = match["tag"] or match["stars"]
        sentence += text[done : match.start()] + target
        spans.append((len(sentence) - len(target), len(sentence)))
        done = match.end()
    return sentence + text[done:], spans


def has_marks(sentences: list[str]) -> bool:
    """Running text has the odd bold word or wiki link; marked sentences have marks in many."""
    sample = [sentence[:10_000] for sentence in sentences[:: len(sentences) // _SAMPLE_SENTENCES + 1]]
    bracketed = sum(bool(parse_marked(sentence)[1]) for sentence in sample)
    marked = sum(bool(parse_any_marks(sentence)[1]) for sentence in sample)
    return bool(sample) and (4 * bracketed >= len(sample) or 2 * marked >= len(sample))


def _is_special(run: str) -> bool:
    return len(run) - run.count("\\") >= 2
