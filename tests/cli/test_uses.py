"""`ctxviz uses`."""

import pytest

import ctxviz


def test_it_prints_what_read_gives_and_that_reads_back(cli, tmp_path):
    expected = ctxviz.read("starter", word="play")
    run = cli("uses", "starter", "--word", "play")
    assert run.table().to_dict("list") == expected.uses.to_dict("list")
    assert f"plays {[form.lower() for form in expected.forms].count('plays')}" in run.err
    for name in ("uses.csv", "uses.jsonl"):
        assert not cli("uses", "starter", "--word", "play", "--out", tmp_path / name).code
        assert ctxviz.read(tmp_path / name) == expected


def test_a_sample_states_the_true_total(cli):
    run = cli("uses", "starter", "--word", "play", "--where", "pos=verb", "--limit", 5)
    verbs = (ctxviz.read("starter", word="play").uses["pos"] == "verb").sum()
    assert run.table()["pos"].tolist() == ["verb"] * 5 and f"5 of {verbs} uses" in run.err


def test_columns_and_language_can_be_given_and_every_unusable_row_is_listed(cli, tmp_path):
    path = tmp_path / "belege.csv"
    path.write_text("text,phrase,word\nIt shut.,Ils vont loin.,aller\n" + "It shut.,Rien du tout.,aller\n" * 5)
    run = cli("uses", path, "--column", "sentence=phrase", "--language", "fr")
    assert run.table()[["start", "end", "text"]].to_numpy().tolist() == [[4, 8, "It shut."]]
    assert all(f"row {number}: 'aller' is not in the sentence" in run.err for number in range(3, 8))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "Frequent words: bank"), (("--word", "bnak"), "Did you mean 'bank'"), (("--column", "x"), "ROLE=COLUMN")],
)
def test_refusals(cli, tmp_path, arguments, message):
    (tmp_path / "novel.txt").write_text("The bank shut. A bank opened.")
    run = cli("uses", tmp_path / "novel.txt", *arguments)
    assert (run.code, run.out) == (2, "") and message in run.err


def test_a_mistyped_form_is_pointed_out(cli):
    ran = cli("uses", "starter", "--word", "play", "--without-form", "playign", "--without-form", "PLAYS")
    assert "no use is written 'playign'. Did you mean 'playing'" in ran.err and "'PLAYS'" not in ran.err
    assert len(ran.table()) == 130 - 24
