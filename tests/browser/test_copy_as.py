"""The Export menu's Copy as, and a page's address, give the table that the page exports."""

import re
import shlex

import pandas as pd
from playwright.sync_api import expect

import ctxviz
from tests.browser.driver import download, visit
from tests.support import SMALL_MODEL


def copied(page, name, opening):
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_role("textbox", name="Text to copy")).to_have_value(re.compile(f"^{opening}"))
    expect(page.get_by_text("Copied.")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_what_is_copied_gives_the_pages_table(server, new_page, cli):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    sentence = 'It\'s a "$5" fee at the [[bank]] & co.'
    visit(page, server.link("neighbours", word="bank", sentence=sentence, k=3))
    exported = pd.read_csv(download(page, "neighbours", "CSV"))
    address = page.url

    page.locator(".st-key-head-neighbours").get_by_role("button", name="Export").click()
    command, code = copied(page, "Command", "ctxviz neighbours"), copied(page, "Python", "import ctxviz")
    # A page that is served to a team over plain HTTP has no `writeText`.
    page.evaluate("navigator.clipboard.writeText = undefined")
    methods = copied(page, "Methods", f"We used {SMALL_MODEL}")

    exec(code, names := {})
    for table in (cli(*shlex.split(command)[1:]).table(), names["view"].table, ctxviz.view(address).table):
        assert list(table) == list(exported) and table["word"].tolist() == exported["word"].tolist()
        pd.testing.assert_series_equal(table["similarity"], exported["similarity"])
    assert methods == names["view"].methods and 'It\'s a "$5" fee at the [bank] & co.' in methods
