"""`ctxviz extract`: compute vectors into the cache, and perhaps into an .npz file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import typer

from ctxviz.cli.messages import say
from ctxviz.cli.output import emit_table
from ctxviz.cli.view_command import add_view_command
from ctxviz.extraction.loader import VectorLoader
from ctxviz.extraction.npz import uses_with_flags, write_npz
from ctxviz.extraction.ray_engine import on_ray
from ctxviz.extraction.request import ExtractionRequest, targets_of
from ctxviz.extraction.vectors import Vectors
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import Command, option
from ctxviz.views.data_view import DataView


@dataclass(frozen=True, kw_only=True)
class Extraction(DataView):
    """The options of `ctxviz extract`."""

    site: tuple[Site, ...] = option((), "A site such as 9:output; repeat for several. Without it, all.")
    device: str = option("", "As in torch: cpu, cuda or mps. Without it, CTXVIZ_DEVICE or the best that works.")
    engine: Literal["embedded", "ray"] = option("embedded", "ray uses the cluster at RAY_ADDRESS, or starts one here.")


def register(app: typer.Typer) -> None:
    help = "Compute vectors into the cache, and list the uses. With --out FILE.npz, write the vectors there too."
    add_view_command(app, Extraction, Command("extract", help), write=_write)


def _write(view: Extraction, out: Path | None) -> None:
    _check(out)
    engine = on_ray(view.model) if view.engine == "ray" else ExtractionRequest.run
    data = view.uses()
    job = ExtractionRequest.checked(view.model, view.site or None, view.pooling, view.precision, view.device or None)
    vectors = Vectors(data, VectorLoader(job, targets_of(data), engine=engine))
    for notice in (*view.sample_note(data), *vectors.notices):
        say(notice)
    if out:
        write_npz(vectors, out)
    else:
        emit_table(uses_with_flags(vectors), None)


def _check(out: Path | None) -> None:
    """Refuse before the work is done, not after."""
    if out and out.suffix.lower() != ".npz":
        raise CtxvizError(f"extract writes NumPy archives, so it cannot write {out.name}. End the name in .npz.")
    if out and not out.parent.is_dir():
        raise CtxvizError(f"The folder {out.parent} does not exist. Make it, or choose another for --out.")
