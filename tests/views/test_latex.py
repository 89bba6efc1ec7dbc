"""Every view's table compiles in a two-column paper with only the packages that it names, and fits."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import transformers

import ctxviz
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.figures.export.sheet import SheetOptions
from ctxviz.views.codec import options_of
from ctxviz.views.curves.view import CurvesView
from ctxviz.views.data_view import ModelView
from ctxviz.views.map import MapView
from ctxviz.views.registry import view_classes
from ctxviz.views.senses.tags.examples import tag_examples
from ctxviz.views.senses.tags.tagging import tag_word
from ctxviz.views.sources import open_source, register
from ctxviz.views.talk.exports import export
from ctxviz.views.uses import UsesView
from ctxviz.workspace import datasets
from ctxviz.workspace.labels.editor import LabelEditor
from tests.models.tiny import save_tiny
from tests.support import SMALL_MODEL

PAPER = r"""\documentclass[11pt,twocolumn]{article}
\setlength{\textwidth}{455pt}\setlength{\columnsep}{17pt}\setlength{\textheight}{700pt}
"""


def tex_of(result, size="page"):
    return export(result, ".tex", SheetOptions(size=size, title=False, caption=True)).decode()


def faults(tables, folder):
    """Errors, and boxes more than a point too wide or tall, each with the name of its table."""
    if not shutil.which("pdflatex"):
        pytest.skip("no LaTeX: install it, or run `make tex`")
    packages = dict.fromkeys(
        re.findall(r"\\usepackage\S*\}", " ".join(tex.partition("\n")[0] for tex in tables.values()))
    )
    body = [rf"\typeout{{TABLE {name}}}" + f"\n{tex}\\clearpage" for name, tex in tables.items()]
    document = "\n".join([PAPER, *packages, r"\begin{document}", *body, r"\end{document}"])
    (folder / "paper.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "-no-shell-escape", "paper.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace").stdout
    bad = re.compile(r"^! .*|Overfull \\[hv]box \((?!0\.).*|Float too large.*", re.MULTILINE)
    return [(part.partition("\n")[0], found) for part in log.split("TABLE ") for found in bad.findall(part)]


@pytest.fixture
def bank(home, tmp_path):
    """The options of data that has all that any view needs: senses, dates, rated pairs, labels and tags."""
    uses = ctxviz.read("starter", word="bank").uses[["word", "sentence", "start", "end", "sense"]]
    uses = uses.assign(year=1850 + 100 * (uses.index % 2), split=["train", "train", "train", "test"] * 8)
    uses = ctxviz.Dataset.build(uses).uses
    first, second = (uses.iloc[rows].reset_index() for rows in np.triu_indices(len(uses), 1))
    same = first["sense"] == second["sense"]
    pairs = pd.DataFrame({"id1": first["id"], "id2": second["id"], "same": same, "rating": 1.0 + 3 * same})
    data = datasets.store(DatasetSource(ctxviz.Dataset.build(uses, pairs, name="Banks")))
    for name in ("Ann", "Bo"):
        for sense, rows in uses.groupby("sense"):
            LabelEditor(data, "bank", name).label(rows, name=sense, mode="bulk")
    model = str(save_tiny(tmp_path / "tiny", auto=transformers.AutoModelForMaskedLM, max_position_embeddings=128))
    tag_word(open_source(data), "bank", tag_examples(data, "bank"), ModelView(model=model))
    return {"data": data, "word": ("bank",), "model": model}


def every_view(bank):
    """Each section of each kind of view."""
    for kind, view_class in view_classes().items():
        options = options_of(view_class)
        given = {"test": "split=test", "pairs": 4} | bank
        view = view_class(**{name: value for name, value in given.items() if name in options})
        name = next((name for name in ("show", "probe") if name in options), None)
        for choice in options[name].choices if name else [None]:
            if choice == "task":  # one word's uses are too few for it
                for figure in options["figure"].choices:
                    task = replace(view, probe=choice, figure=figure, data="starter", test="", seeds=2, train_words=300)
                    yield f"{kind} {choice} {figure}", task
            else:
                yield f"{kind} {choice}", replace(view, **{name: choice}) if name else view


def test_every_views_table_compiles_and_fits(bank, tmp_path, brief_training):
    results = {name: view.run() for name, view in every_view(bank)}
    tables = {f"{name} {size}": tex_of(each, size) for name, each in results.items() for size in ("page", "column")}
    assert {"probes mix", "probes pos", "probes both", "curves patching", "senses-tags None"} < set(results)
    assert all(r"\label{tab:" in tex for tex in tables.values())
    assert faults(tables, tmp_path) == []


def test_a_long_table_is_broken_and_loses_no_row(tmp_path):
    tex = tex_of(MapView(model=SMALL_MODEL, word=("play",)).run())
    assert tex.count(r"\begin{table*}") > 3 and tex.count(r"\label") == 1
    assert tex.count(r"\underline") == 130
    assert faults({"map": tex}, tmp_path) == []


def test_the_packages_that_the_text_needs_are_named(tmp_path):
    def of(sentence):
        return tex_of(UsesView(data=register(ctxviz.read(pd.DataFrame({"sentence": [sentence]})))).run())

    polish, plain = of("«Są» [[zamki]] tutaj."), of("Un [[château]] à côté.")
    assert "fontenc" in polish and "fontenc" not in plain
    assert faults({"polish": polish}, tmp_path) == faults({"plain": plain}, tmp_path) == []
    assert faults({"without T1": polish.partition("\n")[2]}, tmp_path)


@pytest.mark.parametrize("ending", [".tex", ".md"])
def test_curves_exports_what_is_drawn_with_its_intervals(ending):
    result = CurvesView(model=SMALL_MODEL, word=("bank",), sublayer=("activation",), panel=("wesim", "auc")).run()
    text = export(result, ending, SheetOptions(size="page", title=False, caption=True)).decode()
    last = result.table.query("sublayer == 'activation'").iloc[-1]
    assert re.search(rf"{last['auc']:.3f} \S+{last['auc_low']:.3f}, {last['auc_high']:.3f}", text)
    assert not re.search("attention|wesim|sublayersim|spearman", text, re.IGNORECASE)
    assert "AUC" in text and "tied with best" in text


def test_the_heads_exports_say_what_their_brackets_and_outlines_are():
    result = CurvesView(model=SMALL_MODEL, word=("bank",), show="heads").run()
    assert "brackets are 95" in export(result, ".md", SheetOptions(size="page", title=False, caption=True)).decode()
    assert result.figure.layout.shapes and "outlined" in result.figure.layout.xaxis.title.text
