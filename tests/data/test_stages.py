"""The order and the stages in which a sample's uses are shown while the model reads them."""

from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.every_word import every_word
from ctxviz.data.selection import Selection
from ctxviz.data.stages import FIRST_CHARACTERS, Stages
from ctxviz.data.tokens import word_spans


def dataset(count, words=1, length=100, pairs=None):
    rows = [(f"w{i % words}", f"w{i} ".ljust(length, "x"), 0, 1, f"s{i % 7 == 0}", str(i)) for i in range(count)]
    return Dataset.build(pd.DataFrame(rows, columns=["word", "sentence", "start", "end", "sense", "id"]), pairs)


def shuffled(data):
    return Stages.by_rank(data, np.random.default_rng(0).permutation(len(data)))


@given(st.integers(1, 3000), st.integers(1, 40), st.integers(8, 900))
def test_stages_are_few_begin_small_and_end_with_every_use(count, words, length):
    stages = shuffled(dataset(count, words, length))
    assert sorted(stages.order) == list(range(count))
    assert stages.sizes[-1] == count
    assert len(stages.sizes) <= 16
    assert all(size < later for size, later in pairwise(stages.sizes))
    assert stages.sizes[0] <= 5 or stages.sizes[0] * length <= 2 * FIRST_CHARACTERS


def test_the_first_uses_are_the_smaller_seeded_sample():
    source = DatasetSource(dataset(400))
    for options in ({"seed": 0}, {"seed": 3, "balance": True}):
        selection = Selection(limit=300, **options)
        stages = Stages.by_rank(source.select(selection), source.ranks(selection).to_numpy())
        assert stages.first(50) == source.select(Selection(limit=50, **options))
        assert stages.first(50).total == 400


def test_the_first_uses_of_many_words_can_be_paired():
    assert shuffled(dataset(3000, words=300)).first(24).uses["word"].value_counts().tolist() == [8, 8, 8]
    listed = pd.DataFrame({"id1": map(str, range(500)), "id2": map(str, range(500, 1000))})
    assert len(shuffled(dataset(1000, pairs=listed)).first(24).pairs) == 12


def test_a_sentence_counts_once_however_many_of_its_words_are_uses():
    stages = Stages.by_sentence(every_word([f"{i:03} " + "abc " * 24 for i in range(200)]), seed=0)
    assert stages.first(stages.sizes[0]).uses["sentence"].value_counts().tolist() == [25] * 24


@given(st.text("ab1 '_-.", max_size=20))
def test_plain_ascii_is_split_into_words_like_any_other_text(text):
    assert word_spans(text) == word_spans(f"{text} é")[:-1]
