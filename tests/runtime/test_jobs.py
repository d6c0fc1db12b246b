import threading

import pytest

from tests.helpers import python, texts
from wellkept._runtime import reindex
from wellkept._runtime.access import Access
from wellkept._stores.facts.store import remember
from wellkept._stores.facts.writing import NewFact
from wellkept.errors import ModelError, NotFound


def enqueue(scope, key="k", **options):
    with scope._access.write() as writer:
        writer.enqueue("chore", key, **options)


def handle(memory, handler):
    memory._runtime.background.jobs.handlers["chore"] = handler


def test_a_job_runs_by_itself(memory, alice):
    ran = threading.Event()
    handle(memory, lambda job: ran.set())
    enqueue(alice)
    assert ran.wait(30)
    assert memory.flush().ok


def test_flush_reports_a_job_that_nothing_here_can_run(open_memory):
    first = open_memory()
    enqueue(first.user("alice"), delay=3600)
    report = first.flush()
    assert not report.ok
    assert [(job.kind, job.user, job.state) for job in report.waiting] == [
        ("chore", "alice", "waiting")
    ]
    second, ran = open_memory(), []
    handle(second, ran.append)
    assert second.flush().ok
    assert len(ran) == 1


def test_a_failing_job_backs_off_gives_up_and_can_be_retried(open_memory):
    memory, events = open_memory(job_attempts=3, job_backoff=1000, background_jobs=False), []
    memory.events.subscribe(events.append, "job_failed")

    def fail(job):
        raise ModelError("The model is away.") if job.attempts < 3 else KeyError("private words")

    handle(memory, fail)
    enqueue(memory.user("alice"))
    outcomes = [memory.flush().failed[0] for _ in range(4)]
    assert [(job.state, job.attempts, job.error) for job in outcomes] == [
        ("retrying", 1, "The model is away."),
        ("retrying", 2, "The model is away."),
        ("failed", 3, "KeyError"),
        ("failed", 3, "KeyError"),
    ]
    assert [event.numbers["final"] for event in events] == [0, 0, 1]
    with pytest.raises(NotFound):
        memory.jobs.retry(outcomes[0].id, tenant="other")
    handle(memory, lambda job: None)
    memory.jobs.retry(outcomes[0].id)
    assert memory.flush().ok
    assert memory.jobs.list() == []


def test_a_job_asked_for_while_it_runs_runs_again(open_memory):
    memory, runs = open_memory(background_jobs=False), []

    def run(job):
        runs.append(job)
        if len(runs) == 1:
            enqueue(memory.user("alice"))

    handle(memory, run)
    enqueue(memory.user("alice"))
    enqueue(memory.user("alice"))
    assert memory.flush().ok
    assert len(runs) == 2


def test_flush_gives_up_at_its_timeout(memory, alice):
    release = threading.Event()
    handle(memory, lambda job: release.wait(30))
    enqueue(alice)
    report = memory.flush(timeout=0.05)
    release.set()
    assert report.timed_out
    assert len(report.waiting) == 1


def test_a_job_that_ends_after_an_erase_writes_nothing(open_memory):
    memory = open_memory(background_jobs=False)
    alice = memory.user("alice")

    def run(job):
        alice.erase()
        access = Access(memory._runtime, alice._access.author, job=job)
        remember(access, NewFact(text="too late"), "user")

    handle(memory, run)
    enqueue(alice)
    assert memory.flush().ok
    assert alice.facts.list() == []


DIES_IN_JOB = """
import os, sys, wellkept
memory = wellkept.Memory(sys.argv[1], embedder=None, settings=wellkept.Settings(job_lease=0.5))
memory._runtime.background.jobs.handlers["chore"] = lambda job: os._exit(9)
memory.flush()
"""


def test_a_job_survives_the_death_of_its_worker(url, memory, alice):
    enqueue(alice)
    process = python(DIES_IN_JOB, url)
    process.communicate()
    assert process.returncode == 9
    runs = []
    handle(memory, runs.append)
    assert memory.flush().ok
    assert [job.attempts for job in runs] == [2]


def test_a_new_analyzer_rebuilds_the_index(open_memory, monkeypatch):
    memory = open_memory()
    alice = memory.user("alice")
    alice.remember("Likes tea")
    with memory._runtime.backend.write() as tables:
        tables.connection.run("DELETE FROM entries")
    assert open_memory().user("alice").search("tea") == []
    monkeypatch.setattr(reindex, "ANALYZER_VERSION", reindex.ANALYZER_VERSION + 1)
    assert texts(open_memory().user("alice").search("tea")) == ["Likes tea"]


def test_an_interrupted_job_is_handed_back_at_once(open_memory):
    memory = open_memory(background_jobs=False)

    def interrupt(job):
        raise KeyboardInterrupt

    handle(memory, interrupt)
    enqueue(memory.user("alice"))
    with pytest.raises(KeyboardInterrupt):
        memory.flush()
    assert [(job.state, job.attempts) for job in memory.jobs.list()] == [("waiting", 0)]
