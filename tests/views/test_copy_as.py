"""Every view's copied command and Python give the table that its page exports, and it has a methods paragraph."""

import ast
import re
import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForMaskedLM

import ctxviz
from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.models.info import describe
from ctxviz.models.sites import Site
from ctxviz.views import copying
from ctxviz.views.change.view import ChangeView
from ctxviz.views.codec import from_query, options_of
from ctxviz.views.copying import as_command, as_python
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.links import view_at
from ctxviz.views.map import MapView
from ctxviz.views.methods.data import senses_sentence
from ctxviz.views.registry import view_classes
from ctxviz.views.senses.tags.examples import required_examples
from ctxviz.views.senses.tags.tagging import tag_word
from ctxviz.views.sources import open_source
from ctxviz.workspace import datasets
from ctxviz.workspace.labels.editor import LabelEditor
from tests.models.tiny import save_tiny
from tests.support import BERT, SMALL_MODEL

AWKWARD = """It's "-$HOME" `id` \\n 100% & #1; the “[[bank]]” of 河岸!"""
SENTENCES = {"sentence": [AWKWARD, "We sat on the [[bank]] of the river’s bend."]}
# What each kind of view is tried with, besides the model and the data. A new kind fails until it is listed.
OPTIONS = {
    "change": {"by": ["year"], "limit": ["0"]},
    "compare": SENTENCES,
    "curves": {"pairs": ["4"], "sublayer": ["output"]},
    "influence": SENTENCES | {"explain": ["A"], "site": ["2:output"]},
    "map": SENTENCES | {"normalise": ["centre"], "arrows": ["none"]},
    "neighbours": SENTENCES | {"k": ["2"]},
    "probes": {"sublayer": ["output"], "site": ["1:output", "6:output"], "test": ["year=1990"]},
    "senses-agreement": {"step": ["agreement"]},
    "senses-clusters": {"k": ["2"]},
    "senses-contingency": {},
    "senses-sites": {},
    "senses-summary": {"by": ["year"], "step": ["inventory"]},
    "senses-tags": {"step": ["tags"]},
    "uses": {"where": ["year=1990..2000"], "without_form": ["banks"], "labels": ["team"], "limit": ["5"]},
}
SECTION_OPTIONS = ("show", "probe")  # each of whose values is a figure of its own
OF_A_SECTION = {
    ("change", "ranking"): {"word": []},
    ("compare", "lens"): {"model": ["with a head"]},
    ("probes", "mix"): {"site": [], "sublayer": []},
    ("probes", "redundancy"): {"test": []},
    ("probes", "task"): {"data": ["starter"], "word": [], "limit": [], "site": [], "sublayer": [], "test": []}
    | {"seeds": ["2"], "train_words": ["300"], "figure": ["place"]},
    ("probes", "paper"): {"site": [], "test": []},
}


def every_view():
    for kind, view_class in view_classes().items():
        options = options_of(view_class)
        sections = [(name, value) for name in SECTION_OPTIONS if name in options for value in options[name].choices]
        for name, value in sections:
            yield pytest.param(kind, {name: [value]} | OF_A_SECTION.get((kind, value), {}), id=f"{kind}-{value}")
        if not sections:
            yield pytest.param(kind, {}, id=kind)


