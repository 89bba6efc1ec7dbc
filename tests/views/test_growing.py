"""Views of the first uses, while the others are still going through the model."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import ctxviz
from ctxviz.analysis.projection.layer_projections import PLANES
from ctxviz.analysis.projection.pca import principal_components
from ctxviz.analysis.projection.signs import steady_signs
from ctxviz.cache.key import CacheKey
from ctxviz.cache.memory_cache import MemoryCache, short_lived_values
from ctxviz.data.every_word import every_word
from ctxviz.data.stages import Stages
from ctxviz.extraction.request import ExtractionRequest
from ctxviz.extraction.staged import StagedExtraction
from ctxviz.figures.steady_axes import hold_ranges
from ctxviz.runtime import jobs
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.codec import from_query, to_query
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.map import MapView
from ctxviz.views.neighbours import NeighboursView
from ctxviz.views.senses.clusters import ClustersView
from ctxviz.views.sources import import_source
from tests.support import SMALL_MODEL


def write_uses(path, place, count=150):
    """Uses of "bank", of which every tenth is a river's. `place` makes them new to the cache."""
    rows = [
        (f"We moored the boat {i} by the muddy [[bank]] of the river at {place}.", "river")
        if i % 10 == 0
        else (f"The [[bank]] lent {i * 37} pounds to a firm of builders in {place}.", "money")
        for i in range(count)
    ]
    pd.DataFrame(rows, columns=["sentence", "sense"]).to_csv(path, index=False)
    return import_source(str(path))


@pytest.fixture(scope="module")
def choices(tmp_path_factory):
    data = write_uses(tmp_path_factory.mktemp("uses") / "banks.csv", "Hull")
    return {"data": data, "word": ("bank",), "model": SMALL_MODEL}


@pytest.fixture
def passes(monkeypatch):
    """The sentences that go through the model, once for each pass."""
    sentences, run = [], ExtractionRequest.read

    def read(request, model, tokenized):
        sentences.extend({item.tokens for item in tokenized})
        return run(request, model, tokenized)

    monkeypatch.setattr(ExtractionRequest, "read", read)
    return sentences


def test_cancelled_work_leaves_whole_stages_and_is_taken_up_where_it_stopped(tmp_path, passes):
    view = MapView(data=write_uses(tmp_path / "banks.csv", "York"), word=("bank",), model=SMALL_MODEL)
    first = StagedExtraction(view.stages(), view.requests())
    job = jobs.start_own("key", "label", first.run, is_wanted=lambda: not first.ready)
    assert job.wait(120)
    assert job.status == "cancelled"
    assert first.ready == view.stages().sizes[0] == len(passes) < 150

    assert len(replace(view, first=first.ready).run().table) == len(passes) == first.ready
    second = StagedExtraction(view.stages(), view.requests())
    assert second.ready == first.ready
    second.run()
    staged = view.vectors_of(view.uses())
    assert second.ready == len(passes) == 150

    at_once = ctxviz.extract(view.uses(), model=SMALL_MODEL, cache=False)
    for site in staged.sites:
        np.testing.assert_allclose(staged[site], at_once[site], atol=2e-5)


def test_a_sentence_with_many_uses_goes_through_the_model_once(passes):
    data = every_word([f"Sentence number {i} is long enough for a hundred to need stages." for i in range(100)])
    stages = Stages.by_rank(data, np.random.default_rng(0).permutation(len(data)))
    StagedExtraction(stages, [ExtractionRequest.checked(SMALL_MODEL, ["1:output"])]).run()
    assert len(stages.sizes) > 2
    assert len(passes) == 100


def test_stages_are_given_up_where_the_cache_cannot_be_written(tmp_path, home, passes):
    view = MapView(data=write_uses(tmp_path / "banks.csv", "Bath"), word=("bank",), model=SMALL_MODEL)
    requests = view.requests()
    (home / "cache" / "vectors-1").write_text("not a folder")
    extraction = StagedExtraction(view.stages(), requests)
    extraction.run()
    assert (extraction.ready, len(passes)) == (0, view.stages().sizes[0])


@pytest.mark.parametrize("view_class", [MapView, CurvesView, NeighboursView, ClustersView])
def test_the_result_is_the_same_whether_or_not_its_stages_were_shown(view_class, choices, monkeypatch):
    def outcome():
        result = view.run()
        return result.summary, result.notes, result.table.to_csv(), result.figure and result.figure.to_json()

    view = view_class(**choices)
    for size in view.stages().sizes[:-1]:
        replace(view, first=size).run()
    after_stages = outcome()
    monkeypatch.setattr(MemoryCache, "get", lambda cache, key, compute, get=MemoryCache.get: get(fresh, key, compute))
    monkeypatch.setattr(MemoryCache, "__contains__", lambda cache, key, has=MemoryCache.__contains__: has(fresh, key))
    fresh = MemoryCache(1000)
    assert outcome() == after_stages


