"""The bridge from a coroutine to the sync object that does the work."""

import asyncio
import atexit
import contextvars
import inspect
import sys
import threading
import weakref
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from wellkept._core.fair_pool import FairPool, Lane
from wellkept._core.forks import ForkAware
from wellkept._core.properties import TypedProperty
from wellkept.errors import StorageError

Sync = TypeVar("Sync")
_Child = TypeVar("_Child")
_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")

_BUSY_CALLS = 16
_CLOSED = "This AsyncMemory is closed. Open a new one."


class _Pools(ForkAware):
    def __init__(self) -> None:
        self.calls = FairPool(_BUSY_CALLS)
        self.is_closed = False
        self.after_fork_in_child()
        self.watch_forks()
        _open.add(self)

    def after_fork_in_child(self) -> None:
        # A turn waits for models, and for tools that may need the pool above, so it never queues.
        self.turns = ThreadPoolExecutor(sys.maxsize, thread_name_prefix="wellkept-turn")
        self.opening = threading.Lock()


_open: weakref.WeakSet[_Pools] = weakref.WeakSet()


@atexit.register
def _finish_calls() -> None:
    for pools in list(_open):
        pools.calls.join()


@dataclass(frozen=True)
class Threads:
    """Our own threads, so that a wait for a lock cannot use up the loop's default ones."""

    pools: _Pools = field(default_factory=_Pools)
    tenant: str | None = None
    user: str | None = None

    def of_user(self, tenant: object, user: object) -> "Threads":
        """The same threads, of which each user gets a fair share."""
        if isinstance(tenant, str) and isinstance(user, str):  # else the first call reports it
            return replace(self, tenant=tenant, user=user)
        return self

    async def run(
        self, work: Callable[[], _Result], operation: Hashable = None, *, is_turn: bool = False
    ) -> _Result:
        """If this is cancelled, work that has begun runs to its end and other work never starts."""
        if self.pools.is_closed:
            raise StorageError(_CLOSED)
        if not is_turn:
            future = self.pools.calls.submit(Lane(operation, self.tenant, self.user), work)
        else:
            try:
                future = self.pools.turns.submit(contextvars.copy_context().run, work)
            except RuntimeError:
                raise StorageError(_CLOSED) from None
        return await asyncio.wrap_future(future)

    def shut_down(self) -> None:
        self.pools.turns.shutdown()
        self.pools.is_closed = True
        self.pools.calls.join()


class Twin(Generic[Sync]):
    def __init__(self, threads: Threads, make: Callable[[], Sync]) -> None:
        """`make` is put off until a call, because the first one opens the database."""
        self._threads = threads
        self._make = make

    def _child(self, twin: Callable[..., _Child], reach: Callable[[Sync], object]) -> _Child:
        return twin(self._threads, lambda: reach(self._make()))

    async def _run(self, work: Callable[[Sync], _Result], operation: Hashable = None) -> _Result:
        return await self._threads.run(lambda: work(self._make()), operation)


def sync_of(twin: Twin[Sync]) -> Sync:
    return twin._make()


def threads_of(twin: Twin[Any]) -> Threads:
    """The pool of an `AsyncMemory` or of anything made from one, hidden from applications."""
    return twin._threads  # noqa: SLF001


class TwinProperty(TypedProperty[_Child]):
    """Gives the twin of what the sync object has under the same name."""

    def __init__(self, twin: Callable[..., _Child]) -> None:
        def get(parent: Twin[Any]) -> _Child:
            return twin(threads_of(parent), lambda: getattr(sync_of(parent), self._name))

        get.__annotations__["return"] = twin
        super().__init__(get)

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name


class SyncProperty(TypedProperty[_Result]):
    """Gives the value of the sync object's property, which must not wait for anything."""

    def __init__(self, source: Any) -> None:
        super().__init__(wraps(source.fget)(lambda twin: source.fget(sync_of(twin))))


@cache
def twin_class(sync: type) -> type[Twin[Any]]:
    """A twin with a coroutine for each public method. Type checkers cannot see into it."""
    methods = inspect.getmembers(sync, inspect.isfunction)
    public = {name: threaded(method) for name, method in methods if not name.startswith("_")}
    return type(f"Async{sync.__name__}", (Twin,), public)


def threaded(
    method: Callable[Concatenate[Sync, _Arguments], _Result],
) -> Callable[Concatenate[Twin[Sync], _Arguments], Coroutine[Any, Any, _Result]]:
    """A sync method as a coroutine with the same signature and docstring."""

    @wraps(method)
    async def call(
        self: Twin[Sync], /, *given: _Arguments.args, **named: _Arguments.kwargs
    ) -> _Result:
        return await self._run(lambda sync: method(sync, *given, **named), method)

    return call


def with_arguments_of(
    sync: Callable[_Arguments, object],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, _Arguments], None]]:
    """Gives a twin's `__init__` the signature and the docstring of its sync class's."""
    return wraps(sync.__init__)
