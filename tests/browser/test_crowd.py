import pytest
from playwright.sync_api import expect

from ctxviz.views.curves.view import CurvesView
from ctxviz.views.map import MapView
from ctxviz.views.neighbours import NeighboursView
from ctxviz.views.sources import import_source
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from tests.browser.driver import settle
from tests.browser.map_driver import points, wait_for_title
from tests.browser.senses_driver import answer, wait_until_saved
from tests.support import SMALL_MODEL


@pytest.mark.slow
def test_ten_browsers_each_get_their_own_result_and_lose_no_label(server, new_page, tmp_path):
    file = tmp_path / "crowd.csv"
    file.write_text("sentence\n" + "".join(f"Crowd member {n} took a [[seat]].\n" for n in range(12)))
    data = import_source(str(file))
    LabelEditor(data, "seat", "Ann").add_senses([("chair", ""), ("office", "")])

    def opened(route, **query):
        page = new_page()
        page.goto(server.link(route, **query), wait_until="commit")
        return page

    views = [
        *(CurvesView(model=SMALL_MODEL, word=(word,)) for word in ("bat", "run")),
        *(NeighboursView(model=SMALL_MODEL, word=(word,)) for word in ("bank", "play")),
    ]
    maps = [MapView(model=SMALL_MODEL, word=(word,)) for word in ("bat", "bank")]
    explorers = [opened(view.page, word=view.word) for view in views]
    mappers = [opened("map", word=view.word, method="umap") for view in maps]
    names = ("Ann", "Bo", "Cy", "Di")
    annotators = {name: opened("senses", data=data, word="seat", annotator=name, step="review") for name in names}

    given = {name: {} for name in names}
    for turn in range(3):
        for number, (name, page) in enumerate(annotators.items()):
            choice = (turn + number) % 2
            given[name][answer(page, "12"[choice])] = ("chair", "office")[choice]
    for page in annotators.values():
        wait_until_saved(page)
    snapshot = read_snapshot(data, "seat")
    assert {name: {use: label.name for use, label in snapshot.by(name).items()} for name in names} == given

    for page, view in zip(explorers, views, strict=True):
        settle(page)
        expect(page.locator(".cv-summary").first).to_have_text(view.run().summary)
    for page, view in zip(mappers, maps, strict=True):
        wait_for_title(page, "UMAP keeps")
        assert set(points(page)) == set(view.uses().uses["id"])
    assert "Traceback" not in server.log
