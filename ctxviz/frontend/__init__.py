"""The browser code (ES modules and stylesheets), and how Python reads it. There is no build step.

The app serves the modules as they are (`ui/assets.py`). A page without a server, such as the HTML deck, gets them from
`inline_modules`.
"""

import base64
import json
import posixpath
import re
from functools import cache
from pathlib import Path

import plotly

FOLDER = Path(__file__).parent
PLOTLY_SCRIPT = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"

_RELATIVE_IMPORT = re.compile(r'^((?:import|export)\b[^;"]*?")(\.\.?/[^"]+)(?=";)', re.MULTILINE)
_SELECTOR_ENTRY = re.compile(r"""^  (\w+):\s+(["'])(.+)\2,$""", re.MULTILINE)


def source(path: str) -> str:
    return (FOLDER / path).read_text(encoding="utf-8")


@cache
def streamlit_selectors() -> dict[str, str]:
    """The CSS selectors of `app/streamlit_dom.js`, by name."""
    return {name: selector for name, _, selector in _SELECTOR_ENTRY.findall(source("app/streamlit_dom.js"))}


@cache
def stylesheet(*paths: str) -> str:
    """The stylesheets in order, with each `:--name` replaced by that selector of `app/streamlit_dom.js`."""
    return re.sub(r":--(\w+)", lambda name: streamlit_selectors()[name[1]], "\n".join(map(source, paths)))


@cache
def inline_modules(entry: str) -> str:
    """HTML that runs a module with no server: an import map that holds it and all it imports as `data:` URLs."""
    imports: dict[str, str] = {}

    def include(path: str) -> str:
        name = f"ctxviz/{path}"
        if name not in imports:
            imports[name] = ""
            # A data: URL has no folder, so a relative import must become a name in the map.
            text = _RELATIVE_IMPORT.sub(
                lambda found: found[1] + include(posixpath.normpath(posixpath.join(path, "..", found[2]))), source(path)
            )
            imports[name] = f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
        return name

    run = f'<script type="module">import "{include(entry)}";</script>'
    return f'<script type="importmap">{json.dumps({"imports": imports})}</script>\n{run}'
