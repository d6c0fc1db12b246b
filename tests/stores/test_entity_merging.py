import io
import random

import pytest

from tests.helpers import day, texts, together, user
from wellkept import Grants, Memory
from wellkept._runtime.access import access_of
from wellkept._stores import links
from wellkept.errors import InvalidInput, NotFound, PermissionDenied
from wellkept.testing import ScriptedModel


def edges(scope, **filters):
    return sorted(
        (edge.source, edge.relation, edge.target) for edge in scope.graph.query(**filters)
    )


def spans(records):
    ends = [(record.valid_from, record.invalidated_at) for record in records]
    return [(start.day, end and end.day) for start, end in ends]


def exported(scope):
    return "".join(scope.export()).encode()


def restore(scope, export):
    report = scope.import_(io.BytesIO(export), name="export.jsonl")
    assert not report.problems
    return report


def view(scope):
    facts = scope.entities.facts("Robert", history=True)
    return (
        sorted(
            (entity.name, entity.aliases, entity.properties) for entity in scope.entities.list()
        ),
        sorted((fact.text, fact.invalidated_at is None) for fact in facts),
        edges(scope),
        edges(scope, history=True),
    )


def two_names(scope):
    """Bob and all that is his are older than Robert."""
    bob = scope.entities.upsert("Bob", type="person", aliases=["Bobby"], properties={"age": 40})
    scope.entities.add_fact("Bob", "Sails", valid_from=day(1))
    scope.entities.add_fact("Bob", "Keeps bees", valid_from=day(1))
    scope.graph.add("Ann", "knows", "Bob", valid_from=day(1), properties={"from": "school"})
    scope.graph.add("Bob", "works_at", "Acme", valid_from=day(1))
    robert = scope.entities.upsert("Robert", properties={"age": 41, "city": "Oslo"})
    scope.entities.add_fact("Robert", "Sails", valid_from=day(3))
    scope.graph.add("Ann", "knows", "Robert", valid_from=day(3), properties={"well": True})
    scope.graph.add("Robert", "works_at", "Globex", valid_from=day(5))
    scope.graph.add("Bob", "same_as", "Robert", valid_from=day(6))
    return bob, robert


def test_names_facts_and_edges_come_together(alice):
    bob, robert = two_names(alice)
    assert alice.search("bees")[0].text == "Bob: Keeps bees"
    merged = alice.entities.merge("bobby", into="Robert")
    assert (merged.id, merged.name, merged.type) == (robert.id, "Robert", "person")
    assert (merged.aliases, merged.properties) == (("Bob", "Bobby"), {"age": 41, "city": "Oslo"})
    assert [alice.entities.get(name) for name in ("BOB", "Bobby", bob.id)] == [merged] * 3
    assert sorted(texts(alice.entities.facts("Robert"))) == ["Keeps bees", "Sails"]
    assert "age: 40" in texts(alice.entities.facts("Robert", history=True))
    assert edges(alice) == [("Ann", "knows", "Robert"), ("Robert", "works_at", "Globex")]
    assert edges(alice, as_of=day(2)) == [
        ("Ann", "knows", "Robert"),
        ("Robert", "works_at", "Acme"),
    ]
    assert alice.graph.query(source="Ann")[0].properties == {"from": "school", "well": True}
    assert texts(alice.search("bees")) == ["Robert: Keeps bees"]
    recalled = alice.context("What should I get Bobby?").recalled
    assert (recalled.count("Sails"), recalled.count("knows"), "age: 40" in recalled) == (
        1,
        1,
        False,
    )


def test_an_edge_between_the_two_never_holds_but_an_older_loop_does(alice):
    alice.graph.add("Bob", "same_as", "Robert", valid_from=day(1))
    alice.graph.add("Robert", "married_to", "Bob", valid_from=day(3))
    alice.graph.add("Bob", "married_to", "Ann", valid_from=day(2))
    alice.graph.add("Bob", "employs", "Bob", valid_from=day(1))
    alice.entities.merge("Bob", "Robert")
    expected = [("Robert", "employs", "Robert"), ("Robert", "married_to", "Ann")]
    assert edges(alice) == edges(alice, as_of=day(4)) == expected
    assert len(edges(alice, history=True)) == 4


