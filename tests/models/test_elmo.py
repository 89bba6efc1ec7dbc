import json
import shutil

import h5py
import numpy as np
import pytest
import torch

import ctxviz
from ctxviz.extraction.masking import hide_each
from ctxviz.extraction.static import static_neighbours
from ctxviz.models.bilm import END, START, BiLM
from ctxviz.models.treebank import token_spans
from tests.support import shared


@pytest.fixture(scope="module")
def folder():
    return shared("elmo")


@pytest.fixture(scope="module")
def network(folder):
    return BiLM(folder / "options.json", folder / "lm_weights.hdf5")


def streams(folder):
    """Each list of sentences, with each sentence's expected top layer as (direction, word, width)."""
    for number, sentences in enumerate(json.loads((folder / "sentences.json").read_bytes())):
        with h5py.File(folder / f"lm_embeddings_{number}.hdf5", "r", locking=False) as file:
            yield sentences, [file[str(i)][:] for i in range(len(sentences))]


def each_word(sentence):
    return " ".join(f"[[{word}]]" for word in sentence.split())


def test_token_vectors_match_the_fixture(folder, network):
    words = (folder / "vocab_test.txt").read_text(encoding="utf-8").split()
    with h5py.File(folder / "elmo_token_embeddings.hdf5", "r", locking=False) as file:
        np.testing.assert_allclose(network.encoder(words), file["embedding"][:], atol=1e-5, rtol=0)


def test_all_thirty_sentences_match_the_fixture_when_the_state_is_carried_on(folder, network):
    """The fixture carries its state from sentence to sentence, which is to read them as one long one."""
    for sentences, expected in streams(folder):
        tokens = [network.encoder([START, *sentence.split(), END]) for sentence in sentences]
        for direction, step in enumerate((1, -1)):
            lengths = [len(sentence) for sentence in tokens[::step]]
            top = network.stacks[direction](torch.cat(tokens[::step]), [sum(lengths)], 2)[-1]
            for found, wanted in zip(top.split(lengths)[::step], expected, strict=True):
                np.testing.assert_allclose(found[1:-1], wanted[direction], atol=1e-5, rtol=0)


def test_extract_matches_the_fixture_from_a_zero_state_in_any_order(folder):
    firsts = [(sentences[0], expected[0]) for sentences, expected in streams(folder)]
    for order in (firsts, firsts[::-1], firsts[1:2]):
        vectors = ctxviz.extract(ctxviz.read([each_word(text) for text, _ in order]), model=folder, cache=False)
        forward, backward = np.concatenate([expected for _, expected in order], axis=1)
        np.testing.assert_allclose(vectors[2, "forward"], forward, atol=1e-5, rtol=0)
        np.testing.assert_allclose(vectors[2, "backward"], backward, atol=1e-5, rtol=0)
        np.testing.assert_allclose(vectors[2, "output"], np.hstack([forward, backward]), atol=1e-5, rtol=0)


def test_its_sites(folder, network):
    vectors = ctxviz.extract(ctxviz.read(["A [[play]]."]), model=folder)
    layers = [(layer, name) for layer in (1, 2) for name in ("forward", "backward", "output")]
    assert vectors.sites == [(0, "embedding"), *layers]
    np.testing.assert_allclose(vectors[0, "embedding"], network.encoder(["play"]).repeat(1, 2), atol=1e-5)


def test_a_hidden_word_reaches_only_the_direction_that_has_read_it(folder):
    base, hidden = hide_each("The play ended", 4, 8, [(0, 3), (9, 14)], model=folder)
    for direction, expected in (("forward", [True, False]), ("backward", [False, True])):
        assert (abs(hidden[1, direction] - base[1, direction]).max(1) > 1e-4).tolist() == expected


def test_its_static_row_is_among_the_words_given(folder, network):
    among = ["plays", "zebra", "Play", "played"]
    cosines = torch.cosine_similarity(network.encoder(["play"]), network.encoder(among)).tolist()
    expected = {word: cosine for word, cosine in zip(among, cosines, strict=True) if word != "Play"}
    row = static_neighbours(folder, "play", among=among)
    assert dict(zip(row["word"], row["similarity"], strict=True)) == pytest.approx(expected, abs=1e-5)


def test_a_word_is_cut_at_48_bytes(network):
    cut, longer, shorter = network.encoder(["é" * 24, "é" * 30, "é" * 23])
    assert torch.allclose(cut, longer, atol=1e-6) and not torch.allclose(cut, shorter, atol=1e-4)


@pytest.mark.parametrize(
    ("sentence", "tokens"),
    [
        ("The U.S. index rose to 68.88 , he said .", "The U.S. index rose to 68.88 , he said ."),
        ("The U.S. index rose to 68.88, he said.", "The U.S. index rose to 68.88 , he said ."),
        ("Mr. Lee doesn't like Ann's (well-known) play!", "Mr. Lee does n't like Ann 's ( well-known ) play !"),
    ],
)
def test_words_are_split_as_in_training(sentence, tokens):
    assert [sentence[start:end] for start, end in token_spans(sentence)] == tokens.split()


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("options.json", lambda text: text.replace(b"64", b"32"), "one and the same ELMo model"),
        ("options.json", lambda text: b"{}", "not the options file"),
        ("lm_weights.hdf5", lambda data: data[:1000], "cannot be read as HDF5"),
    ],
)
def test_damaged_files_are_refused(folder, tmp_path, file, change, message):
    for name in ("options.json", "lm_weights.hdf5"):
        shutil.copyfile(folder / name, tmp_path / name)
    (tmp_path / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(ctxviz.CtxvizError, match=message):
        ctxviz.extract(ctxviz.read(["A [[play]]."]), model=tmp_path)
