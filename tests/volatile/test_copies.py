"""The cache of project values, and session values whose content only Redis has."""

import pytest

from tests.redis_server import eventually
from wellkept import Grants
from wellkept._memory import runtime_of
from wellkept._runtime.access import access_of
from wellkept._volatile.copies import RedisValues
from wellkept.errors import PermissionDenied, StorageError

ADMIN = Grants(write={"user", "project", "tenant"}, moderate=True)

CHANGES = {
    "delete": (lambda scope: scope.values.delete("k"), None),
    "replace": (lambda scope: scope.values.set("k", "new", visibility="project"), "new"),
    "invalidate": (lambda scope: scope.values.invalidate("t"), None),
}
every_change = pytest.mark.parametrize(("change", "after"), CHANGES.values(), ids=CHANGES)
both_lifetimes = pytest.mark.parametrize("lifetime", ["project", "session"])


def alice_on(memory):
    return memory.user("alice", project="p", grants=ADMIN)


def lookups_of(memory):
    found = []

    def observe(name, value, labels):
        if name == "cache_lookup":
            found.append((labels["lifetime"], value))

    runtime_of(memory).meter.observers.append(observe)
    return found


def before_the_next(monkeypatch, method, action):
    original = getattr(RedisValues, method)

    def overtaken(*arguments):
        monkeypatch.setattr(RedisValues, method, original)
        action()
        return original(*arguments)

    monkeypatch.setattr(RedisValues, method, overtaken)


def test_workers_share_the_cache_and_a_version_bump_purges_it(worker, redis_server):
    first, second = worker(), worker()
    lookups = lookups_of(second)
    ours, theirs = alice_on(first).values, alice_on(second).values
    ours.set("k", 1, lifetime="project")
    ours.set("uncached", 1)
    assert [ours.get("k"), theirs.get("k"), theirs.get("uncached")] == [1, 1, 1]
    assert lookups == [("project", 1)]
    ours.bump_version()
    assert redis_server.contents() == {}
    assert [theirs.get("k"), theirs.get("k")] == [1, 1]
    assert lookups[1:] == [("project", 0), ("project", 1)]


def test_the_cache_can_be_switched_off(worker, redis_server):
    values = alice_on(worker(project_value_cache=0)).values
    values.set("k", 1, lifetime="project")
    assert (values.get("k"), redis_server.contents()) == (1, {})


def test_redis_has_nothing_durable_alone_and_the_database_no_session_content(
    open_memory, worker, redis_server
):
    values = alice_on(worker()).values
    for lifetime in ("session", "project", "longterm"):
        values.set(lifetime, "Lisbon", lifetime=lifetime)
    without_redis = alice_on(open_memory())
    assert "Lisbon" not in repr(access_of(without_redis).find("session_value"))
    with pytest.raises(StorageError, match="WELLKEPT_REDIS"):
        without_redis.values.get("session")
    redis_server.client.flushall()
    assert [values.get(key) for key in ("session", "project", "longterm")] == [
        None,
        *["Lisbon"] * 2,
    ]


@every_change
@both_lifetimes
def test_a_change_during_an_outage_holds_after_an_old_snapshot_returns(
    worker, redis_server, lifetime, change, after
):
    alice = alice_on(worker())
    alice.values.set("k", "old", lifetime=lifetime, visibility="project", tags="t")
    assert alice.values.get("k") == "old"
    redis_server.client.save()
    redis_server.stop()
    change(alice)
    redis_server.start()
    assert "old" in str(redis_server.contents())
    assert alice_on(worker()).values.get("k") == alice.values.get("k") == after


@every_change
def test_a_change_by_a_process_without_redis_is_seen(open_memory, worker, change, after):
    values = alice_on(worker()).values
    values.set("k", "old", lifetime="project", tags="t")
    assert values.get("k") == "old"
    change(alice_on(open_memory()))
    assert values.get("k") == after


@pytest.mark.parametrize(
    ("change", "after"), [*CHANGES.values(), (lambda scope: scope.erase(), None)]
)
def test_a_slow_reader_does_not_put_an_old_value_back(
    worker, redis_server, monkeypatch, change, after
):
    values, other = alice_on(worker()).values, alice_on(worker())
    values.set("k", "old", lifetime="project", tags="t")
    before_the_next(monkeypatch, "put", lambda: change(other))
    assert values.get("k") == "old"
    assert redis_server.contents() == {}
    assert values.get("k") == after


def test_a_session_value_replaced_during_a_read_is_not_missed(worker, monkeypatch):
    values = alice_on(worker()).values
    values.set("k", "old", lifetime="session")
    before_the_next(monkeypatch, "get", lambda: values.set("k", "new", lifetime="session"))
    assert values.get("k") == "new"


def test_replaced_and_refused_content_leaves_redis(worker, redis_server):
    memory = worker()
    for content in ("first", "second"):
        alice_on(memory).values.set("k", content, lifetime="session", visibility="project")
    with pytest.raises(PermissionDenied):
        bob = memory.user("bob", project="p")
        bob.values.set("k", "third", lifetime="session", visibility="project")
    assert [entry["json"] for entry in redis_server.contents().values()] == ['{"value": "second"}']


def test_redis_drops_a_value_when_it_expires(worker, redis_server):
    alice_on(worker()).values.set("k", 1, lifetime="session", ttl=0.05)
    eventually(lambda: redis_server.client.dbsize() == 0)
