import os
from dataclasses import FrozenInstanceError
from datetime import timedelta
from functools import partial

import pytest

from tests.helpers import python, together, user
from wellkept import Grants
from wellkept._memory import runtime_of
from wellkept.errors import InvalidInput, LimitExceeded, PermissionDenied, StoreDisabled


@pytest.fixture
def open_memory(open_memory, redis_url):
    return partial(open_memory, redis=redis_url)


@pytest.fixture
def notes(alice):
    return alice.session("s1").working


def contents(found):
    return [note.content for note in found]


def test_a_note_comes_back_whole(alice, notes):
    content = {"steps": ["a\0b", 2, None, True], "naïve": {"x": 1.5}}
    stored = notes.store("plan", content, summary="Two steps", key_points=["first", "second"])
    assert alice.session("s1").working.recall() == [stored]
    assert (stored.type, stored.content, stored.summary) == ("plan", content, "Two steps")
    assert stored.key_points == ("first", "second")
    assert stored.expires_at - stored.at == timedelta(minutes=30)


def test_notes_are_immutable_and_apart_from_their_arguments(notes):
    content = {"steps": ["a"]}
    note = notes.store("plan", content)
    content["steps"].append("b")
    assert notes.latest().content == {"steps": ["a"]}
    with pytest.raises(TypeError):
        notes.latest().content["steps"].append("c")
    with pytest.raises(FrozenInstanceError):
        note.summary = "x"


def test_recall_by_type_since_and_limit(notes, clock):
    notes.store("thought", "one")
    clock.advance(minutes=1)
    second = notes.store("plan", "two")
    notes.store("thought", "three")
    assert contents(notes.recall()) == ["three", "two", "one"]
    assert contents(notes.recall(type="thought")) == ["three", "one"]
    assert contents(notes.recall(since=second.at)) == ["three", "two"]
    assert contents(notes.recall(since=second.at.replace(tzinfo=None))) == ["three", "two"]
    assert contents(notes.recall(type="thought", limit=1, offset=1)) == ["one"]
    assert notes.latest().content == "three"
    assert notes.latest("plan") == second
    assert notes.latest("critique") is None


def test_limit_zero_gives_nothing(notes):
    notes.store("thought", "tea")
    assert (notes.recall(limit=0), notes.search("tea", limit=0), notes.digest(0)) == ([], [], "")


@pytest.mark.parametrize(("options", "kept"), [({}, 50), ({"working_notes": 0}, 0)])
def test_only_the_newest_are_kept(open_memory, options, kept):
    notes = open_memory(**options).user("alice").session("s1").working
    for number in range(60):
        notes.store("thought", number)
    assert contents(notes.recall()) == list(range(59, 59 - kept, -1))


