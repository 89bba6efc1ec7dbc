from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

import ctxviz
from ctxviz.views.probes.view import Probes
from ctxviz.views.sources import import_source
from ctxviz.workspace import datasets
from tests.browser.driver import part, query_of, settle, traces, visit
from tests.support import SMALL_MODEL, shared


@pytest.fixture
def imported():
    """Imports a path into the shared workspace for the length of a test, and gives its id."""
    ids = []

    def add(path):
        ids.append(import_source(str(path)))
        return ids[-1]

    yield add
    for data_id in ids:
        datasets.delete(data_id)


def test_the_page_opens_with_a_result_and_reopens_a_long_one(page, server, imported, tmp_path):
    uses = ctxviz.read("starter", word="bank").uses[["word", "sentence", "start", "end", "sense"]]
    pd.concat([uses] * 50).to_csv(tmp_path / "banks.csv", index=False)
    long = Probes(model=SMALL_MODEL, train=imported(tmp_path / "banks.csv")).run()

    page.goto(server.link("probes"))
    drawn = {trace.get("name") for trace in traces(page, "wsd")}
    best = Probes(model=SMALL_MODEL).run().table.query("sublayer in @drawn")["score"].max()
    assert drawn >= {"attention", "activation", "output"}
    expect(page.locator(".cv-summary")).to_contain_text(f"{best:.1f}% of uses")

    page.get_by_text("Kept results").click()
    page.get_by_role("button", name="1,600 uses").click()
    expect(page.locator(".cv-summary")).to_have_text(long.summary)
    settle(page)
    assert "train" in query_of(page)


def test_a_long_job_waits_to_be_asked_outlives_the_page_and_can_be_cancelled(page, server, imported):
    treebank = imported(shared("ud-ewt/en_ewt-ud-dev.conllu"))
    visit(page, server.link("probes", probe="pos", train=treebank))
    expect(page.locator(".cv-summary")).to_contain_text("25,147 uses to read")
    page.get_by_role("button", name="Run").click()
    expect(part(page, "progressBar")).to_contain_text("Running all-MiniLM")

    page.goto("about:blank")
    page.goto(server.link("probes", probe="paper"))
    expect(page.get_by_text("Also running: Part of speech")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(part(page, "progressBar")).to_have_count(0)

    visit(page, server.link("probes", probe="pos", train=treebank))
    expect(page.locator(".cv-notice")).to_have_text("This job was cancelled.")
    expect(page.get_by_role("button", name="Run again")).to_be_visible()


def test_a_task_says_how_long_it_takes_and_one_run_gives_every_figure(page, server, brief_training):
    options = {"probe": "task", "seeds": 2, "train_words": 300}
    visit(page, server.link("probes", **options))
    expect(page.locator(".cv-summary")).to_contain_text("This takes about")
    expect(page.get_by_role("button", name="Run")).to_be_visible()

    view = Probes(model=SMALL_MODEL, **options)
    gain = view.run()
    visit(page, page.url)
    expect(page.locator(".cv-summary")).to_have_text(gain.summary)
    drawn = next(trace for trace in traces(page, "task") if trace.get("name") == "With the mix")
    measured = gain.table.query("source == 'measured' and variant == 'mix'")
    assert drawn["x"] == pytest.approx(measured["score"].tolist(), abs=0.01)
    expect(page.get_by_role("row", name="SQuAD (quoted)")).to_contain_text("85.8")

    page.get_by_text("Learned weights").click()
    expect(page.locator(".cv-summary")).to_have_text(replace(view, figure="weights").run().summary)
    settle(page)
    assert query_of(page)["figure"] == ["weights"]
