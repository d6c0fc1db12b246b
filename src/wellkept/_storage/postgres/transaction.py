"""One transaction, as the `Connection` that the tables run their SQL on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import psycopg
from psycopg.pq.abc import PGresult

from wellkept._storage.connection import Row
from wellkept._storage.postgres import failures
from wellkept._storage.postgres.address import Address
from wellkept._storage.postgres.dialect import SCAN_HINT, translate
from wellkept._storage.postgres.pool import Pool
from wellkept._storage.postgres.wire import Call, Wire, call
from wellkept.errors import StorageError

_CALLS_PER_TRIP = 1000
_READ = call("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
# A writer must see what was committed while it waited for its locks.
_WRITE = call("BEGIN ISOLATION LEVEL READ COMMITTED")


class Transaction:
    """It takes a connection and begins only when its first statement is sent."""

    def __init__(self, pool: Pool, address: Address, *, writes: bool) -> None:
        self._pool = pool
        self._address = address
        self.writes = writes
        self._wire: Wire | None = None
        self._ended = False
        self._cursors = 0
        self.skip_locked = "FOR UPDATE SKIP LOCKED" if writes else ""

    def use_index(self, name: str) -> str:
        return SCAN_HINT if name == "records_by_kind" else ""

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self.last_rows([(translate(sql), values)])

    def last_rows(self, calls: Sequence[Call]) -> list[Row]:
        """Run several statements in one round trip, and return the rows of the last."""
        wire, result = self._exchange(calls)
        return wire.rows(result)

    def batches(self, sql: str, values: Sequence[object], size: int) -> Iterator[list[Row]]:
        self._cursors += 1
        fetch = call(f"FETCH {size} FROM batches_{self._cursors}")
        declare = call(f"DECLARE batches_{self._cursors} NO SCROLL CURSOR FOR {sql}", *values)
        rows = self.last_rows([declare, fetch])
        while rows:
            more = len(rows) == size
            yield rows
            rows = self.last_rows([fetch]) if more else []

    def run(self, sql: str, values: Sequence[object] = ()) -> int:
        return self._exchange([(translate(sql), values)])[1].command_tuples or 0

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        statement = translate(sql)
        calls = ((statement, row) for row in rows)
        while some := list(islice(calls, _CALLS_PER_TRIP)):
            self._exchange(some)

    def commit(self) -> None:
        if self.writes and (self._wire or self._ended):
            self._exchange([call("COMMIT")], committing=True)
            self._let_go()

    def close(self) -> None:
        """Undo whatever was not committed. There is no need to wait for the server to agree."""
        try:
            if self._wire and self._wire.usable:
                self._wire.send([call("ROLLBACK")])
        except psycopg.Error:
            pass  # the pool closes a broken connection, which rolls back just the same
        finally:
            self._let_go()

    def _exchange(
        self, calls: Sequence[Call], *, committing: bool = False
    ) -> tuple[Wire, PGresult]:
        if self._ended or (self._wire and not self._wire.usable):
            raise StorageError(f"The transaction on {self._address} has ended. Try again.")
        try:
            if self._wire is None:
                return self._begin(calls)
            return self._wire, self._wire.exchange(calls)
        except psycopg.Error as error:
            self._let_go()
            raise failures.cannot_use(self._address, error, committing=committing) from None

    def _begin(self, calls: Sequence[Call], *, retry: bool = True) -> tuple[Wire, PGresult]:
        wire = self._wire = self._pool.borrow()
        try:
            return wire, wire.exchange([_WRITE if self.writes else _READ, *wire.preamble, *calls])
        except psycopg.Error as error:
            if not (retry and failures.is_lost(error)):
                raise
        # The server closed it while it lay idle, and likely the others too. Nothing was done yet.
        self._wire = None
        self._pool.give_back(wire)
        self._pool.drop_idle()
        return self._begin(calls, retry=False)

    def _let_go(self) -> None:
        wire, self._wire, self._ended = self._wire, None, True
        if wire:
            self._pool.give_back(wire)
