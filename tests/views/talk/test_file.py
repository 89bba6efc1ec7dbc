import json
import threading
from pathlib import Path

import pandas as pd
import pytest

from ctxviz.runtime import access
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.codec import from_json
from ctxviz.views.sources import import_source, list_sources
from ctxviz.views.talk import file, offline
from ctxviz.views.talk.missing_models import undrawn_slides
from ctxviz.views.talk.recipe import entries_of, to_reopen
from ctxviz.workspace import datasets, talks
from tests.figures.export.samples import AWKWARD
from tests.support import SMALL_MODEL

STORED = Path(__file__).with_name("version-1.talk.json")
# Among the years 2001, the rarer sense is the commoner: colours would swap if the file lost their order.
USES = [
    ("The [[bank]] raised its rates.", "money", 2000),
    ("She works at a [[bank]].", "money", 2000),
    ("Rob a [[bank]] and go to jail.", "money", 2000),
    (f"My [[bank]] wrote {AWKWARD}", "money", 2001),
    ("We fished from the [[bank]].", "river", 2001),
    ("The river burst its [[banks]].", "river", 2001),
]


@pytest.fixture
def own_data(home, tmp_path):
    path = tmp_path / "banks.csv"
    frame = pd.DataFrame(USES, columns=["sentence", "sense", "year"])
    frame.assign(word="bank", id=[f"u{i}" for i in range(len(frame))]).to_csv(path, index=False)
    return import_source(str(path))


def added(**view):
    view = from_json({"model": SMALL_MODEL, **view})
    return entries_of(view, view.run())


def talk_file(*slides, **top):
    return json.dumps({"format": "ctxviz talk", "version": 1, "slides": slides, **top}).encode()


def test_a_talk_is_rebuilt_where_its_data_never_was(own_data, tmp_path, monkeypatch):
    entries = [
        *added(kind="map", data=own_data, word=["bank"], where=["year=2001"], pin=["u3"], highlight=["river"]),
        *added(kind="neighbours", data=own_data, word=["bank"], where=["year=2001"], k=2),
        *added(kind="neighbours", data=own_data, word=["bank"], among="words", k=2),
        *added(kind="compare", data=own_data, sentence=["A [[bank]].", "The river [[bank]]."]),
    ]
    content = file.write("Banks", entries)
    stored = json.loads(content)
    assert [len(data["uses"]) - 1 for data in stored["data"].values()] == [3], "only the uses needed, and once"
    assert ["picture" in slide for slide in stored["slides"]] == [False, False, True, False]
    assert f"My bank wrote {AWKWARD}" in content.decode()

    monkeypatch.setenv("CTXVIZ_HOME", str(tmp_path / "elsewhere"))
    title, rebuilt = file.read(content, "banks.json")
    assert title == "Banks"
    assert [entry.slide for entry in rebuilt[1:3]] == [entry.slide for entry in entries[1:3]]
    before, after = (talk[0].slide.picture for talk in (entries, rebuilt))
    assert [trace.get("marker") for trace in after.figure["data"]] == [t.get("marker") for t in before.figure["data"]]
    labels = [[label["text"] for label in picture.figure["layout"]["annotations"]] for picture in (before, after)]
    assert labels[0] == labels[1]
    assert after.caption == before.caption
    assert file.write(title, rebuilt) == content


def test_a_missing_model_costs_only_its_own_slides(own_data, tmp_path, cli):
    gone, path, copy = str(tmp_path / "my elmo"), tmp_path / "talk.json", tmp_path / "copy.json"
    stored = json.loads(file.write("Banks", added(kind="map", data=own_data)))
    (slide,) = stored["slides"]
    lacking = slide | {"title": "Mine", "layers": "all", "view": slide["view"] | {"model": gone}}
    stored["slides"] = [lacking, slide, lacking]
    path.write_text(json.dumps(stored))

    run = cli("talk", path, "--out", copy)
    assert run.code == 2 and "Slides 1 and 3 could not be drawn" in run.err and gone in run.err
    assert json.loads(copy.read_bytes()) == stored
    entries = talks.entries(talks.create(*file.read(copy.read_bytes(), copy.name)).id)
    assert [bool(entry.slide.picture.figure) for entry in entries] == [False, True, False]
    assert len(undrawn_slides(entries)) == 1 and not undrawn_slides(entries[1:2])


def test_a_rebuilt_slide_still_names_its_filters(own_data):
    (entry,) = added(kind="curves", data=own_data, word=["bank"], without_form=["banks"], normalise="centre")
    (rebuilt,) = file.read(file.write("Banks", [entry]), "banks.json")[1]
    assert entry.slide.picture.caption.count("without “banks”") == 1
    assert rebuilt.slide.picture.caption == entry.slide.picture.caption


def test_the_words_on_a_map_slide_hold_at_every_layer(own_data):
    (entry,) = added(kind="map", data=own_data, site=["4:output"])
    (by_hand,) = file.read(talk_file({"view": entry.recipe["view"]}), "talk.json")[1]
    for slide in (entry.slide, by_hand.slide):
        assert "layer 4" not in slide.text
        assert "layer 4" in slide.notes
        assert slide.picture.caption.endswith(", 6 uses · seed 0")


def test_a_slide_outlives_its_data_and_still_reopens(own_data):
    entries = added(kind="map", data=own_data, word=["bank"], where=["year=2001"], pin=["u4"])
    talk = talks.create("Banks", entries)
    assert to_reopen(entries[0].recipe).data == own_data
    datasets.delete(own_data)

    (kept,) = talks.entries(talk.id)
    assert kept.slide == entries[0].slide
    view = to_reopen(kept.recipe)
    assert dict(list_sources())[view.data].endswith("(from a talk)")
    assert view.pin == ("u4",)
    assert view.run().table["id"].tolist() == ["u3", "u4", "u5"]


