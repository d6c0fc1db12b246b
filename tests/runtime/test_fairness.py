"""Nobody waits for a stranger's backlog, jobs or locks."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.helpers import eventually, texts, user
from wellkept import Memory, Settings
from wellkept._core import fair_pool
from wellkept._core.fair_pool import FairPool, Lane, Overloaded, waiting_outside
from wellkept._recall import backlog
from wellkept.errors import StorageError
from wellkept.testing import HashEmbedder, ScriptedModel


def say(scope, count):
    scope.session("s").add([user(f"I own {number} hats.") for number in range(count)])


def waiting(memory):
    """The users whose entries lack vectors, and those whose entries lack statements."""
    with memory._runtime.backend.read() as tables:
        backlogs = tables.entries.pending_by_audience(), tables.statements.unread_by_audience()
    return [sorted(audience.name for audience in backlog) for backlog in backlogs]


@pytest.mark.parametrize(("importer", "other"), [("adam", "zoe"), ("zoe", "adam")])
def test_a_new_message_does_not_wait_for_an_import(open_memory, importer, other):
    memory = open_memory(embedder=HashEmbedder(), background_jobs=False)
    say(memory.user(importer), 140)
    memory._runtime.background.embed_some()
    say(memory.user(other), 1)
    memory._runtime.background.embed_some()
    assert waiting(memory) == [[importer], [importer]]
    assert memory.flush().ok
    assert waiting(memory) == [[], []]


def test_a_tenant_with_many_users_gets_no_more_turns(open_memory):
    memory = open_memory(embedder=HashEmbedder(), background_jobs=False)
    for number in range(20):
        memory.user(f"user{number}", "big").remember("Has a puppy")
    memory.user("zoe", "small").remember("Has a cat")
    assert memory._runtime.vectors.fill(2) == 2
    assert "zoe" not in waiting(memory)[0]


def test_long_texts_do_not_crowd_out_anothers_and_the_newest_go_first(open_memory):
    memory = open_memory(embedder=HashEmbedder(8), background_jobs=False)
    for name in ("adam", "zoe"):
        memory.user(name).session("s").add([user(f"{n} {'hat ' * 16_000}") for n in range(2)])
    assert memory._runtime.vectors.fill() == 2
    with memory._runtime.backend.read() as tables:
        left = [(entry.audience, [entry.id]) for entry in tables.entries.pending(9)]
        records = [tables.records.fetch(*key, memory._runtime.now())[0] for key in left]
    assert sorted((r.audience.name, r.text[0]) for r in records) == [("adam", "0"), ("zoe", "0")]


def test_a_backlog_too_long_to_count_each_time_is_still_finished(open_memory, monkeypatch):
    monkeypatch.setattr(backlog, "_COUNTED_PER_BATCH", 1)
    memory = open_memory(embedder=HashEmbedder(), background_jobs=False)
    for name in ("adam", "zoe"):
        say(memory.user(name), 5)
        assert memory.flush().ok
        assert waiting(memory) == [[], []]


def test_a_text_that_is_always_refused_delays_no_later_write(open_memory):
    class Refusing(HashEmbedder):
        def embed(self, texts, *, query=False):
            if "poison" in texts:
                raise ValueError
            return super().embed(texts)

    memory = open_memory(embedder=Refusing())
    memory.user("adam").remember("poison")
    eventually(lambda: waiting(memory) == [["adam"], []])
    memory.user("zoe").remember("Has a cat")
    eventually(lambda: waiting(memory) == [["adam"], []])


@pytest.mark.parametrize("in_background", [True, False])
def test_model_calls_overlap_up_to_the_setting(open_memory, in_background):
    inside, counts, three_at_once = [], [], threading.Barrier(3)

    def reply(request):
        inside.append(request)
        counts.append(len(inside))
        three_at_once.wait(60)
        inside.remove(request)
        return {"facts": []}

    options = {"job_concurrency": 3, "extraction_delay": 0, "background_jobs": in_background}
    memory = open_memory(model=ScriptedModel(default=reply), job_attempts=1, **options)
    for number in range(6):
        memory.user(f"user{number}").session("s").add(user(f"I keep {number} hives of bees."))
    assert eventually(lambda: not memory.jobs.list()) if in_background else memory.flush().ok
    assert (len(counts), max(counts)) == (6, 3)


def enqueue(scope, count):
    with scope._access.write() as writer:
        for number in range(count):
            writer.enqueue("chore", str(number))


def test_jobs_take_turns_by_tenant_and_then_by_user(open_memory):
    memory, ran = open_memory(background_jobs=False, job_concurrency=1), []
    memory._runtime.background.jobs.handlers["chore"] = lambda job: ran.append(job.audience.name)
    for name, tenant in (("a", "big"), ("b", "big"), ("z", "small")):
        enqueue(memory.user(name, tenant), 3)
    assert memory.flush().ok
    assert "".join(ran) == "azbzazbab"


def test_a_user_has_one_job_at_a_time(open_memory):
    memory, release = open_memory(background_jobs=False), threading.Event()
    jobs = memory._runtime.background.jobs
    jobs.handlers["chore"] = lambda job: release.wait(60)
    for name in ("a", "b"):
        enqueue(memory.user(name), 3)
    jobs.start_due()
    running = [job.user for job in memory.jobs.list() if job.state == "running"]
    release.set()
    assert sorted(running) == ["a", "b"]
    assert memory.flush().ok


@pytest.fixture
def suspended(postgres_url):
    """Holds users' locks, as a process that was suspended inside their writes does."""
    with Memory(postgres_url, embedder=None) as memory:
        backend = memory._runtime.backend
        yield lambda *names: backend.write(*(memory.user(name)._access.own for name in names))


