"""One server with a password, as a team would run it."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server, query_of, settle, visit
from tests.support import BERT, SMALL_MODEL

PASSWORD = "çà et là"


@pytest.fixture(scope="module")
def team_server(session_home):
    with Server(session_home, env={"CTXVIZ_PASSWORD": PASSWORD, "CTXVIZ_MODELS": SMALL_MODEL}) as running:
        yield running


def sign_in(page, password):
    page.get_by_label("password").fill(password)
    page.get_by_role("button", name="Enter").click()


def test_a_cold_link_asks_for_the_password_and_then_opens(page, team_server):
    assert page.goto(team_server.link("neighbours", word="bank")).status == 401
    sign_in(page, "guess")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    socket_opens = """() => new Promise(done => {
      const socket = new WebSocket(`ws://${location.host}/_stcore/stream`);
      socket.onopen = () => done(true);
      socket.onerror = () => done(false);
    })"""
    assert not page.evaluate(socket_opens)
    sign_in(page, PASSWORD)
    expect(page.get_by_role("heading", name="Nearest neighbours")).to_be_visible()
    assert query_of(page)["word"] == ["bank"]


def test_visitors_name_neither_paths_nor_other_models(page, team_server, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("sentence\nA secret [[plan]].\nAnother secret [[plan]].\n")
    page.goto(team_server.url)
    sign_in(page, PASSWORD)
    settle(page)
    visit(page, team_server.link("neighbours", data=private, model=BERT, also_model=tmp_path))
    expect(page.get_by_role("alert")).to_have_count(3)
    expect(page.locator(".cv-table")).not_to_contain_text("secret")
    query = query_of(page)
    assert (query["data"], query["model"], query.get("also_model")) == (["starter"], [SMALL_MODEL], None)
