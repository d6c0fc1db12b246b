import logging

import pytest

from tests.helpers import user
from wellkept.errors import InvalidInput


def test_events_follow_the_commit_and_carry_no_content(memory, open_memory, alice):
    other, seen = open_memory().user("alice"), []
    memory.events.subscribe(lambda event: seen.append((event, len(other.facts.history("k")))))
    first = alice.remember("secret one", key="k")
    second = alice.remember("secret two", key="k")
    alice.forget(second.id)
    assert [(event.name, event.id, stored) for event, stored in seen] == [
        ("memory_created", first.id, 1),
        ("memory_created", second.id, 2),
        ("memory_updated", first.id, 2),
        ("memory_deleted", second.id, 1),
    ]
    assert "secret" not in repr(seen)


def test_a_failed_write_sends_nothing(memory, alice):
    seen = []
    memory.events.subscribe(seen.append)
    with pytest.raises(InvalidInput):
        alice.session("s").add([user("fine"), {"role": "robot", "content": "x"}])
    assert seen == alice.session("s").messages() == []


def test_a_handler_that_raises_harms_nothing(memory, alice, caplog):
    seen = []

    def broken(event):
        raise RuntimeError(alice.facts.get(event.id).text)

    memory.events.subscribe(broken)
    memory.events.subscribe(seen.append)
    with caplog.at_level(logging.DEBUG, "wellkept"):
        fact = alice.remember("private words")
    assert alice.facts.list() == [fact]
    assert len(seen) == 1
    assert "RuntimeError" in caplog.text
    assert "private words" not in caplog.text


def test_a_bus_belongs_to_one_memory_and_filters_by_name(memory, open_memory, alice):
    seen = []
    stop = memory.events.subscribe(seen.append, "memory_deleted")
    open_memory().events.subscribe(seen.append)
    alice.forget(alice.remember("a").id)
    stop()
    alice.forget(alice.remember("b").id)
    assert [event.name for event in seen] == ["memory_deleted"]
    with pytest.raises(InvalidInput):
        memory.events.subscribe(print, "memory_made")
