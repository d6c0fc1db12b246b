"""A pool of SQLite connections, none of which is carried across a fork."""

import sqlite3
import threading
from collections.abc import Callable

from wellkept._core.forks import ForkAware
from wellkept._storage.contract import CLOSED
from wellkept.errors import StorageError

_MOST_IDLE = 8


class Pool(ForkAware):
    """With `single`, the one connection is the database (`:memory:`): borrowers take turns."""

    def __init__(self, connect: Callable[[], sqlite3.Connection], *, single: bool) -> None:
        self._connect = connect
        self._single = single
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        self._paused = False
        self._closed = False
        self._changed = threading.Condition()
        self.watch_forks()

    def borrow(self) -> sqlite3.Connection:
        with self._changed:
            while self._paused or (self._single and self._lent):
                self._changed.wait()
            if self._closed:
                raise StorageError(CLOSED)
            connection = self._idle.pop() if self._idle else self._connect()
            self._lent += 1
            return connection

    def give_back(self, connection: sqlite3.Connection) -> None:
        with self._changed:
            self._lent -= 1
            if self._closed or len(self._idle) >= _MOST_IDLE:
                connection.close()
            else:
                self._idle.append(connection)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._close_idle()

    def before_fork(self) -> None:
        # SQLite keeps its file locks in a table for the whole process. A child that inherits
        # an open connection believes that it holds locks that it does not, and can lose writes.
        self._changed.acquire()
        self._paused = True
        self._changed.wait_for(lambda: not self._lent)
        if not self._single:
            self._close_idle()

    def after_fork_in_parent(self) -> None:
        self._paused = False
        self._changed.notify_all()
        self._changed.release()

    def after_fork_in_child(self) -> None:
        self._paused = False
        self._changed = threading.Condition()

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()
