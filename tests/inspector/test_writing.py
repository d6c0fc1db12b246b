"""The inspector writes what was asked for, once, and loses nothing that was typed."""

import re
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.helpers import texts
from tests.inspector.test_in_browser import dialog, follow, press, said
from wellkept import Grants


def test_an_outcome_goes_to_the_row_that_was_clicked(tab, ann):
    for name in ("older", "newer"):
        ann.procedures.record(name, [{"tool": f"{name}-{step}"} for step in "ab"])
        ann.patterns.record("import", name, outcome="failure")
    page = tab.show("learning/procedures", ann)
    rows = page.locator("main .row")
    rows.nth(1).get_by_role("button", name="Worked").dblclick(delay=100)
    expect(rows).to_have_text([re.compile("Newer.*1 run,"), re.compile("Older.*2 runs")])
    assert {one.trigger: one.score.count for one in ann.procedures.list()} == {
        "older": 2,
        "newer": 1,
    }

    follow(page, "Patterns")
    expect(rows).to_have_text([re.compile(f"{name}Warning.*67%") for name in ("newer", "older")])
    press(rows.first, "Worked")
    expect(rows.first).to_have_text(re.compile("newer.*2 times.*60%"))


def test_a_goal_stays_paused_keeps_its_claims_and_admits_to_being_stale(tab, ann):
    goal = ann.goals.create("Dig", [{"id": "dig"}])
    goal.claim()
    page = tab.show("goals", ann)
    page.get_by_role("button", name="Pause").dblclick(delay=100)
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    goal.fail("dig", "Hit a pipe")
    press(page, "Retry")
    said(page, "It will be tried again once the goal is resumed")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert (goal.status, goal.claim()) == ("paused", None)

    hanging, reads = [], re.compile(r"/v1/goals/\w+\?")
    page.route(reads, lambda route: hanging.append(route))
    expect(page.get_by_role("alert")).to_contain_text("This is stale")
    expect(page.locator("main")).not_to_contain_text("live")
    goal.resume()  # as another tab would
    claimed = goal.claim()
    press(page, "Resume")
    said(page, "Resumed")
    assert goal.complete("dig", token=claimed.token).status == "completed"
    page.unroute(reads)
    expect(page.get_by_text("1 of 1 step")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_correction_whose_answer_is_cut_is_shown_as_done(tab, ann):
    def cut(route):
        route.fetch()
        route.abort()

    ann.profile.update(size=38)
    page = tab.show("memories", ann, record=ann.facts.list()[0].id)
    press(page, "Correct")
    press(page, "Save")
    said(page, "Nothing was changed")
    press(page, "Correct")
    page.get_by_label("What is true").fill("Size: 39")
    page.route("**/correct?*", cut, times=1)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    tab.expect_refusals("ERR_FAILED")
    press(page, "Save")
    said(page, "Corrected")
    expect(page.locator(".history a")).to_have_text(["Size: 39", "Size: 38"])
    assert ann.profile.get().custom == {"size": 39}


def test_a_new_value_of_a_key_says_whether_it_is_current(tab, ann):
    ann.remember("Drinks tea", key="drink", pinned=True)
    page = tab.show("memories", ann)
    for text, since, answer in [
        ("Drinks coffee", datetime.now(UTC).date().isoformat(), "Remembered"),
        ("Drinks milk", "2001-01-01", re.compile("Remembered as history")),
    ]:
        press(page, "Add a fact")
        page.get_by_label("Fact", exact=True).fill(text)
        page.get_by_label("Key").fill("drink ")
        page.get_by_label("True since").fill(since)
        press(page, "Remember")
        said(page, answer)
    assert [(fact.text, fact.pinned) for fact in ann.facts.list()] == [("Drinks coffee", True)]


def test_a_draft_outlasts_leaving_and_is_saved_beside_another_version(tab, ann):
    ann.files.write("list.md", "milk")
    page = tab.show("files", ann)
    press(page, "Edit")
    page.get_by_role("textbox", name="Text").fill("mine")
    page.keyboard.press("Escape")
    ann.files.write("list.md", "the model's")
    page.reload()
    press(page, "Edit")
    expect(page.get_by_role("textbox", name="Text")).to_have_value("mine")
    press(page, "Save")
    expect(page.get_by_label("The other version")).to_have_value("the model's")
    tab.expect_refusals(409)
    press(page, "Save")
    said(page, "Saved")
    assert texts(ann.files.versions("list.md")) == ["milk", "the model's", "mine"]

    expect(page.get_by_label("Version")).to_have_value("3")
    press(page, "Edit")
    page.get_by_role("textbox", name="Text").fill("second thoughts")
    press(page, "Cancel")
    press(page, "Edit")
    press(page, "Discard it")
    expect(page.get_by_role("textbox", name="Text")).to_have_value("mine")
    press(page, "Cancel")


def test_an_outcome_has_its_own_author_and_no_result_unless_given(tab, ann, database):
    alice = database.user("alice", project="shed")
    decision = alice.decisions.log("Use oak", visibility="project")
    page = tab.show("learning/decisions", ann, project="shed")
    press(page, "Add outcome")
    page.get_by_role("textbox", name="Outcome").fill("It warped")
    press(page, "Save")
    expect(page.get_by_label("Decisions")).to_contain_text(f"It warpedBy {ann.user}")
    assert alice.decisions.get(decision.id).outcomes[0].result is None
    press(page, "Forget this outcome")
    press(page, "Forget")
    expect(page.get_by_text("Not known yet")).to_be_visible()


def test_an_export_brings_back_all_that_an_erase_took(tab, ann, database, tmp_path):
    elsewhere = database.user(ann.user, project="barn", agent="hand")
    for visibility in ("user", "project", "agent"):
        elsewhere.remember(f"Told the {visibility}", visibility=visibility)
    before = set(texts(elsewhere.facts.list()))
    page = tab.show("admin", ann)
    with page.expect_download() as saving:
        press(page, "JSON Lines")
    saving.value.save_as(export := tmp_path / "export.jsonl")
    press(page, "Erase…")
    page.get_by_label("to confirm").fill(ann.user)
    press(page, "Erase for good")
    said(page, "Erased 3 records")
    assert elsewhere.facts.list() == []
    page.get_by_label("File to import").set_input_files(export)
    press(page, "Import")
    expect(page.get_by_label("Import", exact=True)).to_contain_text("Added3 facts")
    assert set(texts(elsewhere.facts.list())) == before


def test_the_next_key_starts_clean_and_a_scope_out_of_reach_has_a_way_out(
    new_tab, home, database, ann
):
    tab = new_tab(f"{home}#/memories?q=my+secret&agent=clerk")
    page = tab.page
    tab.sign_in(database.keys.create("default", user=ann.user, grants=Grants())[0])
    expect(page.get_by_role("alert")).to_contain_text("This key has no such agent")
    tab.expect_refusals(404)
    follow(page, "Show only the user's memory")
    page.get_by_label("Search by words or meaning").fill("my secret")
    press(page, "Add a fact")
    page.get_by_label("Fact", exact=True).fill("Half a secret")
    press(page, "Cancel")
    press(page, "Sign out")
    expect(page).to_have_url(f"{home}#/")
    tab.sign_in(database.keys.create("default", user="next", grants=Grants())[0])
    follow(page, "Memories")
    press(page, "Add a fact")
    expect(dialog(page, "Add a fact").get_by_label("Fact", exact=True)).to_have_value("")
