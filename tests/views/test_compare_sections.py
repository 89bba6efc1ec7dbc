"""Each section of Compare: its numbers, and its headline on pairs for which a claim would be false."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import transformers

import ctxviz
from ctxviz.analysis import patching
from ctxviz.analysis.places import places_that_matter
from ctxviz.analysis.senses.space_files import find_space
from ctxviz.extraction.request import targets_of
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.compare import CompareView
from tests.models.plain_hooks import PlainHooks
from tests.models.tiny import save_tiny
from tests.support import BERT, SMALL_MODEL, shared

TWO = ("The muddy [[bank]] of the river collapsed.", "I opened a savings account at the [[bank]].")
ONE = ("The [[bank]] approved our loan.", "The [[bank]] approved my mortgage.")
VIEW = CompareView(model=SMALL_MODEL, sentence=TWO)
SECTIONS = ("similarity", "sublayers", "heads", "neurons", "words", "lens", "paths")


def vectors_of(*sentences, model=SMALL_MODEL):
    return ctxviz.extract(ctxviz.read(list(sentences)), model=model)


def test_two_senses_are_called_two_and_get_a_place():
    result = VIEW.run()
    assert result.title == "Two senses of “bank”"
    assert result.table["same"].iloc[0] == pytest.approx(ctxviz.compare(vectors_of(*TWO))["same"].iloc[0], abs=1e-5)
    assert "below the band" in result.summary and "another measure" not in result.summary
    before_context = replace(VIEW, site=Site(0, "embedding"), sentence=(TWO[0], "The savings [[bank]] cut its rates."))
    assert before_context.run().summary.endswith("; the verdict uses another measure.")
    assert replace(VIEW, show="sublayers").run().title == "Where the two uses of “bank” part"  # it has no sense space


def test_one_sense_is_called_one_and_gets_no_place():
    view = replace(VIEW, sentence=ONE)
    assert view.run().title == "One sense of “bank”"
    where = replace(view, show="sublayers").run()
    assert "meaning" not in where.title and "no place" in where.summary
    assert not any(character.isdigit() for character in where.summary)
    for show in ("heads", "neurons", "words"):
        result = replace(view, show=show).run()
        assert result.summary.startswith("The two read as one sense")
        assert "which" not in result.title.lower()
    assert "%" not in replace(view, show="heads").run().summary


def test_the_sense_space_names_the_place_and_the_words_where_the_whole_vector_points_elsewhere():
    seal = ("The [[seal]] dived under the ice to catch a fish.", "The king pressed his [[seal]] into the hot wax.")
    view = CompareView(model=BERT, sentence=seal, site=Site(9, "output"))
    where = replace(view, show="sublayers").run()
    assert where.title == "Where “seal” takes on its meaning"
    sense, vector = where.summary.split("Its whole vector")
    assert "attention 1" in sense and "feed-forward 12" not in sense and "feed-forward 12" in vector
    rows = where.table.iloc[[0, 9, 22]]
    patches = [[(row.layer, row.sublayer, 0)] for row in rows.itertuples()]
    uses = [target[:3] for target in targets_of(ctxviz.read(list(seal)))]
    expected = PlainHooks(BERT).sense_effects(*uses, patches, find_space(view.info))
    np.testing.assert_allclose(rows["sense_effect"], expected, atol=1e-3)

    sense, vector = replace(view, show="words").run().summary.split(". Toward")
    assert "in B, “wax”" in sense and "in B, “his”" in vector


def test_a_head_comes_with_its_own_effect():
    effects = ctxviz.trace(ctxviz.read(list(TWO)), model=SMALL_MODEL).set_index(["layer", "head"])["effect"]
    for (layer, head), way in ((effects.idxmax(), "of the way to"), (effects.idxmin(), "away from")):
        summary = replace(VIEW, show="head", head=f"{layer}.{head}").run().summary
        assert f"moves A {abs(effects[layer, head]):.1%} {way} B" in summary


def test_different_words_get_no_verdict():
    result = replace(VIEW, sentence=(TWO[0], "We fished from the [[shore]].")).run()
    assert result.title == "Two words: “bank” and “shore”" and "%" not in result.summary


@pytest.mark.parametrize(
    ("kind", "second", "cause"),
    [("bert", "The [[bank]] was steep.", "the same to the model"), ("gpt2", "The [[bank]] sued us.", "left to right")],
)
def test_every_section_says_why_identical_vectors_show_nothing(kind, second, cause, tmp_path):
    auto = transformers.AutoModelForCausalLM if kind == "gpt2" else transformers.AutoModelForMaskedLM
    model = str(save_tiny(tmp_path, kind, auto=auto))
    view = CompareView(model=model, sentence=("The [[bank]] was steep.", second), word=("bank",), limit=4)
    for show in SECTIONS:
        result = replace(view, show=show).run()
        assert cause in result.summary and "%" not in result.summary and "meaning" not in result.title, show
    with pytest.raises(CtxvizError, match=cause):
        ctxviz.trace(ctxviz.read(list(view.sentence)), model=model)


def test_the_band_is_of_the_datas_same_sense_pairs(tmp_path):
    uses = ctxviz.read("starter", word="bank")
    uses = uses.uses[np.array(uses.forms) == "bank"].groupby("sense").head(6)[["sentence", "start", "end", "sense"]]
    uses.to_csv(path := tmp_path / "banks.csv", index=False)
    at = ctxviz.extract(ctxviz.read(path), model=SMALL_MODEL)[4, "output"]
    at /= np.linalg.norm(at, axis=1, keepdims=True)
    same = np.triu(uses["sense"].to_numpy()[:, None] == uses["sense"].to_numpy(), 1)
    result = replace(VIEW, data=str(path), site=Site(4, "output")).run()
    row = result.table.set_index(["layer", "sublayer"]).loc[4, "output"]
    expected = np.percentile((at @ at.T)[same], [10, 90])
    assert [row["band_low"], row["band_high"]] == pytest.approx(expected, abs=1e-5)
    assert result.figure.data[0].y[4] == pytest.approx(expected[0], abs=1e-5)


def test_every_section_follows_the_pair_and_the_site():
    three = replace(VIEW, sentence=(TWO[0], ONE[0], TWO[1]), pair="AC", site=Site(3, "output"), word=("bank",), limit=8)
    two = replace(three, sentence=TWO, pair="")
    for show, column in [
        ("sublayers", "effect"),
        ("heads", "effect"),
        ("head", "added"),
        ("neurons", "neuron"),
        ("words", "toward"),
    ]:
        chosen, alone = (replace(view, show=show).run().table[column] for view in (three, two))
        np.testing.assert_allclose(chosen, alone, atol=1e-4)
    for show in ("similarity", "words"):
        assert "layer 3’s output" in replace(three, show=show).run().summary
    assert set(replace(three, show="neurons").run().table["layer"]) == {3}
    assert [line.name[0] for line in replace(three, show="paths").run().figure.data[1:3]] == ["A", "C"]
    assert replace(three, pair="").run().title.startswith("A and")  # the least alike pair has the river
    backwards = ctxviz.trace(ctxviz.read(list(TWO[::-1])), model=SMALL_MODEL, by="sublayer")
    np.testing.assert_allclose(
        replace(three, pair="CA", show="sublayers").run().table["effect"], backwards["effect"], atol=1e-4
    )


@pytest.mark.parametrize(
    ("large", "expected"),
    [
        ({}, []),
        ({0: 0.3, 15: 0.2}, [0, 15]),
        (dict.fromkeys(range(18, 24), 0.25), list(range(18, 24))),
        (dict.fromkeys(range(0, 24, 5), 0.3), []),
    ],
)
def test_places_are_named_only_where_they_stand_out(large, expected):
    table = pd.DataFrame({"layer": np.repeat(range(1, 13), 2), "effect": [large.get(row, 0.04) for row in range(24)]})
    assert places_that_matter(table) == expected


def test_estimated_heads_are_labelled_and_the_first_are_exact(monkeypatch):
    exact = ctxviz.trace(ctxviz.read(list(TWO)), model=SMALL_MODEL)
    monkeypatch.setattr(patching, "_QUICK_FLOPS", 0)
    result = replace(VIEW, show="heads").run()
    table = result.table
    assert table["exact"].sum() == patching.CHECKED_HEADS and "estimated" in " ".join(result.notes)
    np.testing.assert_allclose(table["effect"][table["exact"]], exact["effect"][table["exact"]], atol=1e-5)
    assert table["exact"][exact.nlargest(5, "effect").index].all()
    assert np.corrcoef(table["effect"], exact["effect"])[0, 1] > 0.95
    assert replace(VIEW, show="heads", exact=True).run().table["exact"].all()


def test_a_neuron_comes_with_the_uses_that_excite_it():
    view = replace(VIEW, show="neurons", site=Site(5, "output"), word=("bank",), limit=12)
    first = view.run().table.iloc[0]
    one, other = vectors_of(*TWO)[5, "activation"]
    neuron = (one - other).argmax()
    assert first["neuron"] == neuron + 1
    activations = ctxviz.extract(view.uses(), model=SMALL_MODEL)[5, "activation"][:, neuron]
    assert first["id"] == view.uses().uses["id"][activations.argmax()]


def test_hiding_the_cue_moves_the_target_toward_the_other_reading():
    result = replace(VIEW, show="words", site=Site(6, "output")).run()
    rows = result.table.query("id == 'A' and layer == 6 and sublayer == 'output'").set_index("word")
    hidden = [TWO[0].replace(word, "[MASK]") for word in ("muddy", "river", "collapsed")]
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    encoded = tokenizer([re.sub(r"[][]{2}", "", text) for text in (*TWO, *hidden)], padding=True, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(SMALL_MODEL)(**encoded).last_hidden_state
    a, b, *moved = states[encoded["input_ids"] == tokenizer.vocab["bank"]].detach().numpy()
    expected = (moved - a) @ (b - a) / ((b - a) @ (b - a))
    np.testing.assert_allclose(rows["toward"][["muddy", "river", "collapsed"]], expected, atol=1e-3)
    assert f"in A, “{rows['toward'].idxmax()}”" in result.summary and "“river”" in result.summary


def test_the_lens_reads_two_senses_as_different_words():
    table = (
        CompareView(show="lens", sentence=("The [[play]] opens on Broadway.", "A diving [[play]] by the shortstop."))
        .run()
        .table
    )
    last = table.query("layer == 12").groupby("id")["word"].agg(set)
    assert {"show", "production", "musical"} & last["A"] and not last["A"] & last["B"]
    assert not {"play", "plays"} & set(table["word"])


def test_models_say_what_they_lack():
    elmo = replace(VIEW, model=str(shared("elmo")))
    assert elmo.run().figure and replace(elmo, show="words").run().figure
    for show in ("sublayers", "heads", "head", "neurons"):
        with pytest.raises(CtxvizError, match="LSTMs"):
            replace(elmo, show=show).run()
    for view in (elmo, VIEW):
        with pytest.raises(CtxvizError, match="without a head that predicts words"):
            replace(view, show="lens").run()
    with pytest.raises(CtxvizError, match="one vector whatever its sentence"):
        ctxviz.trace(ctxviz.read(list(TWO)), model=shared("glove/glove.100d.top10k.txt"))


def test_the_commands_print_the_tables_of_the_functions(cli, tmp_path):
    pd.DataFrame({"sentence": TWO}).to_csv(path := tmp_path / "two.csv", index=False)
    data, model = ctxviz.read(path), ("--model", SMALL_MODEL)
    for by in ("head", "sublayer"):
        expected = ctxviz.trace(data, model=SMALL_MODEL, by=by)
        for source in (TWO, [path], ["--sentence", TWO[0], "--sentence", TWO[1]]):
            printed = cli("trace", *source, *model, "--by", by).table()[expected.columns]
            pd.testing.assert_frame_equal(printed.astype({"head": "Int64"}), expected, check_dtype=False, atol=1e-5)
    same = ctxviz.compare(vectors_of(*TWO))["same"].tolist()
    for source in (TWO, [path]):
        table = cli("compare", *source, *model).table()
        assert list(table) == ["id1", "id2", "same"] and table["same"].tolist() == pytest.approx(same, abs=1e-5)
    for wrong, message in [
        (["trace", TWO[0]], "two sentences"),
        (["trace", TWO[0], TWO[0]], "same vector"),
        (["compare", *TWO, "--show", "head", "--head", "7.1"], "1.1 to 6.12"),
    ]:
        refusal = cli(*wrong, *model)
        assert refusal.code == 2 and message in refusal.err


def test_cached_sections_need_no_torch():
    views = [replace(VIEW, show=show) for show in ("similarity", "sublayers", "heads", "head", "words")]
    for view in views:
        view.run()
    script = f"import sys\nfrom {CompareView.__module__} import CompareView\nfor view in {views}: view.run()\n"
    subprocess.run([sys.executable, "-c", script + "assert 'torch' not in sys.modules"], check=True)
