"""What the inspector shows is true and whole, and it moves as other sites do."""

import re
from datetime import datetime

from playwright.sync_api import expect

from tests.inspector.test_in_browser import dialog, follow, press, said


def test_each_parameter_set_has_one_row_and_the_best_is_drawn(tab, ann):
    def record(limit, outcome, times, query="news"):
        for _ in range(times):
            ann.tool_memory.record("fetch", {"limit": limit}, query=query, outcome=outcome)

    for limit in (1, "1", 1.0, 3, 4, 5, 12345678901234567890):
        record(limit, "failure", 4)
    record(10, "success", 3)
    record(10, "failure", 6, "news " * 25)
    record(100, "success", 1)
    record(100, "success", 1, "news " * 25)
    page = tab.show("learning", ann)
    rows = page.locator("tbody tr:not(.contexts)")
    expect(rows).to_have_count(9)
    expect(page.locator("tbody .badge")).to_have_text(
        [f"Best for: query task, {length} query, low complexity" for length in ("medium", "short")]
    )
    expect(rows.nth(0)).to_have_text(re.compile(r"limit:\s100.*2100%$"))
    expect(rows.nth(1)).to_have_text(re.compile(r"limit:\s10\d.*933%$"))
    expect(page.locator(".contexts").nth(1)).to_contain_text("low complexity0% of 6 calls")
    names = {name.split("\xa0")[1] for name in rows.locator("code").all_text_contents()}
    assert {"1", '"1"', "1.0", "12345678901234567890"} <= names
    expect(page.locator(".chart .legend li").first).to_have_text("limit: 100 100%")
    page.locator(".u-over").hover(position={"x": 1, "y": 50})
    expect(page.locator(".chart .meta")).to_have_text(re.compile(r"After call \d$"))


def test_past_present_and_upcoming_values_are_told_apart_in_the_profiles_zone(tab, ann):
    ann.profile.update(timezone="Pacific/Auckland")
    ann.facts.correct(ann.remember("Has a dog").id, "Has a cat")
    ann.remember("Lives in Hull", key="home", valid_from=datetime(2020, 3, 1))
    ann.remember("Lives in Leeds", key="home", valid_from=datetime(2023, 1, 1))
    ann.remember("Lives in Yrok", key="home", valid_from=datetime(2999, 3, 1))
    page = tab.show("memories", ann)
    expect(page.get_by_label("Upcoming")).to_contain_text("From 1 Mar 2999")
    follow(page, "Lives in Leeds")
    panel = dialog(page, "Memory")
    expect(panel.locator(".badge")).to_have_text("Current, until 1 Mar 2999")
    expect(panel).to_contain_text("1 Jan 2023 – 1 Mar 2999")
    expect(panel.get_by_role("button", name="Correct")).to_be_visible()
    follow(panel.locator(".history"), "Lives in Yrok")
    expect(panel.locator(".badge")).to_have_text("Upcoming, from 1 Mar 2999")
    press(page, "Correct")
    page.get_by_label("What is true").fill("Lives in York")
    press(page, "Save")
    said(page, "Corrected")
    press(page, "Close")

    rows = page.get_by_label("Memories").get_by_role("link")
    page.get_by_label("Validity").select_option("ended")
    page.get_by_label("Search by words or meaning").fill("lives")
    expect(rows).to_have_text([re.compile("Lives in Hull.*Until 1 Jan 2023")])

    follow(page, "Timeline")
    pet = page.get_by_role("region", name="Was “Has a dog”")
    for text in ("Has a dog", "Has a cat"):
        pet.get_by_role("link").get_by_text(text).hover()  # which fails if it is covered
    home = page.get_by_role("region", name="Home")
    expect(home).to_contain_text("From 1 Mar 2999: Lives in York")
    expect(home).to_contain_text("Never held: Lives in Yrok")
    for date, city in (("2022-12-31", "Hull"), ("2023-01-01", "Leeds")):
        page.get_by_label("As of").fill(date)
        expect(home.get_by_role("paragraph")).to_have_text(f"Lives in {city}")


