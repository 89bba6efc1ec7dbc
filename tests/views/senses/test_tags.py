import itertools
from contextlib import contextmanager
from types import SimpleNamespace

import pandas as pd
import pytest

import ctxviz
from ctxviz.runtime.progress import reporting_to
from ctxviz.views.data_view import DataView, ModelView
from ctxviz.views.map import MapView
from ctxviz.views.replacement import preview_replacement
from ctxviz.views.senses.review import find_uses, unsure_tags
from ctxviz.views.senses.tags.columns import CONFIDENCE, TAG, tag_files, tags_of
from ctxviz.views.senses.tags.examples import tag_examples
from ctxviz.views.senses.tags.files import NONE_OF_THESE, tags_folder
from ctxviz.views.senses.tags.summary import tag_counts, tags_summary
from ctxviz.views.senses.tags.tagging import tag_word
from ctxviz.views.sources import import_source, open_source
from ctxviz.workspace.datasets import stored_datasets
from ctxviz.workspace.labels import count_labels, read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from tests.support import SMALL_MODEL

MODEL = ModelView(model=SMALL_MODEL)


@pytest.fixture
def corpus(session_home, home, tmp_path):
    """The starter set's sentences with "bat" as plain text, where Ann has labelled four of each sense."""
    home.mkdir()
    (session_home / "cache").mkdir(exist_ok=True)
    (home / "cache").symlink_to(session_home / "cache")
    gold = ctxviz.read("starter", word="bat").uses
    (path := tmp_path / "bats.txt").write_text("\n\n".join(gold["sentence"]), encoding="utf-8")
    data = import_source(str(path))
    uses = DataView(data=data, word=("bat",)).uses().uses
    uses = uses.assign(sense="=" + uses["sentence"].map(gold.set_index("sentence")["sense"])).dropna(subset="sense")
    labelled, editor = uses.groupby("sense").head(4), LabelEditor(data, "bat", "Ann")
    for sense, rows in labelled.groupby("sense"):
        editor.label(rows, name=sense, mode="bulk")

    def tag(**options):
        return tag_word(open_source(data), "bat", tag_examples(data, "bat"), MODEL, **options)

    return SimpleNamespace(data=data, path=path, uses=uses, labelled=labelled, editor=editor, tag=tag)


@contextmanager
def stopping_after(chunks, totals):
    counter = itertools.count(1)

    def advance(steps):
        if next(counter) == chunks:
            raise KeyboardInterrupt

    @contextmanager
    def report(label, total):
        is_tagging = label.startswith("Tagging")
        totals.extend([total] if is_tagging else [])
        yield advance if is_tagging else lambda steps: None

    with reporting_to(report):
        yield


def test_the_share_of_sure_tags_leaves_out_the_uses_that_were_learned_from(corpus):
    summary = tags_summary(corpus.tag())
    uses = DataView(data=corpus.data, word=("bat",)).uses().uses
    rest = uses[~uses["use_key"].isin(corpus.labelled["use_key"])]
    share = (rest[CONFIDENCE] >= 0.9).mean()
    assert f"{len(corpus.labelled)} of which it learned from. It tagged {share:.0%} of the rest" in summary
    counts = tag_counts(corpus.tag())
    assert counts[["sure", "examples"]].sum().tolist() == [(rest[CONFIDENCE] >= 0.9).sum(), len(corpus.labelled)]

    corpus.editor.label(rest, name="other", mode="bulk")
    summary = tags_summary(corpus.tag())
    assert "all of which it learned from" in summary and "%" not in summary
    assert not tag_counts(corpus.tag())["sure"].any()


def test_a_sample_of_the_examples_is_called_one(monkeypatch):
    assert tag_examples("starter", "bank").origin.startswith("32 uses that came")
    monkeypatch.setattr("ctxviz.views.senses.tags.examples.MOST_EXAMPLES", 0)
    monkeypatch.setattr("ctxviz.views.senses.tags.examples.FEWEST_A_SENSE", 5)
    assert tag_examples("starter", "bank").origin.startswith("10 of the 32 uses that came")


def test_the_command_gives_the_tags_of_the_function_and_stores_no_label(corpus, cli, tmp_path):
    table = cli("senses", "tag", corpus.path, "--model", SMALL_MODEL).table()
    uses, examples = ctxviz.read(corpus.path, word="bat"), ctxviz.read(corpus.labelled.sort_values("use_key"))
    expected = ctxviz.tag(ctxviz.extract(uses, model=SMALL_MODEL), examples=ctxviz.extract(examples, model=SMALL_MODEL))
    assert table["id"].tolist() == expected["id"].tolist()
    assert table[TAG].tolist() == expected["sense"].fillna(NONE_OF_THESE).tolist()
    assert table[CONFIDENCE].tolist() == pytest.approx(expected["confidence"].tolist(), abs=0.011)
    assert set(table["tagged_by"]) == {"model all-MiniLM-L6-v2"}
    assert count_labels(corpus.data) == len(corpus.labelled)

    out = tmp_path / "tags.csv"
    assert cli("senses", "tag", corpus.path, "--model", SMALL_MODEL, "--out", out).code == 0
    assert f",'{corpus.labelled['sense'].iloc[0]}," in out.read_text(encoding="utf-8")
    with pytest.warns(match="No column is named for senses"):
        assert not ctxviz.read(out).has_senses
    assert not [name for name in pd.read_csv(out) if name.endswith("(data)")]
    cli("senses", "import", corpus.path, out, "--annotator", "Bo")
    assert count_labels(corpus.data) == len(corpus.labelled)
    exported = cli("senses", "export", corpus.path, "--word", "bat").table()
    assert exported["label"].notna().sum() == len(corpus.labelled) and exported[TAG].notna().all()


