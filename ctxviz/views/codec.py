"""Converts a view to and from a URL query and JSON. JSON and flags are read by way of the query."""

import math
import types
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from ctxviz.models.sites import Site, as_site
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.views.base import OptionTraits, View
from ctxviz.views.registry import view_classes

V = TypeVar("V", bound=View)
Query = dict[str, list[str]]
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_LARGEST_NUMBER = 2**32 - 1  # as far as random seeds go


class Option(NamedTuple):
    """One field of a view."""

    item: Any  # the type of one value
    several: bool
    default: Any
    traits: OptionTraits

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.item) if get_origin(self.item) is Literal else ()


def options_of(view_class: type[View]) -> dict[str, Option]:
    options = {}
    for field in fields(view_class):
        if not field.metadata.get("is_option", True):
            continue
        hint = field.type
        several = get_origin(hint) is tuple
        item = get_args(hint)[0] if several or get_origin(hint) in (Union, types.UnionType) else hint
        options[field.name] = Option(item, several, field.default, field.metadata.get("traits", OptionTraits()))
    return options


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def following_options() -> set[str]:
    """Options that follow the user on some page. A link may carry them to a page that has no use for them."""
    return {
        name for found in view_classes().values() for name, option in options_of(found).items() if option.traits.follows
    }


def encode(value: Any) -> list[str]:
    if isinstance(value, tuple | list) and not isinstance(value, Site):
        return [text for item in value for text in encode(item)]
    if value is None:
        return []
    return [str(int(value)) if isinstance(value, bool) else str(value)]


def decode(name: str, option: Option, texts: Sequence[str]) -> Any:
    """An empty text stands for no value, except where a single text is the value."""
    if option.item is str and not option.several:
        return texts[0] if texts else option.default
    values = tuple(_decode_one(name, option, text) for text in texts if text)
    if option.several:
        return values
    return values[0] if values else option.default


def _decode_one(name: str, option: Option, text: str) -> Any:
    if option.choices:
        for choice in option.choices:
            if str(choice).lower() == text.lower():
                return choice
        raise CtxvizError(f"{name} cannot be {text!r}. {suggest(text, map(str, option.choices))}")
    if option.item is Site:
        return as_site(text)
    if option.item is bool:
        if text.lower() not in _TRUTH:
            raise CtxvizError(f"{name} cannot be {text!r}. Write 1 or 0.")
        return _TRUTH[text.lower()]
    if option.item is str:
        return text
    try:
        number = option.item(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= _LARGEST_NUMBER:
        kind = "a whole number" if option.item is int else "a number"
        raise CtxvizError(f"{name} cannot be {text!r}. Write {kind} from 0 to {_LARGEST_NUMBER:,}.")
    return number


def to_query(view: View) -> Query:
    """Defaults are written too, so that a link outlives a change of default."""
    query = {}
    for name, option in options_of(type(view)).items():
        texts = encode(getattr(view, name))
        if any(texts) or any(encode(option.default)):
            query[name] = texts or [""]
    return query


def validate_query(view_class: type[View], query: Mapping[str, Sequence[str]]) -> tuple[Query, list[str]]:
    """The parameters that this view can read, and what is wrong with each of the others."""
    options = options_of(view_class)
    valid, faults = {}, []
    for name, texts in query.items():
        try:
            if name not in options:
                raise CtxvizError(f"There is no option {name!r}. {suggest(name, options)}")
            decode(name, options[name], texts)
            valid[name] = list(texts)
        except CtxvizError as fault:
            faults.append(str(fault))
    return valid, faults


def from_query(view_class: type[V], query: Mapping[str, Sequence[str]]) -> V:
    valid, faults = validate_query(view_class, query)
    if faults:
        raise CtxvizError(faults[0])
    options = options_of(view_class)
    return view_class(**{name: decode(name, options[name], texts) for name, texts in valid.items()})


def to_json(view: View) -> dict[str, Any]:
    options = options_of(type(view))
    stored: dict[str, Any] = {"kind": view.kind}
    for name, texts in to_query(view).items():
        if options[name].several:
            stored[name] = [text for text in texts if text]
        else:
            stored[name] = getattr(view, name) if options[name].item in (int, float, bool) else texts[0]
    return stored


def from_json(stored: Mapping[str, Any]) -> View:
    kinds = view_classes()
    kind = str(stored.get("kind"))
    if kind not in kinds:
        raise CtxvizError(f"There is no view of the kind {kind!r}. {suggest(kind, kinds)}")
    return from_query(kinds[kind], {name: encode(value) for name, value in stored.items() if name != "kind"})
