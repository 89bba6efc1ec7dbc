"""The Map view, and `project`, which gives its numbers."""

from ctxviz.views.map.view import MapView, project

__all__ = ["MapView", "project"]