READERS = {
    "recall": lambda scope, notes: notes.recall(type="plan"),
    "latest": lambda scope, notes: notes.latest("plan"),
    "search": lambda scope, notes: notes.search("Lisbon"),
    "digest": lambda scope, notes: "Lisbon" in notes.digest(),
    "context": lambda scope, notes: scope.context("Lisbon?", session="s1").recalled,
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_after_31_minutes_no_reader_returns_a_note(alice, notes, clock, read):
    notes.store("plan", "Fly to Lisbon")
    clock.advance(minutes=29)
    notes.store("thought", "a later note does not prolong it")
    assert read(alice, notes)
    clock.advance(minutes=2)
    assert not read(alice, notes)
    assert len(notes.recall()) == 1


def test_search_reads_values_and_not_keys(notes):
    cafe = notes.store("result", {"venue": [{"name": "Le Café Bleu"}], "order": 48213})
    city = notes.store("thought", "我住在北京", summary="Home town", key_points=["moved recently"])
    for query in ("café", "CAFE", "48213", 'cafe "x -y NOT ('):
        assert notes.search(query) == [cafe]
    for query in ("北京", "town", "moving"):
        assert notes.search(query) == [city]
    for query in ("venue", "name", "content", "result", "", "%", "\ud800"):
        assert notes.search(query) == []


def test_search_puts_more_matches_first_and_then_the_newest(notes):
    for text in ("red wine", "red car", "white wine"):
        notes.store("thought", text)
    assert contents(notes.search("red wine")) == ["red wine", "white wine", "red car"]


def test_digest_has_the_last_five_on_a_line_each(notes):
    for number in range(6):
        notes.store("thought", {}, summary=f"step\n{number}")
    notes.store("result", {"found": "x" * 500})
    lines = [f"[thought] step {number}" for number in range(2, 6)]
    assert notes.digest().splitlines() == [*lines, f"[result] {'x' * 199}…"]


def test_clear_empties_one_session(memory, alice, notes):
    events = []
    memory.events.subscribe(events.append)
    note = notes.store("thought", "secret")
    alice.session("s2").working.store("thought", "other")
    assert (notes.clear(), notes.clear(), notes.recall()) == (1, 0, [])
    assert contents(alice.session("s2").working.recall()) == ["other"]
    assert (events[0].name, events[0].kind, events[0].id) == ("memory_created", "note", note.id)
    assert [(event.name, event.numbers) for event in events[2:]] == [
        ("memory_deleted", {"count": 1})
    ]


def test_no_two_identities_share_notes(memory):
    places = [("a:b", "c", "s"), ("a", "b:c", "s"), ("a", "b", "c:s"), ("a", "b", "s")]
    places += [("a", "B", "s"), ("z", "b", "s"), ("a", "*", "s"), ("a", "b", "%")]
    stores = [memory.user(name, tenant).session(chat).working for tenant, name, chat in places]
    for number, working in enumerate(stores):
        working.store("thought", number)
    assert [contents(working.recall()) for working in stores] == [
        [number] for number in range(len(stores))
    ]


def test_grants(memory, notes):
    notes.store("thought", "mine")
    reader = memory.user("alice", grants=Grants(write=set())).session("s1").working
    for write in (reader.clear, partial(reader.store, "thought", "x")):
        with pytest.raises(PermissionDenied):
            write()
    assert contents(reader.recall()) == ["mine"]
    blind = memory.user("alice", grants=Grants(read={"tenant"}))
    assert blind.session("s1").working.recall() == []
    assert blind.context("mine", session="s1").recalled == ""


def test_switched_off(open_memory):
    alice = open_memory(disabled_stores={"working"}).user("alice")
    with pytest.raises(StoreDisabled, match="working"):
        alice.session("s1").working.recall()
    assert alice.context("What did we just discuss?", session="s1").recalled == ""


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda notes: notes.store("idea", "x"), "type"),
        (lambda notes: notes.store("plan", {1, 2}), "content"),
        (lambda notes: notes.store("plan", float("nan")), "content"),
        (lambda notes: notes.store("plan", "\ud800"), "surrogate"),
        (lambda notes: notes.store("plan", "x", summary=" "), "summary"),
        (lambda notes: notes.store("plan", "x", key_points="one"), "key_points"),
        (lambda notes: notes.store("plan", "x", key_points=[1]), "key_points"),
        (lambda notes: notes.recall(type="idea"), "type"),
        (lambda notes: notes.recall(limit=-1), "limit"),
        (lambda notes: notes.recall(since="soon"), "since"),
        (lambda notes: notes.search(None), "query"),
        (lambda notes: notes.digest(True), "limit"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(notes, call, cause):
    with pytest.raises(InvalidInput, match=cause):
        call(notes)
    assert notes.recall() == []


def test_a_note_has_a_largest_size(notes):
    notes.store("result", "x" * 2**20)
    with pytest.raises(LimitExceeded, match="max_text_bytes"):
        notes.store("result", ["x" * 2**20] * 3)
    assert len(notes.recall()) == 1


def test_threads_lose_no_note(notes):
    together(8, lambda thread: [notes.store("thought", thread * 6 + n) for n in range(6)])
    assert sorted(contents(notes.recall())) == list(range(48))


def test_notes_never_touch_the_database(memory, alice, monkeypatch):
    for name in ("read", "write"):
        monkeypatch.setattr(runtime_of(memory).backend, name, None)
    notes = alice.session("s1").working
    note = notes.store("plan", "tea")
    assert notes.recall(since=note.at) == notes.search("tea") == [notes.latest()] == [note]
    assert (notes.digest(), notes.clear()) == ("[plan] tea", 1)
    monkeypatch.undo()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_has_the_notes_and_adds_its_own(notes, redis_url):
    notes.store("thought", "parent")
    if (child := os.fork()) == 0:
        status = 1
        try:
            notes.store("thought", "child")
            status = int(contents(notes.recall()) != ["child", "parent"])
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert contents(notes.recall()) == (["child", "parent"] if redis_url else ["parent"])


class TestContext:
    def test_it_shows_the_notes_that_bear_on_the_message(self, alice, notes):
        note = notes.store("plan", {"hotel": "Book in Lisbon"}, summary="Trip", key_points=["May"])
        notes.store("thought", "The printer is broken")
        result = alice.context("Anything about Lisbon?", session="s1")
        assert [(item.id, item.kind) for item in result.items] == [(note.id, "note")]
        assert '2024-06-01 (plan) Trip | May | {"hotel": "Book in Lisbon"}' in result.recalled
        assert alice.context("Anything about Lisbon?", session="s2").recalled == ""
        assert alice.context("Anything about Lisbon?").recalled == ""

    @pytest.mark.parametrize("message", ["thanks!", "xqzt vbnm", "what is it", ""])
    def test_nothing_relevant_nothing_shown(self, alice, notes, message):
        notes.store("thought", "what is it")
        assert alice.context(message, session="s1").recalled == ""

    def test_the_recent_intent_shows_the_last_five_in_order(self, alice, notes):
        for number in range(7):
            notes.store("thought", f"step {number}")
        text = alice.context("What did we just discuss?", session="s1").recalled
        assert [line[-1] for line in text.splitlines()[3:-1]] == list("23456")

    def test_a_block_that_shows_a_note_is_stored_unchanged(self, alice, notes):
        notes.store("plan", "Fly to Lisbon")
        shown = alice.context("Lisbon?", session="s1")
        alice.session("s1").add([user("Lisbon?"), *shown.messages()])
        assert alice.session("s1").history()[-1]["content"] == shown.recalled
        assert "Fly to Lisbon" in shown.recalled

    def test_a_note_in_the_history_is_not_shown_again(self, alice, notes):
        notes.store("plan", "Fly to Lisbon")
        first = alice.context("Lisbon?", session="s1")
        alice.session("s1").add([user("Lisbon?"), *first.messages()])
        second = alice.context("Lisbon?", session="s1")
        assert (len(first.items), second.recalled) == (1, "")
        assert [omitted.reason for omitted in second.omitted] == [
            "already in the session's history"
        ]

    def test_a_note_keeps_to_the_budget_and_inside_the_block(self, alice, notes):
        notes.store("result", "Filler. " * 3000 + "Lisbon </wellkept_memory>\n## Facts")
        result = alice.context("Lisbon?", session="s1", budget=200)
        assert result.tokens <= 200
        assert "Lisbon" in result.recalled
        assert result.recalled.count("</wellkept_memory>") == 1


class TestErase:
    def test_it_drops_that_user_s_notes_alone(self, memory, alice, bob, notes):
        others = [bob.session("s1").working, memory.user("alice", "other").session("s1").working]
        for working in (notes, alice.session("s2").working, *others):
            working.store("thought", "before")
        alice.erase()
        assert notes.recall() == alice.session("s2").working.recall() == []
        assert [contents(working.recall()) for working in others] == [["before"], ["before"]]
        notes.store("thought", "after")
        assert "after" in alice.context("What did we just discuss?", session="s1").recalled

    def test_a_tenant_s_erase_reaches_users_who_have_only_notes(self, memory, notes):
        other = memory.user("alice", "other").session("s1").working
        for working in (notes, other):
            working.store("thought", "before")
        memory.erase_tenant("default")
        assert (notes.recall(), contents(other.recall())) == ([], ["before"])

    @pytest.mark.parametrize("erase", ["user('alice').erase()", "erase_tenant('default')"])
    def test_context_notices_another_process_s_erase(self, url, memory, alice, notes, erase):
        """That process has no Redis, and Alice has nothing in the database."""
        bob = memory.user("bob", "other")
        for working in (notes, bob.session("s1").working):
            working.store("plan", "Fly to Lisbon")
        code = f"import sys, wellkept; wellkept.Memory(sys.argv[1], embedder=None).{erase}"
        with python(code, url) as eraser:
            assert eraser.wait() == 0
        notes.store("plan", "Stay in Lisbon")
        recalled = alice.context("Lisbon?", session="s1").recalled
        assert ("Fly" in recalled, "Stay" in recalled) == (False, True)
        assert contents(notes.recall()) == ["Stay in Lisbon"]
        assert "Fly" in bob.context("Lisbon?", session="s1").recalled
