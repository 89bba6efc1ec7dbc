import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.driver import PATIENCE_MS, Server, launch, launch_options
from tests.support import SMALL_MODEL, unavailable

# A test's page is closed before optimised code or a small heap would pay.
SHORT_LIVED = "--js-flags=--no-turbofan --no-maglev --single-threaded-gc --min-semi-space-size=64"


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


@pytest.fixture(scope="session")
def script_caches(tmp_path_factory):
    return tmp_path_factory.mktemp("script caches")


def with_only_scripts(profile):
    """Empties a browser's profile of all but its cached and compiled scripts, which take seconds to load anew."""
    for part in profile.glob("Default/*"):
        if part.name not in ("Cache", "Code Cache"):
            shutil.rmtree(part) if part.is_dir() else part.unlink()
    return profile


@pytest.fixture
def new_page(browser, script_caches):
    """Makes a page in a browser session of its own. Any request that leaves this machine fails the test."""
    contexts, outside = [], []

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            outside.append(request.url)

    def make(**options):
        profile = with_only_scripts(script_caches / str(len(contexts)))
        options = {"viewport": {"width": 1280, "height": 720}, **launch_options(SHORT_LIVED), **options}
        context = browser.browser_type.launch_persistent_context(profile, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", note)
        contexts.append(context)
        return context.pages[0]

    yield make
    for context in contexts:
        context.close()
    assert not outside


@pytest.fixture
def page(new_page):
    return new_page()
