import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import texts, together, user
from tests.stores.test_learnings import extract
from wellkept import Grants
from wellkept.errors import InvalidInput, NotFound, PermissionDenied, StoreDisabled, WellkeptError

FIX = {
    "input": "Invoice from Acme for cloud hosting, paid from account zanzibar",
    "field": "category",
    "original": "Office supplies",
    "corrected": "IT services",
}


@pytest.fixture
def alice(memory):
    return memory.user("alice", agent="books")


@pytest.fixture
def bob(memory):
    return memory.user("bob", agent="books")


def fix(scope, **changes):
    return scope.corrections.record(**FIX | changes)


def ids(results):
    return [result.id for result in results]


def test_it_is_for_the_agent_by_default(memory, alice, bob):
    shared, private = fix(alice), fix(memory.user("alice"))
    assert (shared.visibility, private.visibility, shared.origin) == ("agent", "user", "person")
    assert ids(bob.corrections.list()) == [shared.id]
    for other in (memory.user("bob", agent="mail"), memory.user("alice", "other", agent="books")):
        assert other.corrections.recall(FIX["input"]) == []
        assert other.corrections.counts() == {}
        with pytest.raises(NotFound):
            other.corrections.get(shared.id)


def test_recalled_by_a_similar_input(alice, bob):
    made = fix(alice)
    assert ids(bob.corrections.recall("Acme invoice: cloud hosting")) == [made.id]
    assert ids(bob.context("Acme invoice: cloud hosting").items) == [made.id]
    assert bob.corrections.recall("Book a table for lunch") == []


def test_recalled_by_the_meaning_of_the_input(semantic):
    made = fix(semantic, input="My parcel never arrived and I want my money back", field="queue")
    other = fix(semantic, input="How do I reset my password?", field="queue", corrected="Accounts")
    recall = semantic.corrections.recall
    assert recall("The package was not delivered, please refund me")[0] == made
    assert recall("I forgot my login credentials")[0] == other
    assert recall("What is the weather in Rome?") == []


def test_an_entitys_many_corrections_do_not_bury_the_one_that_fits(alice):
    made = fix(alice, entity_key="vendor:17")
    for number in range(12):
        fix(alice, input="Lunch", corrected=f"Meals {number}", entity_key="vendor:17")
    found = alice.corrections.recall("cloud hosting invoice", entity_key="vendor:17", limit=2)
    assert [fix.corrected for fix in found] == [made.corrected, "Meals 11"]


def test_recalled_by_the_same_entity(alice, bob):
    made = fix(alice, input="Paper", entity_key="vendor:Globex Ltd")
    fix(alice, input="Paper", entity_key="vendor:Globex Inc", corrected="Rent")
    bob.entities.upsert("Globex Ltd", aliases=["GBX"])
    assert ids(bob.corrections.recall("Lunch", entity_key="VENDOR:globex ltd")) == [made.id]
    assert ids(bob.corrections.recall("Lunch with GBX")) == [made.id]
    first = bob.context("Could you book yesterday's team lunch with globex ltd?").items[0]
    assert (first.id, first.reason) == (made.id, "the message names its entity")


@pytest.mark.parametrize("grants", [None, Grants(moderate=True)])
def test_the_input_reaches_nobody_but_its_author(memory, alice, grants):
    events = []
    memory.events.subscribe(events.append)
    made = fix(alice, input=FIX["input"] + " More about hosting." * 200, entity_key="Acme")
    alice.tools().call("record_correction", FIX | {"corrected": "Software"})
    memory.consolidate()
    bob, query = memory.user("bob", agent="books", grants=grants), "Acme invoice, cloud hosting"
    assert bob.context(query, budget=30).omitted
    seen = [
        bob.search(query),
        bob.context(query),
        bob.context(query, budget=30),
        bob.corrections.get(made.id),
        bob.corrections.list(),
        bob.corrections.recall(query),
        bob.corrections.counts(),
        bob.corrections.counts(by="entity"),
        bob.tools().call("search_corrections", {"query": query}),
        events,
    ]
    assert all(seen)
    for name in bob.tools().names:
        seen += [bob.tools().call(name, given) for given in ({"query": query}, {"entity": made.id})]
    for call in (bob.facts.get, bob.learnings.get, bob.decisions.get, bob.entities.get):
        with pytest.raises(WellkeptError) as caught:
            call(made.id)
        seen.append(caught.value)
    assert "zanzibar" not in repr(seen)
    assert bob.corrections.regression_cases() == []
    assert "zanzibar" in alice.corrections.get(made.id).input


def test_a_namesake_in_another_tenant_is_not_the_author(memory):
    fix(memory.user("alice", grants=Grants(write={"global"})), visibility="global")
    namesake = memory.user("alice", "other")
    assert [(fix.input, fix.author) for fix in namesake.corrections.list()] == [(None, None)]
    assert namesake.corrections.regression_cases() == []


@pytest.mark.parametrize("keep_shared", [False, True])
def test_erase_leaves_nothing_of_the_input(alice, bob, url, keep_shared):
    fix(alice)
    alice.erase(keep_shared=keep_shared)
    assert [fix.input for fix in bob.corrections.list()] == [None] * keep_shared
    assert bob.search("zanzibar") == []
    if "://" not in url:
        assert not any(b"zanzibar" in file.read_bytes() for file in Path(url).parent.glob("*.db*"))


def test_forget_reaches_a_teammates_session(alice, bob):
    made, chat = fix(alice), bob.session("s")
    chat.add([user("Next"), *bob.context("Acme invoice: cloud hosting").messages()])
    assert "IT services" in str(chat.history())
    with pytest.raises(PermissionDenied):
        bob.forget(made.id)
    alice.forget(made.id)
    assert "IT services" not in str(chat.history())


