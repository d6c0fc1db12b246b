"""Running durable jobs: leases, retries with back-off, and visible failure."""

import builtins
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import Literal

from wellkept._core.checks import Checks
from wellkept._core.events import EventPublisher
from wellkept._core.settings import Settings
from wellkept._core.threads import got_no_thread, on_thread
from wellkept._core.turns import Turns
from wellkept._runtime.writer import event
from wellkept._storage.contract import Backend
from wellkept._storage.jobs import JobRow
from wellkept.errors import NotFound, StorageError, WellkeptError

_log = logging.getLogger("wellkept.jobs")
_LONGEST_BACKOFF = 3600
CLAIM_PAUSE = 0.25  # seconds between tries to start a job that is due

# It may run twice for one job, after a crash, so it must be safe to repeat.
Handler = Callable[[JobRow], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """Background work that has not finished."""

    id: str
    kind: str
    tenant: str
    user: str | None
    state: Literal["waiting", "running", "retrying", "failed"]
    attempts: int
    error: str | None


def describe(row: JobRow) -> Job:
    state: Literal["waiting", "running", "retrying", "failed"]
    if row.failed:
        state = "failed"
    elif row.token and row.run_at > time.time():
        state = "running"
    else:
        state = "retrying" if row.error else "waiting"
    return Job(
        id=row.id,
        kind=row.kind,
        tenant=row.audience.tenant,
        user=row.audience.name if row.audience.visibility == "user" else None,
        state=state,
        attempts=row.attempts,
        error=row.error,
    )


class Jobs:
    """The unfinished jobs of the whole database."""

    def __init__(self, backend: Backend, check: Checks, wake: Callable[[], None]) -> None:
        self._backend = backend
        self._check = check
        self._wake = wake

    def list(self, *, tenant: str | None = None) -> builtins.list[Job]:
        with self._backend.read() as tables:
            return [*map(describe, tables.jobs.list(self._check.optional_id(tenant, "tenant")))]

    def retry(self, id: str, *, tenant: str | None = None) -> None:
        """Give a job all its attempts again, starting now."""
        with self._backend.write() as tables:
            rows = tables.jobs.list(self._check.optional_id(tenant, "tenant"))
            job = next((row for row in rows if row.id == id), None)
            if job is None:
                raise NotFound("There is no unfinished job with that id.")
            tables.jobs.retry(job, time.time())
        self._wake()


def safe_message(error: BaseException) -> str:
    """Our errors carry no content. Any other's text might, so only its type is kept."""
    return str(error) if isinstance(error, WellkeptError) else type(error).__name__


class JobRunner:
    """Times here are the system's and not the injected clock's: other processes share them."""

    def __init__(self, backend: Backend, settings: Settings, events: EventPublisher) -> None:
        self._backend = backend
        self._settings = settings
        self._events = events
        self._turns = Turns()
        self.handlers: dict[str, Handler] = {}
        self.disown_running()

    def due_in(self) -> float | None:
        """Seconds until a job that this process can run is due; None if there is none."""
        if not self.handlers:
            return None
        with self._backend.read() as tables:
            due = tables.jobs.next_due(list(self.handlers))
        return None if due is None else max(0.0, due - time.time())

    def drain(self, give_up: threading.Event, *, retries: bool) -> None:
        """Run the jobs now, until none is left. With `retries`, those that back off too."""
        if retries:
            self._hurry(retries=True)
        runs: set[Future[None]] = set()
        while not give_up.is_set() and self.handlers:
            if runs := runs.union(self.start_due()):
                ended, runs = wait(runs, CLAIM_PAUSE, FIRST_COMPLETED)
                for run in ended:
                    run.result()
                continue
            with self._backend.read() as tables:
                any_running = tables.jobs.running(list(self.handlers))
            self._hurry(retries=False)
            if not any_running and self.due_in() != 0:
                return
            time.sleep(0.02)

    def _hurry(self, *, retries: bool) -> None:
        if self.due_in() is not None:
            with self._backend.write() as tables:
                tables.jobs.hurry(list(self.handlers), time.time(), retries=retries)

    def run_one(self) -> bool:
        """Run the next job on this thread, if one can start."""
        if job := self._claim():
            self._run(job)
        return job is not None

    def start_due(self, most: int | None = None) -> builtins.list[Future[None]]:
        """Start the jobs that can start, each on a thread."""
        runs = []
        for job in islice(iter(self._claim, None), most):
            runs.append(on_thread(partial(self._run, job)))
            if got_no_thread(runs[-1]):
                self._running.pop(job.id, None)
                self._release(job)
                break
        return runs

    def is_idle(self) -> bool:
        return not self._running

    def _claim(self) -> JobRow | None:
        """Audiences take turns, with one job at a time: each may build on the one before."""
        with self._claiming:
            running = self._running.copy().values()
            if not self.handlers or len(running) >= self._settings.job_concurrency:
                return None
            kinds, taken = list(self.handlers), {job.audience for job in running}
            with self._backend.read() as tables:
                due = self._turns.in_order(tables.jobs.due_audiences(kinds, time.time()))
            for audience in (audience for audience in due if audience not in taken):
                with self._backend.write() as tables:
                    now = time.time()
                    job = tables.jobs.claim(kinds, now, now + self._settings.job_lease, audience)
                if job:
                    self._turns.note_served(audience)
                    self._running[job.id] = job
                    return job
            return None

    def _run(self, job: JobRow) -> None:
        try:
            self._attempt(job)
        finally:
            self._running.pop(job.id, None)

    def _attempt(self, job: JobRow) -> None:
        if job.attempts > self._settings.job_attempts:
            self._fail(job, job.error or "Its process ended each time that it ran.")
            return
        try:
            self._handle_under_lease(job)
        except Exception as error:  # noqa: BLE001 - kept on the job, logged and sent as an event
            self._fail(job, safe_message(error))
        except KeyboardInterrupt:
            self._release(job)
            raise
        else:
            with self._backend.write() as tables:
                tables.jobs.finish(job, time.time())

    def release_running(self) -> None:
        """Hand back unfinished jobs, so that the next process need not wait out their leases."""
        for job in self._running.copy().values():
            self._release(job)

    def _release(self, job: JobRow) -> None:
        with self._backend.write() as tables:
            tables.jobs.release(job, time.time())

    def disown_running(self) -> None:
        self._running: dict[str, JobRow] = {}
        self._claiming = threading.Lock()

    def _fail(self, job: JobRow, message: str) -> None:
        give_up = job.attempts >= self._settings.job_attempts
        pause = min(self._settings.job_backoff * 2 ** min(job.attempts - 1, 30), _LONGEST_BACKOFF)
        with self._backend.write() as tables:
            if not tables.jobs.holds(job):
                return
            tables.jobs.fail(job, message, time.time() + pause, give_up=give_up)
        details = {"job": job.id, "kind": job.kind, "attempts": job.attempts, "final": give_up}
        _log.warning("Job %s (%s) failed: %s", job.id, job.kind, message, extra=details)
        numbers = {"attempts": float(job.attempts), "final": float(give_up)}
        now = datetime.now(UTC)
        self._events.publish(
            [event("job_failed", now, job.audience, None, job.kind, job.id, numbers)]
        )

    def _handle_under_lease(self, job: JobRow) -> None:
        done = threading.Event()
        lease = self._settings.job_lease

        def keep_renewing() -> None:
            while not done.wait(lease / 3) and job.id in self._running:
                try:
                    with self._backend.write() as tables:
                        tables.jobs.renew(job, time.time() + lease)
                except StorageError as error:
                    _log.warning("Could not renew job %s: %s", job.id, error, extra={"job": job.id})

        threading.Thread(target=keep_renewing, name="wellkept-lease", daemon=True).start()
        try:
            self.handlers[job.kind](job)
        finally:
            done.set()
