"""The map: a point a use, a panel a sub-layer and a frame a layer."""

from ctxviz.figures.map.figure import scatter_figure

__all__ = ["scatter_figure"]
