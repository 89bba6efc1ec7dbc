from collections import Counter

import numpy as np
import pytest

from ctxviz.data.read import open_data
from ctxviz.models.bilm import END, START, character_ids
from ctxviz.models.training import text as text_module
from ctxviz.models.training.batches import PADDING, make_batch, plan_batches
from ctxviz.models.training.text import LONGEST, prepare_text, sentences_of
from ctxviz.runtime.errors import CtxvizError


def written(text, numbers):
    return [" ".join(text.words[word] for word in text.sentence(number)) for number in numbers]


def test_no_sentence_is_lost_or_on_both_sides(sentences):
    text = prepare_text(sentences * 2)
    training, held_out = written(text, text.training), written(text, text.held_out)
    assert Counter(training + held_out) == Counter(sentence.replace(".", " .") for sentence in sentences * 2)
    assert not set(training) & set(held_out)
    assert 0.03 < len(held_out) / len(training) < 0.07
    counts = Counter(word for sentence in training for word in sentence.split())
    frequent = {word: count for word, count in counts.items() if count >= 3}
    assert dict(zip(text.vocabulary[3:], text.counts[3:], strict=True)) == frequent


def test_a_long_sentence_is_trained_on_in_pieces(sentences):
    text = prepare_text(["on " * (2 * LONGEST + 1), *sentences])
    assert text.lengths(np.arange(3)).tolist() == [LONGEST, LONGEST, 1]
    assert make_batch(text, np.arange(3), 50).tokens == 2 * LONGEST + 1


def test_each_direction_predicts_its_next_word(sentences):
    text = prepare_text(["ant bee unheard-of", "cat", *sentences])
    batch = make_batch(text, np.arange(2), 50)
    for direction, row, read, predicted in (
        (0, 0, [START, "ant", "bee", "unheard-of"], ["ant", "bee", "<UNK>", END]),
        (1, 0, [END, "unheard-of", "bee", "ant"], ["<UNK>", "bee", "ant", START]),
        (0, 1, [START, "cat"], ["cat", END]),
        (1, 1, [END, "cat"], ["cat", START]),
    ):
        assert batch.characters[batch.inputs[direction, : len(read), row]].equal(character_ids(read, 50))
        assert [text.vocabulary[word] for word in batch.targets[direction, :, row] if word != PADDING] == predicted


def test_an_epoch_has_each_sentence_once_in_an_order_of_its_own(text):
    first, second = (np.concatenate(plan_batches(text, text.training, 500, [0, epoch])) for epoch in (0, 1))
    assert sorted(first) == sorted(second) == text.training.tolist()
    assert first.tolist() != second.tolist()


def test_a_corpus_is_read_whole_in_chunks_and_a_dataset_gives_its_sentences(sentences, tmp_path, monkeypatch):
    monkeypatch.setattr(text_module, "_CHUNK", 7)
    (tmp_path / "plain.txt").write_text("\n\n".join(sentences[:22]), encoding="utf-8")
    (tmp_path / "marked.txt").write_text("A [[bank]] by the [[river]].\n")
    sources = [open_data(tmp_path / name) for name in ("plain.txt", "marked.txt")]
    assert list(sentences_of(sources)) == [*sentences[:22], "A bank by the river."]


@pytest.mark.parametrize(("given", "size"), [([], "0 tokens in 0"), (["The same again."] * 9000, "4 tokens in 1 ")])
def test_too_little_text_is_refused(given, size):
    with pytest.raises(CtxvizError, match=f"too little text to train on: {size}"):
        prepare_text(given)
