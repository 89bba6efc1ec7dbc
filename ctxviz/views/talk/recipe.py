"""A slide's "recipe": the view and uses stored beside its picture, from which it can be reopened or recomputed.

A recipe is stored as JSON. `view` is the view as it was shown. `portable` is the same view over `uses` alone,
or over the starter set if there are none; it is missing where sentences are not all that the view needs.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.figures.export.slide import Slide
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views import sources
from ctxviz.views.base import Result, View
from ctxviz.views.codec import from_json, to_json
from ctxviz.views.data_view import DataView, ModelView
from ctxviz.views.talk.exports import for_any_layer, slides_of
from ctxviz.workspace import datasets
from ctxviz.workspace.talks import Recipe, TalkSlide

Uses = dict[str, Any]  # a dataset as a talk file holds it


def entries_of(view: View, result: Result) -> list[TalkSlide]:
    recipe = {"view": to_json(view), **_portable(view)}
    first, *tables = slides_of(for_any_layer(with_filters(result, filters_of(view))))
    return [TalkSlide(first, recipe), *(TalkSlide(table, recipe | {"part": "table"}) for table in tables)]


def with_model_in_title(slide: Slide, view: View, talk: Sequence[TalkSlide]) -> Slide:
    """In a talk that has other models too, where the small caption alone would tell their slides apart."""
    models = {entry.recipe["view"].get("model") for entry in talk if entry.recipe}
    if not isinstance(view, ModelView) or not view.named("model") or models <= {None, view.model}:
        return slide
    return replace(slide, title=f"{slide.title} ({', '.join(map(view.model_in_caption, view.models_shown))})")


def _portable(view: View) -> Recipe:
    if not (portable := view.portable()):
        return {}
    uses = {} if portable.uses is None else {"uses": _uses_to_json(portable.uses, portable.sense_order)}
    if uses and (filters := filters_of(view)):
        uses["uses"]["filters"] = filters
    return {"portable": to_json(portable.view), **uses}


def filters_of(view: View) -> str:
    return ", ".join(view.selection.filters) if isinstance(view, DataView) else ""


def with_filters(result: Result, filters: str) -> Result:
    """Name the filters in the caption, after the seed. A view over a talk file's uses no longer has them."""
    if not result.caption or filters in result.caption:
        return result
    seed = re.search(r" · seed -?\d+", result.caption)
    at = seed.end() if seed else len(result.caption)
    return replace(result, caption=f"{result.caption[:at]} · {filters}{result.caption[at:]}")


def _uses_to_json(data: Dataset, sense_order: tuple[str, ...]) -> Uses:
    stored: Uses = {"name": data.name, "credit": data.credit, "senses": list(sense_order)}
    stored["uses"] = _rows(data.uses.drop(columns="use_key"))
    if data.pairs is not None:
        stored["pairs"] = _rows(data.pairs)
    return stored


def _rows(frame: pd.DataFrame) -> list[Any]:
    """The names of the columns, then the rows."""
    return [list(frame.columns), *json.loads(frame.to_json(orient="values", date_format="iso", double_precision=15))]


def dataset_of(stored: Uses) -> Dataset:
    uses, pairs = (
        pd.DataFrame(rows[1:], columns=rows[0]) if rows else None for rows in map(stored.get, ("uses", "pairs"))
    )
    if uses is None or uses.empty or not {"word", "sentence", "start", "end"} <= set(uses):
        raise CtxvizError("Its uses need the columns word, sentence, start and end, and at least one row.")
    for number, (sentence, start, end) in enumerate(uses[["sentence", "start", "end"]].itertuples(index=False), 1):
        if not isinstance(sentence, str) or not 0 <= start < end <= len(sentence):
            raise CtxvizError(f"The target of use {number} does not lie within its sentence. Correct start and end.")
    if pairs is not None and "same" in pairs:
        pairs["same"] = pairs["same"].astype("boolean")
    return Dataset.build(uses, pairs, name=str(stored.get("name", "")), credit=str(stored.get("credit", "")))


def over_its_uses(view: View, stored: Uses) -> View:
    data = dataset_of(stored)
    order = [str(sense) for sense in stored.get("senses", ())]
    return view.with_source(sources.register(data, dict.fromkeys(data.uses["word"].unique(), order)))


def to_reopen(recipe: Recipe) -> View:
    """If the workspace no longer has the view's data, the slide's own sentences become a dataset."""
    view = from_json(recipe["view"])
    if "portable" not in recipe or set(view.sources()) <= dict(sources.list_sources()).keys():
        return view
    view = from_json(recipe["portable"])
    if "uses" not in recipe:
        return view
    data = dataset_of(recipe["uses"])
    return view.with_source(datasets.store(DatasetSource(replace(data, name=f"{data.name} (from a talk)"))))
