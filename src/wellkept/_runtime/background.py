"""The work that follows a write: embedding, jobs and warming. Each has its own thread."""

import atexit
import logging
import math
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from functools import partial

from wellkept._core.forks import ForkAware
from wellkept._core.settings import Settings
from wellkept._core.threads import on_thread
from wellkept._recall.vectors import Vectors
from wellkept._runtime.jobs import CLAIM_PAUSE, Job, JobRunner, describe, safe_message
from wellkept._runtime.worker import BackgroundWorker
from wellkept._statements.index import StatementIndex
from wellkept._storage.contract import Backend, Locked
from wellkept.errors import EmbedderError

_log = logging.getLogger("wellkept.jobs")

_BATCH = 64  # small enough that closing need not wait long for one
_FIRST_BATCH_BESIDE_REQUESTS = 4
_PAUSE_BETWEEN_SMALL_BATCHES = 0.02
_EMBEDDING_GRACE = 30.0
_JOB_GRACE = 1.0
_LOCKED_PAUSE = 2.0
_JOB_SPREAD = 1.5  # seconds over which a server that has requests starts `job_concurrency` jobs
_REFUSED_PAUSE = 60.0


@dataclass(frozen=True, slots=True, kw_only=True)
class FlushReport:
    """What was still undone when `flush` returned."""

    failed: tuple[Job, ...]  # raised an error; those not given up will be tried again
    waiting: tuple[Job, ...]  # need a model that this Memory lacks, or time ran out
    unembedded: int  # records that are found by keywords only, for now
    embedder_error: str | None
    timed_out: bool

    @property
    def ok(self) -> bool:
        return not (self.failed or self.waiting or self.unembedded)


