"""One connection to the server, on which several statements travel in one round trip.

It uses psycopg's libpq layer, because the cursor layer can neither send a transaction's start
with its first query at little cost, nor end a read without waiting for the answer.
"""

import os
import selectors
from collections.abc import Mapping, Sequence
from itertools import count
from typing import cast

import psycopg
from psycopg import pq
from psycopg.adapt import Transformer
from psycopg.pq.abc import PGresult

from wellkept._storage.connection import Row
from wellkept._storage.postgres.address import Address
from wellkept._storage.postgres.dialect import Statement, decode, translate

Call = tuple[Statement, Sequence[object]]

_MOST_PREPARED = 256
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_BINARY = pq.Format.BINARY


def call(sql: str, *values: object) -> Call:
    return translate(sql), values


class Wire:
    def __init__(self, address: Address, settings: Mapping[str, str]) -> None:
        """`settings` maps the server's parameters to SQL expressions."""
        self._owner = psycopg.connect(psycopg.conninfo.make_conninfo(**address.options))
        self._pg = self._owner.pgconn
        self._loader = Transformer(self._owner)
        self._uses: dict[bytes, int] = {}
        self._prepared: dict[bytes, bytes] = {}
        self._names = count()
        self._unread = False
        self._direct = False
        self.usable = True
        self.preamble: list[Call] = []  # what every transaction must start with
        try:
            self._selector = _Selector()
            self._selector.register(self._pg.socket, selectors.EVENT_READ)
            self._pg.enter_pipeline_mode()
            self._configure(settings)
        except BaseException:
            self.close()
            raise

    def exchange(self, calls: Sequence[Call]) -> PGresult:
        """Run the calls, and return the result of the last."""
        self.send(calls)
        return self._receive()

    def send(self, calls: Sequence[Call]) -> None:
        """Start the calls without waiting. The next use of the wire reads their outcome."""
        encoded = [(statement.sql, *statement.encode(values)) for statement, values in calls]
        if self._unread:
            self._receive()
        self.usable = False  # until all is sent: an interruption leaves half a message
        for place, (sql, values, formats) in enumerate(encoded):
            # Never in first place: nothing may come before a BEGIN.
            if place and len(self._uses) >= _MOST_PREPARED:
                self._pg.send_query_params(b"DEALLOCATE ALL", None)
                self._uses.clear()
                self._prepared.clear()
            if name := self._name(sql):
                self._pg.send_query_prepared(name, values, formats, _BINARY)
            else:
                self._pg.send_query_params(sql, values, None, formats, _BINARY)
        self._pg.pipeline_sync()
        if self._pg.flush():
            self._finish_sending()
        self.usable = self._unread = True

    def rows(self, result: PGresult) -> list[Row]:
        if not result.ntuples:
            return []
        self._loader.set_pgresult(result)
        try:
            return decode(cast(list[Row], self._loader.load_rows(0, result.ntuples, tuple)))
        finally:
            self._loader.set_pgresult(None)

    def close(self) -> None:
        self.usable = False
        self._owner.close()

    def abandon(self) -> None:
        """Close a forked child's copy, without a word to the server that the parent still uses."""
        if self._pg.status == pq.ConnStatus.OK:
            nowhere = os.open(os.devnull, os.O_RDWR)
            os.dup2(nowhere, self._pg.socket)
            os.close(nowhere)
        if self.usable:  # else another thread was inside libpq, whose memory may be half changed
            self.close()

    def _configure(self, settings: Mapping[str, str]) -> None:
        # A pooler makes up the process id that it announces. Behind one, each transaction may
        # get another session, so nothing can be prepared or set for longer than that.
        [(process,)] = self.rows(self.exchange([call("SELECT pg_backend_pid()")]))
        self._direct = process == self._pg.backend_pid
        local = not self._direct
        parts = [f"set_config('{name}', {value}, {local})" for name, value in settings.items()]
        self.preamble = [call(f"SELECT {', '.join(parts)}")]
        if self._direct:
            self.exchange(self.preamble)
            self.preamble = []

    def _name(self, sql: bytes) -> bytes | None:
        """The name under which a statement is prepared, once it has proved to be a common one."""
        if not self._direct or sql.startswith(b"FETCH"):  # its columns depend on the cursor
            return None
        uses = self._uses[sql] = self._uses.get(sql, 0) + 1
        if uses == 2:
            self._prepared[sql] = b"s%d" % next(self._names)
            self._pg.send_prepare(self._prepared[sql], sql)
        return self._prepared.get(sql)

    def _finish_sending(self) -> None:
        socket = self._pg.socket
        self._selector.modify(socket, selectors.EVENT_READ | selectors.EVENT_WRITE)
        while self._pg.flush():
            self._selector.select()
            self._pg.consume_input()  # or the server may stop reading until we do
        self._selector.modify(socket, selectors.EVENT_READ)

    def _receive(self) -> PGresult:
        self.usable = self._unread = False
        pg, last = self._pg, None
        while True:
            while pg.is_busy():
                self._selector.select()
                pg.consume_input()
            result = pg.get_result()
            if result is None:
                if pg.status != pq.ConnStatus.OK:
                    raise psycopg.OperationalError
            elif result.status == pq.ExecStatus.FATAL_ERROR:
                # The wire stays unusable, and closing it rolls the transaction back.
                raise _error(result)
            elif result.status == pq.ExecStatus.PIPELINE_SYNC and last is not None:
                self.usable = True
                return last
            else:
                last = result


def _error(result: PGresult) -> psycopg.Error:
    """The server's own message may quote a row, so only its code is kept."""
    code = (result.error_field(pq.DiagnosticField.SQLSTATE) or b"08006").decode()
    try:
        return psycopg.errors.lookup(code)()
    except KeyError:
        return psycopg.DatabaseError()
