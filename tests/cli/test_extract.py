import numpy as np
import pytest

import ctxviz
from tests.support import shared


def test_the_archive_holds_the_vectors_and_the_uses_without_any_pickle(cli, tmp_path):
    model, out = shared("elmo"), tmp_path / "play.npz"
    sites = ["--site", "2:output", "--site", "0:embedding"]
    assert cli("extract", "starter", "--word", "play", "--model", model, *sites, "--out", out).code == 0
    vectors = ctxviz.extract(ctxviz.read("starter", word="play"), model=model)
    with np.load(out, allow_pickle=False) as archive:
        assert archive["sites"].tolist() == ["0:embedding", "2:output"]
        np.testing.assert_array_equal(archive["2:output"], vectors[2, "output"])
        for column in ("id", "word", "sentence", "start", "end", "sense"):
            assert archive[column].tolist() == vectors.data.uses[column].tolist()
        assert (archive["version"], archive["model"], archive["pooling"]) == (1, "elmo", "mean")


def test_without_out_it_lists_the_uses_and_fills_the_cache_which_can_be_shown_and_cleared(cli, home):
    table = cli("extract", "starter", "--word", "play", "--limit", 7, "--model", shared("elmo")).table()
    assert len(table) == 7 and list(table)[-3:] == ["pieces", "unknown", "truncated"]
    (home / "cache" / "corpora").mkdir()
    (home / "cache" / "corpora" / "index").write_text("of a novel")
    shown = cli("cache").table()
    assert shown.loc[0, ["kind", "model", "uses"]].tolist() == ["vectors", "elmo", 7]
    assert shown["bytes"].sum() == sum(path.stat().st_size for path in home.glob("cache/**/*") if path.is_file())
    (home / "workspace").mkdir(exist_ok=True)
    (home / "workspace" / "mine").write_text("kept")
    assert "Freed" in cli("cache", "--clear").err
    assert cli("cache").table().empty and (home / "workspace" / "mine").exists()


@pytest.mark.parametrize(("out", "message"), [("v.png", "End the name in .npz"), ("no/v.npz", "does not exist")])
def test_a_bad_out_is_refused_before_any_work(cli, home, tmp_path, out, message):
    run = cli("extract", "starter", "--out", tmp_path / out)
    assert run.code == 2 and message in run.err and not home.exists()
