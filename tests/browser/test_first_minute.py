"""What a newcomer meets: the pointer, the pages' purposes and the terms that explain themselves."""

from playwright.sync_api import expect

from tests.browser.driver import go_to, part, settle, visit


def test_the_pointer_leads_on_and_stays_dismissed(page, server):
    pointer = page.get_by_text("New here?")
    visit(page, server.link(word="bank"))
    expect(pointer).to_have_count(0)

    page.goto(server.url)
    page.get_by_role("link", name="Give a talk").click()
    page.wait_for_url("**/talk*")
    senses = part(page, "pageLink").filter(has_text="Senses")
    expect(senses).to_have_accessible_description("Sort a word’s uses into senses and label them, alone or in a team.")
    go_to(page, "Compare")
    page.get_by_role("button", name="Dismiss").dblclick()
    expect(pointer).to_have_count(0)
    settle(page)
    visit(page, server.url)
    expect(pointer).to_have_count(0)


def test_terms_explain_themselves_to_mouse_keyboard_and_finger(new_page, server):
    page = new_page(has_touch=True)
    visit(page, server.link(sentence=["He nodded his [[head]].", "She is the [[head]] of the school."]))
    tip, terms = page.locator("#cv-tip"), page.locator(".cv-term")
    terms.filter(has_text="SubLayerSim").hover()
    expect(tip).to_contain_text("two uses of a word at one site")
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()

    terms.filter(has_text="likeness (cosine)").focus()
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_accessible_description(tip.text_content())
    expect(tip).to_be_visible()

    terms.filter(has_text="WESim").first.tap()
    expect(tip).to_contain_text("the word’s own embedding")
    page.locator(".cv-heading").first.tap()
    expect(tip).to_be_hidden()
    page.get_by_role("radio", name="Neurons").hover()
    expect(tip).to_contain_text("feed-forward part")
