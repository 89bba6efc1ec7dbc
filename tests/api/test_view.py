"""`ctxviz.view`: which view a link names, and what can be done with it."""

from urllib.parse import urlencode

import pandas as pd
import pytest

import ctxviz
from ctxviz.views.codec import to_query
from ctxviz.views.links import view_at
from ctxviz.views.map import MapView
from ctxviz.views.senses.page_options import SensesPageOptions
from tests.support import SMALL_MODEL

MAP = f"/map?word=bank&model={SMALL_MODEL}"


@pytest.mark.parametrize(
    "link",
    [
        "/map?word=bank",
        "map?word=bank",
        " http://localhost:8501/map?word=bank&present=1#top\n",
        "localhost:8501/map/?word=bank&also_model=gpt2",
        "https://example.org/tools/ctxviz/map?word=bank",
    ],
)
def test_the_ways_to_write_a_link(link):
    assert view_at(link) == MapView(word=("bank",), limit=500)


@pytest.mark.parametrize(
    "link",
    ["", "/", "?show=heads", "http://localhost:8501", "localhost:8501?seed=1", "https://example.org/lab?pair=AB"],
)
def test_the_first_page(link):
    assert (view_at(link).kind, view_at(link).word) == ("compare", ("play",))


def test_what_a_link_leaves_out_is_as_on_its_page():
    assert [view_at(link).word for link in ("/map", "/map?word=", "/curves", "/influence")] == [("play",), (), (), ()]
    assert view_at("/change?word=bank").word == () and view_at("/change?word=a&word=b").rank == ("a", "b")
    assert view_at("/neighbours?word=play&sentence=A+[[bank]]+loan.").word == ("bank",)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({}, "senses-clusters"),
        ({"best_site": True}, "senses-sites"),
        ({"step": "inventory", "best_site": True}, "senses-summary"),
        ({"step": "agreement"}, "senses-agreement"),
        ({"step": "tags", "target": "other"}, "senses-tags"),
    ],
)
def test_the_steps_of_senses(options, kind):
    view = view_at(f"/senses?{urlencode(to_query(SensesPageOptions(annotator='Ann', **options)), doseq=True)}")
    assert (view.kind, view.data) == (kind, options.get("target", "starter"))


def test_the_callers_data_is_taken_whole_and_gives_the_numbers_of_the_functions():
    data = ctxviz.read("starter", word=["bank", "seal"], limit=6)
    vectors = ctxviz.extract(data, model=SMALL_MODEL)
    curves = ctxviz.view(f"/curves?data=gone&labels=team&model={SMALL_MODEL}", data)
    pd.testing.assert_frame_equal(curves.table, ctxviz.curves(vectors, intervals=True))
    drawn = ctxviz.view(f"/map?model={SMALL_MODEL}", data=data)
    pd.testing.assert_frame_equal(drawn.table[["x", "y"]], ctxviz.project(vectors))
    assert [frame.name for frame in drawn.figure.frames] == list("0123456")
    assert set(ctxviz.view(MAP, data).table["word"]) == {"bank"}
    many = ctxviz.read([f"[[Bank]] number {number}." for number in range(501)])
    assert len(ctxviz.view("/data", many).table) == 501 and ctxviz.view("/data", many).figure is None


def test_changing_the_table_changes_no_other(tmp_path):
    view = ctxviz.view("/data?word=bank")
    view.table["word"] = "mine"
    view.save(tmp_path / "uses.csv")
    for table in (pd.read_csv(tmp_path / "uses.csv"), ctxviz.view("/data?word=bank").table):
        assert set(table["word"]) == {"bank"}


@pytest.mark.parametrize("name", ["map.tex", "map.html", "methods.txt"])
def test_save_writes_what_the_command_does(name, cli, tmp_path):
    ctxviz.view(MAP).save(str(tmp_path / f"python-{name}"), size="column", caption=False)
    assert cli("view", MAP, "--out", tmp_path / name, "--size", "column", "--no-caption").code == 0
    assert (tmp_path / f"python-{name}").read_bytes() == (tmp_path / name).read_bytes()


def test_save_spares_the_data_and_refuses_an_unknown_ending(tmp_path):
    (path := tmp_path / "mine.csv").write_text("sentence\nA [[bank]] loan.\n")
    view = ctxviz.view(f"/data?{urlencode({'data': path})}")
    for target, message in ((path, "would replace the data"), (tmp_path / "table.txt", "methods.txt")):
        with pytest.raises(ctxviz.CtxvizError, match=message):
            view.save(target)
    assert [each.name for each in tmp_path.iterdir()] == ["mine.csv"] and "[[bank]]" in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["http://localhost:8501/curvs?word=bank"], "Did you mean '/curves'"),
        (["/map?wrod=bank"], "Did you mean 'word'"),
        (["/map?method=tsne"], "pca, umap"),
        (["/map?word=%ff"], "This is no link"),
        (["/talk?talk=example"], "not one view"),
        (["/senses?step=review"], "no figure or table"),
        (["/map?data=workspace:gone"], "no dataset 'gone'"),
        (["/map", pd.DataFrame()], "Call ctxviz.read"),
        ([None], "The link comes first"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ctxviz.CtxvizError, match=message):
        ctxviz.view(*arguments)
