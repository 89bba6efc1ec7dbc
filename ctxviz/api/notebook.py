"""A result as the HTML of a notebook's output, which needs no network, no extension and no running kernel."""

import base64
import gzip
from dataclasses import replace
from html import escape

from ctxviz import frontend
from ctxviz.figures.export.folding import folded_if_crowded
from ctxviz.figures.export.sheet import SheetOptions
from ctxviz.figures.html_table import table_html
from ctxviz.views.base import Result
from ctxviz.views.talk.exports import export

_MOST_ROWS = 10
# Jupyter stripes every table, aligns it to the right and makes its columns equally wide.
_TABLE_STYLE = """
div.cv-output table.cv-table { table-layout: auto; border-block: 1.5px solid; font-size: 1.05em; }
div.cv-output table.cv-table tbody tr { background: none; }
div.cv-output table.cv-table :is(th, td) { text-align: start; vertical-align: top; }
div.cv-output table.cv-table :is(th, td).cv-number { text-align: end; }
"""
_FRAME_STYLE = "display:block;width:100%;max-width:1100px;aspect-ratio:16/9;border:0;background:#fff"
# Plotly's script is most of the page and is stored with every output, so the frame unpacks the page when shown.
_UNPACKING = """<script>
const bytes = Uint8Array.from(atob('{packed}'), (sign) => sign.charCodeAt(0));
const text = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
// A frame that is out of sight has no size to lay a figure out in.
new ResizeObserver(async (_, observer) => {{
  if (!innerWidth) return;
  observer.disconnect();
  const page = await text;
  document.open();
  document.write(page);
  document.close();
}}).observe(document.documentElement);
</script>"""


def notebook_html(result: Result) -> str:
    """The words stand outside the figure's frame, so they stay where scripts are removed, as on GitHub."""
    moves = result.figure is not None and bool(result.figure.frames)
    parts = [] if moves else [f"<h4>{escape(result.title)}</h4>", f"<p>{escape(result.summary)}</p>"]
    if result.figure is not None:
        parts.append(_frame(result, with_words=moves))
    if result.typeset is not None:
        styles = frontend.stylesheet("figures/table.css") + _TABLE_STYLE
        parts += [f"<style>{styles}</style>", table_html(folded_if_crowded(result.typeset))]
    elif result.figure is None:
        parts.append(result.table.to_html(index=False, max_rows=_MOST_ROWS, show_dimensions="truncate"))
    if notes := " ".join([*result.notes, result.caption if result.figure is None else ""]).strip():
        parts.append(f'<p style="font-size:0.9em;opacity:0.75">{escape(notes)}</p>')
    # The last two classes keep MathJax from reading dollar signs in users' sentences as formulas.
    return f'<div class="cv-output tex2jax_ignore mathjax_ignore" style="max-width:1100px">{"".join(parts)}</div>'


def _frame(result: Result, *, with_words: bool) -> str:
    """`with_words` puts the title and the finding inside, where the finding can follow a map's layer."""
    page = export(replace(result, typeset=None), ".html", SheetOptions(title=with_words))
    unpacking = _UNPACKING.format(packed=base64.b64encode(gzip.compress(page, 6, mtime=0)).decode())
    attributes = f'title="{escape(result.title)}" sandbox="allow-scripts" style="{_FRAME_STYLE}"'
    return f'<iframe {attributes} srcdoc="{escape(unpacking)}"></iframe>'
