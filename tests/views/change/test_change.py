"""On the starter set, dated so that "bank" has one sense early and another late, while other words do not change."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctxviz
from ctxviz.analysis.change import ranking
from ctxviz.analysis.change.examples import typical_examples
from ctxviz.views.change.view import ChangeView
from ctxviz.views.change.word import WordChange
from ctxviz.views.sources import import_source
from ctxviz.workspace.labels.editor import LabelEditor
from tests.support import SMALL_MODEL

STABLE = ("bat", "seal", "play")


def dated_uses():
    uses = ctxviz.read("starter").uses
    uses = uses[uses["word"].isin(["bank", *STABLE])][["word", "sentence", "start", "end", "sense"]]
    turn = uses.groupby(["word", "sense"]).cumcount()
    late = np.where(uses["word"] == "bank", uses["sense"] == "finance", turn % 2)
    return uses.assign(year=1850 + 100 * late + turn % 20, era=np.where(late, "late", "early")).reset_index(drop=True)


def saved(uses, path, **options):
    uses.to_csv(path, index=False)
    return ChangeView(**{"data": str(path), "model": SMALL_MODEL, "by": "year"} | options)


@pytest.fixture
def view(tmp_path):
    return saved(dated_uses(), tmp_path / "dated.csv")


def test_the_function_and_the_command_single_out_the_word_that_changed(view, cli):
    table = ctxviz.change(ctxviz.extract(ctxviz.read(view.data), model=SMALL_MODEL), by="era")
    assert list(table.columns[:5]) == ["word", "score", "low", "high", "p"]
    assert table.loc[table["q"] < 0.05, "word"].tolist() == ["bank"] == table["word"][:1].tolist()
    assert table["low"][0] > table["score"][1:].max()
    printed = cli("change", view.data, "--by", "era", "--model", SMALL_MODEL).table()
    pd.testing.assert_frame_equal(printed, table, atol=1e-5)
    assert "1 of 4 words differs" in view.run().summary


def test_neither_the_order_of_rows_nor_the_other_words_change_a_score(view, tmp_path):
    other = saved(dated_uses().sample(frac=1, random_state=0), tmp_path / "other.csv", word=("seal",))
    columns = ["score", "low", "high", "p"]
    expected = view.run().table.set_index("word").loc["seal", columns]
    np.testing.assert_allclose(other.run().table[columns].iloc[0], expected.astype(float), atol=1e-5)


def test_with_shuffled_groups_about_one_word_in_twenty_has_a_low_p(tmp_path):
    rng, uses = np.random.default_rng(0), dated_uses()
    copies = pd.concat(uses.assign(word=uses["word"] + f" {number}") for number in range(60))
    data = ctxviz.Dataset.build(copies.assign(era=rng.choice(["early", "late"], len(copies), p=[0.25, 0.75])))
    table = ctxviz.change(ctxviz.extract(data, model=SMALL_MODEL), by="era")
    assert 0.02 <= (table["p"] < 0.05).mean() <= 0.085
    assert abs(table["score"].mean()) < 0.005 and not (table["q"] < 0.05).any()


def test_one_changed_word_survives_the_correction_among_many(view, monkeypatch):
    monkeypatch.setattr(ranking, "SHUFFLES", 39)
    table = ctxviz.change(ctxviz.extract(ctxviz.read(view.data), model=SMALL_MODEL), by="era")
    assert table["p"][0] < 1 / 40 and table["q"][0] < 0.05


def test_two_folders_of_text_are_compared_by_their_frequent_words(tmp_path, cli):
    for (era, number), own in dated_uses().groupby(["era", lambda row: row % 7]):
        (tmp_path / era).mkdir(exist_ok=True)
        (tmp_path / era / f"{number}.txt").write_text("\n\n".join(own["sentence"]))
    arguments = (tmp_path / "early", "--against", tmp_path / "late", "--model", SMALL_MODEL, "--top", 8)
    found = cli("change", *arguments)
    assert found.table()["word"][0] == "bank" and set(STABLE) < set(found.table()["word"])
    assert "Whole documents are shuffled" in found.err
    (words := tmp_path / "words.txt").write_text("bank\nzeppelin\n")
    listed = cli("change", *arguments, "--word-list", words)
    assert listed.table()["word"].tolist() == ["bank"] and "no use of “zeppelin”" in listed.err
    early, late = (
        ctxviz.extract(ctxviz.read(tmp_path / era, word="bank"), model=SMALL_MODEL) for era in ("early", "late")
    )
    assert ctxviz.change(early, against=late)["score"][0] == pytest.approx(listed.table()["score"][0], abs=1e-4)


def test_shares_count_the_datas_senses_and_name_only_real_changes(view):
    result = replace(view, word=("bank",), by="era", show="shares").run()
    expected = dated_uses().query("word == 'bank'").groupby(["era", "sense"]).size()
    assert result.table.set_index(["group", "sense"])["uses"].loc[lambda uses: uses > 0].to_dict() == expected.to_dict()
    assert "Senses are the data’s own." in result.notes
    assert "0% of uses before, 100% from 1950 on" in replace(view, word=("bank",), show="shares").run().summary
    for word in STABLE:
        assert replace(view, word=(word,), show="shares").run().summary.startswith("No sense’s share differs")


def test_a_doubtful_use_dates_no_sense_until_a_person_has_checked_it(home, tmp_path):
    uses = dated_uses()
    odd = {"word": "bank", "sentence": "Reeds grew on the muddy bank of the river.", "start": 24, "end": 28}
    uses = pd.concat([uses, pd.DataFrame([odd | {"sense": "finance", "year": 1851, "era": "early"}])])
    view = saved(uses, tmp_path / "odd.csv", word=("bank",), show="examples")
    finance = view.run().table.query("sense == 'finance'").set_index("role")
    assert (finance.at["earlier", "when"], finance.at["earliest", "when"]) == ("1851", "1950")
    assert finance.at["earlier", "confidence"] < 0.9 <= finance.at["earliest", "confidence"]
    data = view.uses().uses
    LabelEditor(import_source(view.data), "bank", "Ann", "test").label(data.tail(1), mode="single", name="finance")
    assert view.run().table.query("sense == 'finance'").set_index("role").at["earliest", "when"] == "1851"


@pytest.mark.parametrize(("label", "earliest"), [("money", "1851"), ("shore", "1950")])
def test_labels_settle_a_doubtful_use_of_a_sense_that_has_another_name(home, tmp_path, label, earliest):
    odd = {"word": "bank", "sentence": "Reeds grew on the muddy bank of the river.", "start": 24, "end": 28}
    uses = pd.concat([dated_uses(), pd.DataFrame([odd | {"sense": "finance", "year": 1851}])])
    view = saved(uses, tmp_path / "odd.csv", word=("bank",), show="examples")
    data, editor = view.uses().uses, LabelEditor(import_source(view.data), "bank", "Ann", "test")
    editor.label(data.tail(1), mode="single", name=label)
    finance = view.run().table.query("sense == 'finance'").set_index("role")
    assert finance.at["earlier", "when"] == "1851"
    editor.label(data[data["id"] == finance.at["earliest", "id"]], mode="single", name="money")
    result = view.run()
    finance = result.table.query("sense == 'finance'").set_index("role")
    assert finance.at["earliest", "when"] == earliest and "earlier" not in finance.index
    assert any("Ruled out" in note for note in result.notes) == (label == "shore")
    shares = replace(view, show="shares", by="year", span=100).run().table.query("sense == 'finance'")
    assert shares["uses"].iloc[0] == (label == "money")


def test_a_long_stretch_without_uses_is_named(view, tmp_path):
    uses = dated_uses().query("word == 'bank'")
    last = uses.loc[uses["era"] == "early", "year"].max()
    even = saved(uses.assign(year=uses["year"] - 80 * (uses["era"] == "late")), tmp_path / "even.csv")
    for show in ("shares", "examples"):
        assert f"no use here between {last} and 1950" in replace(view, word=("bank",), show=show).run().summary
        assert "no use here between" not in replace(even, word=("bank",), show=show).run().summary


def test_no_change_is_claimed_only_of_what_was_compared(view, tmp_path):
    def said(uses, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        return saved(uses, path, **{"word": ("bank",), "show": "shares"} | options).run().summary

    bank = dated_uses().query("word == 'bank'").reset_index(drop=True)
    turn = bank.groupby("sense").cumcount()
    came_and_went = bank.assign(
        year=np.where(bank["sense"] == "finance", 1900 + 30 * (turn % 2), 1870 + 90 * (turn % 2))
    )
    assert "between the earlier and the later half of the uses by more than chance would give." in said(came_and_went)
    assert "between the groups by more than chance would give." in said(bank.assign(era=turn % 2), by="era")
    assert "with only 4 uses even a large difference may not show" in said(bank[turn < 2], by="era")
    assert "even a large difference may not show" in said(bank[turn < 2], by="era", show="ranking")
    assert "may not show" not in view.run().summary
    assert "does not divide these 3 uses" in said(bank[turn < 2].head(3).drop(columns="sense"), by="era")

    (static := tmp_path / "static.txt").write_text("bank 1 0 0\nbanks 0.9 0.1 0\nriver 0 0 1\n")
    for show in ("ranking", "shares"):
        assert "sees forms here, not senses" in said(bank, model=str(static), senses="clusters", show=show)


def test_no_use_is_called_sure_where_none_is(view, monkeypatch):
    view = replace(view, word=("bat",), show="examples")
    assert "first and last sure uses" in view.run().summary
    monkeypatch.setattr("ctxviz.analysis.change.examples.SURE", 1.1)
    assert view.run().summary.startswith("No use is sure enough")


def test_dates_are_compared_before_genres_and_their_bins_are_named(tmp_path):
    uses = dated_uses().rename(columns={"era": "Genre", "year": "Date of writing"})
    result = saved(uses, tmp_path / "letters.csv", by="").run()
    assert result.title.endswith("over time") and "The 4 groups run from 1850–1859 to 1960–1969." in result.notes


def test_only_periods_are_said_to_change(view, tmp_path):
    uses = dated_uses().query("word == 'bank'")
    view = saved(uses.assign(genre=uses["era"], age=20 + 40 * (uses["era"] == "late")), tmp_path / "bank.csv")

    def said(by):
        ranked, shares = (replace(view, by=by, word=("bank",), show=show).run() for show in ("ranking", "shares"))
        return f"{ranked.title} {ranked.figure.layout.xaxis.title.text} {shares.summary}".lower()

    assert said("year").startswith("which words changed") and said("era").startswith("which words changed")
    for by in ("genre", "age"):
        assert said(by).startswith("which words differ") and not re.search("change|gained|lost|before", said(by))
    assert "“finance” is commoner in age 60: 100% of the uses there, against 0% elsewhere." in said("age")


def test_senses_come_from_labels_else_the_data_else_clusters(home, view, tmp_path):
    view = replace(view, word=("bank",), show="shares")
    bare = saved(dated_uses().drop(columns="sense"), tmp_path / "bare.csv", word=("bank",))
    assert [WordChange(each).found.origin for each in (view, bare)] == ["data", "clusters"]
    editor = LabelEditor(import_source(view.data), "bank", "Ann", "test")
    editor.label(view.uses().uses, mode="bulk", name="<b>any</b>")
    result = view.run()
    assert set(result.table["sense"]) == {"<b>any</b>"} and "have one sense, in every group" in result.summary
    editor.label(view.uses().uses[:3], mode="single", name="<b>any</b>")
    assert f"{len(view.uses()) - 3} of {len(view.uses())} were labelled in bulk" in view.run().notes[0]
    assert "<b>any" not in result.figure.layout.annotations[0].text
    assert WordChange(replace(view, senses="data")).found.origin == "data"


def test_a_checked_stray_is_not_the_example_of_its_sense():
    points = np.array([[0, 1], [1, 0], [0.8, 0.6], [0.8, 0.6], [1, 0]])
    confidence, groups = np.array([1, 0.99, 0.95, 0.2, 0.3]), np.array([0, 0, 0, 1, 1])
    assert [row for row, _ in typical_examples(np.arange(5), groups, confidence, points)] == [2, 4]


def test_the_maps_put_each_use_once_in_its_groups_panel(view):
    figure = replace(view, word=("bank",), by="era", show="maps").run().figure
    drawn = {trace.xaxis: set(trace.ids) for trace in figure.data if trace.ids is not None}
    uses = replace(view, word=("bank",)).uses().uses
    assert drawn == {axis: set(uses.loc[uses["era"] == era, "id"]) for axis, era in (("x", "early"), ("x2", "late"))}


def test_what_cannot_be_compared_is_named(tmp_path):
    uses = dated_uses()
    uses.loc[uses["word"] == "bat", "era"] = "early"
    uses.loc[uses.index[uses["word"] == "seal"][:3], "era"] = None
    result = saved(uses, tmp_path / "gaps.csv", by="era", sample=20).run()
    notes = " ".join(result.notes)
    assert result.table.set_index("word")["uses"].to_dict() == {"bank": 20, "seal": 20, "play": 20, "bat": 0}
    assert "two groups: “bat”" in notes and "no era: 3 uses" in notes


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "yaer"}, "Did you mean 'year'"), ({"against": "starter"}, "not both"), ({"span": 500}, "one group")],
)
def test_refusals_name_the_remedy(view, options, message):
    with pytest.raises(ctxviz.CtxvizError, match=message):
        replace(view, **options).run()


def test_data_with_no_groups_is_told_what_to_bring(tmp_path):
    with pytest.raises(ctxviz.CtxvizError, match="Bring a table with a column of dates"):
        saved(dated_uses().drop(columns=["year", "era"]), tmp_path / "plain.csv", by="").run()
    with pytest.raises(ctxviz.CtxvizError, match="Starter set has no groups"):  # its columns describe whole words
        ChangeView(data="starter", model=SMALL_MODEL).run()
