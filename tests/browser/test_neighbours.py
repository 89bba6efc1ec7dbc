from playwright.sync_api import expect

from tests.browser.driver import choose, query_of, settle, visit


def test_two_sites_stand_side_by_side_and_no_source_is_its_own_neighbour(page, server):
    visit(page, server.link("neighbours", word="bank"))
    table = page.locator(".cv-table")
    source = query_of(page)["sentence"][0].replace("[[", "").replace("]]", "")
    assert table.inner_text().count(source) == 1
    expect(table.locator("tbody").first).to_contain_text("banks")

    choose(page, "Side by side with", "Layer 1 · attention")
    expect(table.locator("thead")).to_contain_text("Nearest at layer 1 attention")
    assert query_of(page)["site"] == ["5:output", "1:attention"]
    page.get_by_role("spinbutton", name="Neighbours").fill("2")
    page.keyboard.press("Enter")
    settle(page)
    expect(table.locator("u")).to_have_count(
        1 + 2 * (1 + 2 * 2)
    )  # the static word, and each source with its neighbours
    expect(page.get_by_role("heading", name="Neighbours from layer to layer")).to_be_visible()
