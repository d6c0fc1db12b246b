"""Jobs that have failed, or that nothing runs."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from wellkept._doctor.findings import Finding
from wellkept._storage.contract import Backend
from wellkept._storage.jobs import JobRow

CHECK = "jobs"

_OVERDUE = 600  # seconds
_WORKER = "Run `wellkept worker`, with --model for extraction and summaries."


def check_jobs(backend: Backend, *, retry: bool) -> Iterator[Finding]:
    with backend.read() as tables:
        jobs, now = tables.jobs.list(), time.time()
    failed = [job for job in jobs if job.failed]
    retrying = [job for job in jobs if job.error and not job.failed]
    overdue = [job for job in jobs if not job.failed and job.run_at < now - _OVERDUE]
    if failed and retry:
        for job in failed:
            with backend.write() as tables:
                tables.jobs.retry(job, now)
        yield Finding(CHECK, "repaired", f"Queued again: {_kinds(failed)}.", _WORKER)
    elif failed:
        advice = "Remove the cause, then run `wellkept doctor --retry-jobs`."
        yield Finding(CHECK, "problem", f"Given up: {_kinds(failed)}. {_cause(failed)}", advice)
    if retrying:
        message = f"Failed, and to be tried again: {_kinds(retrying)}. {_cause(retrying)}"
        yield Finding(CHECK, "warning", message, "Remove the cause before their attempts run out.")
    if overdue:
        message = f"Due for more than {_OVERDUE // 60} minutes: {_kinds(overdue)}."
        yield Finding(CHECK, "warning", message, _WORKER)
    if not (failed or retrying or overdue):
        yield Finding(CHECK, "ok", f"Queued: {_kinds(jobs) or 'none'}.")


def _kinds(jobs: Sequence[JobRow]) -> str:
    counts = Counter(job.kind for job in jobs)
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())


def _cause(jobs: Sequence[JobRow]) -> str:
    [(error, _)] = Counter(job.error for job in jobs).most_common(1)
    return f"The commonest error: {error}"
