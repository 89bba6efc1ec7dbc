"""A researcher's errand, as docs/research.md tells it: which site separates the senses of the verb "run"?"""

import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

import ctxviz
from ctxviz.models.info import describe
from tests.browser.driver import choose, download, go_to, settle, traces, visit
from tests.support import SMALL_MODEL, shared

MODELS = {"all-MiniLM-L6-v2": SMALL_MODEL, "roberta-base": "FacebookAI/roberta-base"}
SUBLAYERS = ["attention", "activation", "output"]
SMALLEST_SENSE = 2


@pytest.fixture
def semcor(tmp_path):
    """The eight documents with the most uses of the word, since reading all 352 takes longer than the rest."""
    path = tmp_path / "semcor.zip"
    with zipfile.ZipFile(shared("semcor.zip")) as whole, zipfile.ZipFile(path, "w") as part:
        documents = [name for name in whole.namelist() if name.endswith(".xml")]
        for name in sorted(documents, key=lambda name: -whole.read(name).count(b'lemma="run"'))[:8]:
            part.writestr(name, whole.read(name))
    return path


def separation(vectors):
    """Each site's AUC, by scikit-learn."""
    senses = vectors.data.uses["sense"].to_numpy(str)
    first, second = np.triu_indices(len(senses), 1)
    same = senses[first] == senses[second]
    return {tuple(site): roc_auc_score(same, cosine_similarity(vectors[site])[first, second]) for site in vectors.sites}


def test_from_semcor_to_a_figure_and_a_table(page, server, semcor):
    for model in MODELS.values():
        describe(model)  # downloads it, as a page would only when asked to
    visit(page, server.link("data"))
    page.locator("input[type=file]").set_input_files(semcor)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", name=re.compile(" in SemCor$"))).to_be_visible()
    settle(page)
    choose(page, "Word", "run")
    page.get_by_role("button", name="Filter").click()
    choose(page, "Column", "pos")
    page.get_by_role("combobox", name="Keep").click()
    page.get_by_role("option", name="VERB").click()
    settle(page)
    smallest = page.get_by_role("spinbutton").first
    smallest.fill(str(SMALLEST_SENSE))
    smallest.press("Enter")
    settle(page)
    page.keyboard.press("Escape")
    go_to(page, "Curves")
    page.get_by_role("combobox", name="Beside it").click()
    page.get_by_role("option", name=re.compile("^roberta-base")).click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Averaged over the layers")).to_contain_text("roberta-base")
    settle(page)

    verbs = ctxviz.read(semcor, word="run").uses.query("pos == 'VERB'")
    frequent = verbs[~(verbs.groupby("sense")["sense"].transform("size") < SMALLEST_SENSE)]
    data = ctxviz.read(frequent.dropna(subset="sense"))
    aucs = {name: separation(ctxviz.extract(data, model=model)) for name, model in MODELS.items()}
    for form, count in Counter(use.sentence[use.start : use.end].lower() for use in frequent.itertuples()).items():
        expect(page.get_by_role("button", name=f"{form} {count}", exact=True)).to_be_visible()
    about = f"{len(frequent)} uses of “run” · seed 0 · pos=VERB, senses with {SMALLEST_SENSE} uses or more"

    lines = [line for line in traces(page, "curves") if line.get("yaxis") == "y3" and line.get("name")]
    drawn = {line["name"]: line["y"] for line in lines}
    for name, auc in aucs.items():
        best = max(value for site, value in auc.items() if site[1] == "output")
        # So few uses may show no site to be better than chance; the best AUC is named either way.
        claim = re.compile(rf"in {name} at [^(]+\(AUC (up to )?{best:.2f}\)|AUC up to {best:.2f} in {name}")
        expect(page.get_by_text("The lower their likeness")).to_contain_text(claim)
        assert drawn[name][1:] == pytest.approx([auc[site] for site in auc if site[1] == "output"], abs=1e-3)

    latex = download(page, "curves-summary", "LaTeX").read_text(encoding="utf-8")
    highest = [
        [float(cell) for cell in row.split("&")] for row in re.findall(r"Highest separation\}? &(.*)\\\\", latex)
    ]
    expected = [[max(auc[site] for site in auc if site[1] == name) for name in SUBLAYERS] for auc in aucs.values()]
    np.testing.assert_allclose(highest, expected, atol=1e-3)
    assert f"{len(frequent)} uses of" in latex

    settle(page)
    words = "".join(ElementTree.parse(download(page, "curves", "SVG")).getroot().itertext())
    for part in [*MODELS, "Sense separation (AUC)", about, "at output"]:
        assert "".join(part.split()) in "".join(words.split())
