from datetime import timedelta
from functools import partial

import pytest

from tests.helpers import together
from wellkept import Grants
from wellkept.errors import InvalidInput, PermissionDenied, StoreDisabled

LIFETIMES = ("session", "project", "longterm")
ADMIN = Grants(write={"user", "project", "agent", "tenant", "global"}, moderate=True)

every_lifetime = pytest.mark.parametrize("lifetime", LIFETIMES)


@pytest.fixture
def open_memory(open_memory, redis_url):
    return partial(open_memory, redis=redis_url)


@pytest.fixture
def values(memory):
    return memory.user("alice", project="p").values


@pytest.fixture
def teammate(memory):
    return memory.user("bob", project="p").values


def keys(found):
    return [value.key for value in found]


@every_lifetime
def test_set_get_replace_and_delete(values, lifetime):
    given = {"a": ["é\0", 1.5, None]}
    stored = values.set("k", given, lifetime=lifetime, tags=["x", "y"])
    given["a"].clear()
    assert values.entry("k") == values.entry("k") == stored  # the second is from the cache
    assert (stored.value, stored.tags) == ({"a": ["é\0", 1.5, None]}, ("x", "y"))
    with pytest.raises(TypeError):
        values.get("k")["a"].append(1)
    for falsy in (None, 0, "", {}):
        replaced = values.set("k", falsy, lifetime=lifetime)
        assert values.get("k", "absent") == values.get("k", "absent") == falsy
    assert (replaced.id, replaced.tags) == (stored.id, ())
    assert (values.delete("k"), values.delete("k")) == (True, False)
    assert (values.get("k"), values.get("k", 7), values.entry("k")) == (None, 7, None)


def test_a_session_value_lasts_an_hour_and_the_others_stay(values, clock):
    for lifetime in LIFETIMES:
        values.set(lifetime, 1, lifetime=lifetime)
    clock.advance(minutes=59)
    assert [values.get(key) for key in LIFETIMES] == [1, 1, 1]
    clock.advance(minutes=2)
    assert [values.get(key) for key in LIFETIMES] == [None, 1, 1]
    assert values.list(lifetime="session") == []
    clock.advance(days=400)
    assert [values.get(key) for key in LIFETIMES] == [None, 1, 1]


@every_lifetime
def test_ttl(values, teammate, clock, lifetime):
    values.set("k", 1, lifetime=lifetime, visibility="project", ttl=timedelta(hours=3))
    clock.advance(hours=2)
    assert values.get("k") == 1
    clock.advance(hours=2)
    assert values.get("k") is None
    assert teammate.set("k", 2, visibility="project").expires_at is None


@every_lifetime
@pytest.mark.parametrize("earlier", LIFETIMES)
def test_a_key_has_one_value_whatever_its_lifetime(values, clock, earlier, lifetime):
    values.set("k", "old", lifetime=earlier, visibility="user", ttl=7200)
    assert values.get("k") == "old"
    values.set("k", "new", lifetime=lifetime, visibility="user")
    assert values.get("k") == "new"
    clock.advance(minutes=90)
    assert values.get("k") == (None if lifetime == "session" else "new")
    clock.advance(minutes=90)
    assert values.get("k") == (None if lifetime == "session" else "new")


def test_expired_session_values_do_not_pile_up(memory, values, clock):
    for number in range(30):
        values.set(f"old {number}", number, lifetime="session")
    clock.advance(hours=2)
    for key in "ab":
        values.set(key, 1, lifetime="session")
    assert memory.user("alice").erase() == {"session_value": 2}


@every_lifetime
def test_another_worker_sees_each_change_at_once(open_memory, values, lifetime):
    theirs = open_memory().user("alice", project="p").values
    for number in range(3):
        values.set("k", number, lifetime=lifetime)
        assert theirs.get("k") == theirs.get("k") == number
    values.delete("k")
    assert theirs.get("k") is None


def test_only_project_values_are_shared_by_default(memory, values, teammate):
    for lifetime in LIFETIMES:
        values.set(lifetime, 1, lifetime=lifetime)
    strangers = [memory.user("bob", project="q"), memory.user("alice", "other", project="p")]
    assert [teammate.get(key) for key in LIFETIMES] == [None, 1, None]
    assert [memory.user("alice").values.get(key) for key in LIFETIMES] == [1, None, 1]
    assert [scope.values.get(key) for scope in strangers for key in LIFETIMES] == [None] * 6


