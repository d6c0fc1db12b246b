"""One transaction, as the `Connection` that the tables run their SQL on."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import psycopg

from wellkept._storage.connection import Row
from wellkept._storage.postgres import failures
from wellkept._storage.postgres.dialect import WHOLE_AUDIENCE, Call, call, unescaped_rows
from wellkept._storage.postgres.pool import Pool
from wellkept._storage.postgres.silence import WatchedConnection
from wellkept.errors import StorageError

_CALLS_PER_TRIP = 1000
_BEGIN_READ = call("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
# A writer must see what was committed while it waited for its locks.
_BEGIN_WRITE = call("BEGIN ISOLATION LEVEL READ COMMITTED")


class Transaction:
    """It takes a connection and begins only when its first statement is sent."""

    def __init__(self, pool: Pool, *, writes: bool) -> None:
        self._pool = pool
        self.writes = writes
        self._connection: WatchedConnection | None = None
        self._ended = False
        self._server_cursors = 0
        self.skip_locked = "FOR UPDATE SKIP LOCKED" if writes else ""

    def from_where(self, table: str, index: str | None) -> str:
        start = f"FROM {table} WHERE"
        return f"{start} {WHOLE_AUDIENCE} AND" if index == "records_by_kind" else start

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self.last_rows([call(sql, *values)])

    def last_rows(self, calls: Sequence[Call]) -> list[Row]:
        """Run several statements in one round trip, and return the rows of the last."""
        return unescaped_rows(self._execute(calls))

    def batches(self, sql: str, values: Sequence[object], size: int) -> Iterator[list[Row]]:
        self._server_cursors += 1
        fetch = call(f"FETCH {size} FROM batches_{self._server_cursors}")
        declare = call(
            f"DECLARE batches_{self._server_cursors} NO SCROLL CURSOR FOR {sql}", *values
        )
        rows = self.last_rows([declare, fetch])
        while rows:
            more = len(rows) == size
            yield rows
            rows = self.last_rows([fetch]) if more else []

    def run(self, sql: str, values: Sequence[object] = ()) -> int:
        return max(self._execute([call(sql, *values)]).rowcount, 0)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        calls = (call(sql, *row) for row in rows)
        while batch := list(islice(calls, _CALLS_PER_TRIP)):
            self._execute(batch)

    def commit(self) -> None:
        if self.writes and (self._connection or self._ended):
            self._execute([call("COMMIT")], committing=True)

    def close(self) -> None:
        """Undo whatever was not committed."""
        connection, self._connection, self._ended = self._connection, None, True
        if connection:
            try:
                # The pool closes a broken connection, which rolls back just the same.
                with suppress(psycopg.Error):
                    # A read commits, because psycopg forgets its prepared statements at a rollback.
                    (connection.rollback if self.writes else connection.commit)()
            finally:
                self._pool.give_back(connection)

    def _execute(
        self, calls: Sequence[Call], *, committing: bool = False, may_retry: bool = True
    ) -> psycopg.Cursor[Row]:
        if self._ended:
            raise StorageError(f"The transaction on {self._pool.address} has ended. Try again.")
        opening = []
        if self._connection is None:
            self._connection = self._pool.borrow()
            self._cursor = self._connection.cursor(binary=True)
            opening.append(_BEGIN_WRITE if self.writes else _BEGIN_READ)
            if self._connection.is_behind_pooler:
                opening.append(call(self._pool.local_settings))
        try:
            return _send(self._cursor, [*opening, *calls])
        except psycopg.Error as error:
            is_lost = failures.is_lost(error)
            failure = failures.cannot_use(self._pool.address, error, committing=committing)
        except BaseException:  # after an interruption, nobody knows which statements ran
            self.close()
            raise
        self.close()
        if opening and is_lost and may_retry:  # the server closed it while it lay idle
            self._ended = False
            return self._execute(calls, may_retry=False)
        raise failure  # out here, so that it does not carry the server's message, which quotes rows


def _send(cursor: psycopg.Cursor[Row], calls: Sequence[Call]) -> psycopg.Cursor[Row]:
    """Run the calls in one round trip. The cursor gets the result of the last."""
    *earlier, last = calls
    # The columns of a FETCH depend on its server-side cursor, so it is never prepared.
    prepare = False if last.sql.startswith("FETCH") else None
    if not earlier:
        return cursor.execute(*last, prepare=prepare)
    # Errors are raised outside the pipeline, which would else log the aborted statements.
    errors = []
    try:
        with cursor.connection.pipeline():
            try:
                for statement in earlier:
                    cursor.connection.execute(*statement, binary=True)
                cursor.execute(*last, prepare=prepare)
            except psycopg.Error as error:
                errors.append(error)
    except psycopg.Error as error:
        errors.append(error)
    if errors:
        raise errors[0]
    return cursor
