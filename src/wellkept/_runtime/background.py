"""The work that follows a write: embedding, jobs and warming. Each has its own thread."""

import atexit
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass

from wellkept._core.forks import ForkAware
from wellkept._recall.vectors import Vectors
from wellkept._runtime.jobs import Job, JobRunner, describe
from wellkept._runtime.worker import BackgroundWorker
from wellkept._statements.index import StatementIndex
from wellkept._storage.contract import Backend
from wellkept.errors import EmbedderError

_BATCH = 64  # small enough that closing need not wait long for one
_EMBEDDING_GRACE = 30.0
_JOB_GRACE = 1.0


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
        *,
        automatic: bool,
    ) -> None:
        self._backend = backend
        self._vectors = vectors
        self._statements = statements
        self._automatic = automatic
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

    def warm(self, load: Callable[[], object]) -> None:
        """Fill a cache ahead of need. Under load the oldest requests are dropped."""
        if self._automatic:
            self._to_warm.append(load)
            self._warming.wake()

    def embed_some(self) -> int:
        """Embed a batch of records, and read the statements of one."""
        with self._embedding_lock:
            try:
                count = self._vectors.fill(_BATCH)
            except EmbedderError:
                while not self._closed and self._statements.fill(_BATCH, wait_for_vectors=False):
                    continue
                raise
            count += self._statements.fill(_BATCH, wait_for_vectors=self._vectors.name is not None)
        if count and self._automatic and self.jobs.handlers:
            self._jobs.wake()  # storing vectors can queue a job
        return count

    def flush(self, timeout: float | None) -> FlushReport:
        give_up = threading.Event()
        outcome: Future[str | None] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._drain(give_up))
            except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
                outcome.set_exception(error)

        # On a thread of its own, so that the timeout holds even during a slow model call.
        threading.Thread(target=work, name="wellkept-flush", daemon=True).start()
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
        self._embedding.stop(_EMBEDDING_GRACE)
        self._warming.stop(_EMBEDDING_GRACE)
        self._jobs.stop(_JOB_GRACE)
        self.jobs.release_running()
        self.jobs.disown_running()

    def after_fork_in_child(self) -> None:
        self.jobs.disown_running()
        if not self._closed:
            self._make_workers()

    def _make_workers(self) -> None:
        self._embedding_lock = threading.Lock()
        self._embedding = BackgroundWorker(
            "wellkept-embedding", lambda: 0 if self.embed_some() else None
        )
        self._jobs = BackgroundWorker(
            "wellkept-jobs", lambda: 0 if self.jobs.run_one() else self.jobs.due_in()
        )
        self._to_warm: deque[Callable[[], object]] = deque(maxlen=8)
        self._warming = BackgroundWorker("wellkept-warming", self._warm_next)

    def _warm_next(self) -> float | None:
        if not self._to_warm:
            return None
        self._to_warm.popleft()()
        return 0

    def _drain(self, give_up: threading.Event) -> str | None:
        """Try every job once more, and embed. Returns the embedder's error, if it had one."""
        self.jobs.hurry(retries=True)
        self._run_jobs(give_up)
        try:
            while not give_up.is_set() and self.embed_some():
                continue
        except EmbedderError as error:
            return str(error)
        self._run_jobs(give_up)
        return None

    def _run_jobs(self, give_up: threading.Event) -> None:
        while not give_up.is_set() and self.jobs.handlers:
            if self.jobs.run_one():
                continue
            running = self.jobs.any_running()
            self.jobs.hurry(retries=False)
            if not running and self.jobs.due_in() != 0:
                return
            time.sleep(0.02)


_open: weakref.WeakSet[Background] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    # A thread that is inside the model's native code when Python shuts down aborts the process.
    for background in list(_open):
        background.close()
