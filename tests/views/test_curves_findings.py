"""What Curves says, on data where it is true and on data where it would be false."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

import ctxviz
from ctxviz.models.sites import Site
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.curves.heads import map_of_head
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.site_wording import sites_in_words
from ctxviz.views.sources import register
from tests.support import SMALL_MODEL, shared

PLAY = CurvesView(model=SMALL_MODEL, word=("play",))


def relabelled(senses):
    data = ctxviz.read("starter", word="play")
    return replace(PLAY, data=register(replace(data, uses=data.uses.assign(sense=senses(data.uses["sense"])))))


def shuffled():
    return relabelled(lambda senses: np.random.default_rng(0).permutation(list(senses)))


@pytest.mark.parametrize(
    ("sites", "words"),
    [
        ([(7, "activation")], "layer 7’s activation"),
        (
            [(n, name) for n in range(6, 12) for name in ("activation", "output")],
            "layers 6 to 11, activation or output",
        ),
        ([(n, "output") for n in (2, 3, 5, 6, 7)], "output in layers 2, 3 and 5 to 7"),
        (
            [(0, "embedding"), (1, "output"), (4, "attention")],
            "the embedding, or output in layer 1, or attention in layer 4",
        ),
    ],
)
def test_a_set_of_sites_is_named_exactly(sites, words):
    assert sites_in_words([Site(*site) for site in sites]) == words


def test_the_sentence_names_the_tied_sites_among_those_drawn():
    result = replace(PLAY, sublayer=("attention",)).run()
    tied = result.shown[result.shown["tied"]]
    assert 1 < len(tied) < len(result.shown) and result.shown["auc"].idxmax() in tied.index
    assert f"at {sites_in_words([Site(layer, 'attention') for layer in tied['layer']])} (" in result.summary
    assert "output" not in result.summary
    assert "about this word and no others" in result.notes[0]


@pytest.mark.parametrize(
    ("show", "denial"),
    [
        ("overview", "No site drawn tells"),
        ("senses", "do not clearly part"),
        ("summary", "nowhere clearly above chance"),
        ("heads", "No head tells"),
    ],
)
def test_no_place_is_claimed_for_shuffled_senses(show, denial):
    assert denial in replace(shuffled(), show=show).run().summary
    assert denial not in replace(PLAY, show=show).run().summary


def test_a_model_is_ahead_of_static_vectors_and_not_of_its_copy(tmp_path):
    from huggingface_hub import snapshot_download

    (tmp_path / "copy").symlink_to(
        snapshot_download(SMALL_MODEL, local_files_only=True, allow_patterns=["config.json"])
    )
    assert "cannot tell which model" in replace(PLAY, also_model=(str(tmp_path / "copy"),)).run().summary
    beside_glove = replace(PLAY, also_model=(str(shared("glove/glove.100d.top10k.txt")),)).run()
    assert "cannot tell which model" not in beside_glove.summary
    assert set(beside_glove.table.query("tied_across_models")["model"]) == {"all-MiniLM-L6-v2"}


def test_centred_vectors_are_not_said_to_point_the_same_way():
    view = replace(PLAY, word=("bank", "play", "run"), show="baseline")
    assert "Even unrelated" in view.run().summary
    assert "hardly" in replace(view, normalise="centre").run().summary


def test_a_rare_sense_is_named_and_a_balanced_sample_offered():
    view = replace(relabelled(lambda senses: ["rare"] * 14 + ["usual"] * 116), limit=40)
    rare = (view.uses().uses["sense"] == "rare").sum()
    note = next(note for note in view.run().notes if note.startswith("Too few"))
    assert f"“rare” ({rare} of 40 uses of “play”)" in note and "balanced by sense has 14" in note
    assert not any(note.startswith("Too few") for note in replace(view, balance=True).run().notes)


def test_a_sense_with_one_use_gives_no_winner():
    summary = relabelled(lambda senses: ["rare"] + ["usual"] * 129).run().summary
    assert "too few to tell one site from another" in summary


def auc_of(vectors, senses):
    first, second = np.triu_indices(len(senses), 1)
    return roc_auc_score(senses[first] == senses[second], cosine_similarity(vectors)[first, second])


def test_each_heads_score_is_that_of_its_slice_and_a_click_opens_its_map():
    view = replace(PLAY, show="heads")
    table, vectors = view.run().table, ctxviz.extract(view.uses(), model=SMALL_MODEL)
    senses = vectors.data.uses["sense"].to_numpy()
    assert len(table) == 72 and table["held_out"].notna().sum() == 5
    for head in table.sample(4, random_state=0).itertuples():
        own = vectors[head.layer, "attention"][:, 32 * (head.head - 1) : 32 * head.head]
        assert head.auc == pytest.approx(auc_of(own, senses), abs=1e-4)
    opened = map_of_head(replace(view, word=("play", "bank")), panel=0, row=3, head=7)
    assert (opened.site, opened.head, len(opened.word)) == ((Site(4, "attention"),), 7, 1)


def test_held_out_scores_lose_the_luck_of_the_best_heads():
    best = replace(shuffled(), show="heads").run().table.dropna(subset="rank")
    assert best["auc_picked"].mean() > 0.515
    assert best["held_out"].mean() == pytest.approx(0.5, abs=0.012)


def test_a_model_without_heads_says_so():
    with pytest.raises(CtxvizError, match="no attention heads"):
        replace(PLAY, model=str(shared("elmo")), show="heads").run()


def test_with_grouped_queries_every_query_head_is_scored(tmp_path):
    from tests.models.tiny import save_tiny

    view = replace(PLAY, model=str(save_tiny(tmp_path, "llama", head_dim=6)), word=("bank",), show="heads")
    table, vectors = view.run().table, view.vectors_of(view.uses())
    assert table[["layer", "head"]].max().tolist() == [3, 4]  # over two key-value heads
    expected = auc_of(vectors[3, "attention"][:, 18:], vectors.data.uses["sense"].to_numpy())
    assert table["auc"].iloc[-1] == pytest.approx(expected, abs=1e-3)
