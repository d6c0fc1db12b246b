"""Opening Redis, and living through its outages."""

import logging
import signal
import sys
import threading
import traceback
from contextlib import suppress

import pytest

from tests.helpers import texts, together
from tests.redis_server import PASSWORD, eventually
from wellkept import Memory
from wellkept._memory import runtime_of
from wellkept._volatile.link import RedisSlot
from wellkept.errors import InvalidInput, MissingExtra, StorageError


def recovers(notes):
    def stored():
        with suppress(StorageError):
            return notes.store("thought", "back")

    return eventually(stored)


def all_that_is_shown(error):
    return "".join(traceback.format_exception(error)) + repr(error.__context__ or "")


def test_the_url_may_come_from_the_environment(open_memory, worker, redis_server, monkeypatch):
    note = worker().user("alice").session("s").working.store("plan", "tea")
    monkeypatch.setenv("WELLKEPT_REDIS", redis_server.url)
    assert open_memory().user("alice").session("s").working.recall() == [note]


@pytest.mark.parametrize(
    "template",
    [
        "http://:{password}@127.0.0.1:{port}",
        "redis://:{password}@127.0.0.1:{password}",
        "redis://127.0.0.1:{port}/{password}@127.0.0.1",
        "redis://127.0.0.1:{port}#{password}@127.0.0.1",
        "redis://:{password}@127.0.0.1:{port}/first",
        "redis://:{password}@127.0.0.1:{port}?no_such_option=1",
        "redis://:{password}@127.0.0.1:{port}?socket_timeout=soon",
        "redis://:{password}@[127.0.0.1:{port}",
        "",
    ],
)
def test_a_bad_url_is_refused_without_being_shown(open_memory, redis_server, template):
    with pytest.raises(InvalidInput, match="redis must be a URL") as raised:
        open_memory(redis=template.format(password=PASSWORD, port=redis_server.port))
    assert PASSWORD not in all_that_is_shown(raised.value)


