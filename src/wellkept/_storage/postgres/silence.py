"""Giving up on a statement when the server is suspended, but not when it is merely slow.

Keepalives do not help: the machine of a suspended server still answers them.
"""

import math
import time
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.waiting import Wait

from wellkept._core.threads import on_thread

_Result = TypeVar("_Result")

_ASK_SECONDS = 5.0  # of silence, after which a second connection asks for a sign of life
_ANSWER_SECONDS = 10.0
_POOLER_SECONDS = 60.0  # a pooler may have no session free for the question
_IS_IDLE = "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND starts_with(state, 'idle')"


class NoAnswer(psycopg.OperationalError):
    """The server gave no sign of life, so the connection was closed."""


class WatchedConnection(psycopg.Connection):
    # Then each transaction may get another session, so nothing is prepared or set for longer.
    is_behind_pooler = False

    def wait(self, gen: PQGen[_Result], *given: Any, **named: Any) -> _Result:
        return super().wait(self._watched(gen), *given, **named)

    def _watched(self, exchange: PQGen[_Result]) -> PQGen[_Result]:
        """psycopg says whether the socket is ready as soon as it is, or ten times a second."""
        try:
            wanted = next(exchange)
            while True:
                ready = (yield wanted) or (yield from self._while_server_lives(wanted))
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: _Result = end.value
            return result

    def _while_server_lives(self, wanted: Wait) -> PQGen[int]:
        patience = max(
            _POOLER_SECONDS if self.is_behind_pooler else _ANSWER_SECONDS,
            float(self.info.get_parameters().get("connect_timeout", 0)),
        )
        ask_at, give_up_at = time.monotonic() + _ASK_SECONDS, math.inf
        question: Future[bool] | None = None
        while not (ready := (yield wanted)):
            now = time.monotonic()
            if question is None and now > ask_at:
                question, give_up_at = self._ask(), min(give_up_at, now + patience)
            elif question and question.done():
                # A failure on our side, such as a lack of threads, says nothing against the server.
                if question.exception() or question.result():
                    give_up_at = math.inf
                question, ask_at = None, now + _ASK_SECONDS
            if now > give_up_at:
                self.pgconn.finish()
                raise NoAnswer
        return ready

    def _ask(self) -> Future[bool]:
        session = None if self.is_behind_pooler else self.info.backend_pid
        return on_thread(partial(_shows_life, self.info.dsn, self.info.password, session))


def _shows_life(conninfo: str, password: str, session: int | None) -> bool:
    """A session that is idle while we wait for it is suspended, or cut off from us."""
    try:
        with closing(psycopg.connect(conninfo, password=password, autocommit=True)) as connection:
            return not connection.execute(_IS_IDLE, [session]).fetchall()
    except psycopg.errors.ConnectionTimeout:
        return False
    except psycopg.Error:  # a refusal, as at `max_connections`, is an answer, unless a pooler's
        return session is not None
