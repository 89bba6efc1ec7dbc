import re
import uuid
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from ctxviz.views.data_view import DataView
from ctxviz.views.senses.clusters import ClustersView
from ctxviz.views.senses.exchange import export_tables
from ctxviz.views.sources import import_source
from ctxviz.workspace import datasets
from ctxviz.workspace.labels import read_snapshot
from ctxviz.workspace.labels.editor import LabelEditor
from tests.browser.driver import Server, choose, query_of, settle, visit
from tests.browser.map_driver import draw_lasso, left_part, marked_points
from tests.browser.senses_driver import (
    accept,
    answer,
    enter,
    listed,
    on_stage,
    open_step,
    toggle_blind,
    undo,
    wait_until_saved,
)
from tests.support import SMALL_MODEL

MARKUP = "<b>$x$</b> *wing*"


@pytest.fixture
def bat(tmp_path):
    """The starter set's 32 uses of "bat" as a dataset of this test's own, whose vectors are cached all the same."""
    uses = DataView(word=("bat",)).uses().uses
    batch = uuid.uuid4().hex
    uses = uses.assign(batch=batch).drop(columns="use_key")
    uses.to_csv(tmp_path / f"{batch}.csv", index=False)
    data = import_source(str(tmp_path / f"{batch}.csv"))

    def labels(annotator):
        return {use: label.name for use, label in read_snapshot(data, "bat").by(annotator).items()}

    return SimpleNamespace(
        data=data,
        uses=DataView(data=data).uses().uses,
        labels=labels,
        snapshot=lambda: read_snapshot(data, "bat"),
        add_senses=lambda *names: LabelEditor(data, "bat", "Cy").add_senses((name, "") for name in names),
        link=lambda server, **query: server.link("senses", data=data, word="bat", model=SMALL_MODEL, **query),
    )


def test_clusters_become_senses_that_can_be_edited_and_used_on_the_map(server, page, bat):
    visit(page, bat.link(server, k=2))
    expect(page.get_by_role("button", name="Accept").first).to_be_disabled()
    choose(page, "Your name", "Ann")
    accept(page, 1, "club")
    accept(page, 2, MARKUP)
    clusters = ClustersView(data=bat.data, model=SMALL_MODEL, k=2).run().table["cluster"]
    accepted = dict(zip(bat.uses["use_key"], clusters.map({0: "club", 1: MARKUP}), strict=True))
    assert bat.labels("Ann") == accepted

    open_step(page, "Inventory")
    enter(page, "Definition of club", "for hitting a ball")
    expect(page.locator(".cv-table")).to_contain_text("for hitting a ball")
    enter(page, "Name of club", "stick")
    expect(page.locator(".cv-table .cv-strong")).to_have_text(["stick", MARKUP])
    choose(page, "Merge stick into", MARKUP)
    expect(page.get_by_role("alert")).to_contain_text("by Ann) will read")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".cv-table .cv-strong")).to_have_text([MARKUP])
    assert set(bat.labels("Ann").values()) == {MARKUP}
    undo(page)
    assert set(bat.labels("Ann").values()) == {"stick", MARKUP}

    page.get_by_role("button", name="Split").first.click()
    expect(page.locator(".count")).to_contain_text("Split")
    part = listed(page, "[aria-selected=true]")
    page.keyboard.press("n")
    page.keyboard.type("cricket\n")
    wait_until_saved(page)
    assert {use for use, name in bat.labels("Ann").items() if name == "cricket"} == set(part)
    assert set(part) < {use for use, name in accepted.items() if name == "club"}

    open_step(page, "Inventory")
    page.get_by_role("button", name="See these senses on the map").click()
    for name in ("stick", MARKUP, "cricket"):
        expect(page.locator(".cv-map .legend")).to_contain_text(name)


def test_controls_that_the_browser_draws_late_keep_their_values(server, page, bat):
    held = []
    page.route(re.compile(r"/(NumberInput|Selectbox)\."), lambda route: held.append(route))
    page.goto(bat.link(server, annotator="Ann", step="files", sample=20))
    expect(page.get_by_text("A row for each label")).to_be_visible()
    steps = page.locator(".st-key-senses-header")
    steps.get_by_text("Inventory", exact=True).click()
    expect(page.get_by_text("has no senses yet")).to_be_visible()
    before = query_of(page)
    assert len(held) == 2
    for script in held:
        script.continue_()
    expect(page.get_by_label("Uses in the blind sample", exact=True)).to_have_value("20")
    expect(page.get_by_role("combobox", name="Word")).to_have_count(1)
    steps.get_by_text("Files", exact=True).click()
    expect(page.get_by_text("A row for each label")).to_be_visible()
    settle(page)
    assert query_of(page) | {"step": ""} == before | {"step": ""}


