"""Asking for extraction, and seeing what came of it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wellkept._core.advice import advice
from wellkept._core.frozen import freeze
from wellkept._learning.extraction.job import add_waiting, enqueue
from wellkept._learning.extraction.progress import KIND, Progress, size
from wellkept._learning.extraction.proposal import KEPT, Proposal
from wellkept._runtime.access import Access
from wellkept._storage.jobs import JobRow
from wellkept._stores.base import Store
from wellkept._stores.sessions.state import SessionState
from wellkept.errors import InvalidInput

_LONGEST_PAUSE = 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractionStatus:
    done: int  # messages
    waiting: int
    failed: int  # set aside, because the model gave no usable reply to them
    kept: int  # items that the model proposed and that passed the checks
    dropped: Mapping[str, int]  # those that did not, by reason


class Extraction(Store):
    _store = "sessions"

    def status(self, session: str | None = None) -> ExtractionStatus:
        """How much was learned from one conversation or from all, and how much was dropped."""
        return extraction_status(self._access, self._check.optional_id(session, "session"))

    def request(self, session: str | None = None) -> ExtractionStatus:
        """Queue the messages that were not learned from yet: imported, older or failed ones."""
        _require_model(self._access)
        key = self._check.optional_id(session, "session")
        for record in self._access.find("session", self._access.own, key=key):
            request_extraction(self._access, str(record.key))
        return self.status(key)

    def preview(self, messages: Mapping[str, Any] | Iterable[Any]) -> list[Proposal]:
        """What the model proposes for these messages, and what would be kept. Stores nothing."""
        _require_model(self._access)
        from wellkept._learning.extraction.preview import preview  # slow to import

        return preview(self._access, messages)


def request_extraction(access: Access, session_id: str) -> None:
    _require_model(access)
    with access.write("user") as writer:
        if session := writer.first("session", key=session_id):
            progress = add_waiting(writer, session_id, [0, SessionState.of(session).next_position])
            for lane, spans in enumerate(progress.lanes):
                if spans:
                    enqueue(writer, session_id, lane)


def extraction_status(access: Access, session_id: str | None = None) -> ExtractionStatus:
    sessions = [Progress.of(record) for record in access.find(KIND, access.own, key=session_id)]
    outcomes = sum((Counter(progress.outcomes) for progress in sessions), Counter[str]())
    return ExtractionStatus(
        done=sum(size(progress.done) for progress in sessions),
        waiting=sum(size(progress.lanes[-1]) for progress in sessions),
        failed=sum(size(lane) for progress in sessions for lane in progress.lanes[:-1]),
        kept=outcomes.pop(KEPT, 0),
        dropped=freeze(dict(sorted(outcomes.items()))),
    )


def extraction_jobs(access: Access) -> list[JobRow]:
    with access.runtime.backend.read() as tables:
        jobs = tables.jobs.list(access.author.tenant)
    return [job for job in jobs if job.audience == access.own and job.kind == KIND]


def run_extraction(access: Access) -> Iterator[int]:
    """Run jobs on this thread until the user's are done or given up, yielding the messages done."""
    jobs = access.runtime.background.jobs
    while True:
        yield extraction_status(access).done
        mine, due_in = extraction_jobs(access), jobs.due_in()
        if due_in is None or all(job.failed for job in mine):
            return
        if not jobs.run_one():
            time.sleep(min(due_in, _LONGEST_PAUSE))


def _require_model(access: Access) -> None:
    if access.runtime.model is None:
        remedy = advice("Pass model=... to Memory, or --model.", http="This server has none.")
        raise InvalidInput(f"Extraction needs a chat model. {remedy}")
