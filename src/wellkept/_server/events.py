"""The caller's events, as a server-sent stream."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from anyio import to_thread
from fastapi import Query
from sse_starlette import EventSourceResponse

from wellkept._core.events import Event
from wellkept._core.plain import to_plain
from wellkept._core.records import Audience
from wellkept._runtime.access import access_of
from wellkept._server.caller import Caller, CurrentCaller

_BACKLOG = 1000
_KEY_CHECK_SECONDS = 5


async def stream_events(
    caller: CurrentCaller,
    seconds: Annotated[float, Query(ge=0, le=86_400, description="End after this long.")] = 3600,
) -> EventSourceResponse:
    """Events about what the caller may read, from now on. They carry ids and no content.

    The first is `ready`. A reader that falls too far behind gets `overflow`, and the stream ends.
    """
    return EventSourceResponse(_events(caller, set(access_of(caller.scope).readable), seconds))


async def _events(
    caller: Caller, readable: set[Audience], seconds: float
) -> AsyncIterator[dict[str, str]]:
    loop = asyncio.get_running_loop()
    waiting: list[Event] = []
    arrived = asyncio.Event()

    def keep(event: Event) -> None:
        if len(waiting) <= _BACKLOG:
            waiting.append(event)
        arrived.set()

    def on_event(event: Event) -> None:
        if (
            Audience(event.tenant, event.visibility, event.audience, event.project or "")
            in readable
        ):
            loop.call_soon_threadsafe(keep, event)

    unsubscribe, end = caller.memory.events.subscribe(on_event), loop.time() + seconds
    try:
        yield {"event": "ready", "data": "{}"}
        while (left := end - loop.time()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(arrived.wait(), min(left, _KEY_CHECK_SECONDS))
            arrived.clear()
            batch, waiting[:] = waiting[:], []
            if not await to_thread.run_sync(caller.service.verify, caller.secret):
                return
            for event in batch[:_BACKLOG]:
                yield {"event": event.name, "data": json.dumps(to_plain(event))}
            if len(batch) > _BACKLOG:
                yield {"event": "overflow", "data": "{}"}
                return
    finally:
        unsubscribe()