@pytest.fixture(scope="module", autouse=True)
def own_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTXVIZ_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="module")
def data():
    """The id of some uses of "bank" with dates and rated pairs, which two people have labelled and a model tagged."""
    uses = ctxviz.read("starter", word="bank", min_sense=10, limit=20, balance=True).uses
    pairs = [(first, (first + step) % len(uses)) for first in range(len(uses)) for step in (1, 3, 9)]
    rated = pd.DataFrame(
        {"id1": uses["id"][a], "id2": uses["id"][b], "rating": 1 + 2 * (uses["sense"][a] == uses["sense"][b]) + a % 2}
        for a, b in pairs
    )
    dataset = Dataset(uses.assign(year=[1990, 2010] * (len(uses) // 2)), rated, name="Dated banks")
    data_id = datasets.store(DatasetSource(dataset))
    for annotator in ("Ann", "Bo"):
        for sense, own in uses.groupby("sense"):
            LabelEditor(data_id, "bank", annotator).label(own, name=f"our {sense}", mode="bulk")
    examples = required_examples(data_id, "bank", whose="team", language="en")
    tag_word(open_source(data_id), "bank", examples, MapView(model=SMALL_MODEL))
    return data_id


def shell_words(command):
    """As a real shell reads them."""
    if not shutil.which("sh"):
        pytest.skip("no sh")
    done = subprocess.run(["sh", "-c", f"ctxviz() {{ printf '%s\\0' \"$@\"; }}; {command}"], capture_output=True)
    assert not done.stderr
    return done.stdout.decode().split("\0")[:-1]


def python_result(code):
    names = {}
    exec(code, names)
    return names["view"]


@pytest.mark.parametrize(("kind", "section"), list(every_view()))
def test_every_view(kind, section, data, cli, tmp_path, brief_training):
    query = {"model": [SMALL_MODEL], "data": [data], "word": ["bank"], "limit": ["500"], "seed": ["3"]}
    query |= OPTIONS[kind] | section
    if query["model"] == ["with a head"]:
        query["model"] = [str(save_tiny(tmp_path / "my bert", auto=AutoModelForMaskedLM))]
    view = from_query(view_classes()[kind], query)
    result = view.run()
    assert len(result.table)

    command = shell_words(as_command(view))
    assert cli(*command).out == result.table.to_csv(index=False, lineterminator="\n")
    copied = python_result(as_python(view))
    pd.testing.assert_frame_equal(copied.table, result.table.reset_index(drop=True))

    paragraph, _, references = copied.methods.partition("\n\nReferences\n")
    if kind not in ("uses", "senses-agreement", "senses-summary"):
        assert describe(view.model).revision in paragraph and "the mean of its pieces’ vectors" in paragraph
    if any(re.search(r"(^|_)high$", str(column)) for column in result.table) and kind != "compare":
        assert "95% intervals" in paragraph
    else:
        assert "95% intervals" not in paragraph
    assert not re.search(r"  | [.,]|\bnan\b|None|\.\.\s|[{}]", paragraph)
    cited = set(
        re.findall(r"(\w+)(?: et al\.| and \w+)?,? \(?((?:19|20)\d\d)\)?[);. ,]", re.sub("“.*?”", "", paragraph))
    )
    assert {(line.split()[0].rstrip(","), re.search(r"\d{4}", line)[0]) for line in references.splitlines()} == cited


TEXTS = st.lists(
    st.sampled_from([*"'\"`$\\!%&#;*?~{}()<>|=+-, \t\n“’é河🙂\u00a0\u202ea", "$(id)", "%41", "--out"]),
    min_size=1,
    max_size=5,
).map("".join)


@settings(max_examples=20)
@given(st.lists(TEXTS, min_size=1, max_size=2), TEXTS)
def test_any_text_survives_the_shell_and_python(sentences, colour):
    view = MapView(word=("bank",), sentence=tuple(sentences), colour=colour, limit=500)
    command, *arguments = shell_words(as_command(view))
    if command == "view":
        assert view_at(*arguments) == view
    else:
        assert arguments[-2 * len(sentences) - 2 :] == [
            "--colour",
            colour,
            *(w for s in sentences for w in ("--sentence", s)),
        ]
    (call,) = (node for node in ast.walk(ast.parse(as_python(view))) if isinstance(node, ast.Call))
    assert view_at(ast.literal_eval(call.args[0])) == view


def test_commands_are_the_views_own_where_those_give_the_same_table(monkeypatch):
    curves = CurvesView(word=("bank", "pick up"), also_model=("gpt2",), same_form=True, limit=500)
    assert as_command(curves) == (
        f'ctxviz curves starter --model {BERT} --word bank --word "pick up" --limit 500 --model gpt2 --same-form'
    )
    assert as_command(replace(curves, also_model=(), site=(Site(3, "output"),))) == (
        'ctxviz view "/curves?data=starter&word=bank&word=pick+up&limit=500&site=3:output&same_form=1"'
    )
    assert as_command(ChangeView(data="x", rank=("a", "b"), by="year")) == "ctxviz change x --word a --word b --by year"
    # Windows has two shells, which agree only on double quotes.
    monkeypatch.setattr(copying, "os", SimpleNamespace(name="nt"))
    assert as_command(MapView(word=("$5",), limit=500)) == 'ctxviz view "/map?data=starter&word=%245&limit=500"'


def test_a_paragraph_gives_the_facts_of_its_own_view(data):
    link = f"/curves?model={SMALL_MODEL}&data={data}&show=heads&all_pairs=1"
    options = "&pooling=last&normalise=centre&where=year=1990&limit=8&seed=7&labels=Ann"
    plain, changed = (ctxviz.view(link + each).methods for each in ("", options))
    for fact in (f"{SMALL_MODEL} (Hugging Face revision ", "in layers 1 to 6 at “attention”", "attention.output.dense"):
        assert fact in plain and fact in changed
    for fact in ("20 uses of “bank” from “Dated banks”", "(190 pairs)", "seed 0"):
        assert fact in plain and fact not in changed
    facts = (
        "its last piece",
        "centred",
        "“year” is “1990”",
        "8 uses a word, out of 10",
        "(28 pairs)",
        "seed 7",
        "(Ann)",
    )
    for fact in facts:
        assert fact in changed and fact not in plain
    assert "were labelled with" in plain and "heads are numbered from 1" in plain
    assert "each use with all its pairs in turn" in plain and "Wilson, E. B. (1927)" in plain


def test_a_paragraph_counts_the_senses_and_names_those_of_one_word():
    def said(words, senses):
        table = pd.DataFrame({"sentence": [f"A [[{word}]] {i}." for i, word in enumerate(words)], "sense": senses})
        return senses_sentence(ctxviz.read(table))

    named = "were labelled with 2 senses: “pup” (2) and “wax” (1)."
    assert said(["seal"] * 3, ["pup", "wax", "pup"]) == f"The uses {named}"
    assert said(["seal"] * 4, ["pup", "wax", "pup", None]) == f"Of the uses, 3 {named}"
    assert said(["seal", "seal", "bat"], ["a", "b", "a"]) == "The uses were labelled with 3 senses."
    assert said(["seal"] * 2, [None, None]) == ""


def test_a_paragraph_leaves_out_what_its_view_does_not_do(data):
    def paragraph(link):
        return ctxviz.view(f"{link}&model={SMALL_MODEL}&data={data}").methods

    assert "centred on its mean" not in paragraph("/curves?show=steps&normalise=centre")
    assert "Procrustes" in paragraph("/map?site=3:attention")
    assert "Procrustes" not in paragraph("/map?site=3:attention&head=2")
    assert "16-bit" in paragraph("/?show=paths&precision=fast")
    assert "16-bit" not in paragraph("/?show=sublayers&precision=fast")  # patching is always exact
    own = ctxviz.view(f"/map?model={SMALL_MODEL}", ctxviz.read("starter", word="bank", limit=4))
    assert "[Add how these uses were selected" in own.methods and "[Add" not in paragraph("/map?")


@pytest.mark.parametrize(
    ("arguments", "fact"),
    [
        (("compare", "DATA"), "We scored the data’s own pairs."),
        (("compare", "A [[bank]] loan.", "A river [[bank]]."), "(A) “A [bank] loan.” and (B) “A river [bank].”"),
        (("trace", "DATA", "--by", "sublayer"), "A and B come from “Dated banks”."),
        (("influence", "A [[bank]] loan."), "the sentence (A) “A [bank] loan.”"),
        (("change", "DATA", "--by", "year"), "grouped by “year” into “1990” and “2010”"),
        (("senses", "cluster", "DATA", "--detail", "fine"), "divided into finer ones"),
    ],
)
def test_the_paragraphs_of_what_only_commands_do(arguments, fact, data, cli, tmp_path):
    arguments = [data if each == "DATA" else each for each in arguments]
    assert cli(*arguments, "--model", SMALL_MODEL, "--out", tmp_path / "Figure 1 methods.txt").code == 0
    assert fact in (tmp_path / "Figure 1 methods.txt").read_text(encoding="utf-8")


def test_the_methods_of_tags_find_a_model_that_ran_in_draft_precision(data):
    uses = ctxviz.read("starter", word="bank", limit=6).uses
    target = datasets.store(DatasetSource(Dataset(uses, name="Few banks")))
    examples = required_examples(data, "bank", whose="team", language="en")
    tag_word(open_source(target), "bank", examples, MapView(model=SMALL_MODEL, precision="draft"))
    assert "8-bit integer" in ctxviz.view(f"/senses-tags?data={target}&word=bank&model={SMALL_MODEL}").methods
