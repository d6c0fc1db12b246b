"""A bounded pool of connections. It has no threads, and none is carried across a fork."""

import threading
from collections.abc import Callable

from wellkept._core.forks import ForkAware
from wellkept._storage.postgres.wire import Wire
from wellkept.errors import StorageError


class Pool(ForkAware):
    def __init__(self, connect: Callable[[], Wire], size: int, timeout: float) -> None:
        self._connect = connect
        self._size = size
        self._timeout = timeout
        self._closed = False
        self._start()
        self.watch_forks()

    def borrow(self) -> Wire:
        with self._changed:
            # Newcomers queue behind those who wait, or a busy thread would never let go.
            turn = object()
            self._queue.append(turn)
            try:
                if not self._changed.wait_for(lambda: self._may_go(turn), self._timeout):
                    raise StorageError(
                        f"All {self._size} connections stayed busy. Try again, or raise pool_size."
                    )
            finally:
                self._queue.remove(turn)
                self._changed.notify_all()
            if self._closed:
                raise StorageError("This Memory is closed. Open a new one.")
            self._lent += 1
            if self._idle:
                return self._idle.pop()
        try:
            wire = self._connect()
        except BaseException:
            with self._changed:
                self._lent -= 1
                self._changed.notify_all()
            raise
        self._all.add(wire)
        return wire

    def give_back(self, wire: Wire) -> None:
        with self._changed:
            if wire not in self._all:  # it was borrowed before a fork
                return
            self._lent -= 1
            if wire.usable and not self._closed:
                self._idle.append(wire)
            else:
                self._discard(wire)
            self._changed.notify_all()

    def drop_idle(self) -> None:
        with self._changed:
            while self._idle:
                self._discard(self._idle.pop())

    def close(self) -> None:
        self._closed = True
        self.drop_idle()

    def after_fork_in_child(self) -> None:
        for wire in self._all:
            wire.abandon()
        self._start()

    def _start(self) -> None:
        self._changed = threading.Condition()
        self._queue: list[object] = []
        self._all: set[Wire] = set()
        self._idle: list[Wire] = []
        self._lent = 0

    def _may_go(self, turn: object) -> bool:
        return self._queue[0] is turn and self._lent < self._size

    def _discard(self, wire: Wire) -> None:
        self._all.remove(wire)
        wire.close()
