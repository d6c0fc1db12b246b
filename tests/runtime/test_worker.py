import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.helpers import eventually
from wellkept._core import fair_pool, threads
from wellkept._core.fair_pool import FairPool, Lane
from wellkept._runtime.worker import BackgroundWorker
from wellkept.errors import EmbedderError, StorageError
from wellkept.testing import HashEmbedder


@pytest.fixture
def url(tmp_path):
    return tmp_path / "memory.db"


@contextmanager
def no_new_threads():
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        idle = threads._idle  # none is handed out, but each may still come and go
        none_idle = SimpleNamespace(pop=[].pop, append=idle.append, remove=idle.remove)
        patch.setattr(threads, "_idle", none_idle)
        yield


@pytest.mark.parametrize(("error", "longest"), [(StorageError, 5), (EmbedderError, 300)])
def test_work_goes_on_after_an_outage_of_any_length(monkeypatch, error, longest):
    def step():
        if len(pauses) < 1100:
            raise error("It is down.")
        recovered.set()

    pauses, recovered = [], threading.Event()
    worker = BackgroundWorker("test", step)
    monkeypatch.setattr(worker._stopped, "wait", pauses.append)
    worker.wake()
    assert recovered.wait(30)
    assert (pauses[1:3], max(pauses)) == ([2, 4], longest)


def test_a_write_succeeds_without_a_thread_and_the_next_restarts_the_worker(open_memory):
    memory = open_memory(embedder=HashEmbedder())
    runtime, alice = memory._runtime, memory.user("alice")
    eventually(lambda: not runtime.background._embedding.is_running())
    with no_new_threads():
        alice.remember("Has a puppy")
    assert runtime.vectors.pending() == 1
    alice.remember("Has a cat")
    eventually(lambda: runtime.vectors.pending() == 0)


def test_a_job_that_got_no_thread_keeps_its_place_and_its_attempts(open_memory):
    memory, ran = open_memory(background_jobs=False, job_concurrency=1, job_attempts=1), []
    jobs = memory._runtime.background.jobs
    jobs.handlers["chore"] = ran.append
    with memory.user("alice")._access.write() as writer:
        writer.enqueue("chore", "one")
    with no_new_threads():
        jobs.start_due()
    assert [(job.state, job.attempts) for job in memory.jobs.list()] == [("waiting", 0)]
    assert (memory.flush(60).ok, len(ran)) == (True, 1)


def test_a_slow_call_still_lets_others_pass_after_a_refused_thread(monkeypatch):
    monkeypatch.setattr(fair_pool, "_SLOW_SECONDS", 3600)
    pool, release = FairPool(1), threading.Event()
    pool.submit(Lane("import"), release.wait)
    with no_new_threads():
        first = pool.submit(Lane("read"), lambda: 7)
    pool.submit(Lane("read"), lambda: 8)
    monkeypatch.setattr(fair_pool, "_SLOW_SECONDS", 0)
    assert first.result(60) == 7
    release.set()