def test_a_missing_client_names_its_extra(worker, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(MissingExtra, match=r"wellkept\[redis\]"):
        worker()


def test_a_wrong_password_is_named_and_never_shown(open_memory, redis_server, caplog):
    caplog.set_level(logging.DEBUG)
    memory = open_memory(redis=redis_server.url.replace(PASSWORD, f"{PASSWORD}x"))
    with pytest.raises(StorageError, match="password") as raised:
        memory.user("alice").session("s").working.recall()
    assert "Check the user and password" in caplog.text
    logged = repr([vars(record) for record in caplog.records])
    assert PASSWORD not in logged + all_that_is_shown(raised.value)


def test_keys_are_namespaced_versioned_expiring_and_free_of_ids(worker, redis_server, tmp_path):
    alice = worker().user("alice", "acme", project="apollo")
    alice.session("monday").working.store("plan", 1)
    for lifetime in ("session", "project", "longterm"):
        alice.values.set(f"my {lifetime}", 1, lifetime=lifetime)
        alice.values.get(f"my {lifetime}")
    keys = list(redis_server.contents())
    assert all(key.startswith("wellkept:v1:") for key in keys)
    assert not any(name in str(keys) for name in ("alice", "acme", "apollo", "monday", "my "))
    lives = sorted(map(redis_server.client.ttl, keys))
    assert lives == pytest.approx([1800, 3600, 86_400], abs=60)

    with Memory(tmp_path / "other.db", embedder=None, redis=redis_server.url) as other:
        assert other.user("alice", "acme").session("monday").working.recall() == []
        other.erase_tenant("acme")
    assert set(redis_server.contents()) == set(keys)


def test_workers_that_start_together_agree_on_their_keys(worker):
    stores = together(4, lambda _: worker().user("alice").session("s").working)
    together(4, lambda number: stores[number].store("thought", number))
    assert [len(working.recall()) for working in stores] == [4] * 4


def test_in_an_outage_what_is_durable_goes_on_and_the_rest_fails(worker, redis_server, caplog):
    alice = worker().user("alice", project="p")
    notes, values = alice.session("s").working, alice.values
    values.set("brief", 1, lifetime="session")
    redis_server.stop()

    alice.remember("Lives in Lisbon")
    values.set("kept", 2, lifetime="project")
    assert texts(alice.search("Lisbon")) == ["Lives in Lisbon"]
    assert "Lives in Lisbon" in alice.context("Lisbon?", session="s").text
    assert (values.get("kept"), values.get("absent"), len(values.list())) == (2, None, 1)
    for call in (
        notes.recall,
        notes.clear,
        lambda: notes.store("plan", 1),
        lambda: values.get("brief"),
        lambda: values.set("kept", 3, lifetime="session", visibility="project"),
    ):
        with pytest.raises(
            StorageError, match=f"Cannot use Redis at 127.0.0.1:{redis_server.port}"
        ):
            call()
    assert len([record for record in caplog.records if record.name == "wellkept.redis"]) == 1

    redis_server.start()
    assert [recovers(notes)] == notes.recall()
    assert (values.get("kept"), values.get("brief"), values.list(lifetime="session")) == (
        2,
        None,
        [],
    )


def test_a_worker_starts_while_redis_is_down(worker, redis_server):
    redis_server.stop()
    alice = worker().user("alice")
    alice.remember("Lives in Lisbon")
    redis_server.start()
    assert recovers(alice.session("s").working).content == "back"


def test_a_restart_between_two_calls_is_not_noticed(worker, redis_server):
    notes = worker().user("alice").session("s").working
    notes.store("thought", "lost")
    redis_server.stop()
    redis_server.start()
    assert [notes.store("thought", "new")] == notes.recall()


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs SIGSTOP")
def test_only_one_call_waits_for_a_redis_that_hangs(worker, redis_server, monkeypatch):
    memory = worker()
    alice = memory.user("alice", project="p")
    pool = runtime_of(memory).service(RedisSlot).link.client.connection_pool
    callers, get_connection = [], pool.get_connection

    def counted(*arguments, **options):
        callers.append(threading.current_thread())
        return get_connection(*arguments, **options)

    monkeypatch.setattr(pool, "get_connection", counted)
    redis_server.process.send_signal(signal.SIGSTOP)
    for number in range(10):
        alice.values.set("k", number, lifetime="project")
        assert alice.values.get("k") == number
    assert callers.count(threading.current_thread()) == 1
    redis_server.process.send_signal(signal.SIGCONT)
    recovers(alice.session("s").working)


def test_a_full_redis_fails_clearly_and_quotes_no_content(worker, redis_server, caplog):
    alice = worker().user("alice", project="p")
    notes, secret = alice.session("s").working, "Lisbon"
    kept = notes.store("plan", "earlier")
    redis_server.client.config_set("maxmemory", 1)
    with pytest.raises(StorageError, match="maxmemory") as raised:
        notes.store("plan", secret)
    assert secret not in "".join(traceback.format_exception(raised.value)) + caplog.text
    alice.values.set("k", 1, lifetime="project")
    assert (alice.values.get("k"), notes.recall()) == (1, [kept])


def test_restarts_under_load_lose_no_write_and_serve_nothing_stale(worker, redis_server):
    writers = [worker().user(f"user {number}", project="p").values for number in range(3)]
    reader, done = worker().user("reader", project="p").values, threading.Event()

    def work(number):
        if number == len(writers):
            try:
                for _ in range(2):
                    eventually(lambda: redis_server.client.info("stats")["keyspace_hits"] > 5)
                    redis_server.client.save()
                    redis_server.stop()
                    redis_server.start()
            finally:
                done.set()
            return None
        count = 0
        while not done.is_set():
            writers[number].set(str(number), count := count + 1, lifetime="project")
            assert reader.get(str(number)) == reader.get(str(number)) == count
        return count

    *counts, _ = together(len(writers) + 1, work)
    assert [reader.get(str(number)) for number in range(3)] == counts


def test_closing_ends_threads_and_connections(worker, redis_server):
    before = set(threading.enumerate())
    memory = worker(background_jobs=False)
    memory.events.subscribe(print)
    memory.close()
    eventually(lambda: len(redis_server.client.client_list()) == 1)
    assert set(threading.enumerate()) <= before
    with pytest.raises(StorageError, match="closed"):
        memory.user("alice").session("s").working.recall()
