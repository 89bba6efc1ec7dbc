"""A talk presented from the app, and the Talk page the second time round."""

import re

import pytest
from playwright.sync_api import expect

from ctxviz.figures.export.slide import Slide
from ctxviz.views.codec import from_json
from ctxviz.views.talk.recipe import entries_of
from ctxviz.workspace import talks
from ctxviz.workspace.talks import TalkSlide
from tests.browser.driver import Server, query_of, settle, visit
from tests.browser.test_deck import moving
from tests.support import SMALL_MODEL

SMALLEST_LEGIBLE_PX = 14 / 0.75


@pytest.fixture
def talk():
    made = talks.create("Live", [TalkSlide(Slide(kind="title", title="Opening", notes="Secret"))])
    yield made
    talks.delete(made.id)


def titles(talk):
    return [entry.slide.title for entry in talks.entries(talk.id)]


def test_a_clicker_a_reload_and_the_audience(page, server, talk):
    view = from_json({"kind": "neighbours", "model": SMALL_MODEL, "word": ["play"]})
    talks.add(talk.id, [TalkSlide(moving(3, 1)), *entries_of(view, view.run())])
    talks.edit(talks.entries(talk.id)[2].id, title="My own title")
    visit(page, server.link("talk", talk=talk.id))
    page.get_by_role("button", name="Present").first.click()
    slide = page.locator(".cv-current")
    expect(slide.locator("h1")).to_have_text("Opening")
    expect(page.locator(".cv-sheet:not(.cv-current) .annotation-text")).to_have_text("Layer 1")  # drawn ahead
    with page.expect_popup() as opening:
        page.keyboard.press("n")
    expect(opening.value.locator("#notes")).to_have_text("Secret")
    for key, text, place in [
        ("PageDown", "Layer 1", {"slide": ["2"]}),
        (" ", "Layer 2", {"slide": ["2"], "layer": ["2"]}),
    ]:
        page.keyboard.press(key)
        expect(slide.locator(".annotation-text")).to_have_text(text)
        assert query_of(page) == {"talk": [talk.id], "present": ["1"], **place}

    page.reload()
    expect(slide.locator(".annotation-text")).to_have_text("Layer 2")
    page.keyboard.press("ArrowRight")
    expect(slide.locator("h1")).to_have_text("My own title")
    assert query_of(page) == {"talk": [talk.id], "present": ["1"], "slide": ["3"]}
    expect(slide.locator(".cv-page-number")).to_have_text("3 / 3")
    expect(page.get_by_label("Speaker's notes")).to_have_count(0)
    expect(slide.locator(".cv-text p")).to_have_css("font-size", "23px")  # as in the HTML file
    size = slide.locator("table").evaluate("table => parseFloat(getComputedStyle(table).fontSize)")
    assert size >= SMALLEST_LEGIBLE_PX

    page.keyboard.press("a")
    page.keyboard.type("bankk\n")
    expect(page.locator(".cv-ask")).to_contain_text("bank")
    page.get_by_label("A word or a sentence").fill("")
    page.keyboard.type("We fished from the bank of a river.\n")
    expect(slide.locator("table")).to_contain_text("We fished from the bank of a river.")
    page.keyboard.press("r")
    expect(slide.locator("h1")).to_have_text("My own title")
    page.keyboard.press("PageUp")
    expect(slide.locator(".annotation-text")).to_have_text("Layer 2")

    page.mouse.move(1200, 20)
    page.get_by_role("button", name="Leave").click()
    expect(page.get_by_label("Speaker's notes").first).to_have_value("Secret")
    expect(page.locator(".cv-deck")).to_have_count(0)
    assert query_of(page) == {"talk": [talk.id]}


def test_notes_being_typed_and_a_deleted_slide_outlast_a_reload(page, server, talk):
    talks.add(talk.id, [TalkSlide(Slide(kind="text", title=title)) for title in "AB"])
    held = []
    page.route(re.compile(r"/app/(preview|slide_text)\.js"), lambda route: held.append(route))
    visit(page, server.link("talk", talk=talk.id))
    # The previews and the fields arrive in the middle of a double click, and must not move the button from under it.
    delete = page.locator("[class*=st-key-card-]").nth(1).get_by_role("button", name="Delete")
    delete.hover()
    place = delete.bounding_box()
    page.mouse.down()
    while held:
        held.pop().continue_()
    page.unroute_all()
    expect(page.get_by_role("img", name="Preview:")).to_have_count(3)
    expect(page.get_by_label("Speaker's notes").first).to_have_value("Secret")
    assert delete.bounding_box() == place
    page.mouse.up()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("button", name="Bring back “A”")).to_be_visible()
    settle(page)
    assert titles(talk) == ["Opening", "B"]
    page.get_by_label("Speaker's notes").last.press_sequentially("Half a thou")
    page.reload()
    expect(page.get_by_label("Speaker's notes").last).to_have_value("Half a thou")
    settle(page)
    page.get_by_role("button", name="Bring back “A”").dblclick()
    settle(page)
    assert titles(talk) == ["Opening", "A", "B"]
    assert talks.entries(talk.id)[2].slide.notes == "Half a thou"


def test_on_a_shared_server_a_visitor_keeps_their_talk_and_can_move_a_slide(page, session_home, talk):
    with Server(session_home, "--model", SMALL_MODEL, env={"CTXVIZ_PASSWORD": "team"}) as server:
        page.goto(server.link("neighbours", word="play"))
        page.get_by_label("password").fill("team")
        page.keyboard.press("Enter")
        settle(page)
        page.get_by_role("button", name="Add to a new talk").first.click()
        expect(page.get_by_role("button", name="Add to “My talk")).to_have_count(2)
        settle(page)
        page.reload()
        settle(page)
        for place, news in [(0, "Already in “My talk"), (1, "as slide 2.")]:
            page.get_by_role("button", name="Add to “My talk").nth(place).click()
            expect(page.get_by_text(news)).to_be_visible()
        own = talks.talks()[0]
        first, second = titles(own)

        visit(page, server.link("talk"))
        page.get_by_role("button", name="Move to").first.click()
        page.get_by_role("button", name="Live", exact=True).click()
        expect(page.get_by_text("Moved to “Live”, as slide 2.")).to_be_visible()
    assert (titles(talk), titles(own)) == (["Opening", first], [second])
    talks.delete(own.id)