@every_lifetime
def test_ids_do_not_collide(memory, lifetime):
    places = [("a:b", "c", "k"), ("a", "b:c", "k"), ("a", "b", "c:k"), ("a", "b", "k")]
    places += [("a", "b", "K"), ("a", "b", "%"), ("a", "b", "*"), ("a", "*", "k")]
    stores = [(memory.user(name, tenant).values, key) for tenant, name, key in places]
    for number, (store, key) in enumerate(stores):
        store.set(key, number, lifetime=lifetime, visibility="user")
    assert [store.get(key) for store, key in stores * 2] == [*range(len(places))] * 2


@every_lifetime
def test_the_narrowest_visibility_wins(values, lifetime):
    values.set("k", "ours", lifetime="project")
    values.set("k", "mine", lifetime=lifetime, visibility="user")
    assert (values.get("k"), values.get("k", visibility="project")) == ("mine", "ours")
    values.delete("k")
    assert values.get("k") == "ours"


def test_list(values):
    values.set("a", 1, tags="x")
    values.set("b", 2, lifetime="project", tags=["x"])
    values.set("c", 3)
    for key in "de":
        values.set(key, 4, lifetime="session", tags=[key])
    assert keys(values.list()) == ["c", "b", "a"]
    assert keys(values.list(limit=1, offset=1)) == keys(values.list(lifetime="project")) == ["b"]
    assert keys(values.list(tag="x")) == ["b", "a"]
    assert keys(values.list(visibility="user")) == ["c", "a"]
    assert [(value.key, value.value) for value in values.list(lifetime="session", offset=1)] == [
        ("d", 4)
    ]
    assert keys(values.list(lifetime="session", tag="e")) == ["e"]
    assert values.list(limit=0) == values.list(lifetime="session", limit=0) == []


@every_lifetime
def test_only_the_author_or_a_moderator_changes_a_shared_value(memory, values, teammate, lifetime):
    values.set("k", 1, lifetime=lifetime, visibility="project", tags="t")
    with pytest.raises(PermissionDenied):
        teammate.set("k", 2, lifetime=lifetime, visibility="project")
    with pytest.raises(PermissionDenied):
        teammate.delete("k")
    assert (teammate.invalidate("t"), teammate.get("k")) == (0, 1)
    moderator = memory.user("mo", project="p", grants=ADMIN)
    moderator.values.set("k", 3, lifetime=lifetime, visibility="project")
    memory.user("alice").erase()
    assert teammate.get("k") == 3
    moderator.erase()
    assert teammate.get("k") is None


def test_grants(memory, values):
    values.set("k", 1, lifetime="project", tags="t")
    reader = memory.user("alice", project="p", grants=Grants(write=set())).values
    no_moderator = memory.user("alice", grants=Grants(write={"tenant"})).values
    for write in (
        partial(reader.set, "j", 1, lifetime="session"),
        partial(reader.delete, "k"),
        partial(reader.invalidate, "t"),
        partial(values.set, "j", 1, visibility="tenant"),
        partial(values.invalidate, "t", whole_tenant=True),
        values.bump_version,
        no_moderator.bump_version,
    ):
        with pytest.raises(PermissionDenied):
            write()
    assert reader.get("k") == 1
    blind = memory.user("alice", project="p", grants=Grants(read={"user"})).values
    assert (blind.get("k"), blind.list()) == (None, [])


def test_tags_invalidate_every_lifetime(values, teammate):
    for lifetime in LIFETIMES:
        values.set(lifetime, 1, lifetime=lifetime, tags=["prices", lifetime])
        assert values.get(lifetime) == 1
    values.set("retagged", 1, tags="prices")
    values.set("retagged", 2, tags="price")
    teammate.set("his", 1, tags="prices")
    assert values.invalidate(["prices", "project"]) == 3
    assert [values.get(key) for key in LIFETIMES] == [None] * 3
    assert (values.get("retagged"), teammate.get("his")) == (2, 1)


def test_invalidation_stays_inside_one_tenant(memory, teammate):
    admin, foreign = (
        memory.user("root", tenant, grants=ADMIN).values for tenant in ("default", "z")
    )
    for store in (teammate, foreign):
        store.set("k", 1, lifetime="session", tags="t")
    admin.set("everyone's", 1, visibility="global", tags="t")
    assert (admin.invalidate("t"), admin.invalidate("t", whole_tenant=True)) == (0, 1)
    assert (teammate.get("k"), foreign.get("k"), foreign.get("everyone's")) == (None, 1, 1)


