import json
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.spatial import procrustes

import ctxviz
from ctxviz import CtxvizError
from ctxviz.analysis.projection.layer_projections import PLANES
from ctxviz.models.sites import Site
from ctxviz.views.map import MapView
from ctxviz.views.sources import register
from tests.support import SMALL_MODEL, shared

PLAY = MapView(model=SMALL_MODEL, word=("play",))
THEATRE = "The new [[play]] opens on Broadway in the spring."


@pytest.fixture(scope="module")
def vectors():
    return PLAY.vectors_of(PLAY.uses())


@pytest.fixture(scope="module")
def result():
    return PLAY.run()


def drawn(figure, frame=None):
    """The uses' places in the first panel, by id."""
    moving = figure.data if frame is None else frame.data
    parts = [
        pd.DataFrame({"x": place.x, "y": place.y}, index=trace.ids)
        for trace, place in zip(figure.data, moving, strict=True)
        if trace.meta == "uses" and trace.xaxis == "x"
    ]
    return pd.concat(parts)


def texts(figure):
    return [label.text for label in figure.layout.annotations]


def view_of(sentences, **options):
    return MapView(model=SMALL_MODEL, data=register(ctxviz.read(sentences)), **options)


@pytest.mark.parametrize("method", ["pca", "umap"])
def test_command_function_and_page_give_the_same_numbers(cli, vectors, method):
    flags = ["--word", "play", "--model", SMALL_MODEL, "--site", "3:output", "--normalise", "standardise"]
    printed = cli("map", "starter", *flags, "--method", method, "--seed", 3).table()
    PLANES.clear()
    projected = ctxviz.project(vectors, site=(3, "output"), method=method, normalise="standardise", seed=3)
    np.testing.assert_allclose(printed[["x", "y"]], projected, atol=1e-4)
    view = replace(PLAY, site=(Site(3, "output"),), method=method, normalise="standardise", seed=3)
    assert procrustes(projected, drawn(view.run().figure).loc[printed["id"]])[2] < 1e-8


def test_what_the_axes_claim_is_true_in_every_turned_frame(vectors, result):
    figure, ids = result.figure, vectors.data.uses["id"]
    assert [frame.name for frame in figure.frames] == list("0123456")
    for frame in figure.frames[1:]:
        centred = vectors[int(frame.name), "output"].astype(float)
        left, singular, _ = np.linalg.svd(centred - centred.mean(axis=0), full_matrices=False)
        axes = next(trace for trace in frame.data if trace.ids and trace.ids[0] == "0 0")
        ends = np.column_stack([axes.x, axes.y])[[0, 1, 3, 4]].astype(float).reshape(2, 2, 2)
        labels = [label.text for label in frame.layout.annotations]
        for i, (start, end) in enumerate(ends):
            along = drawn(figure, frame).loc[ids].to_numpy() @ (end - start)
            assert abs(np.corrcoef(along, left[:, i])[0, 1]) > 0.9999
            assert f"PC{i + 1} {singular[i] ** 2 / (singular**2).sum():.0%}" in labels


def test_no_other_turn_brings_a_frame_nearer_to_the_next(result):
    places = [drawn(result.figure, frame).to_numpy() for frame in result.figure.frames[1:]]
    for one, other in pairwise(places):
        left, _, right = np.linalg.svd((one - one.mean(axis=0)).T @ (other - other.mean(axis=0)))
        np.testing.assert_allclose(left @ right, np.eye(2), atol=1e-3)


@pytest.mark.parametrize("method", ["pca", "umap"])
def test_a_new_sentence_lands_among_its_sense_and_moves_nothing(method):
    view = replace(PLAY, method=method)
    before, after = view.run(patience=0).table, replace(view, sentence=(THEATRE,)).run(patience=0).table
    np.testing.assert_array_equal(after[["x", "y"]][:-1], before[["x", "y"]])
    apart = np.linalg.norm(before[["x", "y"]] - after[["x", "y"]].iloc[-1], axis=1)
    assert before["sense"].iloc[apart.argsort()[:5]].mode()[0] == "theatre"


def test_pins_and_a_highlight_are_in_the_figure_at_every_layer_and_width(vectors):
    use = vectors.data.uses.iloc[0]
    found = replace(PLAY, pin=(use["id"],), highlight=("theatre",)).run()
    for figure in (found.figure, found.narrow(350)):
        pin = figure.layout.annotations[-1]
        assert "<b>play</b>" in pin.text
        assert (pin.x, pin.y) == pytest.approx(drawn(figure).loc[use["id"]].tolist(), abs=0.06)
        assert {trace.name for trace in figure.data if trace.meta == "uses" and trace.marker.opacity > 0.5} == {
            "theatre"
        }
    assert all("<b>play</b>" in frame.layout.annotations[-1].text for frame in found.figure.frames)


