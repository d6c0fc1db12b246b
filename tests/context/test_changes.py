"""No old value without its change."""

import pytest

from tests.context.chatting import line_with, tell
from tests.helpers import assistant, day, user
from wellkept._core import blocks

CHANGES = [
    ("I live in Manchester.", "We moved to Berlin.", "Where do I live?", "Manchester", "Berlin"),
    (
        "My manager is Greg.",
        "Katrin is my new boss.",
        "Draft a note to my manager.",
        "Greg",
        "Katrin",
    ),
    (
        "The staging database runs on port 5433.",
        "We moved it to 6001 this morning, the old one is closed.",
        "Which port does the staging database run on?",
        "5433",
        "6001",
    ),
    (
        "My dentist is Dr Okafor on Mill Street.",
        "Switched practices, I see Dr Lindqvist from now on.",
        "Who is my dentist?",
        "Okafor",
        "Lindqvist",
    ),
    (
        "I'm off to Oslo in May.",
        "The Oslo trip fell through.",
        "What's coming up?",
        "in May",
        "fell through",
    ),
]


@pytest.mark.parametrize(("old", "new", "question", "old_value", "new_value"), CHANGES)
def test_an_old_value_is_never_shown_without_its_change(
    semantic, clock, old, new, question, old_value, new_value
):
    tell(semantic, clock, old, new)
    assert new_value in semantic.context(question).text
    for budget in range(40, 200, 12):
        shown = semantic.context(question, budget=budget).text
        assert new_value in shown or old_value not in shown
    found = semantic.tools().call("memory_search", {"query": old, "limit": 1}).content
    assert old_value in found and new_value in found


def test_a_change_in_the_next_message_counts(semantic):
    semantic.session("s").add([user("Staging runs on port 5433."), user("We moved it to 6001.")])
    assert "6001" in semantic.context("Which port is staging on?").text


def test_a_change_is_found_without_an_embedder(alice, clock):
    tell(alice, clock, "I live in Manchester.", "We moved to Berlin.")
    assert "Berlin" in alice.context("Do I still live in Manchester?").text


def test_the_order_is_that_of_saying_and_not_of_storing(semantic):
    semantic.session("late").add(user("We moved to Berlin.", at=day(20)))
    semantic.session("early").add(user("I live in Manchester.", at=day(2)))
    context = semantic.context("Where do I live?")
    assert "Berlin" in context.core and "Manchester" not in context.core
    assert "outdated" not in line_with(context, "Berlin")


def test_one_more_of_a_kind_changes_nothing(semantic, clock):
    tell(semantic, clock, "I know Ann.", "I know Bo.")
    text = semantic.context("Who do I know?").text
    assert ("Ann" in text, "Bo" in text, "outdated" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("later", "more"),
    [
        ("My sister moved to Berlin.", {}),
        ("Imagine I moved to Berlin.", {}),
        ("Please proofread this: I have moved to Berlin.", {}),
        ("We moved to Berlin.", {"name": "Bo"}),
    ],
)
def test_what_is_not_the_users_ends_nothing(semantic, clock, later, more):
    tell(semantic, clock, "I live in Manchester.")
    tell(semantic, clock, later, **more)
    context = semantic.context("Where do I live?")
    assert "Manchester" in context.core and "Berlin" not in context.core
    assert "outdated" not in context.text


def test_a_reply_that_repeats_an_old_value_brings_the_change(semantic, clock):
    semantic.session("s").add(
        [
            user("I live in Manchester. Any good parks?"),
            assistant("In Manchester, try Heaton Park."),
        ]
    )
    tell(semantic, clock, "We moved to Berlin.")
    found = semantic.tools().call("memory_search", {"query": "Heaton", "limit": 1}).content
    assert "Heaton" in found and "Berlin" in found


def test_forgetting_the_change_restores_the_old_value(semantic, clock):
    _, moved = tell(semantic, clock, "I live in Manchester.", "We moved to Berlin.")
    assert "Manchester" not in semantic.context("Hello").core
    semantic.forget(moved)
    context = semantic.context("Where do I live?")
    assert "Manchester" in context.core
    assert "Berlin" not in context.text and "outdated" not in context.text


def test_a_stored_fact_changes_a_statement(semantic, clock):
    tell(semantic, clock, "I live in Manchester.")
    semantic.remember("Has moved to Berlin")
    assert "Berlin" in semantic.context("Is there a good gym in Manchester?").text


def test_a_lookalike_is_not_marked_as_outdated(semantic, clock):
    tell(semantic, clock, "My GP is Dr Amin.", "My new dentist is Dr Roth.")
    assert "outdated" not in line_with(semantic.context("Who's my GP?"), "Amin")


def test_a_frozen_core_is_corrected_once(semantic, clock):
    tell(semantic, clock, "I live in Manchester.")
    chat = semantic.session("long")
    frozen = semantic.context("Hello", session=chat).core
    tell(semantic, clock, "We moved to Berlin.")
    context = semantic.context("Thanks!", session=chat)
    assert (context.core, "Berlin" in context.recalled) == (frozen, True)
    chat.add([user("Thanks!"), *context.messages()])
    assert semantic.context("Thanks!", session=chat).recalled == ""


def test_as_of_shows_what_held_then(semantic, clock):
    tell(semantic, clock, "I live in Manchester.")
    then = clock.now
    tell(semantic, clock, "We moved to Berlin.")
    text = semantic.context("Where do I live?", as_of=then).text
    assert ("Manchester" in text, "Berlin" in text, "outdated" in text) == (True, False, False)


def test_a_long_list_gives_each_day_once_and_keeps_it_through_a_forget(semantic):
    chat = semantic.session("s")
    spent = [
        chat.add(user(f"I spent ${number}.50 on coffee.", at=day(1 + number // 8)))[0]
        for number in range(16)
    ]
    context = semantic.context("How much have I spent on coffee in total?")
    assert {item.id for item in context.items} == {message.id for message in spent}
    assert context.recalled.count("2024-05-01") == 1
    assert all(item.text in context.recalled for item in context.items)
    rest = blocks.items(blocks.without(context.recalled, {spent[8].id}))
    assert "2024-05-02" in rest[spent[9].id]
