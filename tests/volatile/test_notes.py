"""What a process holds of notes and of erases."""

import time
import tracemalloc

from wellkept._memory import runtime_of
from wellkept._volatile.notes import NoteStorage


def held(memory):
    return [key.audience.name for key in runtime_of(memory).service(NoteStorage)._local._notes]


def marks(memory):
    with runtime_of(memory).backend.read() as tables:
        return tables.get_meta("recent_erasures")


def test_without_redis_notes_belong_to_one_memory(open_memory, alice):
    alice.session("s").working.store("thought", 1)
    assert open_memory().user("alice").session("s").working.recall() == []


def test_memory_is_bounded_and_the_sessions_written_to_longest_ago_go_first(open_memory):
    alice = open_memory(working_bytes=200_000).user("alice")
    busy = alice.session("busy").working
    busy.store("plan", "first")
    tracemalloc.start()
    try:
        for number in range(300):
            alice.session(str(number)).working.store("result", "x" * 10_000)
            if number % 10 == 0:
                busy.store("thought", number)
        used, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert used < 400_000
    assert busy.latest("plan").content == "first"
    assert [len(alice.session(name).working.recall()) for name in ("0", "299")] == [0, 1]


def test_abandoned_sessions_are_let_go(memory, alice, bob, clock):
    alice.session("s").working.store("thought", 1)
    clock.advance(minutes=31)
    bob.session("s").working.store("thought", 1)
    assert held(memory) == ["bob"]


def test_anyone_s_context_lets_go_of_an_erased_user_s_notes(open_memory, memory, alice, bob):
    for scope in (alice, bob):
        scope.session("s").working.store("thought", 1)
    open_memory().user("alice").erase()
    bob.context("Hello")
    assert held(memory) == ["bob"]


def test_the_mark_of_an_erase_has_no_name_and_goes_in_time(open_memory, memory, alice, monkeypatch):
    alice.erase()
    assert marks(open_memory()) != "{}"
    assert "alice" not in marks(memory)
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert marks(open_memory()) == "{}"
