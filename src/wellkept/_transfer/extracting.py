"""Learning from imported conversations with a model. Progress is stored, so a rerun resumes."""

from collections.abc import Callable, Sequence

from wellkept._learning.extraction.store import (
    ExtractionStatus,
    extraction_jobs,
    extraction_status,
    request_extraction,
    run_extraction,
)
from wellkept._runtime.access import Access
from wellkept._stores.sessions.state import SESSION

_FAILURES_IN_A_ROW = 12


def extract(
    access: Access, sessions: Sequence[str], progress: Callable[[float], None]
) -> ExtractionStatus:
    """Oldest first, so that the model is shown the facts that a later conversation replaces."""
    found = access.find("session", access.own, key=sessions) if sessions else []
    for session in sorted(found, key=lambda record: SESSION.read(record).last_at or ""):
        request_extraction(access, str(session.key))
    start = extraction_status(access)
    last_done, failures_then = start.done, _failures(access)
    for done in run_extraction(access):
        progress(done / max(start.done + start.waiting + start.failed, 1))
        if done > last_done:
            last_done, failures_then = done, _failures(access)
        elif _failures(access) - failures_then >= _FAILURES_IN_A_ROW:
            break  # a wrong key would otherwise be tried on every conversation
    return extraction_status(access)


def errors(access: Access) -> list[str]:
    return list(dict.fromkeys(str(job.error) for job in extraction_jobs(access) if job.error))


def _failures(access: Access) -> int:
    return sum(job.attempts for job in extraction_jobs(access) if job.error)
