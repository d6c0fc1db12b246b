"""Erasing reaches Redis, or says that it did not."""

import pytest

from wellkept import Grants
from wellkept._core.records import VISIBILITIES
from wellkept.errors import StorageError, WellkeptWarning


def fill(memory, name, tenant="default"):
    scope = memory.user(name, tenant, "a", "p", Grants(write=VISIBILITIES))
    mark = f"{name} of {tenant}"
    scope.session("s").working.store("thought", mark)
    for visibility in VISIBILITIES:
        for lifetime in ("session", "project"):
            key = f"{mark} {visibility} {lifetime}"
            scope.values.set(key, mark, lifetime=lifetime, visibility=visibility)
            scope.values.get(key)
    return scope


@pytest.mark.parametrize("keep_shared", [False, True])
def test_a_user_s_erase_takes_all_that_they_wrote_and_no_more(worker, redis_server, keep_shared):
    memory = worker()
    fill(memory, "bob")
    fill(memory, "alice", "other")
    others = redis_server.contents()
    fill(memory, "alice")
    assert len(redis_server.contents()) == len(others) + 11
    worker().user("alice").erase(keep_shared=keep_shared)
    assert redis_server.contents() == others


def test_a_tenant_s_erase(worker, redis_server):
    memory = worker()
    fill(memory, "alice", "other")
    others = redis_server.contents()
    fill(memory, "alice")
    memory.user("only notes").session("s").working.store("thought", 1)
    memory.erase_tenant("default")
    assert redis_server.contents() == others


def test_it_covers_more_keys_than_one_scan_returns(worker, redis_server):
    redis_server.client.mset({f"another program's {number}": 1 for number in range(10_000)})
    fill(worker(), "alice").erase()
    assert redis_server.client.dbsize() == 10_000


def test_in_an_outage_it_erases_the_database_and_says_what_is_left(worker, redis_server):
    alice = fill(worker(), "alice")
    redis_server.client.save()
    redis_server.stop()
    with pytest.raises(StorageError, match=r"database is erased, but Redis .* Erase again"):
        alice.erase()
    assert alice.values.list() == []

    redis_server.start()
    assert len(redis_server.contents()) == 11
    later = worker().user("alice", project="p")
    assert later.values.get("alice of default project project") is None
    assert later.session("s").working.recall() == []
    alice.erase()
    assert redis_server.contents() == {}


def test_a_process_without_redis_warns(open_memory, worker):
    fill(worker(), "alice")
    with pytest.warns(WellkeptWarning, match="WELLKEPT_REDIS"):
        open_memory().user("alice").erase()