@pytest.mark.parametrize("names", [["alice"] * 8, [f"user{number}" for number in range(8)]])
def test_writers_that_wait_for_a_lock_leave_connections_to_others(postgres_url, suspended, names):
    settings = Settings(pool_size=3, lock_timeout=300)
    with (
        Memory(postgres_url, embedder=None, settings=settings) as memory,
        ThreadPoolExecutor(8) as pool,
    ):
        with suspended(*names):
            writes = [
                pool.submit(memory.user(name).remember, f"Owns {number} hats")
                for number, name in enumerate(names)
            ]
            queues = memory._runtime.backend._lock_waits._queues
            eventually(lambda: len(queues) == len(set(names)) and all(w.running() for w in writes))
            for other in (memory.user("bob"), memory.user("eve", "rival")):
                other.remember("Has a cat")
                assert texts(other.search("cat")) == ["Has a cat"]
            assert not any(write.done() for write in writes)
        assert [write.result().text for write in writes] == [f"Owns {n} hats" for n in range(8)]


def test_the_wait_for_a_lock_ends_at_the_timeout(postgres_url, suspended):
    settings = Settings(lock_timeout=0.15)
    with Memory(postgres_url, embedder=None, settings=settings) as memory:
        with suspended("alice"), pytest.raises(StorageError, match="lock_timeout"):
            memory.user("alice").remember("Has a cat")
        assert memory.user("alice").remember("Has a cat")


def test_a_locked_user_holds_up_nobodys_vectors(postgres_url, suspended, monkeypatch):
    monkeypatch.setattr(backlog, "_LOCK_WAIT", 0.02)
    settings = Settings(background_jobs=False, lock_timeout=300)
    with Memory(postgres_url, embedder=HashEmbedder(), settings=settings) as memory:
        for name in ("alice", "bob"):
            say(memory.user(name), 1)
        with suspended("alice"):
            memory._runtime.background.embed_some()
            assert waiting(memory) == [["alice"], ["alice"]]
        assert memory.flush().ok


