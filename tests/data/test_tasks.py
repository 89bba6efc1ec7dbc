"""A source's examples for a task model, and their division into sets."""

import random
import re

import pandas as pd
import pytest

from ctxviz.data.tasks.examples import MOST_WORDS
from ctxviz.data.tasks.splits import example_pool, split_task
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.sources import open_source
from tests.support import shared

WORDS = ["the", "a", "red", "old", "dog", "cat", "river", "bank", "sees", "likes", "near", "under", "Anna", "Berlin"]


def sentences(count, seed=0, words=7):
    choose = random.Random(seed).choices
    return [" ".join([*choose(WORDS, k=words), "."]) for _ in range(count)]


def pool_of(path, columns, **options):
    frame = pd.DataFrame(columns)
    frame.to_json(path, orient="records", lines=True) if path.suffix == ".jsonl" else frame.to_csv(path, index=False)
    return example_pool(open_source(str(path)), **options)


def every(data):
    return [*data.train, *data.dev, *data.test]


def words_of(example):
    return [text.sentence[start:end] for text in example.texts for start, end in text.words]


def test_sentiment_trees_have_their_roots_label():
    path = shared("sst5/dev.txt")
    data = split_task(example_pool(open_source(str(path))))
    lines = path.read_text(encoding="utf-8").splitlines()
    plain = {
        " ".join(re.findall(r"\(\d ([^()]+)\)", line)): line[1] for line in lines if not re.search(r"\\|RB-", line)
    }
    found = {example.texts[0].sentence: example.labels[0] for example in every(data)}
    assert data.kind == "sentences" and len(every(data)) == len(lines)
    assert len(plain) > 1000 and plain.items() <= found.items()


def test_every_name_of_universal_ner_is_among_the_examples():
    path = shared("uner-ewt/en_ewt-ud-dev.iob2")
    data = split_task(example_pool(open_source(str(path))))
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line[:1].isdigit()]
    found = [pair for example in every(data) for pair in zip(words_of(example), example.labels, strict=True)]
    assert data.kind == "spans" and sorted(found) == sorted((row[1], row[2]) for row in rows)


def test_lists_of_tokens_and_tags_and_rows_of_offsets_give_the_same_spans(tmp_path):
    texts = list(dict.fromkeys(f"Then {text} New York" for text in sentences(80)))
    tags = ["O"] * 9 + ["B-city", "I-city"]
    lists = pool_of(tmp_path / "a.jsonl", {"tokens": [text.split() for text in texts], "ner_tags": [tags] * len(texts)})
    spans = {"sentence": texts, "start": [len(text) - 8 for text in texts], "end": [len(text) for text in texts]}
    offsets = pool_of(tmp_path / "b.csv", spans | {"label": ["city"] * (len(texts) - 1) + ["town"]}, kind="spans")
    assert lists.kind == "spans" and lists.load(3) == offsets.load(3) and list(lists.load(3).labels) == tags


@pytest.mark.parametrize("longer", ["premise", "hypothesis"])
def test_a_pair_keeps_its_order_and_no_sentence_is_in_two_sets(tmp_path, longer):
    premises = sentences(40, words=12 if longer == "premise" else 5) * 3
    hypotheses = sentences(120, seed=1, words=12 if longer == "hypothesis" else 5)
    columns = {"premise": premises, "hypothesis": hypotheses, "label": [*["yes", "no"] * 59, "-", "-"]}
    data = split_task(pool_of(tmp_path / "nli.csv", columns))
    pairs = {tuple(text.sentence for text in example.texts) for example in every(data)}
    assert data.kind == "pairs" and pairs == set(zip(premises[:118], hypotheses[:118], strict=True))
    sets = [{text for example in own for text in example.texts} for own in (data.train, data.dev, data.test)]
    assert sum(map(len, sets)) == len(set.union(*sets))
    assert any("no label: 2 of 120" in note for note in data.notes)


