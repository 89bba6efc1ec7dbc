"""Forms, filters, sense sizes and the seeded sample."""

import pandas as pd
import pytest

from ctxviz import CtxvizError
from ctxviz.data.read import open_data
from ctxviz.data.selection import Selection

FRAME = pd.DataFrame(
    {
        "sentence": ["A [[play]].", "Two [[Plays]].", "We [[play]].", "We [[played]].", "Fair [[play]]."],
        "sense": ["drama", "drama", "game", "game", "conduct"],
        "pos": ["noun", "noun", "verb", "verb", None],
        "year": [1850, 1900, 1950, 2000, 2020],
        "date": ["2019-12-31", "2020-01-01", "2020-06-15", "2021-12-31", "2022-01-01"],
    }
)


@pytest.mark.parametrize(
    ("options", "years"),
    [
        ({"without_form": ("PLAYS", "played")}, [1850, 1950, 2020]),
        ({"where": ("POS=Noun",)}, [1850, 1900]),
        ({"where": ("pos=verb", "pos=")}, [1950, 2000, 2020]),
        ({"where": ("pos=verb", "year=..1999")}, [1950]),
        ({"where": ("year=1900..2000",)}, [1900, 1950, 2000]),
        ({"where": ("date=2020..2021",)}, [1900, 1950, 2000]),
        ({"where": ("date=2020-06-15..",)}, [1950, 2000, 2020]),
        ({"min_sense": 2}, [1850, 1900, 1950, 2000]),
        ({"min_sense": 2, "without_form": ("plays",)}, [1950, 2000]),
    ],
)
def test_what_a_selection_keeps(options, years):
    assert open_data(FRAME).select(Selection(word=("play",), **options)).uses["year"].tolist() == years


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without_form": ("play", "plays", "played")}, "Every form"),
        ({"where": ("pos=nuon",)}, "Did you mean 'noun'"),
        ({"where": ("yaer=1",)}, "Did you mean 'year'"),
        ({"where": ("pos",)}, "COLUMN=VALUE"),
        ({"where": ("year=1-2..3",)}, "No use is left"),
        ({"min_sense": 3}, "the largest has 2"),
    ],
)
def test_a_selection_of_nothing_says_why(options, message):
    with pytest.raises(CtxvizError, match=message):
        open_data(FRAME).select(Selection(word=("play",), **options))


@pytest.mark.parametrize("target", ["bank", "[[bank]]"])
def test_a_sample_is_seeded_spread_out_and_inside_a_larger_one(target):
    source = open_data([f"The {target} on street {number % 1000}." for number in range(1200)])

    def sample(limit, seed=0):
        return source.select(Selection(word=("bank",), limit=limit, seed=seed))

    small, large, whole = (set(sample(limit).uses["use_key"]) for limit in (100, 500, 0))
    assert (len(small), sample(100).total, len(whole), sample(0).total) == (100, 1200, 1200, None)
    assert small < large < whole
    assert len(small & set(sample(100, seed=1).uses["use_key"])) < 30
    assert 30 < len(small & set(sample(0).uses["use_key"][:600])) < 70


def test_the_starter_set_is_as_large_as_promised():
    source = open_data("starter")
    sizes = source.dataset.uses.groupby(["word", "sense"]).size()
    assert not source.problems and source.words(1).index[0] == "play"
    assert sizes.index.get_level_values("word").nunique() == 20 and sizes.min() >= 15
    assert (sizes["play"] >= 25).sum() >= 4
    assert source.dataset.uses["sentence"].is_unique
