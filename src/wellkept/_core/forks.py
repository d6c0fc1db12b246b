"""Hooks that keep locks, threads and connections usable across `os.fork`."""

import _imp
import importlib
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LONGEST_WAIT = 30.0  # seconds; the thread that a fork waits for may be waiting for that fork


class ForkAware:
    """Subclasses override the hooks that they need, and call `watch_forks` once they are whole."""

    def watch_forks(self) -> None:
        _watched.add(self)

    def before_fork(self) -> None:
        """Runs in the parent."""

    def after_fork_in_parent(self) -> None:
        """Undoes `before_fork`."""

    def after_fork_in_child(self) -> None:
        """Only the forking thread lives on, so any lock may be held for good."""


_watched: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_forking: list[ForkAware] = []
_fork_is_near = threading.Lock()
_in_native_code: set[int] = set()  # threads


@contextmanager
def no_fork() -> Iterator[None]:
    """Wraps a short call of native code, whose locks a child would inherit as taken."""
    thread = threading.get_ident()
    with _fork_is_near:
        _in_native_code.add(thread)
    try:
        yield
    finally:
        _in_native_code.discard(thread)


def _before() -> None:
    _forking[:] = _watched
    for watcher in _forking:
        watcher.before_fork()
    _fork_is_near.acquire()  # only now, since the watchers may have waited for an embedding thread
    # A child would wait for good for a module that another thread was importing. Libraries import
    # at any time, and Python has no public way to wait for that. Its global lock stops new imports.
    deadline = time.monotonic() + _LONGEST_WAIT
    _imp.acquire_lock()
    while (_in_native_code or _others_are_importing()) and time.monotonic() < deadline:
        _imp.release_lock()
        time.sleep(0.002)
        _imp.acquire_lock()


def _others_are_importing() -> bool:
    references = importlib._bootstrap._module_locks.copy().values()  # type: ignore[attr-defined]  # noqa: SLF001
    owners = {getattr(reference(), "owner", None) for reference in references}
    return bool(owners - {None, threading.get_ident()})


def _let_threads_go_on() -> None:
    with suppress(RuntimeError):  # Ctrl-C ended `_before` early
        _fork_is_near.release()
        _imp.release_lock()


def _in_parent() -> None:
    _let_threads_go_on()
    while _forking:
        _forking.pop().after_fork_in_parent()


def _in_child() -> None:
    _let_threads_go_on()
    _in_native_code.clear()
    while _forking:
        _forking.pop().after_fork_in_child()


if hasattr(os, "register_at_fork"):
    _one_fork_at_a_time = threading.Lock()
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
    # Registered last, so it is taken before the hooks above and released after them.
    os.register_at_fork(
        before=_one_fork_at_a_time.acquire,
        after_in_parent=_one_fork_at_a_time.release,
        after_in_child=_one_fork_at_a_time.release,
    )
