"""Map, Curves, Neighbours and Senses while the model is still reading the uses."""

import re

import pandas as pd
from playwright.sync_api import expect

from ctxviz.extraction.loader import uncached
from ctxviz.extraction.request import targets_of
from ctxviz.views.map import MapView
from ctxviz.views.sources import import_source
from tests.browser import map_driver
from tests.browser.driver import choose, part, settle
from tests.support import SMALL_MODEL

_MANY, _FEW = 6_000, 150  # the first would take the model a minute
_FIGURES = {
    "Map": ".cv-map .scatterlayer .point",
    "Curves": ".js-plotly-plot .scatterlayer .point",
    "Neighbours": ".cv-table",
}


def write_uses(path):
    places = ("The [[{}]] lent {} pounds to the builders", "We moored at the muddy [[{}]] of river {}")
    rows = [
        (word, places[i % 2].format(word, i) + ", and so the day went on" * padding + ".", str(i % 2))
        for word, count, padding in (("bank", _MANY, 12), ("shore", _FEW, 0))
        for i in range(count)
    ]
    pd.DataFrame(rows, columns=["word", "sentence", "sense"]).to_csv(path, index=False)
    return import_source(str(path))


def test_pages_grow_with_live_controls_and_nothing_to_keep_until_another_word_cancels_the_work(page, server, tmp_path):
    view = MapView(data=write_uses(tmp_path / "growing.csv"), word=("bank",), model=SMALL_MODEL)
    line = page.locator(".cv-partial")

    def count_missing():
        return len(uncached(view.requests()[0], targets_of(view.uses())))

    page.goto(server.link("senses", data=view.data, word="bank", limit=0, annotator="Ann"))
    expect(page.get_by_role("button", name="Accept").first).to_be_disabled()
    expect(page.get_by_role("button", name="CSV")).to_have_count(0)
    for title in ("Curves", "Neighbours", "Map"):
        if title == "Map":  # as a new visit, which takes the work up
            page.goto(server.link("map", data=view.data, word="bank", limit=0, mistake=1))
        else:
            part(page, "pageLink").filter(has_text=title).first.click()
        expect(page.locator(_FIGURES[title]).first).to_be_visible()
        expect(line).to_have_text(re.compile(rf"Partial: from the first [\d,]+ of {_MANY:,} uses"))
        for name in ("Export", "Add to"):
            expect(page.get_by_role("button", name=name)).to_be_disabled()
        expect(page.locator(".cv-summary")).to_have_count(0)

    first = set(map_driver.points(page))
    page.wait_for_function(
        "count => document.querySelectorAll('.cv-map .scatterlayer .point').length > count", arg=len(first)
    )
    expect(page.get_by_text("Part of the link was left out")).to_be_visible()
    drawn = set(map_driver.points(page))
    order = view.uses().uses["id"].to_numpy()[view.stages().order]
    assert first < drawn == set(order[: len(drawn)])
    page.get_by_role("button", name="activation").click()
    map_driver.wait_for_title(page, "activation")
    expect(line).to_be_visible()

    choose(page, "Word", "shore")
    expect(page.get_by_role("button", name="Export")).to_be_enabled()
    expect(line).to_have_count(0)
    map_driver.wait_for_layers(page)
    assert len(map_driver.points(page)) == _FEW
    missing = count_missing()
    settle(page)
    page.wait_for_timeout(1000)
    assert count_missing() == missing > 0
    assert "Traceback" not in server.log
