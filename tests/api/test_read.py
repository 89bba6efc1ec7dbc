"""`ctxviz.read` on the workspace, and with the pages' filters and sample."""

import pandas as pd
import pytest

import ctxviz
from ctxviz.data import read as reading
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.views.sources import import_source
from ctxviz.workspace import datasets
from ctxviz.workspace.labels.editor import LabelEditor
from ctxviz.workspace.labels.inventory import NOT_THIS_WORD

TABLE = pd.DataFrame(
    {
        "sentence": [f"Number {number} of the [[{'banks' if number == 7 else 'bank'}]]." for number in range(8)],
        "word": "bank",
        "sense": ["old"] * 6 + ["rare"] * 2,
        "year": [1990, 1995, 2000, 2005] * 2,
    }
)


def numbers(data):
    return [int(sentence.split()[1]) for sentence in data.uses["sentence"]]


@pytest.fixture
def labelled(home, tmp_path):
    TABLE.to_csv(path := tmp_path / "banks.csv", index=False)
    data_id, uses = import_source(str(path)), ctxviz.read(path).uses
    ann, bo = (LabelEditor(data_id, "bank", name) for name in ("Ann", "Bo"))
    ann.label(uses[:3], name="money", mode="single")
    ann.label(uses[3:4], sense=NOT_THIS_WORD, mode="single")
    bo.label(uses[2:3], name="river", mode="single")
    return data_id, path


def test_peoples_labels_by_any_name_of_the_data(labelled):
    data_id, path = labelled
    for source in (data_id, "banks.csv", "workspace:banks.csv", path, str(path)):
        team = ctxviz.read(source, labels="team")
        assert numbers(team) == [0, 1, 2, 4, 5, 6, 7]
        assert team.uses["sense"].fillna("-").tolist() == ["money", "money", *"-----"]  # the third is disputed
        assert team.uses["imported_sense"].tolist() == ["old"] * 5 + ["rare"] * 2
    assert ctxviz.read("banks.csv", labels="bo").uses["sense"].dropna().to_dict() == {2: "river"}
    with pytest.raises(ctxviz.CtxvizError, match="Did you mean 'Ann'"):
        ctxviz.read("banks.csv", labels="Anne")


def test_changing_the_result_does_not_change_the_next(labelled):
    uses = ctxviz.read("banks.csv").uses
    uses["sense"] = "mine"
    assert ctxviz.read("banks.csv").uses["sense"].tolist() == TABLE["sense"].tolist()


def test_a_catalogue_name_is_still_the_catalogue(home, monkeypatch, tmp_path):
    datasets.store(DatasetSource(ctxviz.read(TABLE)), name="wic")
    TABLE[:2].to_csv(tmp_path / "public.csv", index=False)
    monkeypatch.setattr(reading, "download", lambda name: tmp_path / "public.csv")
    assert (len(ctxviz.read("wic")), len(ctxviz.read("workspace:wic"))) == (2, 8)


def test_a_workspace_dataset_is_read_in_its_own_language(home, tmp_path):
    (path := tmp_path / "de.txt").write_text("Das Haus ist alt. Die Häuser sind neu.", encoding="utf-8")
    import_source(str(path), "de")
    assert ctxviz.read("de.txt", word="Haus").forms == ["Haus", "Häuser"]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"where": {"year": 1990}}, [0, 4]),
        ({"where": {"year": [1990, "2000..2005"], "sense": "rare"}}, [6, 7]),
        ({"where": "year=..1995"}, [0, 1, 4, 5]),
        ({"without_form": "Banks"}, [0, 1, 2, 3, 4, 5, 6]),
        ({"min_sense": 3}, [0, 1, 2, 3, 4, 5]),
    ],
)
def test_filters(options, kept):
    assert numbers(ctxviz.read(TABLE, **options)) == kept


def test_the_sample_is_the_pages(cli):
    data = ctxviz.read("starter", word="play", limit=7, balance=True, seed=4)
    page = cli("view", "/data?word=play&limit=7&balance=1&seed=4").table()
    assert len(data) == 7 and data.uses["sentence"].tolist() == page["sentence"].tolist()
    assert data != ctxviz.read("starter", word="play", limit=7, balance=True, seed=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": -1}, "whole number"),
        ({"limit": 2.5}, "whole number"),
        ({"labels": True}, '"team"'),
        ({"labels": "team"}, "Nobody has labelled"),
        ({"where": {"yaer": 1990}}, "Did you mean 'year'"),
        ({"where": {"year": []}}, "no value"),
    ],
)
def test_refusals(options, message, home):
    with pytest.raises(ctxviz.CtxvizError, match=message):
        ctxviz.read(TABLE, **options)


def test_an_option_that_does_nothing_gives_a_warning():
    with pytest.warns(UserWarning, match="no use is written 'bnaks'. Did you mean 'banks'"):
        ctxviz.read(TABLE, without_form="bnaks")
    with pytest.warns(UserWarning, match="without `limit`"):
        ctxviz.read(TABLE, balance=True)
