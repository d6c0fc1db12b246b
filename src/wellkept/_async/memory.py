"""`AsyncMemory`."""

import asyncio
import inspect
from functools import partial
from typing import Any, Self

from wellkept._async.scope import AsyncScope
from wellkept._async.stores import AsyncJobs, AsyncKeys, AsyncRetention
from wellkept._async.twin import (
    SyncProperty,
    Threads,
    Twin,
    TwinProperty,
    sync_of,
    threaded,
    with_arguments_of,
)
from wellkept._core.budget import TokenBudget
from wellkept._core.events import EventBus
from wellkept._core.grants import Grants
from wellkept._core.settings import Settings
from wellkept._memory import Memory
from wellkept.errors import StorageError


class AsyncMemory(Twin[Memory]):
    """`Memory` for asyncio. `async with`, or else the first call, opens it on a thread."""

    @with_arguments_of(Memory)
    def __init__(self, *given: Any, **named: Any) -> None:
        inspect.signature(Memory).bind(*given, **named)  # a wrong name fails now, not at opening
        super().__init__(Threads(), self._opened)
        self._memory: Memory | None = None
        self._closed = False
        self._open = partial(Memory, *given, **named)

    flush = threaded(Memory.flush)
    consolidate = threaded(Memory.consolidate)
    export_tenant = threaded(Memory.export_tenant)
    import_tenant = threaded(Memory.import_tenant)
    erase_project = threaded(Memory.erase_project)
    erase_tenant = threaded(Memory.erase_tenant)

    async def __aenter__(self) -> Self:
        try:
            await self._threads.run(self._opened)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()

    @property
    def sync(self) -> Memory:
        """The `Memory` underneath, for code that runs on a thread."""
        return self._opened()

    events = SyncProperty[EventBus](Memory.events)
    settings = SyncProperty[Settings](Memory.settings)
    token_budget = SyncProperty[TokenBudget](Memory.token_budget)
    jobs = TwinProperty(AsyncJobs)
    keys = TwinProperty(AsyncKeys)
    retention = TwinProperty(AsyncRetention)

    def user(
        self,
        user: str,
        tenant: str = "default",
        agent: str | None = None,
        project: str | None = None,
        grants: Grants | None = None,
        *,
        private_to_project: bool = False,
    ) -> AsyncScope:
        """A handle on one user's memory, and on what is shared with them. It costs nothing."""
        scope = AsyncScope(
            self._threads.of_user(tenant, user),
            lambda: self._opened().user(
                user, tenant, agent, project, grants, private_to_project=private_to_project
            ),
        )
        if self._memory:
            sync_of(scope)  # a bad id is reported here, where that needs no waiting
        return scope

    async def close(self) -> None:
        """Let the calls under way finish, then release the database."""
        await asyncio.shield(asyncio.to_thread(self._close))

    def _opened(self) -> Memory:
        if self._memory is None:
            with self._threads.pools.opening:
                if self._closed:
                    raise StorageError("This AsyncMemory is closed. Open a new one.")
                self._memory = self._memory or self._open()
        return self._memory

    def _close(self) -> None:
        self._threads.shut_down()
        with self._threads.pools.opening:
            self._closed = True
            if self._memory:
                self._memory.close()
