"""Forked writers that say how far they have come, and are killed on the way.

A writer's work is a generator that yields the name of each call before it makes it. So once it
has yielded a name, every earlier call has returned: those are the acknowledged writes.
"""

import multiprocessing
import random
import secrets
import signal
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

from wellkept._core import records
from wellkept._storage.postgres import backend as postgres
from wellkept._storage.postgres.transaction import Transaction
from wellkept._storage.records import RecordTable
from wellkept._storage.sqlite import backend as sqlite
from wellkept._storage.sqlite.backend import SqliteBackend

PLACES = ("outside a transaction", "inside a transaction", "committing", "scrubbing")
_OUTSIDE, _INSIDE, _COMMITTING, _SCRUBBING = range(4)
_PATIENCE = 300  # seconds

_fork = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float
    before: object  # what was stored when it began


def rehearse(work, observe):
    """Run the work to its end in another process. The last step only marks that end."""

    def child():
        chance, steps, began = _repeatable_ids(), [], 0.0
        for number, name in enumerate(work.calls()):
            if steps:
                steps[-1][1] = time.perf_counter() - began
            steps.append([name, 0.0, observe() if number else None])
            chance.seed(f"{work.tenant} {number}")
            began = time.perf_counter()
        sender.send([Step(*step) for step in steps])

    receiver, sender = _fork.Pipe(duplex=False)
    (process := _fork.Process(target=child)).start()
    sender.close()
    steps = receiver.recv()
    process.join()
    return steps


class Victim:
    def __init__(self, work, target, delay, sabotage=False):
        """It is to be killed `delay` seconds into its call number `target`."""
        self._delay = delay
        # Its call, and where each thread is. Shared memory outlives a kill.
        self._shared = _fork.RawArray("i", 3)
        self._reached, reach = _fork.Pipe(duplex=False)
        self._process = _fork.Process(target=self._run, args=(work, target, reach, sabotage))
        self._process.start()
        reach.close()

    @property
    def call(self):
        return self._shared[0]

    @property
    def place(self):
        return PLACES[max(self._shared[1:])]

    def kill(self):
        reached = self._reached.poll(_PATIENCE)
        time.sleep(self._delay)
        self._process.kill()
        self._process.join()
        self._reached.close()
        assert reached, "The writer hung."
        assert self._process.exitcode == -signal.SIGKILL, "The writer failed by itself."

    def _run(self, work, target, reach, sabotage):
        chance = _repeatable_ids()
        self._watch_transactions()
        if sabotage:
            _commit_halfway()
        for number, name in enumerate(work.calls()):
            chance.seed(f"{work.tenant} {number}")
            self._shared[0] = number
            if number == target:
                reach.send_bytes(b"")
            if name == "end":
                time.sleep(_PATIENCE)

    def _watch_transactions(self):
        def mark(place):
            self._shared[1 if threading.current_thread() is threading.main_thread() else 2] = place

        def marking(place, function, after=_OUTSIDE):
            def marked(*arguments, **options):
                mark(place)
                result = function(*arguments, **options)
                mark(after)
                return result

            return marked

        def watched(write):
            @contextmanager
            def writing(*arguments, **options):
                with write(*arguments, **options) as tables:
                    mark(_INSIDE)
                    yield tables
                    mark(_COMMITTING)
                mark(_OUTSIDE)

            return writing

        for module, backend in ((sqlite, SqliteBackend), (postgres, postgres.PostgresBackend)):
            backend.write = watched(backend.write)
            backend._migrate = marking(_OUTSIDE, backend._migrate)
            module.migrate = marking(_INSIDE, module.migrate, after=_COMMITTING)
        SqliteBackend.scrub = marking(_SCRUBBING, SqliteBackend.scrub)


def _repeatable_ids():
    """So that a victim's records can be compared with the rehearsal's, ids and all."""

    def randbits(count):
        is_main = threading.current_thread() is threading.main_thread()
        return chance.getrandbits(count) if is_main else secrets.randbits(count)

    chance = random.Random()
    records.secrets = SimpleNamespace(randbits=randbits)
    return chance


def _commit_halfway():
    """Each insert of records commits at once, before its index entries and all that follows."""

    def insert(self, rows, insert=RecordTable.insert):
        insert(self, rows)
        self._db.run("COMMIT")
        self._db.run("BEGIN" if isinstance(self._db, Transaction) else "BEGIN IMMEDIATE")

    RecordTable.insert = insert
