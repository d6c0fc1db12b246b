"""What the routes of one app share: the memory, its keys, and threads for blocking work."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from wellkept import Memory
from wellkept._core.fair_pool import FairPool, Lane, Overloaded
from wellkept._memory import runtime_of
from wellkept._server.inspector.links import SignInLinks
from wellkept._server.settings import ServerSettings
from wellkept._stores.keys import Key, verify_key
from wellkept.errors import StorageError

_Result = TypeVar("_Result")

_CHECKS_AT_ONCE = 4
_MOST_WAITING_CHECKS = 4096


class Service:
    def __init__(self, memory: Memory, settings: ServerSettings) -> None:
        self.memory = memory
        self.runtime = runtime_of(memory)
        self.settings = settings
        self.links = SignInLinks()
        self._work = FairPool(settings.busy_requests, most_waiting=settings.max_waiting_requests)
        self._checks = FairPool(_CHECKS_AT_ONCE, most_waiting=_MOST_WAITING_CHECKS)

    def verify(self, secret: str) -> Key | None:
        return self.links.keys.get(secret) or verify_key(self.runtime, secret)

    async def run(self, lane: Lane, work: Callable[[], _Result]) -> _Result:
        """Raises `Overloaded` if its turn does not come. Work that has begun runs to its end."""
        self.runtime.background.note_request()
        future = self._work.submit(lane, work)
        result = asyncio.wrap_future(future)
        try:
            await asyncio.wait([result], timeout=self.settings.queue_timeout)
        finally:
            has_not_begun = future.cancel()
        if has_not_begun:
            raise Overloaded
        return await result

    async def check(self, what: str, read: Callable[[], _Result], seconds: float) -> _Result:
        """A small read that no request's work can hold up, such as that of a key."""
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.wrap_future(self._checks.submit(Lane(what, what), read))
        except TimeoutError:
            raise StorageError(f"The database gave no answer in {seconds:g} seconds.") from None
