"""Waiting for the locks of audiences without using up the pool's connections."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakValueDictionary

from wellkept._core.fair_pool import waiting_outside
from wellkept._core.forks import ForkAware
from wellkept._storage.contract import Locked
from wellkept._storage.postgres.dialect import Call, call
from wellkept._storage.postgres.failures import HELD_TOO_LONG
from wellkept._storage.postgres.pool import Pool
from wellkept._storage.postgres.transaction import Transaction

_FIRST_TRY = 0.05  # seconds
_LATER_TRIES = 1.0


class LockWaits(ForkAware):
    """Writers of the same locks queue in this process, where waiting takes no connection.

    The first of them waits in the database. After a moment it does so only in turns with other
    such writers, which between them have half of the connections.
    """

    def __init__(self, pool: Pool, pool_size: int, timeout: float) -> None:
        self._pool = pool
        self._pool_size = pool_size
        self._timeout = timeout
        self.after_fork_in_child()
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        self._queues: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._long_waits = threading.Semaphore(max(1, self._pool_size // 2))

    @contextmanager
    def holding(self, locks: list[Call], wait: float | None) -> Iterator[Transaction]:
        """A write transaction that has taken the locks. The caller ends it."""
        deadline = time.monotonic() + (self._timeout if wait is None else wait)
        queue = self._queues.setdefault(repr(locks), threading.Lock())
        with self._turn(queue, deadline):
            transaction = self._try(locks, _FIRST_TRY, deadline)
            while transaction is None:
                if time.monotonic() >= deadline:
                    raise self._locked()
                with self._turn(self._long_waits, deadline), waiting_outside():
                    transaction = self._try(locks, _LATER_TRIES, deadline)
                time.sleep(0.001)  # or this thread would take the turn again before any other
            yield transaction

    def _try(self, locks: list[Call], seconds: float, deadline: float) -> Transaction | None:
        transaction = Transaction(self._pool, writes=True)
        brief = _lock_timeout(min(seconds, deadline - time.monotonic()))
        with suppress(Locked):  # it has given its connection back
            transaction.last_rows([brief, *locks, _lock_timeout(self._timeout)])
            return transaction
        return None

    @contextmanager
    def _turn(
        self, queue: "threading.Lock | threading.Semaphore", deadline: float
    ) -> Iterator[None]:
        if not queue.acquire(blocking=False):
            with waiting_outside():
                if not queue.acquire(timeout=max(0, deadline - time.monotonic())):
                    raise self._locked()
        try:
            yield
        finally:
            queue.release()

    def _locked(self) -> Locked:
        return Locked(f"Cannot write to {self._pool.address}. {HELD_TOO_LONG}")


def _lock_timeout(seconds: float) -> Call:
    milliseconds = max(1, round(seconds * 1000))  # 0 would wait for ever
    return call("SELECT set_config('lock_timeout', ?, true)", milliseconds)
