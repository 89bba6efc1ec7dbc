"""The Map page in a browser, at three sizes: `python -m benchmarks.map [MODEL]`.

The uses are the words of CoarseWSD's sentences, so that a few hundred passes through the model give 20,000
distinct vectors. They are kept in the temporary folder from run to run, 6 GB of them; every timing has them cached.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser, Page, expect, sync_playwright

import ctxviz
from ctxviz.data.dataset import Dataset
from ctxviz.data.dataset_source import DatasetSource
from ctxviz.data.tokens import word_spans
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.views.map import MapView
from ctxviz.workspace import datasets
from tests.browser import map_driver as chart
from tests.browser.driver import Server, launch, settle
from tests.support import SHARED_DATA

SIZES = (500, 5_000, 20_000)
HOME = Path(tempfile.gettempdir()) / "ctxviz-benchmark-map"
# From the slider's input until the browser has painted the next picture, be it Plotly's or a sketch of the points.
_STEP = """async index => {
  const root = document.querySelector('.cv-map'), slider = root.querySelector('input'), began = performance.now();
  const drawn = new Promise(done => root.querySelector('.cv-map-plot').once('plotly_react', done));
  slider.value = index;
  slider.dispatchEvent(new Event('input'));
  if (!root.querySelector('.cv-point-sketch')) await drawn;
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - began) / 1000;
}"""
# WebGL in software is still drawing when Plotly has finished, and holds up the next few pictures.
_PAINTED = "async () => { for (let i = 0; i < 10; i++) await new Promise(requestAnimationFrame); }"


def every_word() -> Dataset:
    """All under one word, since a map shows one."""
    uses = ctxviz.read(SHARED_DATA / "coarsewsd").uses.drop_duplicates("sentence").sample(1_500, random_state=0)
    rows = [
        {"word": "any", "sentence": sentence, "start": start, "end": end, "sense": topic}
        for sentence, topic in zip(uses["sentence"], uses["word"], strict=True)
        for start, end in word_spans(sentence)
    ]
    return Dataset.build(pd.DataFrame(rows[: max(SIZES)]), name="Every word")


def prepare(model: str) -> str:
    """Store the uses and extract their vectors, unless an earlier run has. Gives the dataset's id."""
    stored = datasets.stored_datasets()
    data = stored[0].id if stored else datasets.store(DatasetSource(every_word()))
    for view in (MapView(model=model, data=data), MapView(model=model, word=("play",))):
        view.vectors_of(view.uses())
    return data


@contextmanager
def timed(times: dict[str, str], name: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    times[name] = f"{time.perf_counter() - began:.2f} s"


def step_times(page: Page) -> list[float]:
    seconds = []
    for index in (1, 2, 3, 2, 1):
        seconds.append(page.evaluate(_STEP, index))
        chart.wait_at_rest(page)
        page.evaluate(_PAINTED)
    return seconds


def step_time(page: Page) -> str:
    return f"{statistics.median(step_times(page)):.3f} s"


def peak_memory(server: Server) -> str:
    """Of the server and its UMAP process together. Only Linux keeps a peak; elsewhere it is the present size."""
    parent, total = psutil.Process(server.process.pid), 0
    for process in (parent, *parent.children()):
        status = Path(f"/proc/{process.pid}/status")
        peak = int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 if status.exists() else 0
        total += peak or process.memory_info().rss
    return f"{total / 1e9:.2f} GB"


def measure(browser: Browser, model: str, data: str, size: int) -> dict[str, str]:
    """On a fresh server, which has shown one small map by UMAP and has never seen these uses."""
    times: dict[str, str] = {}
    with (
        Server(HOME, "--model", model) as server,
        browser.new_context(viewport={"width": 1280, "height": 720}) as context,
    ):
        page = context.new_page()
        page.set_default_timeout(240_000)
        page.goto(server.link("map", word="play"))
        chart.wait_for_layers(page)
        with timed(times, "UMAP's start, with PCA in use meanwhile"):
            page.get_by_text("UMAP", exact=True).click()
            chart.wait_for_title(page, "UMAP keeps")
        settle(page)

        link = server.link("map", data=data, word="any", limit=size)
        with timed(times, "from opening the link to every layer"):
            with timed(times, "from opening the link to the first map"):
                page.goto(link)
                chart.wait_for_title(page, "PCA keeps")
            chart.wait_for_layers(page)
        settle(page)
        assert len(chart.points(page)) == size
        corners, inside = chart.left_part(page)
        chart.draw_lasso(page, corners)
        with timed(times, "from releasing a lasso to its lines"):
            page.mouse.up()
            page.wait_for_function("document.querySelector('.cv-lines')")  # a locator looks only twice a second
        expect(page.get_by_text(f"{len(chart.marked_points(page)):,} selected")).to_be_visible()
        assert len(chart.marked_points(page) ^ inside) <= size / 100  # points on the line may fall either way
        page.locator(".st-key-map-selection").get_by_role("button", name="Clear").click()
        settle(page)

        times["a step through the layers, until points move"] = step_time(page)
        page.emulate_media(reduced_motion="reduce")
        times["a step without the glide, until the layer is drawn"] = step_time(page)

        page.goto(link)
        chart.wait_for_layers(page)
        settle(page)
        with timed(times, "UMAP of the default layer, worker warm"):
            page.get_by_text("UMAP", exact=True).click()
            chart.wait_for_title(page, "UMAP keeps")
        times["peak memory, server and UMAP process"] = peak_memory(server)
    return times


def main(model: str = DEFAULT_MODEL, sizes: tuple[int, ...] = SIZES) -> None:
    os.environ["CTXVIZ_HOME"] = str(HOME)
    data = prepare(model)
    shutil.rmtree(HOME / "cache" / "numba", ignore_errors=True)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        columns = [measure(browser, model, data, size) for size in sizes]
    start = next(iter(columns[0]))
    first, *later = (column.pop(start) for column in columns)
    print(f"### Map, {model.rpartition('/')[2]}\n")
    print("| | " + " | ".join(f"{size:,} uses" for size in sizes) + " |\n|---|" + "---:|" * len(sizes))
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(column[name] for column in columns) + " |")
    print(f"\n{start}: {first} the first time, when it compiles; then {', '.join(later) or 'less'}.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
