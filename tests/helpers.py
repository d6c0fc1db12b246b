"""Small things that many tests share."""

import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

from wellkept._storage.records import RecordTable

# Multiplies the length of the seeded random tests.
ROUNDS = int(os.environ.get("WELLKEPT_TEST_FUZZ_ROUNDS", "1"))


class Clock:
    """Stands still, apart from a microsecond a reading, until it is moved."""

    def __init__(self, tick=1):
        self.now, self._tick = datetime(2024, 6, 1, 12, tzinfo=UTC), timedelta(microseconds=tick)

    def __call__(self):
        self.now += self._tick
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def day(number, month=5):
    return datetime(2024, month, number, 12, tzinfo=UTC)


def texts(results):
    return [result.text for result in results]


def user(content, **more):
    return {"role": "user", "content": content, **more}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def together(count, work):
    """Run `work(n)` on `count` threads that start at once, and return the results."""
    barrier = Barrier(count)

    def run(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def eventually(condition):
    """Wait until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)
    return found


def python(code, *arguments, **options):
    """Start another Python process, with its output piped."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def cli(*arguments, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "wellkept", *map(str, arguments)]
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def cli_json(*arguments, run=cli):
    result = run(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def subclasses(cls):
    """Those of the library itself. An adapter's are private."""
    found = (
        descendant for child in cls.__subclasses__() for descendant in (child, *subclasses(child))
    )
    ours = (subclass for subclass in found if subclass.__module__.startswith("wellkept."))
    return [subclass for subclass in ours if ".adapted." not in subclass.__module__]


def records_found(monkeypatch):
    """A list that gains each record that is read from now on, except by the background's index."""
    read, find = [], RecordTable.find

    def finding(*arguments):
        found = find(*arguments)
        if threading.current_thread().name != "wellkept-embedding":
            read.extend(found)
        return found

    monkeypatch.setattr(RecordTable, "find", finding)
    return read