def test_preparing_names_the_slides_that_cannot_be_shown_live(own_data):
    entries = [*added(kind="map", data=own_data), *added(kind="neighbours", data=own_data, among="words")]
    assert offline.prepare(entries) == (2, ["all-MiniLM-L6-v2"], [])
    datasets.delete(own_data)
    (problem,) = offline.prepare(entries[1:]).problems
    assert "Slide 1" in problem
    assert "deleted" in problem


def test_a_talk_file_of_version_1_opens():
    title, entries = file.read(STORED.read_bytes(), STORED.name)
    assert title == "Banks"
    assert [entry.slide.kind for entry in entries] == ["title", "text", "view", "view", "view"]
    _, text, plane, table, drawn = (entry.slide for entry in entries)
    assert (text.text, text.notes) == ("- A river [[bank]]\n- A savings [[bank]]", "Ask the room.")
    assert (plane.layers, plane.picture.layer, len(plane.picture.layers)) == ("all", "4", 7)
    assert any("fished" in label["text"] for label in plane.picture.figure["layout"]["annotations"])
    assert AWKWARD in "".join(str(cell.text) for block in table.picture.table.blocks for row in block for cell in row)
    assert drawn.picture.table.header[1].text == "Source"


def test_the_example_says_what_the_model_does():
    _, entries = file.read(file.EXAMPLE.read_bytes(), "example")
    tables = {entry.slide.title: from_json(entry.recipe["view"]).run().table for entry in entries if entry.recipe}
    static = tables["One static vector has to serve every sense"]
    assert {"game", "player", "perform", "performance"} <= set(static["word"][static["query"] == "play"])
    near = tables["In context, each use finds its own sense"].query("kind == 'contextual'")
    assert near.groupby("query")["sense"].agg(set).tolist() == [{"theatre"}, {"sports move"}]
    curves = tables["Uses are least alike at attention"].query("layer > 0")
    cosine, auc = (curves.pivot(index="layer", columns="sublayer", values=name) for name in ("sublayersim", "auc"))
    assert cosine["attention"].mean() < cosine["activation"].mean() < cosine["output"].mean()
    assert sorted(cosine["attention"].nsmallest(4).index) == [5, 6, 7, 8]
    assert auc.mean().idxmin() == "attention"
    assert auc["output"].idxmax() == 6
    assert auc["output"][3] - 0.5 > 0.8 * (auc["output"][6] - 0.5)
    pair = (
        tables["Two uses end up further apart than context explains"].query("sublayer == 'output'").set_index("layer")
    )
    assert (pair["sublayersim"] < pair["band_low"])[[6, 12]].all()
    parts = tables["Swap one part, and see how far the word moves"].set_index(["layer", "sublayer"]).sort_index()
    assert {layer for layer, _ in parts["effect"].nlargest(6).index} == {10, 11, 12}
    assert parts["sense_effect"][6, "activation"] > parts["sense_effect"].loc[10:].max()
    assert tables["No single head decides it"]["effect"].max() < 0.1
    words = tables["“Broadway” and “outfielder's” do the most"].query("layer == 6 and sublayer == 'output'")
    assert words.loc[words.groupby("id")["toward"].idxmax(), "word"].tolist() == ["Broadway", "outfielder's"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{\n oops", "line 2"),
        (b"\xff\xfe\x00", "not a talk file"),
        (b"[1]", "not a talk file"),
        (talk_file(version=2), "newer version"),
        (talk_file("Thanks"), "Slide 1 .* must be an object"),
        (talk_file({}, {"titel": "x"}), "Slide 2 .* Did you mean 'title'"),
        (talk_file({"title": 3}), "text in quotes"),
        (talk_file({"kind": "view"}), "needs a view"),
        (talk_file({"view": {"kind": "mop"}}), "Did you mean 'map'"),
        (talk_file({"view": {"kind": "map", "data": "d"}}, data={"d": 7}), "'d' is damaged"),
        (
            talk_file(
                {"view": {"kind": "map", "data": "d"}},
                data={"d": {"uses": [["word", "sentence", "start", "end"], ["a", "a b", 2, 9]]}},
            ),
            "use 1 does not lie within",
        ),
        (talk_file({"view": {"kind": "map"}, "picture": {"caption": "", "sentences": []}}), "picture is damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(content, message):
    with pytest.raises(CtxvizError, match=message):
        file.read(content, "talk.json")


def test_a_picture_in_a_file_loses_its_images():
    figure = {"data": [{"type": "bar", "y": [1]}], "layout": {"images": [{"source": "logo.png"}]}}
    slide = {"view": {"kind": "map"}, "picture": {"caption": "", "sentences": [], "figure": figure}}
    (entry,) = file.read(talk_file(slide), "talk.json")[1]
    assert "logo.png" not in json.dumps(entry.slide.picture.figure)


def test_a_visitors_file_names_no_path_on_a_shared_server(own_data, tmp_path, monkeypatch):
    content = talk_file({"view": {"kind": "map", "model": SMALL_MODEL, "data": str(tmp_path / "banks.csv")}})
    (entry,) = file.read(content, "talk.json")[1]
    assert len(entry.recipe["uses"]["uses"]) == 1 + len(USES)

    serving = threading.Event()
    serving.set()
    monkeypatch.setattr(access, "_serving", serving)
    monkeypatch.setenv("CTXVIZ_PASSWORD", "secret")
    with pytest.raises(CtxvizError, match="no dataset"):
        file.read(content, "talk.json")
