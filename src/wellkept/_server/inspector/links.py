"""One-time links. Each holds a ticket, which the page trades for a key that ends with the process.

So the key itself is never in an address, a terminal, a browser's history or the database.
"""

import secrets
import time
from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import JSONResponse

from wellkept._server.guards import bearer
from wellkept._server.problems import HttpError
from wellkept._stores.keys import Key

SIGN_IN_PATH = "/inspector/sign-in"
TICKET_MINUTES = 5


class SignInLinks:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._tickets: dict[str, tuple[Key, float]] = {}
        self.keys: dict[str, Key] = {}  # by their secrets

    def ticket_for(self, key: Key) -> str:
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = (key, self._clock() + TICKET_MINUTES * 60)
        return ticket

    async def sign_in(self, request: Request) -> JSONResponse:
        key, end = self._tickets.pop(bearer(request.headers), (None, 0.0))
        if key is None or self._clock() >= end:
            advice = "This link was used already, or has expired."
            raise HttpError(401, "unauthorized", advice, {"www-authenticate": "Bearer"})
        secret = secrets.token_urlsafe(32)
        self.keys[secret] = key
        return JSONResponse({"key": secret})