def test_an_impatient_run_has_the_same_picture_of_its_one_layer(result):
    PLANES.clear()
    quick = PLAY.run(patience=0)
    assert (quick.complete, quick.figure.frames, result.complete) == (False, (), True)
    pd.testing.assert_frame_equal(drawn(quick.figure), drawn(result.figure))


def test_any_column_colours_and_users_text_stays_text():
    uses = pd.DataFrame({"sentence": [f"<i>${n}$</i> a [[play]] {'x ' * n}" for n in range(10)], "year": range(10)})
    view = view_of(uses.assign(kind=["<b>", "%{x}"] * 5, x="mine"))
    scaled = replace(view, colour="year").run()
    assert [list(trace.marker.color) for trace in scaled.figure.data if trace.meta == "uses"] == [list(range(10))]
    assert set(scaled.table["data_x"]) == {"mine"}
    named = [trace for trace in replace(view, colour="kind").run().figure.data if trace.meta == "uses"]
    assert [trace.name for trace in named] == ["&lt;b&gt;", "&#37;{x}"]
    assert named[0].hovertext[0].startswith("&lt;i&gt;&#36;0&#36;&lt;/i&gt; a <b>play</b>")


@pytest.mark.parametrize("method", ["pca", "umap"])
@pytest.mark.parametrize(("distinct", "copies"), [(2, 1), (3, 1), (1, 30), (2, 30)])
def test_few_uses_and_many_copies_can_all_be_seen(method, distinct, copies):
    sentences = [THEATRE, "A double [[play]].", "They [[play]] jazz."][:distinct] * copies
    found = view_of(sentences, method=method).run()
    assert len(drawn(found.figure).round().drop_duplicates()) == len(sentences)
    assert len(found.table.drop_duplicates(["x", "y"])) == distinct
    assert ("same vector" in found.summary) == (distinct == 1)
    assert any("PCA stands in" in note for note in found.notes) == (method == "umap" and distinct > 1)


def test_static_vectors_have_one_place_a_form_and_no_sense_apart():
    found = replace(PLAY, model=str(shared("glove/glove.100d.top10k.txt"))).run()
    assert len(found.table.drop_duplicates(["x", "y"])) == len({form.lower() for form in PLAY.uses().forms})
    assert not [label for label in found.figure.layout.annotations if label.name.startswith("name")]


def test_elmo_directions_stand_side_by_side():
    sites = (Site(1, "forward"), Site(1, "backward"))
    found = replace(PLAY, word=("bank",), model=str(shared("elmo")), site=sites).run()
    assert {"<b>Layer 1 · forward</b>", "<b>Layer 1 · backward</b>"} <= set(texts(found.figure))
    assert [frame.name for frame in found.figure.frames] == ["1", "2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 1}, "two uses or more"),
        ({"colour": "sence"}, "no column 'sence'"),
        ({"highlight": ("opera",)}, "no 'opera' to highlight"),
        ({"pin": ("gone",)}, "has the id 'gone'"),
        ({"method": "umap", "arrows": "loadings"}, "Only PCA"),
        ({"site": (Site(40, "output"),)}, "no site 40:output"),
        ({"sentence": ("Nothing here.",)}, "like this"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(CtxvizError, match=message):
        replace(PLAY, **options).run()


@pytest.mark.parametrize("options", [{"method": "tsne"}, {"seed": -1}, {"normalise": "white"}, {"site": "9"}])
def test_project_refuses_what_it_cannot_do(vectors, options):
    with pytest.raises(CtxvizError):
        ctxviz.project(vectors, **options)


def test_a_head_is_mapped_from_its_own_slice_of_attention(vectors):
    from sklearn.decomposition import PCA

    view = replace(PLAY, site=(Site(4, "attention"),), head=3)
    result = view.run()
    expected = PCA(2, svd_solver="full").fit_transform(vectors[4, "attention"][:, 64:96])
    np.testing.assert_allclose(result.table[["x", "y"]].abs(), np.abs(expected), atol=1e-3)
    assert "head 3 of layer 4" in result.summary and len(result.figure.frames) <= 1
    for wrong, remedy in (({"head": 13}, "1 to 12"), ({"site": ()}, "attention site")):
        with pytest.raises(CtxvizError, match=remedy):
            replace(view, **wrong).run()


@pytest.mark.parametrize("options", [{}, {"site": (Site(2, "attention"), Site(2, "output")), "colour": "form"}])
def test_the_figure_is_as_plotly_s_validation_would_leave_it(options):
    view = MapView(model=SMALL_MODEL, word=("play",), sentence=("A [[play]] on words.",), **options)
    figure = replace(view, pin=(view.uses().uses["id"].iloc[0],)).run().figure
    written = json.loads(figure.to_json())
    assert len(written["frames"]) > 5
    assert json.loads(go.Figure(figure).to_json()) == written == json.loads(deepcopy(figure).to_json())
