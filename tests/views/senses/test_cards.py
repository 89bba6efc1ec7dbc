"""The cards as the page and the command give them, and the sense space on Map and Neighbours."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

import ctxviz
from ctxviz.analysis.senses.space_files import space_of
from ctxviz.analysis.senses.tree import ClusterTree
from ctxviz.data.wordnet import WordNet
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.map import MapView
from ctxviz.views.neighbours import NeighboursView
from ctxviz.views.probes.labelled_uses import labelled_uses
from ctxviz.views.probes.options import ProbeOptions
from ctxviz.views.senses.clusters import ClustersView, clusters_summary
from ctxviz.views.senses.labelling import majority_name
from ctxviz.views.senses.word_analysis import card_numbers
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from tests.support import BERT, SMALL_MODEL, shared

BARK = {"word": ("bark",), "model": BERT}


def test_card_numbers_count_from_one_and_letter_the_parts():
    tree = ClusterTree(coarse=np.array([0, 0, 0, 1, 1, -1]), fine=np.array([1, 1, 2, 0, 0, -1]), in_space=True)
    assert card_numbers(tree) == (["1", "1", "1", "2", "2", "set apart"], ["1a", "1a", "1b", "2", "2", "set apart"])


def test_the_command_numbers_uses_as_the_cards_do(cli):
    options = ("senses", "cluster", "starter", "--word", "bank", "--model", SMALL_MODEL, "--k", 3)
    run = cli(*options)
    uses, cards = run.table().astype({"card": str, "part": str}), cli(*options, "--cards").table().astype({"card": str})
    assert (uses["card"] == (uses["cluster"] + 1).astype(str)).all()
    sizes = uses["card"].value_counts().to_dict() | uses["part"].value_counts().to_dict()
    assert dict(zip(cards["card"], cards["uses"], strict=True)) == sizes
    assert "less sure" in run.err and "ctxviz train senses" in run.err


def test_each_cluster_of_a_homonym_is_offered_its_own_wordnet_sense():
    view = ClustersView(**BARK)
    analysis, wordnet = view.analysis(view.uses()), WordNet(shared("wordnet.zip"))
    offered = {analysis.ranked_wordnet_senses(wordnet, each.card)[0].sense.key for each in analysis.cards()}
    assert "bark%1:20:00::" in offered  # of a tree
    assert offered & {"bark%1:11:00::", "bark%1:11:02::", "bark%2:32:00::"}  # of a dog
    assert not analysis.less_sure and "one sense" not in clusters_summary(analysis, 0)


def test_only_a_card_that_gathers_the_verbs_sends_the_reader_to_its_parts():
    view = ClustersView(word=("play",), model=BERT)
    notes = {each.card.name: each.parts_note for each in view.analysis(view.uses()).cards()}
    assert "may join several senses" in notes.pop("to play")
    assert notes and not any(notes.values())


def test_the_uses_of_one_sense_are_said_to_have_one():
    uses = ctxviz.read("starter", word="bark").uses
    of_trees = uses.loc[uses["sentence"].str.contains("birch|oak"), "sense"].iloc[0]
    view = ClustersView(**BARK, where=(f"sense={of_trees}",))
    assert "finds one sense" in clusters_summary(view.analysis(view.uses()), 0)


def test_the_map_shows_the_sense_space_only_when_asked():
    vectors = ctxviz.extract(ctxviz.read("starter", word="bark"), model=BERT)
    expected = PCA(2, svd_solver="full").fit_transform(space_of(vectors).embed(vectors))
    result = MapView(**BARK, sense_space=True).run()
    np.testing.assert_allclose(result.table[["x", "y"]].abs(), np.abs(expected), atol=1e-3)
    assert "in the sense space" in result.summary
    own = MapView(**BARK).without_figure().table
    np.testing.assert_allclose(own[["x", "y"]], ctxviz.project(vectors))


def test_neighbours_in_the_sense_space_stand_beside_those_at_the_site():
    sentence = "The dog's [[bark]] woke us."
    vectors, query = (
        ctxviz.extract(data, model=BERT) for data in (ctxviz.read("starter", word="bark"), ctxviz.read([sentence]))
    )
    cosines = space_of(vectors).embed(vectors) @ space_of(vectors).embed(query)[0]
    table = NeighboursView(**BARK, sentence=(sentence,), sense_space=True, k=3).run().table
    found = table[table["sublayer"] == "sense space"]
    assert found["id"].tolist() == vectors.data.uses["id"].iloc[np.argsort(-cosines)[:3]].tolist()
    assert (table["sublayer"] == "output").sum() == 3


@pytest.mark.parametrize("view", [MapView, NeighboursView])
def test_a_model_without_a_sense_space_says_how_to_train_one(view):
    with pytest.raises(ctxviz.CtxvizError, match="ctxviz train senses"):
        view(word=("bank",), model=SMALL_MODEL, sense_space=True).run()


def test_a_card_takes_the_name_that_over_half_of_its_uses_were_given(project):
    snapshot = read_snapshot(project.data, "bank")
    names = [majority_name(snapshot, "Ann", project.uses.iloc[rows]) for rows in ([0, 1, 8], [0, 1, 7, 8])]
    assert names == ["=money", ""]


def test_scores_on_labels_from_accepted_clusters_say_that_they_flatter(project):
    def warnings(whose):
        view = CurvesView(data=project.data, word=("bank",), model=SMALL_MODEL, labels=whose)
        return [note.split(" labels")[0] for note in view.run().notes if "flatter" in note]

    assert not warnings("team")
    LabelEditor(project.data, "bank", "Cy").accept_cluster(project.uses.iloc[[0, 8]], name="=money")
    assert [warnings(whose) for whose in ("team", "Cy", "Ann", "")] == [["1 of the 6"], ["2 of the 2"], [], []]
    probe = ProbeOptions(data=project.data, word=("bank",), model=SMALL_MODEL, labels="team")
    assert any(note.startswith("1 of the 6 labels came") for note in labelled_uses(probe, "sense").notes)
