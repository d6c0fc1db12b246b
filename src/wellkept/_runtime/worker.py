"""A background thread that exists only while it has work."""

import logging
import threading
from collections.abc import Callable

from wellkept._runtime.jobs import safe_message
from wellkept.errors import StorageError

_log = logging.getLogger("wellkept.jobs")
_BATCHING_PAUSE = 0.05  # seconds; writes that come close together are handled as one batch
_LONGEST_PAUSE = 300
# Asking a database whether it is back costs nothing, unlike a download or a hosted API.
_LONGEST_STORAGE_PAUSE = 5


class BackgroundWorker:
    def __init__(self, name: str, step: Callable[[], float | None]) -> None:
        """`step` does some work and returns the seconds until there is more, or None."""
        self._name = name
        self._step = step
        self._lock = threading.Lock()
        self._woken = threading.Event()
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None
        self._last_step = False

    def wake(self) -> None:
        with self._lock:
            self._woken.set()
            if self._thread is None and not self._stopped.is_set():
                self._thread = threading.Thread(target=self._run, name=self._name, daemon=True)
                try:
                    self._thread.start()
                except RuntimeError as error:  # the caller's write has committed, and must not fail
                    self._thread = None
                    _log.info("%s waits for the next write: %s", self._name, error)

    def stop(self, *, after_one_more_step: bool = False) -> None:
        """The further step is taken only if there may be work for it."""
        self._last_step = after_one_more_step
        self._stopped.set()
        self._woken.set()

    def is_running(self) -> bool:
        thread = self._thread
        return bool(thread and thread.is_alive() and thread is not threading.current_thread())

    def _run(self) -> None:
        failures, pause = 0, _BATCHING_PAUSE
        while not self._stopped.wait(pause) or self._take_last_step():
            self._woken.clear()
            try:
                wait = self._step()
            except Exception as error:  # noqa: BLE001 - the work stays queued and flush reports it
                if self._stopped.is_set():
                    _log.info("%s stops: %s", self._name, safe_message(error))
                    return
                failures += 1
                most = _LONGEST_STORAGE_PAUSE if isinstance(error, StorageError) else _LONGEST_PAUSE
                pause = min(2 ** min(failures, 30), most)
                details = {"lane": self._name, "failures": failures}
                _log.info("%s will try again: %s", self._name, safe_message(error), extra=details)
                continue
            failures, pause = 0, 0 if wait == 0 else _BATCHING_PAUSE
            if wait is None:
                with self._lock:
                    if not self._woken.is_set():
                        self._thread = None
                        return
            elif wait and not self._stopped.is_set():
                self._woken.wait(min(wait, _LONGEST_PAUSE))

    def _take_last_step(self) -> bool:
        wanted, self._last_step = self._last_step, False
        return wanted
