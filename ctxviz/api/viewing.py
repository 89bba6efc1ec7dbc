"""`ctxviz.view`: any view of the app by its link, for a script or a notebook."""

import os
from functools import cached_property
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from ctxviz.api.notebook import notebook_html
from ctxviz.data.dataset import Dataset
from ctxviz.figures.export.sheet import Size
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import View
from ctxviz.views.links import view_at
from ctxviz.views.methods.paragraph import methods_paragraph
from ctxviz.views.saving import VIEW_ENDINGS, check_out, save_view, sheet_options, spare_sources


def view(link: str, data: Dataset | None = None) -> "ComputedView":
    """Compute any view of the app from its link. The app need not be running, and the link's host is not contacted.

        heads = ctxviz.view("/curves?word=bank&show=heads")
        heads.table
        heads.save("heads.pdf", size="column")
        ctxviz.view("/map?method=umap", ctxviz.read("novels/", word="bank"))

    As the last line of a notebook cell, the result shows itself without a network, and a map steps through its
    layers. Printed, it gives the page's finding and notes.

    Args:
        link: An address from the browser, or its path and query. Every Export menu has this call for its own
            figure, under "Copy as". A parameter is a flag of the page's command with underscores, as in
            `min_sense=10`, and what is left out is filled in as on the page. `data` may also be a path, and `word=`
            means every word. Where a page has several figures, `show` chooses one, or on /senses `step`. Two views
            have only a path of their own: /influence, and /senses-contingency.
        data: Uses from `ctxviz.read`, in place of the link's `data` and `labels`. All of them are taken, unless the
            link names words, filters or a `limit`.

    Returns:
        An object with these members.

        table: The DataFrame that the page exports as CSV.
        figure: A Plotly figure, with a frame a layer for a map; None where the view is a table.
        methods: A paragraph for a paper, followed by its references.
        save(path, *, size="slide", title=None, caption=True): Writes the file that the name's ending asks for.
    """
    if not isinstance(link, str):
        raise CtxvizError(f'The link comes first, as a text such as "/curves?word=bank", not a {type(link).__name__}.')
    if data is not None and not isinstance(data, Dataset):
        raise CtxvizError(f"`data` is a Dataset, not a {type(data).__name__}. Call ctxviz.read on your uses first.")
    return ComputedView(view_at(link, data))


class ComputedView:
    """What `ctxviz.view` returns: a view's `table`, `figure` and `methods`, and `save` to write any of them."""

    def __init__(self, view: View) -> None:
        self._view, self._result = view, view.run()

    @cached_property
    def table(self) -> pd.DataFrame:
        """Your own copy of the table that the page exports as CSV."""
        return self._result.table.reset_index(drop=True)

    @cached_property
    def figure(self) -> go.Figure | None:
        """Your own copy of the Plotly figure, or None where the view is a table. Changes to it are not saved."""
        return None if self._result.figure is None else go.Figure(self._result.figure)

    @cached_property
    def methods(self) -> str:
        """A paragraph on the model, tensors, pooling, data, sample, seed and intervals, and then its references."""
        return methods_paragraph(self._view, self._result)

    def save(
        self, path: str | os.PathLike[str], *, size: Size = "slide", title: bool | None = None, caption: bool = True
    ) -> None:
        """Write the file that the name's ending asks for, as the Export menu and `--out` do.

        Args:
            path: For the table .csv, .tsv, .json, .jsonl, .tex or .md. For the picture .html, or with Chrome,
                Chromium or Edge installed .svg, .png, .pdf, .pptx or (a map's layers) .gif. A name that ends in
                methods.txt gets the methods paragraph.
            size: "slide", or a paper's "column" or "page" width.
            title: Whether the title and the finding stand above the picture; by default only on a slide.
            caption: Whether model, data, site and seed are named below it.
        """
        if not isinstance(path, str | os.PathLike):
            raise CtxvizError(f'Give the name of a file, such as "figure.pdf", not a {type(path).__name__}.')
        out, look = Path(path).expanduser(), sheet_options(size, title, caption)
        check_out(out, VIEW_ENDINGS)
        spare_sources(out, *self._view.sources())
        save_view(self._view, self._result, out, look)

    def __repr__(self) -> str:
        result = self._result
        return "\n".join(filter(None, [result.title, result.summary, *result.notes, result.caption]))

    def _repr_html_(self) -> str:
        return notebook_html(self._result)