def test_the_map_and_the_concordance_are_linked_both_ways(server, page, bat):
    bat.add_senses("animal", "club")
    visit(page, bat.link(server, annotator="Ann", step="concordance"))
    page.locator(".cv-map-plot .main-svg").first.wait_for()
    key_of = dict(zip(bat.uses["id"], bat.uses["use_key"], strict=True))
    corners, inside = left_part(page)
    draw_lasso(page, corners)
    page.mouse.up()
    caught = {key_of[use] for use in inside}
    expect(page.locator(".list .line")).to_have_count(len(caught))
    page.keyboard.press("2")
    wait_until_saved(page)
    assert bat.labels("Ann") == dict.fromkeys(caught, "club")

    page.keyboard.press("Escape")
    page.get_by_label("Order").select_option("By right context")
    page.get_by_label("Filter the lines").fill("The Bat")
    lines = bat.uses.set_index("use_key").loc[listed(page)]
    assert set(lines["id"]) == set(bat.uses["id"][bat.uses["sentence"].str.contains("the bat", case=False)])
    following = [" ".join(re.findall(r"\w+", use.sentence[use.end :].lower())) for use in lines.itertuples()]
    assert following == sorted(following)

    page.locator(".list .line").first.click()
    page.keyboard.press("Shift+ArrowDown")
    page.keyboard.type("scgood pair\n")
    wait_until_saved(page)
    page.wait_for_function(
        "document.querySelector('.cv-map-plot').data.flatMap(trace => trace.selectedpoints ?? []).length === 2"
    )
    assert marked_points(page) == set(lines["id"][:2])
    assert bat.snapshot().stars == set(lines.index[:2])
    assert bat.snapshot().comments == {(use, "Ann"): "good pair" for use in lines.index[:2]}


def test_ten_quick_key_presses_land_on_the_ten_uses_that_were_shown(server, page, bat):
    bat.add_senses("animal", "club")
    visit(page, bat.link(server, annotator="Ann", step="review"))
    on_stage(page)
    page.evaluate(
        """stage => {
          window.shown = [];
          // By the time a key comes up, the queue has moved on to the use that the next one will meet.
          let use = stage.dataset.use;
          addEventListener("keyup", () => (shown.push(use), (use = stage.dataset.use)), true);
        }""",
        page.locator(".stage").element_handle(),
    )
    keys = "12u21x1122"
    page.keyboard.type(keys)
    wait_until_saved(page)
    names = {"1": "animal", "2": "club", "u": "unsure", "x": "not this word"}
    given = dict(zip(page.evaluate("shown"), map(names.get, keys), strict=True))
    assert len(given) == 10
    assert bat.labels("Ann") == given

    mistaken = answer(page, "1")
    page.keyboard.press("z")
    assert answer(page, "2") == mistaken
    skipped = answer(page, "ArrowRight")
    suggested = page.locator(".verdict .suggested .tag").inner_text()
    confirmed = answer(page, "Enter")
    open_step(page, "Files")  # at once, without waiting for "Saved"
    assert skipped != confirmed
    assert bat.labels("Ann") == given | {mistaken: "club", confirmed: suggested}
    assert {label.mode for label in bat.snapshot().labels} == {"single"}


def test_a_key_is_applied_or_the_panel_says_why_not(server, page, bat):
    visit(page, bat.link(server, annotator="Ann", step="review"))
    status, first = page.locator(".status"), on_stage(page)
    page.keyboard.press("Enter")
    expect(status).to_contain_text("no sense was suggested")
    bat.add_senses("animal")  # of which the page has not heard
    page.keyboard.press("1")
    expect(status).to_contain_text("1 was not a sense's key")
    assert answer(page, "u") == first
    expect(page.get_by_role("button", name="1 animal")).to_be_visible()
    page.keyboard.press("n")
    page.keyboard.type("club\n2")  # without waiting for the server to store the sense
    expect(page.locator(".count")).to_contain_text("3 of 32 labelled")
    assert sorted(bat.labels("Ann").values()) == ["club", "club", "unsure"]

    toggle_blind(page)  # which leaves the focus on a checkbox
    answer(page, "1")
    expect(page.locator(".count")).to_contain_text("1 of")


def test_the_queue_has_the_keys_after_a_change_of_word(server, page):
    visit(page, server.link("senses", word="bat", annotator="Ann", step="review"))
    on_stage(page)
    choose(page, "Word", "bank")
    expect(page.locator(".panel")).to_be_focused()


