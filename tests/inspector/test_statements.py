"""The view of the standing statements, in real Chromium."""

from playwright.sync_api import expect

from tests.helpers import day, texts, user
from wellkept import Grants

NAME, ALLERGY = "My name is Ann.", "I am allergic to peanuts."
RULE = "From now on, always answer in British English."


def test_statements_are_grouped_traced_dismissed_and_restored(tab, ann):
    page = tab.show("memories/statements", ann)
    expect(page.locator(".empty")).to_contain_text("They fill in as the user's messages are stored")
    for number, text in enumerate((NAME, ALLERGY, RULE), start=1):
        ann.session(f"chat {number}").add(user(text, at=day(number)))
    page.reload()
    constraints = page.get_by_role("region", name="Constraints")
    expect(page.get_by_role("region", name="Who the user is")).to_contain_text(NAME)
    expect(page.get_by_role("region", name="Standing instructions")).to_contain_text(RULE)
    expect(constraints).to_contain_text(ALLERGY)
    expect(constraints).to_contain_text("2 May 2024")

    constraints.get_by_role("link", name="Open the message").click()
    expect(page.locator(".message[aria-current=true]")).to_contain_text(ALLERGY)
    page.go_back()

    constraints.get_by_role("button", name="Dismiss").click()
    expect(constraints).to_have_count(0)
    assert texts(ann.statements.list(dismissed=True)) == [ALLERGY]
    page.get_by_role("button", name="Dismissed").click()
    constraints.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("No dismissed statements")).to_be_visible()
    assert ALLERGY in ann.context("Hello").core


def test_a_read_only_key_is_offered_no_change(new_tab, home, database, ann):
    ann.session("chat").add(user(ALLERGY))
    tab = new_tab(f"{home}#/memories/statements")
    tab.sign_in(database.keys.create("default", user=ann.user, grants=Grants(write=()))[0])
    constraints = tab.page.get_by_role("region", name="Constraints")
    expect(constraints).to_contain_text(ALLERGY)
    expect(constraints.get_by_role("button")).to_have_count(0)
