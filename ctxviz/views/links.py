"""The view that a link names, and the shortest link that names a view.

A link's path ends in a page's route, or in the kind of a view that has no page to itself, such as `/influence`.
"""

import difflib
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from ctxviz.data.dataset import Dataset
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import View
from ctxviz.views.change.view import ChangeView
from ctxviz.views.codec import Query, encode, following_options, from_query, options_of, validate_query
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.data_view import DataView
from ctxviz.views.neighbours import NeighboursView, about_its_targets
from ctxviz.views.probes.view import Probes
from ctxviz.views.registry import page_views, view_classes
from ctxviz.views.senses.page_options import SensesPageOptions
from ctxviz.views.sources import language_of, opening_words, register, source_id

_VIEW_OF_STEP = {
    "clusters": "senses-clusters",
    "concordance": "senses-clusters",
    "inventory": "senses-summary",
    "tags": "senses-tags",
    "agreement": "senses-agreement",
}
_READABLE = "/:,[]@"  # and letters and digits of any script: nothing that a shell reads within double quotes


def view_at(link: str, data: Dataset | None = None) -> View:
    """What the link leaves out is filled in as its page would. `data` replaces its source, and is taken whole."""
    view_class, query = _parsed(link)
    if data is not None:
        whole = {"word": [""], "limit": ["0"], "language": ["en"]}
        query = whole | query | {"data": [register(data)], "labels": [""]}
        query.pop("train", None)  # which would stand in for it
    view = from_query(view_class, query)
    return _as_on_its_page(view, given=query) if view_class in page_views().values() else view


def link_to(view: View) -> str:
    """Path and query. Of the options at their defaults, it names only the data and those that a page would fill in."""
    path = view.page if type(view) in page_views().values() else view.kind
    options = options_of(type(view))
    named = {name for name, option in options.items() if getattr(view, name) != option.default or name == "data"}

    def link() -> str:
        values = ((name, encode(getattr(view, name)) or [""]) for name in options if name in named)
        return f"/{path}?" + "&".join(f"{name}={_escaped(text)}" for name, texts in values for text in texts)

    opened = view_at(link())
    named |= {name for name in options if getattr(opened, name) != getattr(view, name)}
    return link()


def _escaped(text: str) -> str:
    return "".join(
        "+" if sign == " " else sign if sign.isalnum() else quote(sign, safe=_READABLE, errors="surrogatepass")
        for sign in text
    )


def _parsed(link: str) -> tuple[type[View], Query]:
    try:
        address = urlsplit(link.strip())
        query = parse_qs(address.query, keep_blank_values=True, errors="surrogatepass")
    except ValueError as fault:
        raise CtxvizError(f"This is no link ({fault}). Copy the address from the app again.") from None
    query.pop("present", None)
    # Without "http://", a host is read as a scheme or as the start of the path.
    name = "" if address.scheme and address.path.isdigit() else address.path.rstrip("/").rpartition("/")[2]
    known = view_classes() | page_views()
    if name == "talk":
        raise CtxvizError("A talk is not one view. Reopen one of its slides and take that link, or run `ctxviz talk`.")
    if name not in known:
        # The first page of an app that is served under a base path.
        is_first_page = address.netloc and query and not validate_query(known[""], query)[1]
        if not is_first_page or difflib.get_close_matches(name, known):
            paths = [f"/{each}" for each in sorted(known)]
            raise CtxvizError(f"There is no page or view '/{name}'. {suggest(f'/{name}', paths, most=len(paths))}")
        name = ""
    elsewhere = following_options() - options_of(known[name]).keys()
    return known[name], {key: texts for key, texts in query.items() if key not in elsewhere}


def _as_on_its_page(view: View, given: Iterable[str]) -> View:
    """Of the page's views, the first that the link's options describe."""
    missing = {name: option for name, option in options_of(type(view)).items() if name not in given}
    if isinstance(view, Probes) and view.train:  # it learns from all of that source
        return view
    defaults: dict[str, Any] = {name: option.traits.page_default for name, option in missing.items()}
    view = replace(view, **{name: value for name, value in defaults.items() if value is not None})
    if not isinstance(view, DataView):
        return view
    if "language" in missing:
        view = replace(view, language=language_of(source_id(view.data)))
    if isinstance(view, ChangeView):
        view = replace(view, show="shares") if "show" in missing and len(view.source.words(2)) == 1 else view
        if view.show == "ranking":  # the word in the sidebar is for the other question
            rank = view.rank or (view.word if len(view.word) > 1 else ())
            return replace(view, rank=rank, word=(), without_form=(), limit=0)
    if "word" in missing:
        view = replace(view, word=opening_words(view.source, several=isinstance(view, CurvesView | Probes)))
    if isinstance(view, NeighboursView) and view.sentence:
        return about_its_targets(view)
    return _view_of_step(view) if isinstance(view, SensesPageOptions) else view


def _view_of_step(page: SensesPageOptions) -> View:
    if page.step not in _VIEW_OF_STEP:
        raise CtxvizError(
            f"The step {page.step!r} has no figure or table. For the labels, call ctxviz.read with labels='team', or "
            "run `ctxviz senses export`."
        )
    kind = "senses-sites" if page.best_site and page.step == "clusters" else _VIEW_OF_STEP[page.step]
    view = view_classes()[kind](**{field.name: getattr(page, field.name) for field in fields(view_classes()[kind])})
    return view.with_source(page.target) if page.step == "tags" and page.target else view
