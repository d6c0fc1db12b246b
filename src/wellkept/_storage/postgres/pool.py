"""psycopg's connection pool, with our session settings, our errors, and safety across a fork."""

import os
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import psycopg
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from wellkept._core.forks import ForkAware
from wellkept._storage.contract import CLOSED, LONGEST_WAIT
from wellkept._storage.postgres import failures
from wellkept._storage.postgres.address import Address
from wellkept._storage.postgres.silence import WatchedConnection
from wellkept.errors import StorageError

_CONNECT_SECONDS = 10


class _Pool(ConnectionPool[WatchedConnection]):
    def __del__(self) -> None:
        """psycopg's waits for the pool's threads, which are gone at exit and in a forked child."""


class Pool(ForkAware):
    def __init__(
        self, address: Address, settings: Mapping[str, str], size: int, timeout: float
    ) -> None:
        """`settings` maps the server's parameters to SQL expressions."""
        self.address = address
        self._settings = settings
        self.local_settings = _set_config(settings, local=True)
        self._size = size
        self._timeout = timeout
        self._closed = False
        self._lock = threading.Lock()
        self._pool: _Pool | None = None
        self._connections: weakref.WeakSet[WatchedConnection] = weakref.WeakSet()
        self._lenders: dict[WatchedConnection, _Pool] = {}
        self.watch_forks()

    def borrow(self) -> WatchedConnection:
        pool = self._open()
        # `timeout` limits the wait for other threads, and may be too short to connect in.
        least = _CONNECT_SECONDS if len(self._lenders) < self._size else 0
        try:
            connection = pool.getconn(max(self._timeout, least))
        except PoolTimeout:
            raise StorageError(
                f"All {self._size} connections stayed busy. Try again, or raise pool_size."
            ) from None
        except PoolClosed:
            self._discard(pool)
            return self.borrow()
        self._lenders[connection] = pool
        return connection

    def give_back(self, connection: WatchedConnection) -> None:
        if pool := self._lenders.pop(connection, None):  # else it was borrowed before a fork
            if connection.pgconn.transaction_status != psycopg.pq.TransactionStatus.IDLE:
                self._discard(pool)  # it is broken, and after a restart so are all the others
            pool.putconn(connection)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if pool := self._pool:
            self._discard(pool)

    def after_fork_in_child(self) -> None:
        # The parent still uses these sockets, so the child drops them without telling the server.
        with open(os.devnull, "rb+") as nowhere:  # noqa: PTH123
            for connection in self._connections:
                with suppress(psycopg.OperationalError):  # it is closed already
                    os.dup2(nowhere.fileno(), connection.fileno(), inheritable=False)
        if self._pool:
            self._finalizer.detach()
        self._pool, self._lenders, self._lock = None, {}, threading.Lock()

    def _open(self) -> _Pool:
        if self._pool is None and not self._closed:
            self._check_reachable()
        with self._lock:
            if self._closed:
                raise StorageError(CLOSED)
            if self._pool is None:
                self._pool = _Pool(
                    self.address.conninfo,
                    connection_class=WatchedConnection,
                    kwargs={"autocommit": True, "cursor_factory": psycopg.RawCursor},
                    configure=partial(_configure, self._settings, self._connections),
                    min_size=1,
                    max_size=self._size,
                    max_lifetime=LONGEST_WAIT,
                    num_workers=1,
                    open=True,
                )
                self._finalizer = weakref.finalize(self, self._pool.close)
                self._finalizer.atexit = False  # jobs are handed back at exit
            return self._pool

    def _check_reachable(self) -> None:
        """The pool connects in the background, and would report any failure as a timeout."""
        try:
            return psycopg.connect(self.address.conninfo).close()
        except psycopg.Error as error:
            failure = failures.cannot_connect(self.address, error)
        raise failure  # out here, so that it does not carry the driver's error and its password

    def _discard(self, pool: _Pool) -> None:
        with self._lock:
            if self._pool is pool:
                self._pool = None
                self._finalizer.detach()
        pool.close()


def _configure(
    settings: Mapping[str, str],
    connections: weakref.WeakSet[WatchedConnection],
    connection: WatchedConnection,
) -> None:
    connections.add(connection)
    # A pooler such as PgBouncer makes up the process id that it announces.
    if connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,):
        connection.prepare_threshold, connection.prepared_max = 1, 250
        connection.execute(_set_config(settings, local=False))
    else:
        connection.is_behind_pooler, connection.prepare_threshold = True, None


def _set_config(settings: Mapping[str, str], *, local: bool) -> str:
    calls = [f"set_config('{name}', {value}, {local})" for name, value in settings.items()]
    return f"SELECT {', '.join(calls)}"