def test_partial_cards_are_not_mistaken_for_those_of_a_sample_of_the_same_uses(choices):
    partial, sample = ClustersView(**choices, first=40), ClustersView(**choices, limit=40)
    assert partial.uses() == sample.uses()
    assert partial.analysis(partial.uses()) is not sample.analysis(sample.uses())


def test_no_link_holds_a_partial_view(choices):
    assert to_query(MapView(**choices, first=40)) == to_query(MapView(**choices))
    with pytest.raises(CtxvizError, match="first"):
        from_query(MapView, {"first": ["40"]})


def test_a_partial_map_has_the_colours_of_the_whole_and_bears_choices_of_uses_to_come(choices):
    whole = MapView(**choices, colour="sense", highlight=("river",))
    ids = whole.uses().uses["id"].to_numpy()[whole.stages().order]
    view = replace(whole, pin=(ids[0], ids[-1]), first=3)
    assert set(view.uses().uses["sense"]) == {"money"}
    labels = [label.name for label in view.run().figure.layout.annotations]
    assert sum(name.startswith("pin") for name in labels) == 1

    def colours(view):
        return {trace.name: trace.marker.color for trace in view.run().figure.data if trace.meta == "uses"}

    assert colours(view).items() <= colours(whole).items()


def test_a_growing_map_is_never_mirrored(choices):
    def places(view):
        traces = [trace for trace in view.run(patience=0).figure.data if trace.meta == "uses"]
        return pd.concat([pd.DataFrame({"x": trace.x, "y": trace.y}, trace.ids) for trace in traces])

    PLANES.clear()
    for seed in range(4):
        view = MapView(**choices, seed=seed)
        maps = [places(replace(view, first=size)) for size in [*view.stages().sizes[:-1], 0]]
        for before, after in pairwise(maps):
            assert (before.corrwith(after.loc[before.index]) > 0).all()


def test_signs_undo_any_mirroring_of_the_plane():
    vectors = np.random.default_rng(0).standard_normal((200, 10)).astype(np.float32) * np.arange(10, 0, -1) ** 2
    points, stages = principal_components(vectors)[1], [np.arange(20), np.arange(60)]
    upright = points * steady_signs(points, vectors, stages, "none")
    for mirror in ([1, -1], [-1, 1], [-1, -1]):
        assert (points * mirror * steady_signs(points * mirror, vectors, stages, "none") == upright).all()


def test_partial_curves_keep_their_panels_and_their_axes(choices):
    view = CurvesView(**choices)
    one_sense, first, second = (replace(view, first=size).run().figure for size in (3, *view.stages().sizes[:2]))
    assert len(one_sense.layout.annotations) == len(view.run().figure.layout.annotations) == 3

    wide = {"yaxis": (-1.0, 2.0), "yaxis2": (0.4, 0.5)}
    held = hold_ranges(first, wide)
    assert first.layout.yaxis.range == held["yaxis"] == wide["yaxis"]
    drawn = [y for trace in first.data if trace.yaxis == "y2" for y in trace.y]
    assert held["yaxis2"][0] <= np.nanmin(drawn) < np.nanmax(drawn) <= held["yaxis2"][1]
    assert hold_ranges(second, held)["yaxis"] == wide["yaxis"]


def test_partial_neighbours_among_every_word_search_whole_sentences(choices):
    view = NeighboursView(**choices, among="words")
    size = view.stages().sizes[0]
    result = replace(view, first=size).run()
    found = result.table.loc[result.table["kind"] == "contextual", "sentence"]
    assert len(found) == 10
    assert set(found) <= set(view.stages().first(size).uses["sentence"])


def test_short_lived_values_push_out_no_others():
    cache, keys = MemoryCache(1), [CacheKey("value", data=number) for number in range(3)]
    cache.get(keys[0], lambda: "lasting")
    with short_lived_values():
        assert [cache.get(key, lambda: "short-lived") for key in keys] == ["lasting", "short-lived", "short-lived"]
        assert [key in cache for key in keys] == [True, False, True]
    assert cache.get(keys[0], lambda: "again") == "lasting"
    assert cache.get(keys[2], lambda: "again") == "again"
