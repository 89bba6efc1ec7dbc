from dataclasses import replace

import pandas as pd

import ctxviz
from ctxviz.figures.html_table import table_html
from ctxviz.views.neighbours import NeighboursView, about_its_targets
from ctxviz.views.sources import register
from tests.support import BERT, SMALL_MODEL, shared

VIEW = NeighboursView(model=SMALL_MODEL, word=("play",), k=3)


def test_the_command_gives_the_functions_neighbours_and_then_the_static_row(cli):
    sentence = "A Broadway [[play]]."
    table = cli(
        "neighbours", "starter", "--word", "play", "--model", SMALL_MODEL, "--sentence", sentence, "--k", 4
    ).table()
    query, pool = (
        ctxviz.extract(data, model=SMALL_MODEL)
        for data in (ctxviz.read([sentence]), ctxviz.read("starter", word="play"))
    )
    assert table["sentence"][:4].tolist() == ctxviz.neighbours(query, pool, k=4)["sentence"].tolist()
    assert table["kind"].tolist() == ["contextual"] * 4 + ["static"] * 10
    assert {"plays", "played", "playing"} <= set(table["word"][4:])


def test_glove_elmo_and_bert_share_one_table():
    others = (str(shared("glove/glove.100d.top10k.txt")), str(shared("elmo")))
    result = replace(VIEW, model=BERT, also_model=others).run()
    assert result.typeset.blocks[0][0][2].text.startswith("playing, played, game, plays")
    contextual = result.table[result.table["kind"] == "contextual"]
    assert contextual.groupby("layer").size().to_dict() == {2: 6, 9: 6}


def test_every_row_of_the_table_is_as_wide_as_its_header():
    table = replace(VIEW, site=("1:output", "6:output"), also_model=(str(shared("elmo")),)).run().typeset
    for block in table.blocks:
        assert sum(cell.rows * cell.columns for row in block for cell in row) == len(block) * len(table.header)


def test_every_word_is_searched_outside_the_sources_own_sentence():
    data = register(ctxviz.read(["The [[doctor]] saw a nurse.", "A physician came by bus.  [[Rain]] fell."]))
    view = NeighboursView(model=SMALL_MODEL, data=data, among="words", sentence=("The [[doctor]] saw a nurse.",), k=50)
    found = view.run().table.query("kind == 'contextual'")
    assert found["word"].iloc[0] == "physician"
    assert sorted(found["word"]) == ["a", "bus", "by", "came", "fell", "physician", "rain"]


def test_typed_sentences_search_the_uses_of_their_own_target():
    assert about_its_targets(replace(VIEW, sentence=("Two [[banks]] failed.",))).uses().uses[
        "word"
    ].unique().tolist() == ["bank"]
    assert about_its_targets(replace(VIEW, sentence=("A [[zebra]] ran.",))).show == "static"


def test_markup_in_a_sentence_stays_text():
    page = table_html(replace(VIEW, sentence=("<b>Bold</b> & a [[play]] <script>",)).run().typeset)
    assert "&lt;b&gt;Bold&lt;/b&gt; &amp; a" in page
    assert "<script>" not in page


def test_sense_keys_are_shown_with_their_glosses():
    sentences = ["A fine [[play]].", "A dull [[play]].", "A short [[play]]."]
    data = register(ctxviz.read(pd.DataFrame({"sentence": sentences, "sense": "play%1:10:01::", "gloss": "a drama"})))
    result = replace(VIEW, data=data).run()
    assert result.typeset.blocks[1][0][-1].text == "a drama (play%1:10:01::)"
    assert "a drama" not in result.summary  # with one sense, the neighbours could have no other


def test_static_neighbours_keep_the_letter_case_for_a_model_that_does(tmp_path):
    (tmp_path / "cased.txt").write_text("Apple 1 0\nMicrosoft 1 0.1\napple 0 1\npear 0.1 1\n")
    sentences = ("[[Apple]] sold it.", "An [[apple]] fell.")
    cased = replace(VIEW, model=str(tmp_path / "cased.txt"), show="static", sentence=sentences).run().table
    assert cased.groupby("query")["word"].first().to_dict() == {"Apple": "Microsoft", "apple": "pear"}
    assert set(replace(VIEW, show="static", sentence=sentences).run().table["query"]) == {"apple"}


def test_each_model_has_its_own_heading_and_the_depths_are_explained():
    result = replace(VIEW, model=BERT, also_model=(SMALL_MODEL,), site=("6:output", "1:output")).run()
    headings = [[cell.text for cell in block[0] if cell.strong] for block in result.typeset.blocks]
    assert not any("layer" in cell.text for cell in result.typeset.header)
    assert ["all-MiniLM-L6-v2", "Layer 3 output", "Layer 1 output"] in headings
    assert ["bert-base-uncased", "Layer 6 output", "Layer 1 output"] in headings
    assert "layer 6’s output in bert-base-uncased" in result.summary
    assert "layer 3’s output in all-MiniLM-L6-v2" in result.summary
    assert any("same share of its depth: layer 3 for 6, 1 for 1" in note for note in result.notes)


def test_without_senses_the_sentence_says_whether_the_neighbours_differ():
    rivers = ["The muddy [[bank]] of the river.", "The grassy [[bank]] of the stream."]
    money = ["The [[bank]] raised its interest rates.", "The [[bank]] approved the loan."]
    river, loan, shore = (
        "We sat on the river [[bank]].",
        "The [[bank]] approved its loan rates.",
        "We stood on the river [[bank]].",
    )

    def view(pool, *sources):
        return replace(VIEW, data=register(ctxviz.read(pool)), word=(), sentence=sources, k=2)

    assert "each source finds its own" in replace(view(rivers + money, river, loan), k=1).run().summary
    assert "share 1 of their 3" in view(rivers + money, river, loan).run().summary
    assert "find the same neighbours" in view(rivers + money, river, shore).run().summary
    assert "only 2 uses to search" in view(rivers, river, loan).run().summary
    assert "none is ever replaced" in replace(view(rivers, river, loan), show="layers").run().summary
