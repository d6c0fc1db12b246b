"""Sharing threads between the calls of many users, so that none waits for a stranger's."""

import math
import threading
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from wellkept._core.forks import ForkAware
from wellkept._core.threads import got_no_thread, on_thread

_Result = TypeVar("_Result")

# The most threads of one operation: in all, for one tenant, and for one user. So writes that wait
# for a lock take none from searches, nor searches that wait for the embedder from writes.
_MOST_THREADS = (64, 32, 16)
_SLOW_SECONDS = 0.2
_RECHECK_SECONDS = 0.05
_GIVE_WAY_SECONDS = 0.05
_FOLLOW_UP_SECONDS = 0.02  # in which a quiet tenant's next call is likely


class Lane(NamedTuple):
    operation: Hashable
    tenant: str | None = None
    user: str | None = None


class Overloaded(Exception):
    """The call was not started, because too many like it are waiting."""

    def __str__(self) -> str:
        return "Too many requests are waiting. This one changed nothing; try again shortly."


@dataclass(eq=False)
class _Call:
    pool: "FairPool"
    lane: Lane
    work: Callable[[], Any]
    future: Future[Any] = field(default_factory=Future)
    started_at: float = math.inf


@dataclass
class _Tenant:
    calls: int = 0  # waiting or running
    last_start: float = -math.inf
    gives_way_since: float = math.inf
    goes_on_until: float = -math.inf

    def note_start(self, now: float) -> None:
        """It gets a long wait back, or one slow call after another would all but stop it."""
        waited = min(now - self.gives_way_since, _SLOW_SECONDS)
        self.goes_on_until = max(self.goes_on_until, now + waited - _GIVE_WAY_SECONDS)
        self.last_start, self.gives_way_since = now, math.inf


_on_this_thread = threading.local()


