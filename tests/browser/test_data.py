"""The Data page and the sidebar's word picker."""

import re

import pandas as pd
from playwright.sync_api import expect

from ctxviz.data.read import open_data
from ctxviz.views.sources import open_source
from ctxviz.workspace import datasets
from ctxviz.workspace.labels.editor import LabelEditor
from tests.browser.driver import choose, query_of, settle, visit
from tests.support import shared

TABLE = """Nr;Beleg;Wort;Lesart
1;Die Bank schloss um <i>drei</i> Uhr, $5 *mehr*.;Bank;Geld
2;Wir saßen auf der Bank im Park.;Bank;Sitz
3;Von der Kirche zum Park ist es weit.;Bank;Sitz
"""


def click(page, name, within=None):
    (within or page).get_by_role("button", name=name).first.click()
    settle(page)


def test_a_table_is_corrected_imported_renamed_deleted_and_restored(page, server):
    visit(page, server.link("data"))
    upload = {"name": "belege.csv", "mimeType": "text/csv", "buffer": TABLE.encode("cp1252")}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.locator(".st-key-preview .cv-target")).to_have_text(["Bank", "Bank"])
    expect(page.get_by_text("1 row could not be used")).to_be_visible()
    choose(page, "Sense", "Lesart")
    click(page, "Import")
    expect(page.locator(".cv-lines .cv-tag")).to_have_text(["Geld", "Sitz"])
    expect(page.locator(".cv-lines summary").first).to_contain_text("<i>drei</i> Uhr, $5 *mehr*.")

    [data_id] = query_of(page)["data"]
    row = page.locator(f".st-key-item-{data_id}")
    click(page, "Rename", row)
    page.get_by_label("New name").fill("Bänke *1*")
    page.get_by_label("New name").press("Enter")
    expect(page.get_by_role("heading", name="“Bank” in Bänke *1*")).to_be_visible()

    LabelEditor(data_id, "Bank", "Ann").label(open_source(data_id).dataset.uses[:1], name="Geld", mode="single")
    visit(page, page.url)
    click(page, "Delete", row)
    expect(page.get_by_text("It has 1 label.")).to_be_visible()
    click(page, "Delete it")
    assert query_of(page)["data"] == ["starter"]
    click(page, "Restore", page.locator(f".st-key-item-deleted-{data_id}"))
    expect(row).to_contain_text("1 label")


def test_cpws_is_offered_under_its_own_name(page, server):
    visit(page, server.link("data"))
    page.locator("input[type=file]").set_input_files(sorted(shared("cpws").glob("similarity_*.json")))
    expect(page.get_by_role("textbox", name="Name")).to_have_value("CPWS")


def test_a_corpus_is_asked_for_any_word(page, server):
    texts = [f"It was day {day}. They {'ran' if day % 3 else 'run'} home. The runner slept." for day in range(600)]
    corpus = pd.DataFrame({"text": texts, "half": ["early", "late"] * 300})
    visit(page, server.link("data", data=datasets.store(open_data(corpus), name="Diary", language="en")))
    picker = page.locator(".st-key-word-picker")
    choose(page, "Word", "run")
    expect(picker).to_contain_text(re.compile("ran 400.*run 200.*500 of 600 uses", re.DOTALL))
    click(page, "All", picker)
    picker.get_by_text("ran 400").click()
    expect(picker).to_contain_text("200 uses")
    settle(page)
    page.locator(".cv-lines summary").nth(1).click()
    expect(page.locator(".cv-lines details[open]")).to_contain_text("It was day 3. They run home. The runner slept.")

    click(page, "Filter", picker)
    expect(page.get_by_role("spinbutton", name="Sample size")).to_have_value("2000")
    choose(page, "Column", "half")
    page.get_by_role("combobox", name="Keep").click()
    page.get_by_role("option", name="late · 300").click()
    expect(picker).to_contain_text(re.compile("100 uses.*half=late", re.DOTALL))
    page.keyboard.press("Escape")

    choose(page, "Word", "runn")  # it begins with the current word, which a plain select box would drop
    expect(page.get_by_role("alert")).to_contain_text("Diary has no use of 'runn'")
    assert (query_of(page)["word"], query_of(page)["where"]) == (["run"], ["half=late"])


def test_one_click_switches_to_the_other_reading_and_the_encoding_can_be_chosen(page, server):
    table = "P;Q;Satz\nopen;door;I opened the café door.\nopen;bank;We open a bank.\nshut;gate;She shut the gate.\n"
    visit(page, server.link("data"))
    upload = {"name": "verbs.csv", "mimeType": "text/csv", "buffer": table.encode("cp1252")}
    page.locator("input[type=file]").set_input_files(upload)
    preview = page.locator(".st-key-preview")
    expect(preview.locator(".cv-target")).to_have_text(["opened", "open", "shut"])
    choose(page, "Encoding", "Windows-1251")
    expect(preview).to_contain_text("cafй")
    preview.get_by_role("button", name="Read it that way").dblclick()
    expect(preview.locator(".cv-target")).to_have_text(["door", "bank", "gate"])
    click(page, "Import")
    [data_id] = query_of(page)["data"]
    data = open_source(data_id).dataset
    assert data.forms == ["door", "bank", "gate"] and "cafй" in data.uses["sentence"][0]
