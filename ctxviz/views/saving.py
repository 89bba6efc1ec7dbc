"""Writing a result to the file that a command or a script names."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from ctxviz.figures.export.formats import check_drawable
from ctxviz.figures.export.sheet import SheetOptions, Size
from ctxviz.runtime.atomic_files import atomic_write
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import Result, View
from ctxviz.views.methods.paragraph import methods_paragraph
from ctxviz.views.talk.exports import ENDINGS, export

METHODS_ENDING = "methods.txt"  # not any .txt, in which one would expect the table
VIEW_ENDINGS = (*ENDINGS, METHODS_ENDING)


def ending_of(out: Path) -> str:
    return METHODS_ENDING if out.name.lower().endswith(METHODS_ENDING) else out.suffix.lower()


def sheet_options(size: Any, title: bool | None, caption: bool | None) -> SheetOptions:
    """None stands for the usual choice: a slide, a title only on a slide, and a caption."""
    size = size or "slide"
    if size not in get_args(Size):
        raise CtxvizError(f"The size cannot be {size!r}. {suggest(str(size), get_args(Size))}")
    return SheetOptions(size=size, title=size == "slide" if title is None else title, caption=caption is not False)


def check_out(out: Path | None, endings: Sequence[str] = ENDINGS) -> None:
    """Refuse before the work is done, not after."""
    if out is None:
        return
    if ending_of(out) not in endings:
        raise CtxvizError(f"Cannot tell what to write to {out.name}. End its name with one of {', '.join(endings)}.")
    if not out.parent.is_dir():
        raise CtxvizError(f"The folder {out.parent} does not exist. Make it, or choose another.")
    check_drawable(ending_of(out))


def spare_sources(out: Path | None, *sources: str) -> None:
    """Refuse an `out` that is one of the files being read."""
    for source in sources:
        with suppress(OSError, ValueError):  # either is no file
            if out and out.samefile(source):
                raise CtxvizError(f"Writing {out} would replace the data that is being read. Choose another name.")


def save_view(view: View, result: Result, out: Path, look: SheetOptions) -> None:
    """`out` has one of VIEW_ENDINGS."""
    if ending_of(out) == METHODS_ENDING:
        write_file(out, f"{methods_paragraph(view, result)}\n".encode("utf-8", "replace"))
    else:
        write_file(out, export(result, ending_of(out), look))


def write_file(out: Path, content: bytes) -> None:
    """A file that is there already is replaced only once the new one is whole and on disk."""
    target = out.resolve()  # a link stays a link
    try:
        if target.exists() and not (
            target.is_file() and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)
        ):
            out.write_bytes(content)  # a pipe or a device; or it cannot be replaced, and may be refused here
            return
        with atomic_write(target) as temporary, temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
    except OSError as fault:
        raise CtxvizError(f"Cannot write {out}: {fault.strerror}. Choose another place.") from None