def test_a_version_bump_purges_one_tenant_and_keeps_what_is_durable(memory, values):
    foreign = memory.user("alice", "z").values
    foreign.set("session", 1, lifetime="session")
    stored = [values.set(lifetime, 1, lifetime=lifetime) for lifetime in LIFETIMES]
    assert memory.user("root", grants=ADMIN).values.bump_version() == 2
    assert [values.entry(key) for key in LIFETIMES] == [None, *stored[1:]]
    assert foreign.get("session") == 1


@every_lifetime
def test_erase(memory, values, teammate, lifetime):
    for visibility in ("user", "project"):
        values.set(visibility, 1, lifetime=lifetime, visibility=visibility)
        assert values.get(visibility) == 1
    teammate.set("his", 1, lifetime=lifetime, visibility="project")
    assert sum(memory.user("alice").erase().values()) == 2
    assert [values.get(key) for key in ("user", "project", "his")] == [None, None, 1]


def test_erase_can_keep_shared_values(memory, values, teammate):
    values.set("k", 1, lifetime="project")
    assert teammate.get("k") == 1
    memory.user("alice").erase(keep_shared=True)
    assert teammate.get("k") == 1


@every_lifetime
def test_threads_leave_one_value_and_a_reader_always_finds_one(values, lifetime):
    def work(thread):
        for number in range(8):
            values.set("k", [thread, number], lifetime=lifetime)
            assert values.get("k") is not None

    together(6, work)
    (last,) = values.list(lifetime=lifetime)
    assert values.get("k") == last.value
    assert last.value[1] == 7


@every_lifetime
def test_events_carry_no_key_or_value(memory, values, lifetime):
    events = []
    memory.events.subscribe(events.append)
    stored = [values.set("secret", "secret", lifetime=lifetime) for _ in range(2)]
    values.delete("secret")
    assert [event.name for event in events] == [
        "memory_created",
        "memory_updated",
        "memory_deleted",
    ]
    assert {event.id for event in events} == {stored[0].id}
    assert "secret" not in repr(events)


def test_values_are_not_searched_or_shown(alice):
    alice.values.set("Lisbon", "Lisbon")
    assert (alice.search("Lisbon"), alice.context("Lisbon?").text) == ([], "")


def test_switched_off(open_memory):
    with pytest.raises(StoreDisabled, match="values"):
        open_memory(disabled_stores={"values"}).user("alice").values.get("k")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda values: values.set("", 2), "key"),
        (lambda values: values.set("k" * 513, 2), "max_id_length"),
        (lambda values: values.set("k", object()), "value"),
        (lambda values: values.set("k", "x" * (2**20 + 1)), "max_text_bytes"),
        (lambda values: values.set("k", 2, lifetime="forever"), "lifetime"),
        (lambda values: values.set("k", 2, lifetime="project"), "no project"),
        (lambda values: values.set("k", 2, visibility="public"), "visibility"),
        (lambda values: values.set("k", 2, tags=[""]), "tags"),
        (lambda values: values.set("k", 2, lifetime="session", ttl=0), "ttl"),
        (lambda values: values.get(None), "key"),
        (lambda values: values.delete(""), "key"),
        (lambda values: values.list(lifetime="forever"), "lifetime"),
        (lambda values: values.list(limit=-1), "limit"),
        (lambda values: values.invalidate([]), "tags"),
        (lambda values: values.invalidate("t", whole_tenant="yes"), "whole_tenant"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(alice, call, cause):
    stored = alice.values.set("k", 1, tags="t")
    with pytest.raises(InvalidInput, match=cause):
        call(alice.values)
    assert alice.values.list() == [stored]


def test_any_lifetime_lists_session_values_among_the_rest(alice):
    for key, lifetime in zip("abcd", ["longterm", "session"] * 2, strict=True):
        alice.values.set(key, 1, lifetime=lifetime, tags=["t"] if key < "c" else [])
    assert keys(alice.values.list(lifetime="any")) == ["d", "c", "b", "a"]
    assert keys(alice.values.list(lifetime="any", limit=1, offset=3)) == ["a"]
    assert keys(alice.values.list(lifetime="any", tag="t")) == ["b", "a"]
