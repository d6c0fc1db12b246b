"""Calling an embedder with a deadline, and leaving it alone for a while once it fails."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wellkept._core.fair_pool import waiting_outside
from wellkept._core.forks import ForkAware
from wellkept._core.threads import got_no_thread, on_thread
from wellkept._embedders import Embedder, unit_vectors
from wellkept._embedders.built_in import BuiltInEmbedder, Stage
from wellkept.errors import EmbedderError

_log = logging.getLogger("wellkept")

PAUSE_SECONDS = 30.0
_BATCH_TIMEOUTS = 15  # how many times as long as a search the background waits
_MOST_READERS = 32
_MOST_UNANSWERED = 256  # each keeps a thread, which cannot be stopped
_LONGEST_LOADING = 120.0  # seconds
_QUICK_SECONDS = 0.05  # a shorter wait is mostly our own work, such as an SDK building a request
_POLL_SECONDS = 0.1
# The embedder is silent when several calls in a row are overdue: past a share of the timeout, and
# past a multiple of what its slowest recent answer took.
_OVERDUE_CALLS = 3
_OVERDUE_SHARE = 1 / 8
_OVERDUE_MULTIPLE = 4
_ADVICE = "Check its server or the network, or raise embedder_timeout."

_Vectors = NDArray[np.float32]


class Crowded(EmbedderError):
    """The embedder may be working, but too many calls are waiting for it."""


class EmbedderCalls(ForkAware):
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._has_answered = False
        self._heard_at = 0.0
        self._slowest_lately = 0.0  # seconds
        self.after_fork_in_child()
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        self._lock = threading.Lock()
        self._readers = threading.Semaphore(_MOST_READERS)
        self._unanswered: dict[Future[_Vectors], tuple[Embedder, float]] = {}
        self.note_success()

    def note_success(self) -> None:
        self.failure: str | None = None  # why the embedder is left alone
        self._retry_at = 0.0

    def note_failure(self, error: EmbedderError) -> None:
        if self.failure is None:
            _log.info("embedder failed", extra={"pause": PAUSE_SECONDS})
        self.failure, self._retry_at = str(error), time.monotonic() + PAUSE_SECONDS

    def require_no_pause(self) -> None:
        """When a pause is over, one caller gets to find out whether the embedder is back."""
        if (failure := self.failure) is None:
            return
        with self._lock:
            if time.monotonic() < self._retry_at:
                raise EmbedderError(failure)
            self._retry_at = time.monotonic() + PAUSE_SECONDS

    def embed(
        self, embedder: Embedder, texts: Sequence[str], *, query: bool, patient: bool
    ) -> _Vectors:
        """`patient` is for work that no reader waits for."""
        work = partial(unit_vectors, embedder, texts, query=query)
        if getattr(embedder, "never_waits", False) is True:
            return work()
        if patient:
            return self._call(embedder, work, patient=True)
        started, readers = time.monotonic(), self._readers
        if not readers.acquire(timeout=self._timeout):
            raise Crowded(f"{_MOST_READERS} searches are waiting for it already.")
        try:
            if time.monotonic() - started > _POLL_SECONDS and (failure := self.failure):
                raise EmbedderError(failure)
            return self._call(embedder, work, patient=False)
        finally:
            readers.release()

    def is_stalled(self) -> bool:
        """Whether a call is unanswered that is not worth waiting for."""
        now = time.monotonic()
        return any(
            (self.failure or now - started > self._timeout) and not _stage(embedder)
            for embedder, started in self._unanswered.copy().values()
        )

    def is_idle(self) -> bool:
        return not self._unanswered

    def _call(self, embedder: Embedder, work: Callable[[], _Vectors], *, patient: bool) -> _Vectors:
        seconds = self._timeout * (_BATCH_TIMEOUTS if patient else 1)
        if len(self._unanswered) < _MOST_UNANSWERED:
            call: Future[_Vectors] = Future()
            self._unanswered[call] = embedder, time.monotonic()
            call.add_done_callback(self._answered)
            if self._ends_within(on_thread(work, call), seconds, embedder, patient=patient):
                return work() if got_no_thread(call) else call.result()
        if _stage(embedder) == "downloading":
            fault = "is still being downloaded. To wait for that, call flush() after a write."
        else:
            fault = f"gave no answer in {seconds:g} seconds. {_ADVICE}"
        error = EmbedderError(f"The embedder '{embedder.name}' {fault}")
        self.note_failure(error)
        raise error

    def _ends_within(
        self, call: Future[_Vectors], seconds: float, embedder: Embedder, *, patient: bool
    ) -> bool:
        """Loading does not count. A download counts half, and for a patient caller not at all."""
        weights = {"loading": 0, "downloading": 0 if patient else 0.5, None: 1}
        may_load_until = time.monotonic() + _LONGEST_LOADING
        try:
            call.exception(_QUICK_SECONDS)
        except TimeoutError:
            with waiting_outside():
                while seconds > 0 and not call.done():
                    if not patient and self._is_silent():
                        raise self._give_up_early(call, embedder) from None
                    started = time.monotonic()
                    wait([call], _POLL_SECONDS)
                    weights["loading"] = started > may_load_until
                    seconds -= weights[_stage(embedder)] * (time.monotonic() - started)
        return call.done()

    def _is_silent(self) -> bool:
        usual = max(_OVERDUE_SHARE * self._timeout, _OVERDUE_MULTIPLE * self._slowest_lately)
        overdue = sum(
            self._heard_at < started < time.monotonic() - usual and not _stage(embedder)
            for embedder, started in self._unanswered.copy().values()
        )
        return self._has_answered and overdue >= _OVERDUE_CALLS

    def _give_up_early(self, call: Future[_Vectors], embedder: Embedder) -> Crowded:
        """An answer that still comes within the timeout ends the pause that begins here."""
        fault = f"gave no answer to {_OVERDUE_CALLS} calls in a row. {_ADVICE}"
        error = Crowded(f"The embedder '{embedder.name}' {fault}")
        self.note_failure(error)
        deadline = time.monotonic() + self._timeout

        def end_pause(_call: object) -> None:
            if not call.exception() and time.monotonic() < deadline:
                self.note_success()

        call.add_done_callback(end_pause)
        return error

    def _answered(self, call: Future[_Vectors]) -> None:
        self._heard_at = now = time.monotonic()
        _, started = self._unanswered.pop(call, (None, now))
        if call.exception():
            return
        if self._has_answered:
            self._slowest_lately = max(now - started, 0.9 * self._slowest_lately)
        else:
            self._has_answered = True
            self.note_success()  # however late: it had to start, or to be downloaded


def _stage(embedder: Embedder) -> Stage:
    return embedder.stage() if isinstance(embedder, BuiltInEmbedder) else None