class Background(ForkAware):
    def __init__(
        self,
        backend: Backend,
        vectors: Vectors,
        statements: StatementIndex,
        jobs: JobRunner,
        settings: Settings,
    ) -> None:
        self._backend = backend
        self._vectors = vectors
        self._statements = statements
        self._automatic = settings.background_jobs
        self._lock_timeout = settings.lock_timeout
        self._job_gap = _JOB_SPREAD / settings.job_concurrency
        self._last_request = self._last_job_start = -math.inf
        self._batches_in_a_row = 0
        self._closed = False
        self.jobs = jobs
        self._make_workers()
        self.watch_forks()
        _open.add(self)

    def wake(self) -> None:
        if self._automatic:
            self._embedding.wake()
            if self.jobs.handlers:
                self._jobs.wake()

    def note_request(self) -> None:
        """Beside a server's requests, a backlog is spread out, so that none meets all of it."""
        self._last_request = time.monotonic()

    def warm(self, load: Callable[[], object]) -> None:
        """Fill a cache ahead of need. Under load the oldest requests are dropped."""
        if self._automatic:
            self._to_warm.append(load)
            self._warming.wake()

    def embed_some(self, batch: int = _BATCH) -> int:
        """Embed a batch of records, and read the statements of one."""
        read = partial(self._statements.fill, batch, skip_locked=True)
        steps: tuple[Callable[[], int], ...] = (
            partial(self._vectors.fill, batch, skip_locked=True),
            partial(read, wait_for_vectors=self._vectors.name is not None),
        )
        count, locked = 0, None
        with self._embedding_lock:
            for step in steps:
                try:
                    count += step()
                except Locked as error:
                    locked = error
                except EmbedderError:
                    with suppress(Locked):  # the embedder's error says more
                        while not self._closed and read(wait_for_vectors=False):
                            continue
                    raise
        if locked and not count:
            raise locked
        if count and self._automatic and self.jobs.handlers:
            self._jobs.wake()  # storing vectors can queue a job
        return count

    def flush(self, timeout: float | None) -> FlushReport:
        give_up = threading.Event()
        # On a thread of its own, so that the timeout holds even during a slow model call.
        outcome = on_thread(lambda: Context().run(self._drain, give_up))
        try:
            finished = bool(wait([outcome], timeout).done)
        finally:
            give_up.set()
        embedder_error = outcome.result() if finished else None
        self.wake()
        with self._backend.read() as tables:
            left = [describe(row) for row in tables.jobs.list()]
        return FlushReport(
            failed=tuple(job for job in left if job.error),
            waiting=tuple(job for job in left if not job.error),
            unembedded=self._vectors.pending(),
            embedder_error=embedder_error,
            timed_out=not finished,
        )

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        calls = self._vectors.calls
        # The last step gives a program that ends right after a write its vectors.
        self._embedding.stop(after_one_more_step=calls.failure is None)
        self._warming.stop()
        self._jobs.stop()
        threads = self._embedding, self._warming
        _wait_until(
            lambda: (
                calls.is_stalled()
                or (calls.is_idle() and not any(thread.is_running() for thread in threads))
            ),
            _EMBEDDING_GRACE,
        )
        _wait_until(lambda: self.jobs.is_idle() and not self._jobs.is_running(), _JOB_GRACE)
        self.jobs.release_running()
        self.jobs.disown_running()

    def after_fork_in_child(self) -> None:
        self.jobs.disown_running()
        if not self._closed:
            self._make_workers()

    def _make_workers(self) -> None:
        self._embedding_lock = threading.Lock()
        self._embedding = BackgroundWorker("wellkept-embedding", self._embed_next)
        self._jobs = BackgroundWorker("wellkept-jobs", self._start_jobs)
        self._to_warm: deque[Callable[[], object]] = deque(maxlen=8)
        self._warming = BackgroundWorker("wellkept-warming", self._warm_next)

    def _embed_next(self) -> float | None:
        """Trouble with one audience's entries gets a pause that anyone's next write ends."""
        # Beside requests the batches start small, and grow so that a long backlog gets full speed.
        batch = _FIRST_BATCH_BESIDE_REQUESTS + self._batches_in_a_row
        is_small_batch = self._is_serving() and batch < _BATCH and not self._closed
        try:
            count = self.embed_some(batch if is_small_batch else _BATCH)
        except Locked:
            return _LOCKED_PAUSE
        except EmbedderError as error:
            if self._vectors.calls.failure:
                raise
            _log.info("Some records are not embedded yet: %s", error)
            return _REFUSED_PAUSE
        self._batches_in_a_row = self._batches_in_a_row + 1 if count >= min(batch, _BATCH) else 0
        if not count:
            return None
        return _PAUSE_BETWEEN_SMALL_BATCHES if is_small_batch else 0

    def _is_serving(self) -> bool:
        return time.monotonic() < self._last_request + _JOB_SPREAD

    def _start_jobs(self) -> float | None:
        now, is_serving = time.monotonic(), self._is_serving()
        if is_serving and now < self._last_job_start + self._job_gap:
            return self._last_job_start + self._job_gap - now
        for job in self.jobs.start_due(most=1 if is_serving else None):
            job.add_done_callback(self._after_job)
            self._last_job_start = now
        if is_serving and self._last_job_start == now:
            return self._job_gap
        due_in = self.jobs.due_in()
        return CLAIM_PAUSE if due_in == 0 else due_in

    def _after_job(self, job: Future[None]) -> None:
        if not (error := job.exception()):
            self._jobs.wake()
        elif not self._closed:  # it is still in the queue, so the worker looks again by itself
            _log.info("A job will run again: %s", safe_message(error))

    def _warm_next(self) -> float | None:
        if not self._to_warm:
            return None
        self._to_warm.popleft()()
        return 0

    def _drain(self, give_up: threading.Event) -> str | None:
        """Try every job once more, and embed. Returns the embedder's error, if it had one."""
        self.jobs.drain(give_up, retries=True)
        try:
            self._embed_all(give_up)
        except EmbedderError as error:
            return str(error)
        self.jobs.drain(give_up, retries=False)
        return None

    def _embed_all(self, give_up: threading.Event) -> None:
        deadline = time.monotonic() + self._lock_timeout
        while not give_up.is_set():
            try:
                if not self.embed_some():
                    return
                deadline = time.monotonic() + self._lock_timeout
            except Locked:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)


def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    started = time.monotonic()
    while not condition() and (waited := time.monotonic() - started) < seconds:
        time.sleep(min(0.0002 + waited / 10, 0.05))


_open: weakref.WeakSet[Background] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    # A thread that is inside the model's native code when Python shuts down aborts the process.
    for background in list(_open):
        background.close()
