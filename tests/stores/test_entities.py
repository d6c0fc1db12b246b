from datetime import UTC, datetime

import pytest

from tests.helpers import day, texts, together, user
from wellkept import Grants
from wellkept._runtime.access import access_of
from wellkept._stores.entities.writing import add_entity_fact, upsert_entity
from wellkept.errors import Conflict, InvalidInput, NotFound, PermissionDenied, StoreDisabled


def names(entities):
    return [entity.name for entity in entities]


def test_case_and_spacing_name_the_same_entity(alice):
    first = alice.entities.upsert("Acme Corp", type="Company", properties={"size": 200})
    again = alice.entities.upsert(" acme   CORP", aliases=["Acme"], properties={"city": "Oslo"})
    assert (again.id, again.name, again.type) == (first.id, "Acme Corp", "company")
    assert again.properties == {"size": 200, "city": "Oslo"}
    assert {alice.entities.get(name).id for name in ("ACME", "acme corp", first.id)} == {first.id}


@pytest.mark.parametrize(
    ("name", "other"), [("Room 101", "Room 102"), ("Tigran", "Iran"), ("C", "C++"), ("a%", "ab")]
)
def test_lookalikes_are_different_entities(alice, name, other):
    assert alice.entities.upsert(name).id != alice.entities.upsert(other).id
    assert names(alice.entities.search(name, limit=1)) == [name]
    assert names(alice.entities.search(other, limit=1)) == [other]


def test_none_removes_a_property_and_results_are_copies(alice):
    given = {"tags": ["a"], "old": 1}
    alice.entities.upsert("Acme", properties=given)
    given["tags"].append("b")
    entity = alice.entities.upsert("Acme", properties={"old": None})
    assert entity.properties == {"tags": ["a"]}
    with pytest.raises(TypeError):
        entity.properties["tags"].append("c")


def test_an_alias_names_one_entity(alice):
    alice.entities.upsert("Robert", aliases=["Bob"])
    with pytest.raises(Conflict):
        alice.entities.upsert("Bobby", aliases=["bob"])
    assert names(alice.entities.list()) == ["Robert"]
    assert alice.entities.remove_alias("Robert", "BOB").aliases == ()
    assert alice.entities.upsert("Bobby", aliases=["bob"]) == alice.entities.get("Bob")
    with pytest.raises(NotFound):
        alice.entities.remove_alias("Robert", "Rob")


def test_list_and_search_by_type_and_by_fact(alice):
    for number in range(12):
        alice.entities.upsert(f"Harbour {number}", type="project")
    alice.entities.upsert("Ann", type="person", properties={"team": "old harbour office"})
    alice.entities.add_fact("Ann", "Plays the cello")
    assert names(alice.entities.list(type="Project", limit=2, offset=1)) == [
        "Harbour 1",
        "Harbour 2",
    ]
    assert names(alice.entities.search("harbour", type="person", limit=1)) == ["Ann"]
    assert names(alice.entities.search("cello")) == ["Ann"]
    assert alice.entities.search("cello", offset=1) == []
    assert alice.entities.search("cello", limit=0) == []


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_keyed_fact_closes_the_one_before_in_valid_time(alice, order):
    stated = [("Has 50 staff", day(21)), ("Has 80 staff", day(23))]
    for text, at in (stated[index] for index in order):
        alice.entities.add_fact("Acme", text, key="staff", valid_from=at)
    alice.entities.add_fact("Acme", "Sells anvils", valid_from=day(24))
    assert texts(alice.entities.facts("Acme")) == ["Has 80 staff", "Sells anvils"]
    assert texts(alice.entities.facts("Acme", as_of=day(22))) == ["Has 50 staff"]
    assert alice.entities.facts("Acme", history=True)[0].invalidated_at == day(23)
    assert texts(alice.search("staff")) == ["Acme: Has 80 staff"]


def test_a_retracted_fact_stays_in_the_history(alice):
    fact = alice.entities.add_fact("Acme", "Is hiring")
    assert alice.entities.retract_fact(fact.id).invalidated_at is not None
    assert alice.entities.facts("Acme") == []
    assert texts(alice.entities.facts("Acme", history=True)) == ["Is hiring"]
    with pytest.raises(Conflict):
        alice.entities.retract_fact(fact.id)


def test_a_naive_time_is_in_the_profiles_zone(alice):
    alice.profile.update(timezone="Asia/Kolkata")
    fact = alice.entities.add_fact("Acme", "Opened", valid_from=datetime(2024, 1, 1, 5, 30))
    assert fact.valid_from == datetime(2024, 1, 1, tzinfo=UTC)


def test_eight_threads_make_one_entity_and_lose_no_property(alice):
    def work(number):
        alice.entities.upsert("Acme", properties={f"p{number}": number})
        alice.entities.add_fact("ACME", "Sells anvils")

    together(8, work)
    (entity,) = alice.entities.list()
    assert len(entity.properties) == 8
    assert len(alice.entities.facts("Acme", history=True)) == 1


@pytest.mark.parametrize("who", [("bob", "default"), ("alice", "other")])
def test_entities_are_private(memory, who):
    alice, other = memory.user("alice", project="p"), memory.user(*who, project="p")
    mine = alice.entities.upsert("Acme", properties={"owner": "alice"})
    fact = alice.entities.add_fact("Acme", "Sells anvils")
    assert other.entities.list() == other.entities.search("Acme") == []
    for call in (lambda: other.entities.get(mine.id), lambda: other.entities.retract_fact(fact.id)):
        with pytest.raises(NotFound):
            call()
    assert other.entities.upsert("Acme").properties == {}
    assert other.entities.facts("Acme") == []
    assert memory.user("alice", agent="another").entities.get("Acme") == mine


