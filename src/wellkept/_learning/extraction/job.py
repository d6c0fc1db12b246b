"""The job: one model call for the next batch of a session's messages."""

import logging
from collections import Counter

from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._learning.extraction.batch import Batch, take_batch
from wellkept._learning.extraction.progress import KIND, Progress, Span
from wellkept._learning.extraction.speakers import Speakers
from wellkept._learning.jobs import access_for, may_call_model, unchanged
from wellkept._runtime.access import Access
from wellkept._runtime.model_calls import UnusableReply
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.jobs import JobRow
from wellkept._stores.sessions.stored import by_position

_log = logging.getLogger("wellkept.extraction")
_MESSAGES_READ = 200


def queue_new_messages(access: Access, writer: Writer, messages: list[Record]) -> None:
    if may_call_model():
        session_id = str(messages[0].parent)
        span = [messages[0].position, messages[-1].position + 1]
        lanes = add_waiting(writer, session_id, span).lanes
        enqueue(writer, session_id, len(lanes) - 1, delay=access.settings.extraction_delay)


def add_waiting(writer: Writer, session_id: str, span: Span) -> Progress:
    record = writer.first(KIND, key=session_id)
    progress = Progress.of(record)
    progress.add_waiting(span)
    if record:
        writer.update(record, payload=progress)
    elif session := writer.first("session", key=session_id):
        of_session = (labels.derived_from(session.id),)
        writer.create(KIND, key=session_id, payload=progress, labels=of_session)
    return progress


def enqueue(writer: Writer, session_id: str, lane: int, *, delay: float = 0) -> None:
    writer.enqueue(KIND, f"{lane}:{session_id}", {"session": session_id, "lane": lane}, delay=delay)


def extract(runtime: Runtime, job: JobRow) -> None:
    # A program without a chat model does not wait for these to be imported.
    from wellkept._learning.extraction.asking import ask_about
    from wellkept._learning.extraction.writing import write_answer

    access, session_id, lane = access_for(runtime, job), job.payload["session"], job.payload["lane"]
    with access.snapshot():
        started = access.first(KIND, access.own, key=session_id)
        lanes = Progress.of(started).lanes
        if started is None or lane >= len(lanes) or not lanes[lane]:
            return
        most = _batch_size(runtime.settings, job.attempts)
        batch, span, read = _next_batch(access, session_id, lanes[lane][0], most)
    answer, failure = None, None
    try:
        answer = ask_about(access, batch.said)
    except UnusableReply as error:
        if job.attempts < runtime.settings.job_attempts:
            raise
        failure = error

    outcomes: Counter[str] = Counter()
    with access.write("user") as writer:
        record = writer.first(KIND, ids=[started.id])
        if record is None:
            return  # the session was deleted
        progress = Progress.of(record)
        if answer is None:
            lane = progress.set_aside(lane, span)
        elif unchanged(writer, [*read, *answer.known]):
            proposals = write_answer(access, writer, answer)
            outcomes.update(proposal.outcome for proposal in proposals)
            progress.finish(lane, span)
            progress.outcomes = dict(Counter(progress.outcomes) + outcomes)
        writer.update(record, payload=progress)
        if progress.lanes[lane]:
            enqueue(writer, session_id, lane)
    if failure:
        raise failure
    for outcome, count in outcomes.items():
        runtime.meter.record("extraction_items", count, outcome=outcome)
    _log.info("Job %s extracted: %s", job.id, dict(outcomes), extra={"job": job.id})


def _batch_size(settings: Settings, attempt: int) -> int:
    """A smaller batch may fit the reply's limit, and it narrows down what the model refuses."""
    if 1 < attempt == settings.job_attempts:
        return 1
    return max(1, settings.extraction_batch >> (attempt - 1))


def _next_batch(
    access: Access, session_id: str, wanted: Span, most: int
) -> tuple[Batch, Span, list[Record]]:
    """The batch, the positions that it accounts for, and the messages that it draws on."""
    start, end = wanted[0], min(wanted[1], wanted[0] + _MESSAGES_READ)
    messages = by_position(
        access, "message", session_id, min_position=start - 1, max_position=end - 1
    )
    before = messages.pop(0) if messages and messages[0].position < start else None
    batch = take_batch(access, Speakers(access, messages), before, messages, most)
    if len(batch.taken) < len(messages):
        end = messages[len(batch.taken)].position
    return batch, [start, end], [*filter(None, [before]), *batch.taken]