def test_named_parts_are_kept_and_a_sample_is_bounded_and_long_texts_are_cut(tmp_path):
    texts = sentences(300)
    texts[299] = sentences(1, words=400)[0]
    parts = ["train"] * 240 + ["validation"] * 30 + ["test"] * 30
    pool = pool_of(tmp_path / "a.csv", {"text": texts, "label": ["a", "b", "c"] * 100, "split": parts})
    whole, sample = split_task(pool), split_task(pool, words=400)
    assert {example.texts[0].sentence for example in whole.dev} == set(texts[240:270])
    assert (len(whole.train), len(whole.test), len(sample.train)) == (240, 30, 50)
    assert max(example.size for example in whole.test) == MOST_WORDS and "1 example was cut" in whole.notes[1]
    assert set(sample.train) < set(whole.train) and "seeded samples" in sample.notes[0]


@pytest.mark.parametrize(
    ("usual", "odd", "classes", "note"),
    [
        (["café", "pub"], "cafe\u0301", ["café", "pub"], "held out at random"),
        (["0", "1"], "1.0", ["0", "1"], "held out at random"),
        (["0", "1"], "NaN", ["0", "1"], "no label: 1 of 61"),
        (["NA", "EU"], "", ["EU", "NA"], "no label: 1 of 61"),
        (["good", "bad"], "Good.", ["Good.", "bad", "good"], "“Good.” and “good” count as two"),
        (["0", "1"], "30", ["0", "1", "30"], "occur only once: 1, such as “30”"),
    ],
)
def test_a_label_written_otherwise_is_no_class_of_its_own_without_a_note(tmp_path, usual, odd, classes, note):
    data = split_task(pool_of(tmp_path / "a.csv", {"text": sentences(61), "label": [*usual * 30, odd]}))
    assert sorted({example.labels[0] for example in every(data)}) == classes and note in data.notes[-1]


@pytest.mark.parametrize(
    "first",
    [
        "(4 (2 New) (3 (2 York) (2 shines)))",
        "(4 (2 New York) shines)",
        "( 4\t( 2\tNew ) (3 (2\n  York) (2 shines)\n))",
        "(4 (2 New) (3 (2 York) (2 shines))",
    ],
)
def test_trees_typed_loosely_keep_their_words_and_labels(tmp_path, first):
    (path := tmp_path / "trees.txt").write_text(
        "\n".join([first, *["(1 (2 It) (1 rains))", "(4 (2 It) (4 clears))"] * 9])
    )
    pool = example_pool(open_source(str(path)))
    found = [(example.texts[0].sentence, *example.labels) for example in map(pool.load, range(2))]
    assert found == [("New York shines", "4"), ("It rains", "1")]


@pytest.mark.parametrize(
    ("columns", "options", "refusal"),
    [
        ({"score": [0.1 * i for i in range(60)]}, {}, "'score' of a.csv holds scores"),
        ({"label": ["NA", *["0.2", "2.5", "4"] * 20]}, {}, "column of labels of a.csv holds scores"),
        ({"label": ["a"] * 60}, {}, "fewer than two different labels"),
        ({"label": ["a", "b"] * 60}, {"label": "lable"}, "no column of labels called 'lable'"),
        ({"label": ["a", "b"] * 30}, {"kind": "pairs"}, "pairs need two"),
        ({"label": ["a", "b"] * 30}, {"kind": "spans"}, "a label for each row"),
        ({"label": ["a", "b"] * 6}, {}, "needs 20 at the very least"),
        ({"mood": ["a", "b"] * 30, "topic": ["x", "y", "z"] * 20}, {}, "Give --label"),
        ({"label": [*"ab" * 20, *"cd" * 10], "split": ["train"] * 40 + ["test"] * 20}, {}, "no label in common"),
    ],
)
def test_what_makes_no_task_is_refused(tmp_path, columns, options, refusal):
    texts = sentences(len(next(iter(columns.values()))))
    with pytest.raises(CtxvizError, match=refusal):
        split_task(pool_of(tmp_path / "a.csv", {"text": texts, **columns}, **options))
