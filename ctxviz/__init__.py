"""See where in a language model a word takes on its meaning.

    data = ctxviz.read("starter", word="play")
    vectors = ctxviz.extract(data)
    ctxviz.curves(vectors)
    ctxviz.view("/map?word=play")

The names in `__all__` are public, and `help(ctxviz.NAME)` is their reference; everything else is internal. Every
refusal is a `CtxvizError`. A site is a layer and a sub-layer, written `(9, "output")` or `"9:output"`. Layers count
from 1, and layer 0 is before any context. The default site is `output` at three quarters of the model's depth.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctxviz.analysis.probes.scalar_mix import ScalarMix
    from ctxviz.api.analyses import change, cluster, compare, curves, neighbours, project, suspects, tag, trace
    from ctxviz.api.reading import read
    from ctxviz.api.viewing import view
    from ctxviz.data.dataset import Dataset
    from ctxviz.extraction.extract import extract
    from ctxviz.extraction.vectors import Vectors
    from ctxviz.runtime.errors import CtxvizError

__all__ = [
    "CtxvizError",
    "Dataset",
    "ScalarMix",
    "Vectors",
    "change",
    "cluster",
    "compare",
    "curves",
    "extract",
    "neighbours",
    "project",
    "read",
    "suspects",
    "tag",
    "trace",
    "view",
]

# Each name is imported when first used: ScalarMix needs torch, and worker processes need none of them.
_HOMES = dict.fromkeys(__all__, "api.analyses") | {
    "CtxvizError": "runtime.errors",
    "Dataset": "data.dataset",
    "ScalarMix": "analysis.probes.scalar_mix",
    "Vectors": "extraction.vectors",
    "extract": "extraction.extract",
    "read": "api.reading",
    "view": "api.viewing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ctxviz' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ctxviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