@pytest.mark.parametrize("order", [("A", "B"), ("B", "A")])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([(1, None)], [(5, None)], [(1, None)]),
        ([(1, 3)], [(5, None)], [(1, 3), (5, None)]),
        ([(1, 5)], [(5, None)], [(1, None)]),
        ([(1, 6)], [(3, 9)], [(1, 9)]),
        ([(1, 6)], [(3, None)], [(1, 6)]),
        ([(1, None)], [(3, 6)], [(1, 6)]),
        ([(1, None), (8, None)], [(3, 6)], [(1, 6), (8, None)]),
        ([(1, 4), (7, None)], [(3, 8)], [(1, 8)]),
    ],
)
def test_the_same_fact_under_both_names(alice, order, first, second, expected):
    for name, times in (("A", first), ("B", second)):
        for start, end in times:
            alice.entities.add_fact(name, "Sails", valid_from=day(start), valid_to=end and day(end))
    alice.entities.merge(*order)
    assert spans(alice.entities.facts("A", history=True)) == expected


def test_a_change_of_name_is_no_change_of_job(alice):
    alice.graph.add("Ann", "works_at", "Acme", valid_from=day(1))
    alice.graph.add("Ann", "works_at", "Acme Corp", valid_from=day(5))
    alice.entities.merge("Acme", "Acme Corp")
    assert spans(alice.graph.query(history=True)) == [(1, None)]


def test_two_targets_that_were_allowed_both_stay(alice):
    for place, start in (("Acme", 1), ("Globex", 2)):
        alice.graph.add("Bob", "works_at", place, valid_from=day(start), single_valued=False)
    alice.entities.upsert("Robert")
    alice.entities.merge("Bob", "Robert")
    assert len(edges(alice)) == 2


@pytest.mark.parametrize("seed", range(12))
def test_each_day_has_the_value_that_was_stated_last_under_either_name(clock, seed):
    rng = random.Random(seed)
    with Memory(":memory:", embedder=None, clock=clock) as memory:
        alice, said = memory.user("alice"), {}
        names = [alice.entities.upsert(name).name for name in "ABC"]
        for start in rng.sample(range(1, 20), 9):
            name, said[start] = rng.choice(names), rng.choice(["Oslo", "Rome", "Bern"])
            alice.entities.add_fact(name, said[start], key="city", valid_from=day(start))
            alice.graph.add(name, "lives_in", said[start], valid_from=day(start))
        alice.entities.merge("A", "B")
        alice.entities.merge("C", "A")
        for today in range(min(said), 21):
            city = said[max(start for start in said if start <= today)]
            assert texts(alice.entities.facts("A", as_of=day(today))) == [city]
            assert edges(alice, as_of=day(today)) == [("B", "lives_in", city)]


def test_a_former_id_serves_for_writes_through_further_merges(alice):
    bob, _ = two_names(alice)
    alice.entities.merge("Bob", "Robert")
    alice.entities.upsert("Robert", aliases=["Rob"])
    smith = alice.entities.upsert("R. Smith")
    alice.entities.merge("Robert", "R. Smith")
    assert alice.entities.add_fact(bob.id, "Rows").entity_id == smith.id
    assert alice.graph.add("Cy", "knows", bob.id).target_id == smith.id


