import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.driver import PATIENCE_MS, Server, launch
from tests.support import SMALL_MODEL, unavailable


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright)
        except Error:
            unavailable("no Chromium: install it, or run `make browser`")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(session_home):
    """One app for the tests that need none of their own, on the small model and the tests' own home."""
    with Server(session_home, "--model", SMALL_MODEL) as running:
        yield running


@pytest.fixture
def new_page(browser):
    """Makes a page in a browser session of its own. Any request that leaves this machine fails the test."""
    contexts, outside = [], []

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            outside.append(request.url)

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", note)
        contexts.append(context)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not outside


@pytest.fixture
def page(new_page):
    return new_page()
