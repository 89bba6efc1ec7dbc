"""The Map view, and `project`, which gives its numbers."""

from ctxviz.views.map.projecting import project
from ctxviz.views.map.view import MapView

__all__ = ["MapView", "project"]
