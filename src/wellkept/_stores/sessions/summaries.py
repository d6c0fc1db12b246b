"""Recaps of a session's oldest whole turns. The messages themselves stay as they are."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, Count
from wellkept._core.records import Record
from wellkept._messages import parts
from wellkept._runtime.access import Access
from wellkept._runtime.hooks import SessionHooks
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.base import Store
from wellkept._stores.paging import oldest_first
from wellkept._stores.results import as_result
from wellkept._stores.sessions.extractive import quotes
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, by_position, unpack

EXTRACTIVE_TOKENS = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    id: str
    session: str
    text: str
    first: int  # the positions of the first and last message that it covers
    last: int
    method: Literal["extractive", "model"]
    at: datetime  # when the first of them was said


class SummaryPayload(CommonPayload, kw_only=True, frozen=True):
    first: Count  # the position of the first message that it covers; the record's is the last
    since: Count  # the position of the first turn whose history may show this text


SUMMARY = RecordKind(
    name="summary",
    payload=SummaryPayload,
    searchable=True,
    search_heading="Summaries",
    part_of_parent=True,
    restore=RestoreRules(requires=("parent",), user_only=True, editable=False),
)


class Summaries(Store):
    _store = "summaries"

    def __init__(self, access: Access, session_id: str) -> None:
        super().__init__(access)
        self._session = session_id

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[Summary]:
        """The session's summaries, oldest first."""
        page = oldest_first("position", limit, offset)
        records = by_position(self._access, "summary", self._session, **page)
        return [_to_summary(record) for record in records]


def summarise_if_due(
    access: Access, writer: Writer, session_id: str, state: SessionState, newest: Record
) -> None:
    """Once the unsummarised messages pass a limit, recap all but half that limit of them."""
    runtime = access.runtime
    most_messages = runtime.settings.summary_after_messages
    most_tokens = runtime.budget.allocate().history

    def exceeds(share: float, start: tuple[int, int], end: tuple[int, int]) -> bool:
        return end[0] - start[0] > most_messages * share or end[1] - start[1] > most_tokens * share

    end = (state.next_position, state.offset)
    start = (state.summarised_position, state.summarised_offset)
    has_whole_turn = state.last_turn > state.summarised_position
    if not runtime.enabled("summaries") or not has_whole_turn or not exceeds(1, start, end):
        return
    # In the middle of a tool loop, the prefix under the model's thinking must not change.
    if parts.starts_turn(unpack(newest)):
        since = newest.position
    elif parts.ends_turn(unpack(newest)):
        since = state.next_position
    else:
        return
    tail = writer.find("message", parent=session_id, min_position=start[0], order="position")
    turn_starts = [n for n in range(1, len(tail)) if parts.starts_turn(unpack(tail[n]))]
    if not turn_starts:  # what came before the latest turn was forgotten
        state.last_turn = state.summarised_position
    first = 0
    for n in turn_starts:
        here = (tail[n].position, MESSAGE.read(tail[n]).offset)
        is_last = n == turn_starts[-1] or not exceeds(0.5, here, end)
        if is_last or exceeds(0.9, start, here):
            fields = extractive_fields(runtime, tail[first:n], since)
            fields |= {"parent": session_id, "position": here[0] - 1}
            fields["valid_from"] = tail[first].valid_from
            _run_hooks(runtime, writer, writer.create("summary", **fields))
            state.summarised_position, state.summarised_offset = start = here
            first = n
        if is_last:
            break


def summary_of(writer: Writer, message: Record) -> Record | None:
    summary = writer.on(message.audience).first(
        "summary", parent=message.parent, min_position=message.position, order="position"
    )
    return summary if summary and SUMMARY.read(summary).first <= message.position else None


def rebuild_summary(runtime: Runtime, writer: Writer, summary: Record) -> None:
    writer = writer.on(summary.audience)
    if covered := writer.find("message", **covered_by(summary)):
        fields = extractive_fields(runtime, covered, SUMMARY.read(summary).since)
        _run_hooks(runtime, writer, writer.update(summary, **fields))
    else:
        writer.delete(summary)


def extractive_fields(runtime: Runtime, messages: Sequence[Record], since: int) -> Fields:
    """`since` is the position of the first turn whose history may show this text."""
    chosen = quotes(messages, EXTRACTIVE_TOKENS, runtime.count_tokens, runtime.secrets)
    return {
        "text": "\n".join(quote.text for quote in chosen),
        "searchable": False,  # it only repeats messages, which are searchable themselves
        "state": "extractive",
        "data": SummaryPayload(first=messages[0].position, since=since).to_data(),
    }


def covered_by(summary: Record) -> Filters:
    """Finds the messages that a summary covers."""
    span: Filters = {"min_position": SUMMARY.read(summary).first, "max_position": summary.position}
    return span | {"parent": summary.parent, "order": "position"}


def _run_hooks(runtime: Runtime, writer: Writer, summary: Record) -> None:
    for hook in runtime.service(SessionHooks).on_summary:
        hook(writer, summary)


def _to_summary(record: Record) -> Summary:
    method = "model" if record.state == "model" else "extractive"
    payload, last = SUMMARY.read(record), record.position
    return as_result(Summary, record, payload, session=record.parent, last=last, method=method)