def test_an_emptied_page_or_filter_leads_back(tab, ann):
    for number in range(51):
        ann.corrections.record(input=f"in {number}", field="tax", original=number, corrected=-1)
    ann.corrections.record(input="3/4", field="date", original="March", corrected="April")
    page = tab.show("learning/corrections", ann, field="tax", offset=50)

    def forget_the_only_one():
        press(page, "Forget this correction")
        press(page, "Forget")

    forget_the_only_one()
    expect(page.locator("main ins")).to_have_count(50)
    expect(page).not_to_have_url(re.compile("offset"))
    follow(page.get_by_label("By field"), "date")
    expect(page.locator("main ins")).to_have_text(["April"])
    forget_the_only_one()
    follow(page, "Clear the filters")
    expect(page.get_by_role("heading", name="All corrections")).to_be_visible()


def test_values_and_progress_are_exact_and_whole(tab, ann):
    ann.values.set("long", "word " * 500 + "end")
    ann.values.set("id", 12345678901234567890, lifetime="session")
    goal = ann.goals.create("Count", [str(number) for number in range(201)])
    for step in goal.steps(limit=200):
        goal.complete(step.id)
    page = tab.show("memories/values", ann)
    press(page, "Show all")
    expect(page.locator("main code")).to_have_text(["12345678901234567890", re.compile("end$")])
    follow(page, "Goals")
    expect(page.locator(".card-toolbar .rate")).to_have_text("99%")


def test_an_entity_of_a_large_graph_is_found_by_its_start_with_its_neighbours(tab, ann):
    ann.graph.add("Edinburgh", "lies_in", "Scotland")
    for number in range(300):
        ann.entities.upsert(f"Thing {number}")
    ann.graph.add("Ann", "visited", "Edinburgh")
    page = tab.show("graph", ann)
    page.get_by_label("Find an entity").fill("Edin")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Edinburgh")).to_contain_text("Ann visited")
    expect(page.locator(".graph-footer")).to_contain_text("3 entities, 2 relationships")


def test_back_the_scrollbar_and_enter_work_as_on_any_site(tab, ann, database):
    names = ["Keeps bees", "Plays the oboe", "Rows a boat"]
    for name in names:
        ann.remember(name)
    database.user("Quentin").remember("Has a meadow")
    page = tab.show("files", ann)
    follow(page, "Memories")
    panel = dialog(page, "Memory")
    for name in names:
        page.get_by_label("Memories").get_by_role("link", name=name).dblclick(
            position={"x": 9, "y": 9}, delay=50
        )
        expect(panel).to_contain_text(name)
        # Headless browsers draw no scrollbar. A press on one is a press on the dialog itself.
        panel.dispatch_event("mousedown", {"clientX": 1095, "clientY": 300})
        tab.settle()
        expect(panel).to_be_visible()
        page.mouse.click(300, 20)
        expect(page).not_to_have_url(re.compile("record"))
    page.go_back()
    expect(page.get_by_role("heading", name="Files", exact=True)).to_be_visible()

    page.get_by_label("Whose memory").click()
    page.get_by_label("Find a user").fill("quen")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Whose memory: Quentin")).to_be_visible()


def test_a_live_list_gains_no_row_under_the_pointer(tab, ann):
    goal = ann.goals.create("Garden", ["Dig", "Sow"])
    page = tab.show("goals", ann)
    page.get_by_text("Sow", exact=True).hover()
    goal.add_steps([{"description": "Fetch a spade", "parent": "1"}])
    goal.complete("2", result="Sown in rows")
    expect(page.get_by_text("Sown in rows")).to_be_visible()
    assert page.get_by_text("Fetch a spade").count() == 0
    page.mouse.move(0, 0)
    expect(page.get_by_text("Fetch a spade")).to_be_visible()
