import asyncio
import copy
import dataclasses
from datetime import UTC, datetime

import pytest

from tests.helpers import texts, together, user
from wellkept import Grants, current_scope
from wellkept.errors import InvalidInput, LimitExceeded, NotFound, PermissionDenied, StoreDisabled

EVERYWHERE = Grants(write={"user", "project", "agent", "tenant", "global"})


@pytest.mark.parametrize(
    ("first", "other"),
    [
        (("john_doe", "t"), ("john-doe", "t")),
        (("alice", "t"), ("%", "t")),
        (("alice", "t"), ("alic_", "t")),
        (("alice", "t"), ("Alice", "t")),
        (("alice", "t"), ("alice ", "t")),
        (("alice", "t"), ("alice\0x", "t")),
        (("c", "a:b"), ("b:c", "a")),
        (("alice", "t"), ("alice", "%")),
        (("é", "t"), ("e\u0301", "t")),
        (("x", "t"), ("x' OR '1'='1", "t")),
    ],
)
def test_ids_are_compared_exactly(memory, first, other):
    memory.user(*first).remember("The vault code is 4417")
    memory.user(*first).session("s").add(user("my vault is blue"))
    stranger = memory.user(*other)
    assert stranger.facts.list() == stranger.search("vault") == []
    assert stranger.session("s").history() == []
    assert stranger.erase() == {}
    assert len(memory.user(*first).search("vault")) == 2


@pytest.mark.parametrize("bad", ["", None, 7, b"alice", "x" * 513, "a\ud800"])
def test_a_bad_id_is_an_error_and_never_a_wider_read(memory, alice, bad):
    for attempt in (memory.user, alice.session, alice.forget, lambda t: memory.user("a", tenant=t)):
        with pytest.raises(InvalidInput):
            attempt(bad)


def test_an_empty_project_or_agent_is_an_error(memory):
    for option in ("project", "agent"):
        with pytest.raises(InvalidInput):
            memory.user("alice", **{option: ""})


def test_each_visibility_reaches_exactly_its_audience(memory):
    author = memory.user("alice", "acme", agent="bot", project="apollo", grants=EVERYWHERE)
    for visibility in EVERYWHERE.write:
        author.remember(f"note {visibility}", visibility=visibility)

    def seen(*who, **where):
        scope = memory.user(*who, **where)
        listed = {fact.visibility for fact in scope.facts.list()}
        assert {hit.visibility for hit in scope.search("note")} == listed
        return listed

    assert seen("alice", "acme", agent="x", project="y") == {"user", "tenant", "global"}
    assert seen("bob", "acme", project="apollo") == {"project", "tenant", "global"}
    assert seen("bob", "acme", agent="bot") == {"agent", "tenant", "global"}
    assert seen("bob", "acme", agent="apollo", project="bot") == {"tenant", "global"}
    assert seen("alice", "other", agent="bot", project="apollo") == {"global"}
    assert seen("alice", "acme", agent="bot", grants=Grants(read={"agent"})) == {"agent"}
    assert seen("alice", "acme", grants=Grants(read=set())) == set()


def test_a_global_record_does_not_name_its_author_to_other_tenants(memory):
    memory.user("alice", "acme", grants=EVERYWHERE).remember("Retry on 503", visibility="global")
    outsider = memory.user("bob", "other")
    assert outsider.facts.list()[0].author is None
    assert "alice" not in outsider.context("retry 503").text
    assert memory.user("bob", "acme").facts.list()[0].author == "alice"


@pytest.mark.parametrize("visibility", ["tenant", "global"])
def test_wide_writes_need_a_grant(alice, visibility):
    with pytest.raises(PermissionDenied, match="Grants"):
        alice.remember("x", visibility=visibility)


def test_a_project_write_needs_a_project(alice):
    with pytest.raises(InvalidInput, match="project="):
        alice.remember("x", visibility="project")


def test_a_read_only_scope_changes_nothing(memory, alice):
    fact = alice.remember("Likes tea", category="identity")
    reader = memory.user("alice", grants=Grants(write=set()))
    for attempt in (
        lambda: reader.remember("x"),
        lambda: reader.forget(fact.id),
        lambda: reader.session("s").add(user("x")),
        lambda: reader.profile.update(name="x"),
        lambda: reader.facts.retract(fact.id),
        reader.erase,
    ):
        with pytest.raises(PermissionDenied):
            attempt()
    assert "Likes tea" in reader.context("hello", session="s").core
    assert alice.facts.list() == [fact]
    assert alice.sessions.list() == []


@pytest.mark.parametrize("grants", [{"read": "user"}, {"write": {"team"}}, {"moderate": 1}])
def test_bad_grants_are_refused(grants):
    with pytest.raises(InvalidInput):
        Grants(**grants)


