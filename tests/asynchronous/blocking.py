"""The async API behind a blocking face, so that the behaviour tests can run through it."""

import asyncio
import inspect
import os
import threading
from contextlib import contextmanager

from wellkept import AsyncMemory
from wellkept._async.goals import AsyncGoal
from wellkept._async.twin import Twin


class Blocking:
    def __init__(self, twin, wait):
        vars(self).update(_twin=twin, _wait=wait)

    @property
    def __class__(self):
        # Code that is handed a scope checks its type.
        return type(self._twin._make())

    def __getattr__(self, name):
        twin = self._twin
        if name.startswith("_"):
            return getattr(twin._make(), name)
        if isinstance(twin, AsyncGoal) and name in ("status", "progress"):
            self._wait(twin.info())
        found = getattr(twin, name)
        if not inspect.ismethod(found):
            return self._outward(found)
        return lambda *given, **named: self._outward(found(*given, **named))

    def _outward(self, value):
        if inspect.isasyncgen(value):
            return iter(self._wait(_collected(value)))
        if inspect.iscoroutine(value):
            value = self._wait(value)
        if not isinstance(value, Twin):
            return value
        value._make()  # the sync API reports a bad handle when it is made
        return Blocking(value, self._wait)


async def _collected(lines):
    return [line async for line in lines]


@contextmanager
def through_async(url, **options):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    process = os.getpid()

    def wait(coroutine):
        if os.getpid() != process:  # the loop's thread does not survive a fork
            return asyncio.run(coroutine)
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    memory = AsyncMemory(url, **options)
    try:
        yield Blocking(wait(memory.__aenter__()), wait)
    finally:
        wait(memory.close())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