@pytest.mark.parametrize("grants", [Grants(write=set()), Grants(read={"project"})])
def test_writing_needs_both_grants(memory, grants):
    with pytest.raises(PermissionDenied):
        memory.user("alice", grants=grants).entities.upsert("Acme")


def test_switched_off(open_memory):
    open_memory().user("alice").entities.add_fact("Acme", "Sells anvils")
    alice = open_memory(disabled_stores={"entities"}).user("alice")
    with pytest.raises(StoreDisabled):
        alice.entities.list()
    assert alice.search("Acme") == []
    assert alice.context("What does Acme sell?").recalled == ""
    assert not {"search_entities", "create_entity"} & set(alice.tools().names)


@pytest.mark.parametrize(
    "call",
    [
        lambda e: e.upsert(""),
        lambda e: e.upsert("  "),
        lambda e: e.upsert("x" * 513),
        lambda e: e.upsert("a\ud800"),
        lambda e: e.upsert("A", type=3),
        lambda e: e.upsert("A", aliases=[" "]),
        lambda e: e.upsert("A", properties={"n": float("nan")}),
        lambda e: e.upsert("A", properties=["x"]),
        lambda e: e.add_fact("A", " "),
        lambda e: e.add_fact("A", "x", valid_from=day(2), valid_to=day(1)),
        lambda e: e.facts("A", as_of=day(1), history=True),
        lambda e: e.list(limit=-1),
        lambda e: e.search("A", offset="1"),
    ],
)
def test_bad_input_changes_nothing(alice, call):
    with pytest.raises(InvalidInput):
        call(alice.entities)
    assert alice.entities.list() == []


def test_forgetting_an_entity_takes_its_facts_and_edges(alice):
    alice.entities.add_fact("Acme", "Sells anvils")
    alice.graph.add("Ann", "works_at", "Acme")
    chat = alice.session("s")
    chat.add([user("Tell me more"), *alice.context("What about Acme?").messages()])
    assert "anvils" in str(chat.history())
    alice.forget(alice.entities.get("Acme").id)
    assert alice.search("Acme anvils") == alice.graph.query(history=True) == []
    assert names(alice.entities.list()) == ["Ann"]
    assert "Acme" not in str(chat.history())


def test_erase(alice, bob):
    for scope in (alice, bob):
        scope.entities.add_fact("Acme", "Sells anvils")
        scope.graph.add("Ann", "works_at", "Acme")
    assert alice.erase() == {"edge": 1, "entity": 2, "entity_fact": 1}
    assert alice.entities.list() == []
    assert len(bob.graph.query()) == 1


def test_extraction_only_adds(alice):
    alice.entities.upsert("Acme", type="company")
    alice.entities.upsert("Robert", aliases=["Bob"])
    (said,) = alice.session("s").add(user("Acme sells anvils"))
    with access_of(alice).write() as writer:
        sources = {said.id: "sells anvils"}
        upsert_entity(writer, "acme", type="person", aliases=["Bob", "AC"], sources=sources)
        add_entity_fact(writer, "acme", "Sells anvils", sources=sources)
    acme = alice.entities.get("Acme")
    assert (acme.type, acme.aliases) == ("company", ("AC",))
    alice.forget(said.id)
    assert alice.entities.facts("Acme") == []


def test_an_extracted_entity_goes_with_its_message_unless_the_caller_vouches_for_it(alice):
    (said,) = alice.session("s").add(user("I met Ann and Bo"))
    with access_of(alice).write() as writer:
        for name in ("Ann", "Bo"):
            upsert_entity(writer, name, sources={said.id: None})
    alice.entities.add_fact("Bo", "Plays chess")
    alice.forget(said.id)
    assert names(alice.entities.list()) == ["Bo"]


def test_an_extracted_entity_goes_only_with_the_last_message_that_names_it(alice):
    said = alice.session("s").add([user("Ann plays chess"), user("Ann keeps bees")])
    with access_of(alice).write() as writer:
        for message, text in zip(said, ("plays chess", "keeps bees"), strict=True):
            add_entity_fact(writer, "Ann", text, sources={message.id: text})
    alice.forget(said[0].id)
    assert texts(alice.entities.facts("Ann")) == ["keeps bees"]
    assert "chess" not in repr(access_of(alice).find(("entity", "entity_fact")))
    alice.forget(said[1].id)
    assert alice.entities.list() == []


def test_a_name_is_found_by_the_start_of_any_of_its_words(alice, bob):
    for name in ("University of Edinburgh", "Edinburgh", "Zürich", "Medina", "北京大学"):
        alice.entities.upsert(name, type="place")
    alice.entities.upsert("Bo", type="person", aliases=["Édith"])
    bob.entities.upsert("Edinboro")
    assert names(alice.entities.search("edin"))[:2] == ["Edinburgh", "University of Edinburgh"]
    assert names(alice.entities.search("Edi", type="person"))[:1] == ["Bo"]
    for typed, name in [
        ("zur", "Zürich"),
        ("北京", "北京大学"),
        ("university of e", "University of Edinburgh"),
    ]:
        assert names(alice.entities.search(typed, limit=1)) == [name]