def test_a_repeat_changes_nothing_and_bad_input_neither(memory, alice, bob):
    two_names(alice)
    theirs = bob.entities.upsert("Rob")
    before = access_of(alice).find(None)
    for arguments, error in [
        (("Bob", " bob"), InvalidInput),
        (("Bob", ""), InvalidInput),
        ((None, "Bob"), InvalidInput),
        (("Bob", "Nobody"), NotFound),
        ((theirs.id, "Bob"), NotFound),
    ]:
        with pytest.raises(error):
            alice.entities.merge(*arguments)
    with pytest.raises(PermissionDenied):
        memory.user("alice", grants=Grants(write=())).entities.merge("Bob", "Robert")
    assert access_of(alice).find(None) == before
    merged = alice.entities.merge("Bob", "Robert")
    assert alice.entities.merge("Bob", "Robert") == alice.entities.merge("Robert", "Bob") == merged


def test_a_snapshot_still_gives_entities_before_their_edges(alice):
    two_names(alice)
    alice.entities.merge("Bob", "Robert")
    seen, cursor, count = set(), None, 0
    while cursor or not seen:
        page = alice.graph.snapshot(limit=1, cursor=cursor, as_of=day(2))
        seen |= {entity.id for entity in page.entities}
        assert all({edge.source_id, edge.target_id} <= seen for edge in page.edges)
        cursor, count = page.next_cursor, count + len(page.edges)
    assert count == 2


@pytest.mark.parametrize("which", [0, 1], ids=["former id", "own id"])
def test_forgetting_reaches_what_was_shown_before_the_merge(alice, which):
    entities = two_names(alice)
    chat = alice.session("s")
    chat.add([user("A gift?"), *alice.context("A gift for Bob or Robert?").messages()])
    shown = chat.history()
    assert all(word in str(shown) for word in ("Bobby", "Bob: Sails", "Ann knows Bob"))
    alice.entities.merge("Bob", "Robert")
    assert chat.history() == shown
    alice.forget(entities[which].id)
    assert not any(word in str(access_of(alice).find(None)) for word in ("Bob", "Robert", "Sails"))


def test_what_was_learned_still_goes_with_its_message(open_memory):
    learned = [
        {"message": 1, "quote": "Bob", "source": "Bob", "relation": "knows", "target": name}
        for name in ("Ann", "Cy")
    ]
    memory = open_memory(model=ScriptedModel(default={"edges": learned}))
    alice = memory.user("alice")
    (said,) = alice.session("s").add(user("My friend Bob knows Ann and Cy."))
    memory.flush()
    alice.graph.add("Robert", "knows", "Ann")
    alice.entities.merge("Bob", "Robert")
    assert len(edges(alice)) == 2
    alice.forget(said.id)
    assert edges(alice) == [("Robert", "knows", "Ann")]


def test_exports_from_before_and_after(alice, bob, clock):
    two_names(alice)
    with access_of(alice).write("user") as writer:
        links.link(writer, *writer.find("entity_fact")[:2], 0.9, distinct=False)
        links.link(writer, *writer.find("entity_fact")[1:], 0.9, distinct=False)
    before = exported(alice)
    alice.entities.merge("Bob", "Robert")
    alice.graph.retract(alice.graph.query(source="Ann")[0].id)
    after, expected = exported(alice), view(alice)

    assert not restore(alice, before).added
    assert view(alice) == expected
    restore(bob, after)
    assert view(bob) == expected
    with Memory(":memory:", embedder=None, clock=clock) as other:
        for export in (before, after, after, before):
            restore(other.user("alice"), export)
        assert view(other.user("alice")) == expected
    alice.erase()
    assert access_of(alice).find(None) == []


def test_writes_and_opposite_merges_at_once_lose_nothing(alice):
    ids = [entity.id for entity in two_names(alice)]

    def work(number):
        alice.entities.add_fact(ids[number % 2], f"Early {number}")
        alice.entities.merge(ids[number % 2], ids[1 - number % 2])
        alice.graph.add(f"Friend {number}", "knows", ids[number % 2])

    together(6, work)
    assert alice.entities.get("Bob") == alice.entities.get("Robert")
    assert len(alice.entities.facts("Bob")) == 2 + 6
    assert len(edges(alice, target="Bob")) == 1 + 6
    assert len(alice.entities.list()) == 4 + 6
