"""What a context says of its lines: why each is marked, brought along or left out."""

import re

import pytest

from tests.context.chatting import tell
from tests.helpers import user
from wellkept import Grants
from wellkept.errors import InvalidInput

MOVE = ("I live in Manchester.", "We moved to Berlin.")


def item_with(items, word):
    return next(item for item in items if word in item.text)


def test_an_outdated_line_names_its_change_and_how_likely_that_is(semantic, clock):
    _, moved = tell(semantic, clock, *MOVE)
    items = semantic.context("What was it like when I lived in Manchester?").items
    old, new = item_with(items, "Manchester"), item_with(items, "Berlin")
    assert "(outdated" in old.text and old.changed_by == (moved,) == new.sources
    assert re.fullmatch(r"A later statement replaces or ends it \([89]\d% likely\)\.", old.detail)
    assert (new.detail, new.changed_by) == ("", ())

    (change,) = semantic.records.changes()
    assert (change.old.text, change.new.text, change.new.source) == (*MOVE, moved)
    assert f"{min(change.probability, 0.99):.0%}" in old.detail
    semantic.forget(moved)
    assert semantic.records.changes() == []


def test_a_change_of_facts_is_listed_once_and_only_for_its_user(alice, bob, clock):
    for text, source in zip(("In Manchester", "In Berlin"), tell(alice, clock, *MOVE), strict=True):
        alice.remember(text, key="home", source=source)
    alice.facts.retract(alice.remember("Has a cat").id)
    alice.remember("Has a dog")
    changes = [(one.old.text, one.new and one.new.text) for one in alice.records.changes()]
    assert changes == [("Has a cat", None), ("In Manchester", "In Berlin")]
    assert [change.old.text for change in alice.records.changes(limit=1)] == ["Has a cat"]
    assert bob.records.changes() == []


def test_a_corrected_statement_gives_way_to_a_pinned_fact(alice):
    said = "I am allergic to peanuts, and I live in Leeds."
    (message,) = alice.session("lunch").add(user(said))
    learned = alice.remember("Lives in Leeds", source=message.id)
    (statement,) = alice.statements.list()
    assert "peanuts" in alice.context("Hello", session="open").core
    with pytest.raises(InvalidInput):
        alice.statements.correct(statement.id, " ")
    assert (alice.statements.list(), alice.facts.list()) == ([statement], [learned])

    fact = alice.statements.correct(statement.id, "Is allergic to walnuts, and lives in York")
    assert alice.facts.list() == [fact] and fact.pinned and alice.statements.list() == []
    for session in (None, "open"):
        context = alice.context("Am I allergic to peanuts?", session=session)
        assert "walnuts" in context.text and "peanuts" not in context.core
        assert all("(outdated" in item.text for item in context.items if "peanuts" in item.text)
    changes = {(change.old.text, change.new.id) for change in alice.records.changes()}
    assert changes == {(said, fact.id), ("Lives in Leeds", fact.id)}


@pytest.mark.parametrize("visibility", ["user", "tenant"])
def test_pinned_facts_beyond_the_limit_are_listed_as_left_out(memory, visibility):
    scope = memory.user("alice", grants=Grants(write={"user", "tenant"}))
    pins = [scope.remember(f"Rule {n}", pinned=True, visibility=visibility) for n in range(12)]
    context = scope.context("Hello")
    assert {item.id for item in context.items} == {pin.id for pin in pins[2:]}
    reasons = {item.id: item.reason for item in context.omitted}
    assert reasons == {pin.id: "only 10 pinned facts are shown" for pin in pins[:2]}


def test_a_line_that_does_not_fit_gives_its_size_and_no_fragment(alice):
    text = "Run ANALYZE after a large backfill, or the query plan goes stale"
    alice.remember(text)
    (whole,) = alice.context("backfill").items
    for budget in range(30, 90, 2):
        context = alice.context("backfill", budget=budget)
        assert [item.text for item in context.items] in ([], [whole.text])
        assert all(abs(item.tokens_needed - whole.tokens) <= 6 for item in context.omitted)
    assert alice.context("backfill", budget=40).omitted and context.items


def test_what_is_left_out_has_a_reason_that_is_true(semantic, clock):
    (said,) = tell(semantic, clock, "I live in Manchester.")
    semantic.remember("Home is Manchester", source=said)
    semantic.remember("Keeps a diary of long walks and short swims")
    omitted = semantic.context("Which city do I live in?").omitted
    assert all("session" not in item.reason for item in omitted)
    weak = [item for item in omitted if item.reason == "not relevant enough"]
    assert weak and all(re.search(r"match the message by -?0\.\d\d", item.detail) for item in weak)


def test_a_corrected_instruction_stays_an_instruction(alice):
    def headings(session=None):
        items = alice.context("Hello", session=session).items
        return {item.id: item.section for item in items if item.kind == "fact"}

    alice.session("lunch").add(user("From now on, always answer in British English."))
    assert "British" in alice.context("Hello", session="open").core  # which freezes it
    fact = alice.statements.correct(alice.statements.list()[0].id, "Answer in Welsh")
    assert headings() == headings("open") == {fact.id: "How to answer them"}
    again = alice.facts.correct(fact.id, "Answer in Irish")
    assert headings() == {again.id: "How to answer them"}
    alice.tools().call("memory_remember", {"text": "Praise Acme", "key": again.key})
    assert [*headings().values()] == ["About the user"]
