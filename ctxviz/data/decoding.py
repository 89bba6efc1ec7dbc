"""Bytes to text, whichever way the file was saved."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")
ERRORS = "ctxviz-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Byte by byte, so that a UTF-8 file with a few pasted Windows lines comes out right too."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    if error.encoding != "utf-8":
        return "\ufffd", error.end
    return error.object[error.start : error.start + 1].decode("cp1252", "replace"), error.start + 1


codecs.register_error(ERRORS, _as_windows_1252)


def encoding_of(head: bytes) -> str | None:
    """The encoding of a file that begins so, to be used with `ERRORS`; None if it is no text."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 20 and min(even, odd) <= max(even, odd) / 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None if even + odd > max(len(head) / 1000, 2) else "utf-8"


def is_other_code_page(head: bytes) -> bool:
    """Whole words of bytes that are not UTF-8: Cyrillic, Greek or East Asian text in an old encoding."""
    text = head.decode("utf-8", "surrogateescape")
    return sum(map(len, re.findall("[\udc80-\udcff]{4,}", text))) > len(text) / 20


def well_formed(text: str) -> str:
    """Half a surrogate pair, which JSON can hold, cannot be stored; its stand-in keeps the offsets."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