def test_another_users_id_looks_like_an_unknown_one(alice, bob):
    fact = alice.remember("Likes tea")
    for attempt in (bob.forget, bob.facts.get, bob.facts.retract):
        with pytest.raises(NotFound) as theirs:
            attempt(fact.id)
        with pytest.raises(NotFound) as unknown:
            attempt("nosuchrecord")
        assert str(theirs.value) == str(unknown.value)


def test_another_users_session_object_is_refused(alice, bob):
    with pytest.raises(InvalidInput):
        alice.context("hi", session=bob.session("s"))


def test_the_ambient_scope_is_separate_for_threads_and_tasks(memory):
    def in_thread(number):
        with memory.user(f"u{number}").activate():
            return current_scope().user

    async def in_task(number):
        with memory.user(f"u{number}").activate():
            await asyncio.sleep(0.001 * (4 - number))
            return current_scope().user

    async def all_tasks():
        return await asyncio.gather(*map(in_task, range(4)))

    assert together(4, in_thread) == asyncio.run(all_tasks()) == ["u0", "u1", "u2", "u3"]
    with pytest.raises(NotFound, match="activate"):
        current_scope()


def test_a_naive_time_is_read_in_the_profiles_zone(alice, bob):
    alice.profile.update(timezone="Asia/Kolkata")
    noon = datetime(2024, 5, 1, 12)
    assert alice.remember("a", valid_from=noon).valid_from == datetime(
        2024, 5, 1, 6, 30, tzinfo=UTC
    )
    assert alice.session("s").add(user("a", at=noon))[0].at.hour == 6
    assert bob.remember("a", valid_from=noon).valid_from == noon.replace(tzinfo=UTC)


def test_expiry_is_checked_on_every_read(alice, clock):
    fact = alice.remember("Door code 8812", ttl=60, pinned=True, topic="Home")
    assert "8812" in alice.context("door code", session="s").core
    clock.advance(seconds=61)
    assert alice.facts.list() == alice.search("door") == alice.topics.list() == []
    assert alice.context("door code").text == alice.context("door code", session="s").text == ""
    with pytest.raises(NotFound):
        alice.facts.get(fact.id)


def test_results_are_immutable_and_arguments_are_copied(alice):
    metadata = {"tags": ["a"]}
    fact = alice.remember("Likes tea", metadata=metadata)
    metadata["tags"].append("b")
    with pytest.raises(dataclasses.FrozenInstanceError):
        fact.text = "x"
    with pytest.raises(TypeError):
        fact.metadata["tags"].append("c")
    copy.deepcopy(fact.metadata)["tags"].append("d")
    assert alice.facts.get(fact.id).metadata == {"tags": ["a"]}


def test_lists_are_whole_unless_paged(alice):
    everything = [f"Fact {number}" for number in range(130)]
    for text in everything:
        alice.remember(text)
    assert texts(alice.facts.list()) == everything
    assert texts(alice.facts.list(limit=3, offset=128)) == everything[128:]
    assert alice.facts.list(limit=0) == []
    with pytest.raises(InvalidInput):
        alice.facts.list(limit=-1)


def test_limits_are_refused_by_name(alice):
    deep = loop = []
    for _ in range(70):
        deep = [deep]
    loop.append(loop)
    for name, attempt in (
        ("max_text_bytes", lambda: alice.remember("é" * 600_000)),
        ("max_text_bytes", lambda: alice.session("s").add(user("x" * (2**20 + 1)))),
        ("max_json_depth", lambda: alice.remember("x", metadata={"a": deep})),
        ("max_json_depth", lambda: alice.remember("x", metadata={"a": loop})),
        ("max_id_length", lambda: alice.remember("x", key="k" * 513)),
    ):
        with pytest.raises(LimitExceeded, match=name):
            attempt()
    assert alice.facts.list() == alice.sessions.list() == []


@pytest.mark.parametrize("blank", ["", " \n\t", "\u200b", None, 5])
def test_blank_facts_are_refused(alice, blank):
    with pytest.raises(InvalidInput):
        alice.remember(blank)


def test_nul_is_kept_and_a_lone_surrogate_is_refused(alice):
    fact = alice.remember("left\0right", key="k\0", metadata={"a\0": "b\0"})
    assert alice.facts.history("k\0") == [fact]
    assert texts(alice.search("right")) == ["left\0right"]
    with pytest.raises(InvalidInput, match="surrogate"):
        alice.remember("broken \ud83d")
    assert texts(alice.search("right \ud83d")) == ["left\0right"]


def test_a_store_that_is_off_has_no_api_tools_or_context(open_memory):
    open_memory().user("alice").remember("Likes tea", category="identity")
    alice = open_memory(disabled_stores={"facts"}).user("alice")
    with pytest.raises(StoreDisabled):
        alice.remember("x")
    assert alice.search("tea") == []
    assert alice.context("tea, and what do you know about me?").text == ""
    assert "memory_remember" not in alice.tools().names