class TestFairPool:
    @pytest.fixture(autouse=True)
    def _no_call_is_slow(self, monkeypatch):
        monkeypatch.setattr(fair_pool, "_SLOW_SECONDS", 3600)

    @pytest.fixture
    def release(self):
        with ExitStack() as stack:
            stack.callback((event := threading.Event()).set)
            yield event

    def test_operations_and_users_take_turns(self, release):
        pool, ran = FairPool(1), []
        pool.submit(Lane("write", "t", "a"), release.wait)
        for operation, name in [("write", "a")] * 3 + [("write", "b"), ("read", "a")]:
            pool.submit(Lane(operation, "t", name), lambda o=operation, n=name: ran.append(o + n))
        release.set()
        pool.join()
        assert ran == ["writea", "reada", "writeb", "writea", "writea"]

    def test_a_quiet_tenant_never_queues_and_a_flood_is_refused(self, release):
        pool, flood = FairPool(2, most_waiting=4), Lane("read", "big", "a")
        calls = [pool.submit(flood, release.wait) for _ in range(4)]
        assert [call.running() for call in calls] == [True, True, False, False]
        with pytest.raises(Overloaded):
            pool.submit(flood, release.wait)
        assert not pool.submit(Lane("read", "big", "b"), release.wait).running()
        assert pool.submit(Lane("read", "small", "a"), lambda: 7).result(60) == 7
        assert calls[-1].cancel()
        assert not pool.submit(flood, release.wait).running()

    @pytest.fixture
    def clock(self, monkeypatch):
        clock = SimpleNamespace(now=0, monotonic=lambda: clock.now, sleep=time.sleep)
        monkeypatch.setattr(fair_pool, "time", clock)
        return clock

    def test_a_flood_gives_way_to_a_quiet_tenant_but_does_not_starve(self, release, clock):
        pool, flood = FairPool(2), Lane("read", "big", "a")
        first_done, quiet_done = threading.Event(), threading.Event()
        for _ in range(2):
            pool.submit(flood, first_done.wait)
        later = [pool.submit(flood, release.wait) for _ in range(3)]
        assert pool.submit(Lane("read", "small", "a"), quiet_done.wait).running()
        first_done.set()
        eventually(lambda: len(pool._busy) == 1)
        clock.now += 0.06
        assert pool.submit(Lane("read", "other", "a"), release.wait).running()
        assert not any(call.running() for call in later)
        quiet_done.set()
        eventually(later[0].running)
        assert not later[1].running()

    @pytest.mark.parametrize(
        ("waited", "later", "goes_on"), [(0.15, 0.09, True), (0.15, 0.11, False), (0.04, 0, False)]
    )
    def test_a_flood_gets_back_a_long_wait(self, release, clock, waited, later, goes_on):
        pool, flood, quiet = FairPool(2), Lane("read", "big", "a"), Lane("read", "small", "a")
        done = [threading.Event() for _ in range(3)]
        pool.submit(quiet, done[0].wait)
        calls = [pool.submit(flood, event.wait) for event in (*done[1:], *[release] * 3)]
        done[1].set()
        eventually(lambda: len(pool._busy) == 1)
        clock.now += waited
        assert not calls[1].running()
        done[0].set()
        eventually(lambda: calls[1].running() and "small" not in pool._tenants)

        assert pool.submit(quiet, release.wait).running()
        clock.now += later
        done[2].set()
        eventually(lambda: pool._tenants["big"].calls == 3)
        pool._start_calls()
        assert (pool._waiting["read", "big"] == 2) == goes_on

    def test_a_place_stays_free_for_a_quiet_tenants_next_call_but_not_for_long(
        self, release, clock
    ):
        pool, flood, quiet_done = FairPool(2), Lane("read", "big", "a"), threading.Event()
        pool.submit(Lane("read", "small", "a"), quiet_done.wait)
        calls = [pool.submit(flood, release.wait) for _ in range(3)]
        quiet_done.set()
        eventually(lambda: "small" not in pool._tenants)
        calls.append(pool.submit(flood, release.wait))
        assert [call.running() for call in calls] == [True, False, False, False]
        clock.now += 0.03
        eventually(calls[1].running)

    def test_calls_that_wait_outside_have_their_own_bound(self, release):
        def wait():
            with waiting_outside():
                release.wait()

        pool = FairPool(1)
        calls = [pool.submit(Lane("read", "t", "a"), wait) for _ in range(20)]
        eventually(calls[15].running)
        assert pool.submit(Lane("read", "t", "b"), lambda: 7).result(60) == 7
        assert sum(call.running() for call in calls) == 16

    def test_a_slow_call_lets_others_pass(self, release, monkeypatch):
        monkeypatch.setattr(fair_pool, "_SLOW_SECONDS", 0.02)
        pool = FairPool(1)
        pool.submit(Lane("import", "t", "a"), release.wait)
        assert pool.submit(Lane("read", "t", "a"), lambda: 7).result(60) == 7
