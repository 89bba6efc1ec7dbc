"""Finds every view in this package, and gathers what the views declare."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache

import ctxviz.views
from ctxviz.views.base import Command, NavigationEntry, View


@cache
def view_classes() -> dict[str, type[View]]:
    """Every view by its kind."""
    return {found.kind: found for found in _declaring("kind")}


def page_views() -> dict[str, type[View]]:
    """By route, the view whose options are that page's query parameters."""
    return {found.page: found for found in _declaring("navigation")}


def navigation_entries() -> dict[str, NavigationEntry]:
    return {route: found.navigation for route, found in page_views().items()}


def view_commands() -> list[tuple[type[View], Command]]:
    return [(found, command) for found in _declaring("commands") for command in found.commands]


@cache
def _declaring(attribute: str) -> tuple[type[View], ...]:
    for module in pkgutil.walk_packages(ctxviz.views.__path__, "ctxviz.views."):
        importlib.import_module(module.name)
    return tuple(found for found in dict.fromkeys(_descendants(View)) if attribute in vars(found))


def _descendants(parent: type[View]) -> Iterator[type[View]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)
