import os
import signal
from dataclasses import replace

import pytest

from tests.helpers import python
from tests.redis_server import eventually
from wellkept import Memory
from wellkept._volatile import fanout


def heard_by(memory, *names):
    events = []
    memory.events.subscribe(events.append, *names)
    return events


def settle(writer, *listeners):
    """Events keep their order, so all that came before a last one has arrived once that has."""
    last = writer.user("last").session("s").working.store("meta", 0).id
    for events in listeners:
        eventually(lambda events=events: events and events[-1].id == last)
        events.pop()


def test_each_worker_hears_each_event_once_and_in_order(worker):
    first, second, third = worker(), worker(), worker()
    ours, theirs = heard_by(first), heard_by(second)
    deletions = heard_by(second, "memory_deleted")
    alice = first.user("alice")
    alice.session("s").add([{"role": "user", "content": "Lisbon"}] * 600)
    alice.erase()
    settle(third, ours, theirs)
    assert len(ours) > 600
    assert not any(event.remote for event in ours)
    assert theirs == [replace(event, remote=True) for event in ours]
    assert deletions == [event for event in theirs if event.name == "memory_deleted"] != []
    with pytest.raises(TypeError):
        deletions[0].numbers["count"] = 0


def test_a_process_that_exits_at_once_is_heard(url, worker, redis_server):
    events = heard_by(worker())
    code = """
import sys, wellkept
memory = wellkept.Memory(sys.argv[1], embedder=None, redis=sys.argv[2])
print(memory.user("alice").remember("Lives in Lisbon").id)
"""
    with python(code, url, redis_server.url) as process:
        fact = process.stdout.read().strip()
    assert [event.id for event in eventually(lambda: events)] == [fact]


def test_another_database_is_not_heard(worker, redis_server, tmp_path):
    events = heard_by(worker())
    with Memory(tmp_path / "other.db", embedder=None, redis=redis_server.url) as other:
        other.user("alice").remember("Lives in Lisbon")
    worker(redis=f"{redis_server.url[:-1]}1").user("alice").remember("Likes tea")
    settle(worker(), events)
    assert events == []


def test_a_failing_handler_and_a_stray_message_stop_nothing(worker, redis_server, caplog):
    memory, writer = worker(), worker()
    memory.events.subscribe(lambda event: 1 / 0)
    events = heard_by(memory)
    (channel,) = redis_server.client.pubsub_channels()
    for stray in ("", "x 5", "x [5]", 'x [{"at": "never"}]', b"\xff"):
        redis_server.client.publish(channel, stray)
    fact = writer.user("alice").remember("Lives in Lisbon")
    settle(writer, events)
    assert [event.id for event in events] == [fact.id]
    assert caplog.text.count("was not an event") == 5


def test_listening_resumes_after_an_outage(worker, redis_server):
    memory = worker()
    events = heard_by(memory)
    redis_server.stop()
    local = memory.user("alice").remember("Likes tea")
    redis_server.start()
    eventually(redis_server.client.pubsub_channels)
    writer = worker()
    remote = writer.user("alice").remember("Lives in Lisbon")
    settle(writer, events)
    assert [event.id for event in events] == [local.id, remote.id]


def test_a_dropped_subscription_is_renewed_and_is_no_outage(worker, redis_server, caplog):
    memory = worker()
    events = heard_by(memory)
    assert redis_server.client.client_kill_filter(_type="pubsub") == 1
    eventually(redis_server.client.pubsub_channels)
    settle(worker(), events)
    assert [record.name for record in caplog.records] == ["wellkept.events"]


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs SIGSTOP")
def test_a_connection_that_went_silent_is_given_up(worker, redis_server, caplog, monkeypatch):
    monkeypatch.setattr(fanout, "_QUIET", 0.2)
    heard_by(worker())
    redis_server.process.send_signal(signal.SIGSTOP)
    eventually(lambda: "Lost the other workers' events" in caplog.text)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_is_a_worker_of_its_own(worker):
    memory = worker(background_jobs=False)
    events = heard_by(memory)
    if (child := os.fork()) == 0:
        status = 1
        try:
            memory.events.subscribe(lambda _: None)  # returns once the child listens
            memory.user("child").remember("Likes tea")
            eventually(lambda: len(events) == 2)
            status = int([event.user for event in events] != ["child", "parent"])
        finally:
            os._exit(status)
    eventually(lambda: events)
    memory.user("parent").remember("Likes tea")
    assert os.waitpid(child, 0)[1] == 0
    assert [(event.user, event.remote) for event in events] == [("child", True), ("parent", False)]
