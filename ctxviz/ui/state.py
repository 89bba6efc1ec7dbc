"""A page's choices, kept in its URL and carried from page to page."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Generic, NoReturn, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ctxviz.runtime.errors import CtxvizError
from ctxviz.ui.present import presenting
from ctxviz.ui.server import OPENING
from ctxviz.ui.text import notice
from ctxviz.ui.undrawn_widgets import note_drawn_widgets, undrawn_widgets
from ctxviz.views.base import View
from ctxviz.views.codec import Query, decode, encode, following_options, options_of, to_query, validate_query

V = TypeVar("V", bound=View)


class PageState(Generic[V]):
    """`view` is what the page shows: the link, else what the user chose here or elsewhere, else defaults.

    state = PageState(MapView)
    st.segmented_control("Method", ["pca", "umap"], required=True, **state.bind("method"))
    show(state.view)

    A page's own choice that is `reset_by` an option which follows the user, such as typed sentences by the word, is
    never deleted: it is stored under that option's value, and comes back with it.
    """

    def __init__(self, view_class: type[V], **defaults: Any) -> None:
        self._options = options_of(view_class)
        self._page = view_class.__name__
        self._notices = st.container()
        note_drawn_widgets()
        self.is_repeat: bool = st.session_state.pop("repeating", False)  # see `mark_repeat`
        earlier, st.session_state["notices"] = st.session_state.get("notices", []), []
        for text in earlier if self.is_repeat else ():
            self.notice(text)
        self._defaults = {
            name: option.default if option.traits.page_default is None else option.traits.page_default
            for name, option in self._options.items()
        } | defaults
        # Kept for the session, because a change made on another page resets this page's choices too.
        st.session_state.setdefault("reset_by", {}).update(
            {name: option.traits.reset_by for name, option in self._options.items() if option.traits.follows}
        )
        link = self._new_link(view_class)
        self.view = view_class(**self._defaults)
        for names in self._in_order(self._options):
            for name in names:
                if link and name in link:
                    self._chosen(name)[name] = link[name]
                elif link is not None:
                    self._chosen(name).pop(name, None)
            self.view = replace(self.view, **{name: self._stored_value(name) for name in names})
        self._linked: Collection[str] = link or ()
        st.session_state["page_state"] = self

    def set(self, **changes: Any) -> None:
        """Record the user's choice: in a callback, or before the widgets that show it are drawn."""
        changed = {name for name, value in changes.items() if encode(value) != encode(getattr(self.view, name))}
        for name, reset_by in st.session_state["reset_by"].items():
            if changed.intersection(reset_by):
                st.session_state["choices"].get((), {}).pop(name, None)
        for names in self._in_order(changes):
            for name in names:
                self._chosen(name)[name] = encode(changes[name])
            self.assume(**{name: changes[name] for name in names})
        for name, option in self._options.items():
            if name not in changes and changed.intersection(option.traits.reset_by).difference(self._kept_for(name)):
                self._chosen(name).pop(name, None)
        st.session_state["just_chose"] = True

    @property
    def is_from_link(self) -> bool:
        return bool(self._linked)

    def has_chosen(self, name: str) -> bool:
        return name in self._chosen(name)

    def assume(self, **values: Any) -> None:
        """Fill in a default that depends on the data. It goes into the link, but does not follow the user."""
        decoded = {name: decode(name, self._options[name], encode(value)) for name, value in values.items()}
        self._update(decoded)

    def impose(self, **values: Any) -> None:
        """Like `assume`, for what this page overrules. Such a value does not follow the user from a link either."""
        for name, value in values.items():
            if name in self._linked and encode(getattr(self.view, name)) == encode(value):
                self._chosen(name).pop(name, None)
        self.assume(**values)

    def check(self, name: str, test: Callable[[Any], object]) -> None:
        """Drop a choice that `test` refuses. One from a link gets a notice; one merely outdated does not."""
        try:
            test(getattr(self.view, name))
        except CtxvizError as refusal:
            if name in self._linked:
                self.notice(f"The link's {name} was left out. {refusal}")
            self._chosen(name).pop(name, None)
            self._update({name: self._options[name].default})

    def keep_within(self, name: str, offered: Collection[Any]) -> None:
        def test(value: Any) -> None:
            for item in value if self._options[name].several else [value]:
                if item not in offered and value != self._options[name].default:
                    raise CtxvizError(f"{str(item)!r} is not on offer here.")

        self.check(name, test)

    def bind(
        self,
        name: str,
        *,
        show: Callable[[Any], Any] | None = None,
        read: Callable[[Any], Any] | None = None,
        key: str = "",
    ) -> dict[str, Any]:
        """`key` and `on_change` for a widget that edits an option; `show` and `read` convert to and from it."""
        key = f"{self._page}.{key or name}"
        value = getattr(self.view, name)
        shown = show(value) if show else list(value) if self._options[name].several else value
        if key not in st.session_state:
            undrawn_widgets().add(key)
        if key in undrawn_widgets() or st.session_state[key] != shown:
            st.session_state[key] = shown

        def changed() -> None:
            self.set(**{name: read(st.session_state[key]) if read else st.session_state[key]})

        return {"key": key, "on_change": changed}

    def notice(self, text: str) -> None:
        if text not in st.session_state["notices"]:
            st.session_state["notices"].append(text)
            with self._notices:
                notice(text)

    def write_link(self) -> None:
        """The shell calls this when the page is done; a fragment that changes a choice calls it too."""
        query = to_query(self.view)
        written = query | ({"present": ["1"]} if presenting() else {})
        if written != _current_query():
            st.query_params.from_dict(written)
        self._linked = ()
        st.session_state["link"] = query
        st.session_state.pop("just_chose", None)

    def _kept_for(self, name: str) -> list[str]:
        """The options under whose values this one's choice is stored."""
        traits = self._options[name].traits
        known = [other for other in traits.reset_by if other in self._options]
        return [] if traits.follows else [other for other in known if self._options[other].traits.follows]

    def _in_order(self, names: Collection[str]) -> tuple[list[str], list[str]]:
        """First the options that stand alone, then those that are stored under them."""
        return [name for name in names if not self._kept_for(name)], [name for name in names if self._kept_for(name)]

    def _chosen(self, name: str) -> Query:
        """The group of choices that this option's is in. Those that follow the user are in the group `()`."""
        values = (tuple(encode(getattr(self.view, other))) for other in self._kept_for(name))
        scope = () if self._options[name].traits.follows else (self._page, *values)
        return st.session_state.setdefault("choices", {}).setdefault(scope, {})

    def _stored_value(self, name: str) -> Any:
        texts = self._chosen(name).get(name, self._opening(name))
        return self._defaults[name] if texts is None else decode(name, self._options[name], texts)

    def _update(self, values: dict[str, Any]) -> None:
        """Change the view. Choices that are stored under a changed option become those stored under its new value."""
        before = {name: self._chosen(name) for name in self._options if name not in values}
        self.view = replace(self.view, **values)
        for name, group in before.items():
            if self._chosen(name) is not group:
                if name in self._linked and name in group:  # the link left its word or data to the default
                    self._chosen(name)[name] = group.pop(name)
                self.view = replace(self.view, **{name: self._stored_value(name)})

    def _opening(self, name: str) -> list[str] | None:
        """What the server was asked to open on, unless the user has since changed an option that resets it."""
        for other in self._options[name].traits.reset_by:
            if self._chosen(other).get(other) not in (None, [OPENING.get(other)]):
                return None
        return [OPENING[name]] if name in OPENING else None

    def _new_link(self, view_class: type[V]) -> Query | None:
        """The valid part of the URL's query, unless this session wrote it itself."""
        query = _current_query()
        query.pop("present", None)
        # After a choice the browser may still send the old URL. But Back wins, since a choice that was made while only
        # a fragment ran, such as the Export menu, is still marked as just made.
        outdated = st.session_state.get("just_chose") and not _went_back_or_forward()
        if outdated or not query or query == st.session_state.get("link"):
            return None
        st.session_state["link"] = query
        elsewhere = following_options() - self._options.keys()
        valid, faults = validate_query(view_class, {name: query[name] for name in query if name not in elsewhere})
        for fault in faults:
            self.notice(f"Part of the link was left out. {fault}")
        return valid


def run_again() -> NoReturn:
    """Run the page again because it has more to show."""
    mark_repeat()
    note_drawn_widgets()
    st.rerun()


def mark_repeat() -> None:
    """The page's next run is not the user's doing, so its notices stay."""
    st.session_state["repeating"] = True


def _went_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def _current_query() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def write_link() -> None:
    if state := st.session_state.pop("page_state", None):
        state.write_link()
