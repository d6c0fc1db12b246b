"""Several processes on one database, while its servers come and go."""

import json
import random
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.helpers import Clock, assistant, python, user
from tests.postgres_server import PostgresServer
from tests.redis_server import eventually, redis_server  # noqa: F401
from wellkept import Memory, Settings
from wellkept._memory import runtime_of

# Each round writes to the shared user, and erases a user whom every worker has searched.
WORKER = """
import json, sys
from wellkept import Memory

url, name = sys.argv[1:]
with Memory(url, embedder=None) as memory:
    team = memory.user("team", project="p")
    for line in sys.stdin:
        action, word = line.split()
        guest = memory.user(f"guest {word}", project="p")
        if action == "write":
            team.session("s").add({"role": "user", "content": f"{word} by {name}"})
            guest.remember(f"secret {word} of {name}", key=name)
            guest.learnings.save(f"{name} shares {word}", visibility="project")
        elif action == "erase":
            guest.erase()
        found = [*team.search(word, limit=99), *guest.search(word, limit=99)]
        print(json.dumps(sorted({hit.text for hit in found if word in hit.text})), flush=True)
"""

# It prints each write that was acknowledged, and whether Redis answered.
UNDER_LOAD = """
import itertools, sys, time
from wellkept import Memory
from wellkept.errors import StorageError

url, redis, name = sys.argv[1:]
with Memory(url, embedder=None, redis=redis) as memory:
    team = memory.user("team")
    for number in itertools.count():
        try:
            [message] = team.session("s").add({"role": "user", "content": f"{name}n{number}"})
            print(message.id, flush=True)
            assert team.search(message.text)[0].id == message.id
            team.session(name).working.store("thought", "busy")
            print("redis", flush=True)
        except StorageError:
            print("failed", flush=True)
        time.sleep(0.02)
"""


@contextmanager
def running(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def test_four_workers_lose_no_write_and_serve_nothing_erased(url):
    def ask(*orders):
        for worker, order in zip(workers, orders, strict=True):
            print(order, file=worker.stdin, flush=True)
        return [json.loads(worker.stdout.readline()) for worker in workers]

    names = ["ann", "ben", "cy", "dee"]
    with ExitStack() as stack:
        workers = [
            stack.enter_context(running(python(WORKER, url, name, stdin=subprocess.PIPE)))
            for name in names
        ]
        for number in range(6):
            word = f"word{number}x"
            ask(*[f"write {word}"] * 4)
            messages = [f"{word} by {name}" for name in names]
            for found in ask(*[f"search {word}"] * 4):
                assert {*messages, *(f"secret {word} of {name}" for name in names)} < {*found}
            orders = [f"erase {word}", f"erase {word}", f"search {word}", f"write other{number}y"]
            ask(*orders[number % 4 :], *orders[: number % 4])
            assert ask(*[f"search {word}"] * 4) == [messages] * 4
    with Memory(url, embedder=None) as memory:
        assert len(memory.user("team").session("s").messages()) == 6 * 5


def test_restarts_under_load_lose_no_acknowledged_write(postgres_programs, redis_server):  # noqa: F811
    acknowledged = set()

    def each_until(wanted, times=1):
        """Read every worker's lines until it has printed `wanted` so many times."""
        for worker in workers:
            for _ in range(times):
                for _ in range(3000):
                    line = worker.stdout.readline().strip()
                    assert line, "A worker died."
                    acknowledged.add(line)
                    if line == wanted:
                        break
                else:
                    pytest.fail(f"A worker never printed '{wanted}'.")

    def recovered():
        """A mark shows that the lines are new ones, and not left over from before."""
        known = {message.id for message in chat.messages()}
        each_until_new(known)
        each_until("redis", 3)

    def each_until_new(known):
        for worker in workers:
            while (line := worker.stdout.readline().strip()) in {*known, "redis", "failed"}:
                acknowledged.add(line)
            assert line, "A worker died."
            acknowledged.add(line)

    with PostgresServer(postgres_programs[0], durable=True) as server, ExitStack() as stack:
        chat = stack.enter_context(Memory(server.url, embedder=None)).user("team").session("s")
        workers = [
            stack.enter_context(running(python(UNDER_LOAD, server.url, redis_server.url, name)))
            for name in "abcd"
        ]
        each_until("redis", 3)
        server.stop(crash=True)
        each_until("failed")
        server.start()
        recovered()
        redis_server.stop()
        for _ in range(2):  # durable writes go on without it
            each_until_new({message.id for message in chat.messages()})
        redis_server.start()
        recovered()
        stored = {message.id for message in chat.messages()}
    assert acknowledged - stored == {"redis", "failed"}


def test_a_worker_embeds_what_servers_leave_and_stops_cleanly(url, monkeypatch):
    monkeypatch.setenv("WELLKEPT_BACKGROUND_JOBS", "false")
    command = [sys.executable, "-m", "wellkept", "worker", "--db", url, "--poll", "0.05"]
    with (
        Memory(url) as server,
        running(subprocess.Popen(command, stderr=subprocess.PIPE, text=True)) as worker,
    ):
        assert "running" in worker.stderr.readline()
        for text in ("I keep bees.", "I row on Sundays."):
            server.user("alice").remember(text)
            eventually(lambda: runtime_of(server).vectors.pending() == 0, seconds=60)
        worker.terminate()
        assert worker.wait(60) == 0
        assert "Stopping" in worker.stderr.read()


def test_both_backends_rank_alike(tmp_path, postgres_url):
    chance = random.Random(0)
    things = ["parrot", "bicycle", "passport", "violin", "garden", "invoice", "marathon", "soup"]
    verbs = ["lost", "bought", "repaired", "painted", "sold", "forgot", "love"]
    lines = [f"I {chance.choice(verbs)} my {chance.choice(things)}." for _ in range(400)]
    queries = [*things, "What did I fix?", "Which pet do I like?", "musical instrument"]

    def rankings(url):
        settings = Settings(background_jobs=False)
        with Memory(url, clock=Clock(), settings=settings) as memory:
            alice = memory.user("alice")
            for start in range(0, len(lines), 20):
                said = enumerate(lines[start : start + 20])
                alice.session(f"s{start}").add([(user, assistant)[n % 2](text) for n, text in said])
            ids = [alice.remember(f"My {thing} is new.").id for thing in things]
            ids += [
                message.id
                for n in range(0, 400, 20)
                for message in alice.session(f"s{n}").messages()
            ]
            alice.forget(ids[0])
            memory.flush()
            return [
                [(ids.index(hit.id), hit.score) for hit in alice.search(query)] for query in queries
            ]

    expected = rankings(tmp_path / "memory.db")
    assert all(expected)
    assert rankings(postgres_url) == expected
