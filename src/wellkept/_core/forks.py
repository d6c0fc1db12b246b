"""Hooks that keep locks, threads and connections usable across `os.fork`."""

import os
import threading
import weakref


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


def _before() -> None:
    _forking[:] = _watched
    for watcher in _forking:
        watcher.before_fork()


def _in_parent() -> None:
    while _forking:
        _forking.pop().after_fork_in_parent()


def _in_child() -> None:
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
