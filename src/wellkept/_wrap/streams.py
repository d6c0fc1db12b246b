"""Subclasses of an SDK's stream that let a call see each event before the caller does.

So the reply is stored even if the caller stops reading at its last event.
"""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from wellkept._wrap.call import Call


def observed_stream(stream_class: Any, call: Call) -> type:
    def observe(event: Any) -> Any:
        with call.failure_logged("store the reply"):
            if response := call.collect(event):
                call.finish(response)
        return event

    class Stream(stream_class):  # type: ignore[misc]
        def __next__(self) -> Any:
            return observe(super().__next__())

        def __iter__(self) -> Iterator[Any]:
            yield from map(observe, super().__iter__())

    return Stream


def observed_async_stream(stream_class: Any, call: Call) -> type:
    async def observe(event: Any) -> Any:
        with call.failure_logged("store the reply"):
            if response := call.collect(event):
                await call.on_thread(call.finish, response)
        return event

    class AsyncStream(stream_class):  # type: ignore[misc]
        async def __anext__(self) -> Any:
            return await observe(await super().__anext__())

        async def __aiter__(self) -> AsyncIterator[Any]:
            async for event in super().__aiter__():
                yield await observe(event)

    return AsyncStream
