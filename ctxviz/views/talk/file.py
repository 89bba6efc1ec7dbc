"""The talk file: JSON that people can read, with a talk's views and the sentences they need. See docs/talks.md."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

import plotly.graph_objects as go

from ctxviz.data.names import STARTER
from ctxviz.figures.export.slide import Kind, Layers, Picture, Slide
from ctxviz.models.info import NeedsDownload
from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError, suggest
from ctxviz.runtime.progress import task
from ctxviz.views.base import View
from ctxviz.views.codec import from_json, to_json
from ctxviz.views.sources import list_sources
from ctxviz.views.talk.exports import for_any_layer, slides_of
from ctxviz.views.talk.missing_models import stand_in, why_missing
from ctxviz.views.talk.recipe import Uses, entries_of, filters_of, over_its_uses, with_filters
from ctxviz.workspace.talks import Recipe, TalkSlide

EXAMPLE = Path(__file__).with_name("example.json")
EXAMPLE_ID = "example"  # its name in links and commands
_FORMAT, _VERSION = "ctxviz talk", 1
_WORDS = ("title", "text", "notes")
_KEYS = ("kind", *_WORDS, "layers", "view", "part", "picture")
_CHOICES = {"kind": get_args(Kind), "layers": get_args(Layers), "part": ("table",)}
_TRACES = ("scatter", "scattergl", "bar", "heatmap", "box", "violin", "histogram")


def write(title: str, entries: Sequence[TalkSlide]) -> bytes:
    data: dict[str, Uses] = {}
    slides = [_slide_to_json(entry, data) for entry in entries]
    talk = {"format": _FORMAT, "version": _VERSION, "title": title, "slides": slides, "data": data}
    return f"{_laid_out(talk)}\n".encode("utf-8", "replace")


def _slide_to_json(entry: TalkSlide, data: dict[str, Uses]) -> dict[str, Any]:
    slide, recipe = entry.slide, entry.recipe
    stored: dict[str, Any] = {"kind": slide.kind, **{name: getattr(slide, name) for name in _WORDS}}
    if not slide.picture or not recipe:
        return stored
    if slide.picture.layers or slide.layers != Slide.layers:  # a map that could not be drawn keeps its choice
        stored["layers"] = slide.layers
    if "portable" not in recipe:
        return stored | {"view": recipe["view"], "picture": slide.picture.to_json()}
    stored["view"] = dict(recipe["portable"])
    if uses := recipe.get("uses"):
        name = next((name for name, known in data.items() if known == uses), f"uses-{len(data) + 1}")
        stored["view"]["data"], data[name] = name, uses
    return stored | ({"part": recipe["part"]} if "part" in recipe else {})


def _laid_out(value: Any, key: str = "", indent: str = "") -> str:
    """A line for each slide's field and each use, where `json.dumps` would give one to every number."""
    inner = f"{indent}  "
    if isinstance(value, dict) and value and key not in ("view", "picture"):
        lines = [f"{inner}{json.dumps(name)}: {_laid_out(item, name, inner)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and key in ("slides", "uses", "pairs"):
        return "[\n" + ",\n".join(inner + _laid_out(item, "", inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)


def read(content: bytes, name: str) -> tuple[str, list[TalkSlide]]:
    """The title and the slides, each view run afresh unless its model is missing. `name` is for messages."""
    talk = _parsed(content, name)
    entries, missing = [], cache(why_missing)  # so that a download that fails is tried once
    with task("Building the slides", len(talk["slides"])) as advance:
        for number, stored in enumerate(talk["slides"], 1):
            try:
                entries.append(_entry(stored, talk.get("data", {}), missing))
            except NeedsDownload:
                raise
            except CtxvizError as refusal:
                raise CtxvizError(f"Slide {number} of {name}: {refusal}") from refusal
            advance(1)
    return str(talk.get("title") or Path(name).stem), entries


@cache
def example() -> tuple[str, list[TalkSlide]]:
    """The example talk, built once a process."""
    return read(EXAMPLE.read_bytes(), "the example")


def _parsed(content: bytes, name: str) -> dict[str, Any]:
    try:
        talk = json.loads(content)
    except json.JSONDecodeError as fault:
        raise CtxvizError(
            f"{name} is not a talk file, or is damaged at line {fault.lineno} ({fault.msg}). "
            "Correct it, or save it again from the Talk page."
        ) from None
    except (ValueError, RecursionError):
        talk = None
    if not isinstance(talk, dict) or talk.get("format") != _FORMAT or not isinstance(talk.get("version"), int):
        raise CtxvizError(f"{name} is not a talk file. Save one from the Talk page, with “Talk file”.")
    if talk["version"] > _VERSION:
        raise CtxvizError(f"{name} was saved by a newer version of ctxviz (format {talk['version']}). Upgrade ctxviz.")
    if not isinstance(talk.get("slides"), list) or not isinstance(talk.get("data", {}), dict):
        raise CtxvizError(f"In {name}, “slides” must be a list and “data” an object. Correct it, or save it again.")
    return talk


def _entry(stored: Any, data: Mapping[str, Uses], missing: Callable[[str], str]) -> TalkSlide:
    _check(stored)
    own = {name: stored[name] for name in (*_WORDS, "layers") if name in stored}
    if "view" not in stored:
        return TalkSlide(Slide(kind=stored.get("kind", "text"), **own))
    view = from_json(stored["view"])
    recipe: Recipe = {"view": to_json(view)}
    if "picture" in stored:
        return TalkSlide(Slide(picture=_picture(stored["picture"]), **own), recipe)
    recipe |= {"portable": recipe["view"]} | ({"part": "table"} if "part" in stored else {})
    if (source := getattr(view, "data", STARTER)) in data:
        recipe["uses"] = data[source]
        try:
            view = over_its_uses(view, data[source])
        except (AttributeError, KeyError, TypeError, ValueError):
            raise CtxvizError(f"Its data {source!r} is damaged. Correct it, or save the talk again.") from None
    _check_sources(view.with_source("") if "uses" in recipe else view)
    if reason := " ".join(filter(None, map(missing, view.named("model")))):
        return TalkSlide(Slide(picture=stand_in(reason), **own), recipe)
    filters = recipe["uses"].get("filters", "") if "uses" in recipe else filters_of(view)
    result = with_filters(view.run(), str(filters))
    part = -1 if "part" in stored else 0
    if "uses" not in recipe and source != STARTER:
        recipe = entries_of(view, result)[part].recipe or recipe
    return TalkSlide(replace(slides_of(for_any_layer(result))[part], **own), recipe)


def _check(stored: Any) -> None:
    if not isinstance(stored, dict):
        raise CtxvizError('A slide must be an object, such as {"title": "Thank you"}.')
    for key, value in stored.items():
        if key not in _KEYS:
            raise CtxvizError(f"A slide has no {key!r}. {suggest(key, _KEYS)}")
        if not isinstance(value, dict if key in ("view", "picture") else str):
            raise CtxvizError(f"Its {key} must be {'an object' if key in ('view', 'picture') else 'text in quotes'}.")
        if key in _CHOICES and value not in _CHOICES[key]:
            raise CtxvizError(f"Its {key} cannot be {value!r}. {suggest(str(value), _CHOICES[key])}")
    if "kind" in stored and (stored["kind"] == "view") != ("view" in stored):
        raise CtxvizError("A slide of the kind “view” needs a view, and no other kind takes one.")


def _check_sources(view: View) -> None:
    """A visitor's file may name the workspace's datasets, as a link may, but no path on the server."""
    if not access.shared_server():
        return
    known = dict(list_sources())
    for named in view.named("source", "file"):
        if named not in known:
            raise CtxvizError(f"This workspace has no dataset {named!r}. Import it on the Data page.")


def _picture(stored: Mapping[str, Any]) -> Picture:
    """Only what our own figures hold gets through: nothing that would fetch an image or a map."""
    try:
        picture = Picture.from_json(stored)
        if picture.table:
            return replace(picture, figure=None)
        figure = go.Figure(picture.figure["data"], picture.figure["layout"], skip_invalid=True)  # type: ignore[index]
        if any(trace.type not in _TRACES for trace in figure.data):
            raise ValueError
        figure.layout.images = figure.layout.template.layout.images = ()
        return replace(picture, figure=json.loads(figure.to_json()))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise CtxvizError("Its picture is damaged. Save the talk again, or take the picture out.") from None
