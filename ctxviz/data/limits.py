"""How much is read. Each limit is far above real use; docs/formats.md states them."""

from ctxviz.runtime.errors import CtxvizError

SOURCE_BYTES = 4 << 30  # a file, a folder, or an archive once unpacked
WHOLE_FILE_BYTES = 512 << 20  # all but plain text, which is streamed
FILES = 200_000
PACKING_RATIO = 500  # text packs about 4 to 1, and very repetitive XML 50 to 1
SENTENCE_CHARACTERS = 50_000
TARGETS_A_SENTENCE = 1_000
TABLE_COLUMNS = 2_000
TABLE_CELLS = 100_000_000
XML_DEPTH = 50


def check_size(name: str, size: int, limit: int, *, state: str = "is") -> None:
    if size > limit:
        raise CtxvizError(
            f"{name} {state} {size / 2**20:,.0f} MB, and the limit is {limit >> 20:,} MB. "
            "Split it, and open one part at a time."
        )


def too_long(sentence: str, targets: int = 1) -> str:
    """Why a sentence cannot be used, or nothing if it can."""
    if len(sentence) > SENTENCE_CHARACTERS:
        return f"the sentence has {len(sentence):,} characters, and the limit is {SENTENCE_CHARACTERS:,}"
    if targets > TARGETS_A_SENTENCE:
        return f"the sentence has {targets:,} targets, and the limit is {TARGETS_A_SENTENCE:,}"
    return ""