def test_two_browsers_at_once_never_overwrite_each_other(server, new_page, bat):
    bat.add_senses("animal", "flyer", "club")
    ann, bo = new_page(), new_page()
    visit(ann, bat.link(server, annotator="Ann", step="review"))
    visit(bo, bat.link(server, annotator="Bo", step="review"))
    anns, bos = {}, {}
    for turn in range(6):
        anns[answer(ann, "1")] = "animal"
        bos[answer(bo, "3")] = "club"
        if turn == 2:  # Bo's key must not change its meaning under his fingers
            find = bat.snapshot().inventory.find
            LabelEditor(bat.data, "bat", "Cy").merge(find("flyer"), find("animal"))
            wait_until_saved(bo)
    wait_until_saved(ann)
    wait_until_saved(bo)
    assert (bat.labels("Ann"), bat.labels("Bo")) == (anns, bos)
    assert anns.keys() & bos.keys()

    shown = on_stage(ann)
    visit(bo, bat.link(server, annotator="Ann", step="concordance"))
    bo.locator(f".list .line[data-use='{shown}']").click()
    bo.keyboard.press("u")
    wait_until_saved(bo)
    ann.keyboard.press("1")
    expect(ann.locator(".status")).to_contain_text("not to overwrite")
    assert bat.labels("Ann")[shown] == "unsure"


def test_every_saved_label_survives_sigkill_and_the_unsaved_follow(session_home, page, bat):
    bat.add_senses("animal", "club")
    with Server(session_home, "--model", SMALL_MODEL) as server:
        visit(page, bat.link(server, annotator="Ann", step="review"))
        saved = {answer(page, key): name for key, name in [("1", "animal"), ("2", "club")] * 3}
        wait_until_saved(page)
        server.kill()
        unsaved = {answer(page, "2"): "club" for _ in range(2)}
        expect(page.locator(".status")).not_to_contain_text("Saved")
        assert bat.labels("Ann") == saved

        server.start()
        wait_until_saved(page)
        assert bat.labels("Ann") == saved | unsaved
        visit(page, bat.link(server, annotator="Ann", step="review"))
        expect(page.locator(".count")).to_contain_text("8 of 32 labelled")
        for _ in range(3):
            undo(page)
        assert bat.labels("Ann") == dict(list(saved.items())[:5])


def upload(page, name, table):
    content = table.to_csv(index=False).encode()
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def test_nothing_is_labelled_or_overwritten_unseen(server, page, bat):
    bat.add_senses(*(f"sense {number}" for number in range(1, 13)))
    visit(page, bat.link(server, annotator="Ann", step="review"))
    first = on_stage(page)
    page.get_by_role("group", name="Senses").get_by_role("button").first.dblclick()
    second = on_stage(page)
    page.keyboard.press("w")
    wait_until_saved(page)
    decided = {first: "sense 1", second: "sense 12"}
    assert bat.labels("Ann") == decided

    open_step(page, "Concordance")
    page.locator(".list .line").first.wait_for()
    page.keyboard.press("2")
    expect(page.locator(".status")).to_contain_text("choose a line first")
    page.keyboard.type("a23")
    expect(page.locator(".tools")).to_contain_text("2 of these 32 lines have a label chosen before")
    expect(page.locator(".status")).to_contain_text("answer the question first")
    page.keyboard.press("o")
    wait_until_saved(page)
    everything = dict.fromkeys(bat.uses["use_key"], "sense 2") | decided
    assert bat.labels("Ann") == everything

    open_step(page, "Files")
    table = export_tables(bat.data, ["bat"], "en")[0]
    table.loc[table["use_key"] == first, "label"] = "sense 3"
    upload(page, "labels.csv", table)
    expect(page.locator(".st-key-import-preview")).to_contain_text("1 changed")
    assert bat.labels("Ann") == everything
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".st-key-import-outcome")).to_contain_text("✓ Imported")
    assert bat.labels("Ann") == everything | {first: "sense 3"}

    open_step(page, "Inventory")
    enter(page, "Name of sense 1", "sense 2")
    expect(page.get_by_text("Merge the two instead")).to_be_visible()
    expect(page.get_by_label("Name of sense 1", exact=True)).to_have_value("sense 1")

    open_step(page, "Review")
    datasets.rename(bat.data, f"Renamed {bat.data}")
    for _ in range(2):
        answer(page, "5")
        wait_until_saved(page)
    third = on_stage(page)
    datasets.delete(bat.data)
    page.keyboard.press("4")
    expect(page.get_by_role("alert")).to_contain_text("was deleted, and its labels kept")
    expect(page.locator(".stage")).to_have_count(0)
    assert (query_of(page)["data"], bat.labels("Ann")[third]) == ([bat.data], "sense 4")
