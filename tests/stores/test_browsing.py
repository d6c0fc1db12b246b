import pytest

from tests.filling import fill
from tests.helpers import day, texts, user
from wellkept import Grants
from wellkept.errors import InvalidInput, NotFound


def pages(scope, **options):
    cursor = None
    while True:
        page = scope.records.list(cursor=cursor, **options)
        yield texts(page.items)
        if not (cursor := page.next_cursor):
            return


def test_every_store_is_listed_and_no_bookkeeping(alice, bob):
    ids = fill(alice, "quokka")
    listed = {item.id: item for item in alice.records.list().items}
    assert {kind: listed[id].kind for kind, id in ids.items()} == {kind: kind for kind in ids}
    assert {item.kind for item in listed.values()} == set(ids)
    assert all(alice.records.get(id) == listed[id] for id in listed)
    assert (listed[ids["message"]].part_of, listed[ids["message"]].role) == ("quokka-chat", "user")
    assert listed[ids["entity_fact"]].part_of == ids["entity"]
    assert (listed[ids["fact"]].key, listed[ids["fact"]].part_of) == ("quokka", None)
    assert bob.records.list().items == ()
    for scope, unlisted in ((bob, ids["fact"]), (alice, alice.values.list()[0].id)):
        with pytest.raises(NotFound):
            scope.records.get(unlisted)


@pytest.mark.parametrize("limit", [1, 2, 5, 9, 10])
def test_pages_cross_kinds_and_audiences_newest_first(memory, limit):
    alice = memory.user("alice", project="shed", grants=Grants(write={"user", "project", "tenant"}))
    for number in range(3):
        alice.remember(f"fact {number}", visibility="project")
        alice.session("s").add(user(f"message {number}"))
        alice.learnings.save(f"learning {number}", visibility="tenant" if number else "user")
    wanted = [f"{kind} {n}" for n in (2, 1, 0) for kind in ("learning", "message", "fact")]
    assert [*pages(alice, limit=limit)] == [wanted[n : n + limit] for n in range(0, 9, limit)]


def test_writes_between_pages_neither_repeat_nor_skip(alice):
    facts = [alice.remember(f"Has {number} hens") for number in range(4)]
    first = alice.records.list(limit=2)
    alice.remember("Has a fox")
    alice.forget(facts[2].id)
    rest = alice.records.list(cursor=first.next_cursor)
    assert texts(rest.items) == ["Has 1 hens", "Has 0 hens"]


def test_filters(memory):
    alice = memory.user("alice", project="shed")
    alice.remember("Leeds", key="home", valid_from=day(1))
    alice.remember("York", key="home", valid_from=day(9), pinned=True)
    alice.learnings.save("Oil the hinge", visibility="project")

    def listed(**filters):
        return texts(alice.records.list(**filters).items)

    assert listed() == ["Oil the hinge", "York"]
    assert listed(kinds=["fact"]) == listed(visibility="user") == ["York"]
    assert listed(as_of=day(5)) == listed(validity="ended") == ["Leeds"]
    assert listed(validity="any") == ["Oil the hinge", "York", "Leeds"]
    assert listed(validity="ended", as_of=day(5)) == listed(kinds=[]) == []
    assert [item.pinned for item in alice.records.list(validity="any").items] == [
        False,
        True,
        False,
    ]


def test_a_store_that_is_switched_off_is_left_out(alice, open_memory):
    learning = alice.learnings.save("Oil the hinge")
    without = open_memory(disabled_stores={"learnings"}).user("alice")
    assert without.records.list().items == ()
    with pytest.raises(NotFound):
        without.records.get(learning.id)


@pytest.mark.parametrize(
    "given",
    [
        {"cursor": "7"},
        {"cursor": 7},
        {"cursor": "9" * 30 + "-0-0-0-0"},
        {"limit": 0},
        {"kinds": ["api_key"]},
        {"validity": "old"},
    ],
    ids=str,
)
def test_bad_input(alice, given):
    with pytest.raises(InvalidInput):
        alice.records.list(**given)


def test_messages_start_at_a_position_whatever_was_forgotten_before_it(alice):
    chat = alice.session("s")
    said = chat.add([user(f"line {number}") for number in range(5)])
    alice.forget(said[0].id)
    assert texts(chat.messages(start=said[3].position)) == ["line 3", "line 4"]


def test_a_graph_is_paged_by_cursor(alice):
    for number in range(4):
        alice.graph.add("Hub", "feeds", f"Spoke {number}")
    whole, page = alice.graph.snapshot(), alice.graph.snapshot(limit=4)
    entities, edges = page.entities, page.edges
    while page.next_cursor:
        page = alice.graph.snapshot(limit=4, cursor=page.next_cursor)
        entities, edges = entities + page.entities, edges + page.edges
    assert (entities, edges, whole.next_cursor) == (whole.entities, whole.edges, None)


def test_lists_and_searches_keep_to_a_validity(alice):
    for city, month in (("Leeds", 1), ("York", 3), ("Hull", 9)):
        last = alice.remember(f"Lives in {city}", key="home", valid_from=day(1, month))
    alice.facts.correct(last.id, "Lives in Bath")
    expected = {"ended": {"Leeds"}, "holding": {"York"}, "upcoming": {"Bath"}}
    expected["any"] = {"Leeds", "York", "Hull", "Bath"}
    for validity, cities in expected.items():
        for found in (
            alice.records.list(validity=validity).items,
            alice.search("lives", validity=validity),
        ):
            assert {text.split()[-1] for text in texts(found)} == cities
    states = [item.validity for item in alice.records.list(validity="any").items]
    assert states == ["upcoming", "ended", "holding", "ended"]
    assert alice.search("lives", validity="ended")[0].invalidated_at == day(1, 3)
    with pytest.raises(InvalidInput, match="validity"):
        alice.search("lives", validity="true")