def test_a_stopped_run_goes_on_where_it_was_and_shows_nothing_until_it_ends(corpus):
    totals = []
    with stopping_after(2, totals), pytest.raises(KeyboardInterrupt):
        corpus.tag(chunk=10)
    assert tags_of(open_source(corpus.data), "bat") is None
    assert tag_files(open_source(corpus.data), "bat").progress()[1] == 20
    next(tags_folder().rglob("10.parquet")).write_bytes(b"damaged")
    with stopping_after(0, totals):
        resumed = corpus.tag(chunk=7).table
        corpus.tag()
    assert totals == [len(resumed), len(resumed) - 10]
    next(tags_folder().rglob("*.parquet")).unlink()
    pd.testing.assert_frame_equal(corpus.tag().table, resumed, atol=1e-5)


def test_a_stopped_run_starts_again_if_the_labels_have_changed(corpus):
    with stopping_after(1, []), pytest.raises(KeyboardInterrupt):
        corpus.tag(chunk=10)
    for sense in read_snapshot(corpus.data, "bat").inventory.senses:
        corpus.editor.rename(sense.id, f"new {sense.name}")
    assert all(name.startswith("new") or name == NONE_OF_THESE for name in corpus.tag().table["sense"])


def test_tags_are_a_filter_before_sampling_and_a_colour(corpus):
    name, count = next(iter(corpus.tag().table["sense"].value_counts().items()))
    data = DataView(data=corpus.data, word=("bat",), where=(f"{TAG}={name}",), limit=5).uses()
    assert (data.uses[TAG].tolist(), data.total, data.has_senses) == ([name] * 5, count, False)
    view = MapView(data=corpus.data, word=("bat",), model=SMALL_MODEL, colour=TAG)
    as_labels = DataView(data=corpus.data, word=("bat",), labels="team")
    assert view.colours(view.uses()).styles[name] == as_labels.sense_styles(as_labels.uses())[name]
    assert "not people's labels" in " ".join(view.without_figure().notes)
    assert TAG not in DataView(data=corpus.data, word=("the",)).uses().uses


def test_the_least_sure_go_to_review_until_someone_labels_them(corpus, monkeypatch):
    tags = corpus.tag()
    monkeypatch.setattr("ctxviz.views.senses.review.SURE", 1.1)
    monkeypatch.setattr("ctxviz.views.senses.review.SENT_TO_REVIEW", 3)

    def waiting():
        return unsure_tags(open_source(corpus.data), read_snapshot(corpus.data, "bat"), "Ann", "en")

    first = waiting()
    assert first[CONFIDENCE].tolist() == pytest.approx(sorted(tags.table["confidence"])[:3], abs=0.011)
    corpus.editor.label(first[:1], name="other", mode="single")
    assert waiting()["use_key"].tolist() == first["use_key"][1:].tolist()


def test_a_use_is_found_by_its_key_or_id(corpus):
    uses = ctxviz.read("starter", word="bat").uses
    found = find_uses(open_source("starter"), "bat", "en", (uses["id"][9], uses["use_key"][2]))
    assert found["sentence"].tolist() == uses["sentence"][[9, 2]].tolist()
    with pytest.raises(ctxviz.CtxvizError, match="no use of “bat” with the id 'x'"):
        find_uses(open_source("starter"), "bat", "en", ("x",))


def test_senses_come_from_another_dataset_or_the_command_says_how_to_get_some(corpus, cli, tmp_path):
    (path := tmp_path / "new.txt").write_text("A bat flew out of the cave. He swung the bat and hit the ball.")
    refused = cli("senses", "tag", path, "--word", "bat", "--model", SMALL_MODEL)
    assert refused.code == 2 and "--senses-from" in refused.err
    for origin, is_anns in (("starter", False), (corpus.path, True)):
        run = cli("senses", "tag", path, "--word", "bat", "--model", SMALL_MODEL, "--senses-from", origin)
        assert run.table()[TAG].str.startswith("=").tolist() == [is_anns] * 2, run.err


def test_tags_of_a_newer_version_are_neither_read_nor_replaced(corpus, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ctxviz.views.senses.tags.files.FORMAT_VERSION", 2)
        corpus.tag()
    path = next(tags_folder().rglob("*.parquet"))
    path.write_bytes(stored := path.read_bytes())
    with pytest.raises(ctxviz.CtxvizError, match="newer ctxviz"):
        corpus.tag()
    assert path.read_bytes() == stored


def test_replacing_tagged_data_says_that_the_tags_go(corpus):
    def preview():
        source = open_source(corpus.data)
        stored = next(each for each in stored_datasets() if each.id == corpus.data)
        return str(preview_replacement(stored, source, source, "en"))

    assert "tag again" not in preview()
    corpus.tag()
    assert "tag again" in preview()
