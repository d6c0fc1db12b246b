"""Dropping clients that keep a connection waiting. uvicorn drops only idle ones."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

_CHECK_SECONDS = 0.5
_BYTES_PER_SECOND = 500  # a client that sends or reads more slowly runs out of time
_HURRIED_SECONDS = 2.0  # at shutdown, and while connections are scarce
_MANY_CONNECTIONS = 500  # half of the files that a process may commonly have open


def protocol_with_deadline(seconds: float) -> type[H11Protocol]:
    return type("Connection", (_Connection,), {"allowed_seconds": seconds})


class _Connection(H11Protocol):
    """Its time runs while it is the client's turn, and each byte that moves buys some back."""

    allowed_seconds: float
    _waited = 0.0
    _unsent = 0
    _is_shutting_down = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._next_check = self.loop.call_later(_CHECK_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._credit(len(data))
        super().data_received(data)

    def resume_writing(self) -> None:
        self._waited = 0.0
        super().resume_writing()

    def on_response_complete(self) -> None:
        self._waited = 0.0
        super().on_response_complete()

    def shutdown(self) -> None:
        self._is_shutting_down = True
        super().shutdown()

    def _credit(self, moved_bytes: int) -> None:
        self._waited = max(0.0, self._waited - moved_bytes / _BYTES_PER_SECOND)

    def _check(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        self._credit(max(0, self._unsent - unsent))
        self._unsent = unsent
        owes_request = self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        is_held_back = self.flow.read_paused or self.conn.they_are_waiting_for_100_continue
        is_clients_turn = unsent or (owes_request and not is_held_back)
        self._waited = self._waited + _CHECK_SECONDS if is_clients_turn else 0.0
        is_hurried = self._is_shutting_down or len(self.connections) > _MANY_CONNECTIONS
        if self._waited > self.allowed_seconds or (is_hurried and self._waited > _HURRIED_SECONDS):
            self.transport.abort()
        else:
            self._next_check = self.loop.call_later(_CHECK_SECONDS, self._check)