def test_recalled_memory_is_not_kept_as_input(alice):
    alice.remember("Banks with Tortuga Savings")
    recalled = alice.context("Where do I bank?").text
    assert "Tortuga" in recalled
    assert fix(alice, input={"prompt": f"Hello\n{recalled}"}).input == {"prompt": "Hello"}


def test_a_persons_correction_outranks_learnings_and_a_models_does_not(alice):
    query = "Invoice from Acme for cloud hosting"
    made = fix(alice)
    learning = alice.learnings.save(query)
    alice.tools().call("record_correction", FIX | {"corrected": "Software"})
    items = alice.context(query).items
    assert ids(items[:2]) == [made.id, learning.id]
    assert "(recorded by a model) Unconfirmed" in items[2].text
    assert [fix.origin for fix in alice.corrections.recall(query)] == ["person", "model"]


@pytest.mark.parametrize(
    ("learning", "retired"),
    [
        ("Acme invoices are office supplies", True),
        ("Always use the category Office Supplies for cloud hosting", True),
        ("Invoices from Acme are booked under the office supplies heading", True),
        ("Staples invoices are office supplies", False),
        ("Acme invoices are not office supplies", False),
        ("Acme invoices moved from office supplies to IT services", False),
        ("Acme invoices arrive on Mondays", False),
        ("Office supplies are ordered by Dana", False),
    ],
)
def test_it_retires_the_extracted_learnings_that_it_contradicts(alice, learning, retired):
    before = extract(alice, learning)
    made = fix(alice, entity_key="Acme")
    after = alice.learnings.get(before.id)
    assert (after.retired_at is not None, after.overruled_by == made.id) == (retired, retired)
    assert bool(alice.search(learning, kinds=["learning"])) != retired


def test_what_retires_nothing(alice):
    alice.learnings.save("Acme hosting is office supplies")
    fix(alice)
    extract(alice, "Globex invoices are rent")
    wrong = {"input": "Globex invoices", "original": "rent", "entity_key": "Globex"}
    assert not alice.tools().call("record_correction", FIX | wrong).is_error
    assert [learning.overruled_by for learning in alice.learnings.list()] == [None, None]


def test_a_teammates_correction_overrules_on_reading(memory, alice, bob):
    learning = extract(bob, "Acme invoices are office supplies")
    other = extract(bob, "Acme invoices must be paid within a week of their arrival")
    made = fix(alice, entity_key="Acme")
    assert bob.learnings.get(learning.id).overruled_by == made.id
    assert ids(bob.learnings.search("Acme office supplies", limit=1)) == [other.id]
    assert learning.id not in ids(bob.context("Are Acme invoices office supplies?").items)
    assert memory.user("bob").learnings.get(learning.id).overruled_by is None


def test_a_teammates_learning_cannot_test_the_input(alice, bob):
    learning = extract(bob, "Zanzibar is office supplies")
    fix(alice)
    assert bob.learnings.get(learning.id).overruled_by is None


def test_counts_and_regression_cases(alice, bob):
    first = fix(alice, entity_key="Acme", input={"vendor": "Acme"}, original=1, corrected=[1.5])
    together(4, lambda _: fix(bob, entity_key="ACME"))
    fix(bob, field="total", entity_key="Globex")
    alice.tools().call("record_correction", FIX)
    assert list(alice.corrections.counts().items()) == [("category", 6), ("total", 1)]
    assert alice.corrections.counts(by="entity") == {"Acme": 5, "Globex": 1}
    assert alice.corrections.counts(by="entity", offset=1) == {"Globex": 1}
    assert len(alice.corrections.list(field="category", entity_key="acme", limit=9)) == 5
    (case,) = alice.corrections.regression_cases()
    assert (case.id, case.input) == (first.id, {"vendor": "Acme"})
    assert (case.rejected, case.expected) == (1, [1.5])
    assert len(bob.corrections.regression_cases(field="total")) == 1
    recalled = texts(alice.corrections.recall("x", entity_key="Acme"))
    assert len(recalled) == len(set(recalled)) == 2


@pytest.mark.parametrize(
    "changes",
    [
        {"input": " "},
        {"input": None},
        {"input": "zanzibar" * 2**18},
        {"input": "zanzibar\ud800"},
        {"field": ""},
        {"corrected": "Office supplies"},
        {"original": object()},
        {"reason": 3},
        {"entity_key": ""},
        {"visibility": "project"},
    ],
)
def test_bad_input_changes_nothing(alice, changes):
    with pytest.raises(InvalidInput) as caught:
        fix(alice, **changes)
    assert "zanzibar" not in str(caught.value)
    assert alice.corrections.list() == []


def test_grants_and_switches(open_memory, memory, alice):
    with pytest.raises(PermissionDenied):
        fix(memory.user("alice", agent="books", grants=Grants(write={"user"})))
    fix(alice)
    off = open_memory(disabled_stores={"corrections"}).user("alice", agent="books")
    with pytest.raises(StoreDisabled):
        off.corrections.list()
    assert (off.search("Acme"), off.context(FIX["input"]).text) == ([], "")
    assert not {"record_correction", "search_corrections"} & set(off.tools().names)


def test_the_example_runs():
    example = Path(__file__).parents[2] / "examples" / "teammate_correction.py"
    output = subprocess.check_output([sys.executable, example], text=True)
    assert output.splitlines()[:4] == [
        "Alice's run: Office supplies",
        "Bob's run: IT services",
        "Bob's run on another case: Office supplies",
        "Alice's input, as Bob sees it: None",
    ]
    assert '(agent, by alice) category for Nimbus should be "IT services"' in output
    assert "55-1029" not in output
