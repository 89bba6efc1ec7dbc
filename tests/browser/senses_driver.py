"""Working the Senses page in a browser. Also used by the benchmarks."""

from playwright.sync_api import expect

from tests.browser.driver import part, settle


def open_step(page, title):
    page.locator(".st-key-senses-header").get_by_text(title, exact=True).click()
    settle(page)


def toggle_blind(page):
    part(page.locator(".st-key-senses-header"), "checkbox").get_by_text("Blind", exact=True).click()
    settle(page)


def undo(page):
    page.locator(".st-key-senses-undo button:visible").click()
    settle(page)


def enter(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def accept(page, cluster, name):
    enter(page, f"Sense of Cluster {cluster}", name)
    expect(page.locator(".cv-card").nth(cluster - 1)).to_contain_text(name)


def on_stage(page):
    """The key of the use that the queue shows, once it shows one."""
    return page.locator(".stage[data-use]:not([data-use=''])").get_attribute("data-use")


def answer(page, key):
    """Press a key, without waiting for the server. Gives the use that was on screen."""
    use = on_stage(page)
    page.keyboard.press(key)
    return use


def wait_until_saved(page):
    page.locator(".status[data-state=saved]", has_text="Saved").wait_for()


def listed(page, which=""):
    """The keys of the concordance's lines, in order."""
    return page.locator(f".list .line{which}").evaluate_all("lines => lines.map(line => line.dataset.use)")
