"""The labelling keys and the deck in Firefox. Every other browser test runs in Chromium."""

import pytest

from tests.browser.audit import layout_faults
from tests.browser.firefox import firefox, installed
from tests.browser.test_screens import deck_of
from tests.browser.test_senses import bat  # noqa: F401

pytestmark = pytest.mark.skipif(
    not installed(), reason="no Firefox: install firefox-esr, or name one in CTXVIZ_FIREFOX"
)


def test_keys_label_uses_and_step_through_a_deck_that_follows_the_window(server, bat, tmp_path):  # noqa: F811
    bat.add_senses("animal")
    with firefox(tmp_path) as tab:
        tab.goto(bat.link(server, step="review", annotator="Ann"))
        tab.wait_for(".stage mark")
        tab.press("1", "n", *"club", "Enter")
        tab.wait_for(".status[data-state=saved]", "Saved")
        assert sorted(bat.labels("Ann").values()) == ["animal", "club"]

        tab.goto(deck_of(tmp_path, "map", "neighbours"))
        tab.wait_for(".cv-current .legend", "finance")
        tab.press("PageDown")
        tab.wait_for(".cv-current button[aria-current=true]", "6")
        tab.press(" ")
        tab.wait_for(".cv-current h1", "Nearest neighbours")
        tab.resize(390, 844)
        tab.wait_for(".cv-current .cv-by-row")
        assert not layout_faults(tab, ".cv-deck")
        assert not tab.errors