class FairPool(ForkAware):
    """Operations, tenants and users take turns.

    Python threads slow each other down, so only `at_once` calls are busy at a time. But a tenant
    with no busy call may start one, and a call is not busy while it is `waiting_outside`.

    A tenant with more than `at_once` calls is flooding, and gives way to a tenant with just one.
    """

    def __init__(self, at_once: int, *, most_waiting: float = math.inf) -> None:
        """`most_waiting` is for one tenant's calls of one operation. One user may have half."""
        self._at_once = at_once
        self._most_waiting = (math.inf, most_waiting, most_waiting / 2)
        self.after_fork_in_child()
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        self._changed = threading.Condition()
        self._queue: OrderedDict[Any, Any] = OrderedDict()  # by operation, tenant, user and call
        self._waiting: Counter[tuple[Hashable, ...]] = Counter()  # by each start of a lane
        self._threads: Counter[tuple[Hashable, ...]] = Counter()
        self._busy: set[_Call] = set()
        self._tenants: defaultdict[str | None, _Tenant] = defaultdict(_Tenant)
        self._follow_up_until = -math.inf
        self._is_rechecking = False

    def submit(self, lane: Lane, work: Callable[[], _Result]) -> Future[_Result]:
        """Cancelling the future succeeds only while the work has not begun."""
        call = _Call(self, lane, partial(copy_context().run, work))
        with self._changed:
            limits = zip(_starts_of(lane), self._most_waiting, strict=True)
            if any(self._waiting[start] >= most for start, most in limits):
                raise Overloaded
            level = self._queue
            for name in (*lane, call):
                level = level.setdefault(name, OrderedDict())
            _count(self._waiting, lane, 1)
            self._tenants[lane.tenant].calls += 1
        call.future.add_done_callback(partial(self._finished, [call]))
        self._start_calls()
        return call.future

    def join(self) -> None:
        """Wait until no call is left."""
        with self._changed:
            self._changed.wait_for(lambda: not self._tenants)

    @contextmanager
    def set_aside(self, call: _Call) -> Iterator[None]:
        with self._changed:
            self._busy.discard(call)
        self._start_calls()
        try:
            yield
        finally:
            with self._changed:
                self._busy.add(call)

    def _finished(self, holder: list[_Call], _future: object) -> None:
        call = holder.pop()  # a future keeps its callbacks, and the cycle would keep the work
        with self._changed:
            if call.started_at == math.inf:
                self._take_from_queue(call)
            else:
                self._busy.discard(call)
                _count(self._threads, call.lane, -1)
            tenant = self._tenants[call.lane.tenant]
            tenant.calls -= 1
            if not tenant.calls:
                del self._tenants[call.lane.tenant]
                if self._queue:
                    self._follow_up_until = time.monotonic() + _FOLLOW_UP_SECONDS
            self._changed.notify_all()
        self._start_calls()

    def _start_calls(self) -> None:
        starting = []
        with self._changed:
            while call := self._next_call():
                self._take_from_queue(call)
                call.started_at = time.monotonic()
                self._tenants[call.lane.tenant].note_start(call.started_at)
                self._busy.add(call)
                _count(self._threads, call.lane, 1)
                starting.append(call)
            must_recheck = bool(self._queue) and not self._is_rechecking
            self._is_rechecking |= must_recheck
        for call in starting:
            if call.future.set_running_or_notify_cancel():
                on_thread(partial(_run, call), call.future)
        if must_recheck and got_no_thread(on_thread(self._recheck)):
            self._is_rechecking = False

    def _recheck(self) -> None:
        time.sleep(_RECHECK_SECONDS)
        self._is_rechecking = False
        self._start_calls()

    def _next_call(self) -> _Call | None:
        most, most_of_tenant, most_of_user = _MOST_THREADS
        candidates: Iterator[_Call] = (
            next(iter(calls))
            for operation, tenants in self._queue.items()
            if self._threads[operation,] < most
            for tenant, users in tenants.items()
            if self._threads[operation, tenant] < most_of_tenant and self._admits(operation, tenant)
            for user, calls in users.items()
            if self._threads[operation, tenant, user] < most_of_user
        )
        return next(candidates, None)

    def _admits(self, operation: Hashable, tenant: str | None) -> bool:
        own = [call for call in self._busy if call.lane.tenant == tenant]
        now, state = time.monotonic(), self._tenants[tenant]
        is_flooding = state.calls > self._at_once
        if is_flooding and now >= state.goes_on_until and self._gives_way(state, now):
            state.gives_way_since = min(state.gives_way_since, now)
            return False
        kept_free = is_flooding and now < self._follow_up_until
        if len(self._busy) + kept_free < self._at_once or not own:
            return True
        # Slow calls, such as imports, let others pass, but ever fewer of their own kind.
        alike = sum(call.lane.operation == operation for call in own)
        youngest = now - max(call.started_at for call in own)
        return youngest > _SLOW_SECONDS * max(alike, 0.5) ** 2

    def _gives_way(self, flood: _Tenant, now: float) -> bool:
        """So that it cannot starve: not to a slow call, nor one begun long after its own last."""
        return any(
            self._tenants[call.lane.tenant].calls == 1
            and now - _SLOW_SECONDS < call.started_at < flood.last_start + _GIVE_WAY_SECONDS
            for call in self._busy
        )

    def _take_from_queue(self, call: _Call) -> None:
        """Its user, tenant and operation go to the back."""
        levels = [self._queue]
        for name in call.lane:
            levels.append(levels[-1][name])
        for level, name in reversed([*zip(levels, (*call.lane, call), strict=True)]):
            if level[name]:
                level.move_to_end(name)
            else:
                del level[name]
        _count(self._waiting, call.lane, -1)


def waiting_outside() -> AbstractContextManager[None]:
    """Wraps a wait that needs no CPU. If this is a pool's thread, another call may start."""
    call = getattr(_on_this_thread, "call", None)
    return call.pool.set_aside(call) if call else nullcontext()


def _run(call: _Call) -> Any:
    _on_this_thread.call = call
    try:
        return call.work()
    finally:
        _on_this_thread.call = None


def _starts_of(lane: Lane) -> list[tuple[Hashable, ...]]:
    return [lane[:1], lane[:2], lane[:3]]


def _count(counts: Counter[tuple[Hashable, ...]], lane: Lane, change: int) -> None:
    for start in _starts_of(lane):
        counts[start] += change
        if not counts[start]:
            del counts[start]
