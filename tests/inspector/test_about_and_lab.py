"""What a model is told, in real Chromium: about the user, in the lab, and in a repository."""

import json
import re
import shlex
import time

from playwright.sync_api import expect

from tests.cli.in_process import cli
from tests.helpers import assistant, day, texts, user
from wellkept import Memory
from wellkept._hooks.events import Event
from wellkept._resident.capture import capture, injection, own_scope

NAME, ALLERGY = "My name is Ann.", "I am allergic to peanuts."
RULE = "From now on, always answer in British English."
OLD_HOME, NEW_HOME = "I live in Manchester.", "I moved to Berlin."


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def tell(scope, *sentences):
    for number, text in enumerate(sentences, start=1):
        scope.session(f"chat {number}").add(user(text, at=day(number)))


def test_the_first_view_shows_traces_corrects_and_dismisses_the_core(tab, ann):
    page = tab.show("", ann)
    expect(page.locator("main")).to_contain_text("wellkept install claude-code")
    tell(ann, NAME, ALLERGY, RULE, OLD_HOME, NEW_HOME)
    ann.profile.update(language="en")
    ann.remember("Keeps bees", pinned=True)
    tab.show("files", ann).get_by_role("link", name="About you").click()
    identity, constraints, rules, changes = (
        page.get_by_role("region", name=name)
        for name in ("Who you are", "Constraints", "Standing instructions", "Changed lately")
    )
    expect(page.locator(".prompt")).to_have_text(ann.context("").core)
    expect(identity).to_contain_text(NAME)
    expect(identity).not_to_contain_text(re.compile("Manchester|Not in the core"))
    expect(constraints).to_contain_text(f"{ALLERGY}2 May 2024")
    expect(changes.locator("del, ins")).to_have_text([OLD_HOME, NEW_HOME])

    constraints.get_by_role("link", name="Open the message").click()
    expect(page.locator(".message[aria-current=true]")).to_contain_text(ALLERGY)
    page.go_back()

    press(rules, "Dismiss")
    expect(rules).to_have_count(0)
    assert texts(ann.statements.list(dismissed=True)) == [RULE]
    press(page, "Restore")
    expect(page.locator(".prompt")).to_contain_text(RULE)

    press(constraints, "Correct")
    page.get_by_label("What is true").fill("Is allergic to walnuts")
    press(page, "Save")
    expect(changes.locator("del, ins").first).to_have_text(ALLERGY)
    expect(constraints).to_contain_text("walnuts")
    press(rules, "Correct")
    page.get_by_label("What is true").fill("Answer in Welsh")
    press(page, "Save")
    expect(rules).to_contain_text("Answer in WelshPinned")
    expect(identity).not_to_contain_text(re.compile("walnuts|Welsh"))
    press(identity.get_by_role("listitem").filter(has_text="bees"), "Dismiss")
    expect(identity).not_to_contain_text("bees")
    press(identity.get_by_role("listitem").filter(has_text="Language"), "Dismiss")
    press(page.get_by_role("dialog"), "Dismiss")
    expect(identity).not_to_contain_text("Language")
    core = ann.context("").core
    assert "walnuts" in core and not re.search("peanuts|bees|Language", core)
    assert "Keeps bees" in texts(ann.facts.list())


def test_the_lab_holds_a_conversation_explains_a_change_and_saves_a_case(
    tab, ann, tmp_path, monkeypatch
):
    tell(ann, OLD_HOME, NEW_HOME)
    ann.remember("The greenhouse key is under the blue pot")
    ann.session("garden").add(
        [user("I can't get into the greenhouse."), assistant("Shall I look?")]
    )
    stored = [*ann.export()][1:]
    page = tab.show("lab", ann, message="yes please")
    given = page.get_by_label("Given to the model")
    expect(given).to_contain_text("Nothing both relevant")
    press(page, "Use a stored conversation")
    page.get_by_role("button", name="I can't get into").click()
    expect(given).to_contain_text("blue pot")
    press(page, "Leave out the stored conversation")
    expect(given).not_to_contain_text("blue pot")
    press(page, "Add an earlier turn")
    page.get_by_label("Turn 1", exact=True).fill("Can you find the greenhouse key?")
    expect(given).to_contain_text("blue pot")

    budget = page.get_by_label("Token budget")
    budget.press("End")
    for key in (*["Backspace"] * 4, *"900"):
        budget.press(key, delay=60)
    expect(page.get_by_label("Tokens by section")).to_contain_text("of 900 tokens")
    expect(budget).to_have_value("900")

    page.get_by_label("Message", exact=True).fill(asked := "What was Manchester like?")
    old = given.locator(".recalled .item").filter(has_text=OLD_HOME)
    expect(old).to_contain_text(re.compile(rf"Outdated.*ends it \(\d+% likely\).*{NEW_HOME}"))
    expect(given).to_contain_text(f"It may change “user: {OLD_HOME}”")
    old.evaluate("(item) => (item.open = true)")
    press(old, "Still holds")
    command = shlex.split(page.locator(".command-line").inner_text())
    with page.expect_download() as saving:
        press(page, "Download")
    saving.value.save_as(case := tmp_path / saving.value.suggested_filename)
    recent = [user("Can you find the greenhouse key?")]
    assert json.loads(case.read_text()) == {
        "message": asked,
        "recent": recent,
        "current": [OLD_HOME],
    }
    assert [*ann.export()][1:] == stored

    monkeypatch.chdir(tmp_path)
    with Memory(embedder=None) as copy:
        tell(copy.user(ann.user), OLD_HOME, NEW_HOME)
    checked = cli(*command[1:], "--embedder", "none")
    assert f"{OLD_HOME!r} is marked as outdated" in checked.stdout and "900" in command


def test_a_repository_shows_commands_and_injections_and_is_searched(tab, ann, database):
    shop = own_scope(database, "default", ann.user, project := "shop-0123456789ab")
    fact = shop.remember("The tests need PyYAML")
    prompt = Event("prompt", "codex", "new", project, time.time(), text="Why do the tests fail?")
    block = shop.context("Do the tests need PyYAML?").recalled
    run = {"tool": "Bash", "arguments": {"command": "pytest -q"}, "failed": True}
    for event in (
        prompt,
        injection(prompt, {"prompt": block}),
        prompt._replace(kind="tool", text="No module named yaml", **run),
        prompt._replace(kind="reply", text="PyYAML is missing."),
        prompt._replace(session="old", at=day(1).timestamp(), text="Rename the basket"),
    ):
        capture(shop, event)
    shop.session("new").working.store("plan", "Add the dependency")
    page = tab.show("repositories", ann)
    page.get_by_role("link", name="shop 2 conversations").click()
    rows = page.get_by_role("list", name="Conversations").locator("b")
    expect(rows).to_have_text([prompt.text, "Rename the basket"])
    expect(page.locator(".injected pre")).to_have_text(block)
    expect(page.locator(".command summary")).to_have_text("pytest -q Failed")
    expect(page.locator("main")).to_contain_text(re.compile("Codex.*Add the dependency"))

    shop.forget(fact.id)
    page.get_by_label("Search conversations").fill("basket")
    expect(rows).to_have_text(["Rename the basket"])
    page.get_by_label("Search conversations").fill("")
    rows.filter(has_text=prompt.text).click()
    expect(page.locator(".transcript")).to_contain_text(f"{prompt.text}Nothing injected")
    page.get_by_role("link", name="Try in the lab").click()
    expect(page.get_by_label("Message", exact=True)).to_have_value(prompt.text)
