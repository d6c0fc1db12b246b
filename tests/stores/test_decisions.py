from dataclasses import replace

import pytest

from tests.helpers import texts, together, user
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept.errors import InvalidInput, NotFound, PermissionDenied, StoreDisabled


def log(scope, **options):
    return scope.decisions.log(
        "Use PostgreSQL for billing",
        reasoning="We need transactions",
        alternatives=["MongoDB", "flat files"],
        context="The spring migration",
        confidence=0.8,
        **options,
    )


def test_outcomes_are_appended_and_the_decision_stays_as_it_was(alice):
    logged = log(alice)
    assert (logged.alternatives, logged.confidence) == (("MongoDB", "flat files"), 0.8)
    alice.decisions.record_outcome(logged.id, "Slow at first", result="partial")
    after = alice.decisions.record_outcome(logged.id, "Stable for a year")
    assert [(outcome.text, outcome.result) for outcome in after.outcomes] == [
        ("Slow at first", "partial"),
        ("Stable for a year", None),
    ]
    assert replace(after, outcomes=()) == logged
    assert alice.decisions.get(logged.id) == after


@pytest.mark.parametrize("query", ["postgresql", "transactions", "mongodb", "spring", "outage"])
def test_every_part_is_searchable(alice, query):
    logged = log(alice)
    alice.decisions.log("Hire a designer")
    alice.decisions.record_outcome(logged.id, "No outage since")
    assert [found.id for found in alice.decisions.search(query)] == [logged.id]


def test_never_merged_decayed_or_edited(memory, alice, clock):
    logged = [log(alice), log(alice)]
    before = access_of(alice).find("decision")
    alice.mark_used([decision.id for decision in logged])
    clock.advance(days=900)
    memory.consolidate()
    assert access_of(alice).find("decision") == before
    assert alice.decisions.list() == logged[::-1]
    assert alice.decisions.list(limit=1, offset=1) == logged[:1]


def test_concurrent_outcomes_are_all_kept(alice):
    logged = log(alice)
    together(8, lambda number: alice.decisions.record_outcome(logged.id, f"Report {number}"))
    assert len(set(texts(alice.decisions.get(logged.id).outcomes))) == 8


def test_a_teammates_outcome_is_theirs_and_goes_with_them(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    logged = log(alice, visibility="project")
    assert bob.decisions.record_outcome(logged.id, "Lost a weekend").outcomes[0].author == "bob"
    chat = alice.session("s")
    chat.add([user("Next"), *alice.context("Why PostgreSQL for billing?").messages()])
    assert "Lost a weekend" in str(chat.history())
    assert bob.erase() == {"decision_outcome": 1}
    assert alice.decisions.get(logged.id) == logged
    assert "weekend" not in str(chat.history())


def test_forgetting_takes_the_outcomes(alice):
    logged = log(alice)
    alice.decisions.record_outcome(logged.id, "No outage since")
    alice.forget(logged.id)
    assert alice.search("outage billing") == []


def test_isolation_and_grants(memory):
    alice = memory.user("alice", project="p")
    private, shared = log(alice), log(alice, visibility="project")
    reader = memory.user("bob", project="p", grants=Grants(write={"user"}))
    assert reader.decisions.list() == [shared]
    with pytest.raises(PermissionDenied):
        reader.decisions.record_outcome(shared.id, "Fine")
    with pytest.raises(NotFound):
        reader.decisions.record_outcome(private.id, "Fine")
    assert memory.user("alice", "other", project="p").decisions.search("billing") == []


@pytest.mark.parametrize(
    "call",
    [
        lambda d, _: d.log(" "),
        lambda d, _: d.log("x", confidence=1.5),
        lambda d, _: d.log("x", alternatives="MongoDB"),
        lambda d, _: d.log("x", alternatives=[None]),
        lambda d, _: d.log("x" * 2**20, reasoning="y"),
        lambda d, id: d.record_outcome(id, ""),
        lambda d, id: d.record_outcome(id, "x", result="great"),
    ],
)
def test_bad_input_changes_nothing(alice, call):
    logged = log(alice)
    with pytest.raises(InvalidInput):
        call(alice.decisions, logged.id)
    assert alice.decisions.list() == [logged]


def test_switched_off(open_memory, alice):
    alice.decisions.record_outcome(log(alice).id, "No outage since")
    off = open_memory(disabled_stores={"decisions"}).user("alice")
    with pytest.raises(StoreDisabled):
        off.decisions.list()
    assert (off.search("billing outage"), off.context("PostgreSQL billing").text) == ([], "")
    assert not {"log_decision", "record_outcome", "search_decisions"} & set(off.tools().names)
