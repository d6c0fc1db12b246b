"""Running a function on another thread, so that its caller can stop waiting for it."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_Inbox = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]

_IDLE_SECONDS = 2.0
_idle: list[_Inbox] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class NoThread(RuntimeError):
    """The system has no more threads, or Python is exiting. The function was not started."""


def on_thread(
    function: Callable[[], _Result], future: Future[_Result] | None = None
) -> Future[_Result]:
    """Start it at once. Unlike an executor's, a thread that hangs does not hold up the exit."""
    future = future or Future()
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        try:
            threading.Thread(target=_serve, args=[inbox], name="wellkept-call", daemon=True).start()
        except RuntimeError as error:
            future.set_exception(NoThread(*error.args))
            return future
    inbox.put((partial(copy_context().run, function), future))
    return future


def got_no_thread(future: Future[Any]) -> bool:
    return future.done() and isinstance(future.exception(), NoThread)


def _serve(inbox: _Inbox) -> None:
    while True:
        try:
            _call(inbox, *inbox.get(timeout=_IDLE_SECONDS))
        except Empty:
            with suppress(ValueError):  # it was taken just now, and its work is on the way
                _idle.remove(inbox)
                return


def _call(inbox: _Inbox, function: Callable[[], Any], future: Future[Any]) -> None:
    try:
        finish = partial(future.set_result, function())
    except BaseException as error:  # noqa: BLE001 - raised again by the future
        finish = partial(future.set_exception, error)
    _idle.append(inbox)  # first, so that the caller's next call finds it
    finish()
