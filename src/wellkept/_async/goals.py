"""The async twins of goals."""

from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from wellkept._async.twin import SyncProperty, Threads, Twin, threaded
from wellkept._stores.goals.goal import Goal, info_when_found
from wellkept._stores.goals.rules import GoalStatus
from wellkept._stores.goals.store import Goals
from wellkept.errors import NotFound

_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")


class AsyncGoal(Twin[Goal]):
    """A property cannot be awaited, so `status` and `progress` are as of this handle's last call.

    `await goal.info()` brings them up to date.
    """

    def __init__(self, threads: Threads, goal: Goal) -> None:
        super().__init__(threads, lambda: goal)
        self._info = info_when_found(goal)

    info = threaded(Goal.info)
    steps = threaded(Goal.steps)
    step = threaded(Goal.step)
    next_step = threaded(Goal.next_step)
    claim = threaded(Goal.claim)
    checkpoint = threaded(Goal.checkpoint)
    complete = threaded(Goal.complete)
    fail = threaded(Goal.fail)
    retry = threaded(Goal.retry)
    add_steps = threaded(Goal.add_steps)
    pause = threaded(Goal.pause)
    resume = threaded(Goal.resume)

    id = SyncProperty[str](Goal.id)
    title = SyncProperty[str](Goal.title)

    @property
    def status(self) -> GoalStatus:
        return self._info.status

    @property
    def progress(self) -> float:
        return self._info.progress

    async def _run(self, work: Callable[[Goal], _Result], operation: Hashable = None) -> _Result:
        def work_and_refresh(goal: Goal) -> _Result:
            result = work(goal)
            with suppress(NotFound):  # forgotten just now; the call itself did succeed
                self._info = goal.info()
            return result

        return await super()._run(work_and_refresh, operation)


def _returning_async_goal(
    method: Callable[Concatenate[Goals, _Arguments], Goal],
) -> Callable[Concatenate[Twin[Goals], _Arguments], Coroutine[Any, Any, AsyncGoal]]:
    @wraps(method)
    async def call(
        self: Twin[Goals], /, *given: _Arguments.args, **named: _Arguments.kwargs
    ) -> AsyncGoal:
        goal = await self._run(lambda goals: method(goals, *given, **named), method)
        return AsyncGoal(self._threads, goal)

    return call


class AsyncGoals(Twin[Goals]):
    create = _returning_async_goal(Goals.create)
    get = _returning_async_goal(Goals.get)
    list = threaded(Goals.list)

    async def active(self) -> AsyncGoal | None:
        """The goal that is being worked on, if there is one."""
        goal = await self._run(Goals.active)
        return AsyncGoal(self._threads, goal) if goal else None
