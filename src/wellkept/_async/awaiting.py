"""The way back from a turn's thread to the task that awaits it."""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import ContextVar
from typing import Any, TypeVar

from wellkept._core.threads import on_thread
from wellkept._models.contract import ChatModel, ModelReply, ModelRequest

_Result = TypeVar("_Result")


class _Cancelled(BaseException):
    """Ends a turn as Ctrl-C would. Nobody awaits it any more."""


class AwaitingTask:
    """Made in the task, and used on the thread."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._cancelled: Future[Any] = Future()

    def cancel(self) -> None:
        self._cancelled.set_result(None)

    def stop_if_cancelled(self) -> None:
        if self._cancelled.done():
            raise _Cancelled

    def on_loop(self, function: Callable[[], object]) -> object:
        """Call a function, async or not, on the task's loop."""

        async def call() -> object:
            result = function()
            return await result if inspect.isawaitable(result) else result

        self.stop_if_cancelled()
        return self._result(asyncio.run_coroutine_threadsafe(call(), self._loop))

    def in_new_thread(self, function: Callable[[], _Result]) -> _Result:
        """Call a blocking function on yet another thread, so that it can be abandoned."""
        self.stop_if_cancelled()
        future: Future[_Result] = Future()
        future.set_running_or_notify_cancel()  # so that giving up on it does not cancel it
        return self._result(on_thread(function, future))

    def _result(self, future: Future[_Result]) -> _Result:
        wait([future, self._cancelled], return_when=FIRST_COMPLETED)
        if not future.done() or future.cancelled():
            future.cancel()
            raise _Cancelled
        return future.result()


current_task: ContextVar[AwaitingTask] = ContextVar("wellkept_awaiting_task")


def as_blocking(function: Callable[..., object]) -> Callable[..., object]:
    """A tool as a turn's thread calls it: an async one runs on the loop, and a plain one there."""

    def call(**arguments: object) -> object:
        task = current_task.get()
        task.stop_if_cancelled()
        result = function(**arguments)
        return task.on_loop(lambda: result) if inspect.isawaitable(result) else result

    return call


class CancellableModel:
    """A model whose reply is no longer waited for once the task is cancelled."""

    def __init__(self, model: ChatModel) -> None:
        self.name, self.format = model.name, model.format
        self._model = model

    def complete(self, request: ModelRequest) -> ModelReply:
        return current_task.get().in_new_thread(lambda: self._model.complete(request))
