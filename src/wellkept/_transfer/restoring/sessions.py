"""Restoring a conversation over one that is there: it may grow at its end, and that is all."""

from dataclasses import dataclass, field
from typing import Literal

from wellkept._core.checks import require
from wellkept._core.records import Record
from wellkept._learning.jobs import without_model_calls
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, is_carried
from wellkept._stores.sessions.summaries import SUMMARY, rebuild_summary

_PARTS = ("session", "message", "summary")

Verdict = Literal["write", "known", "conflict"]


@dataclass(slots=True)
class SessionInFile:
    """One conversation of a file."""

    end: int | None = None  # its next position; None until its own record is seen
    offset: int = 0
    messages: dict[int, tuple[str, int]] = field(default_factory=dict)  # id and offset
    summaries: list[tuple[int, int]] = field(default_factory=list)
    stored: SessionState | None = None
    conflicts: bool = False
    grew: bool = False

    def add(self, record: Record) -> None:
        if record.kind == "session":
            require(self.end is None, "Its conversation is in the file twice.")
            state = SessionState.of(record)
            self.end, self.offset = state.next_position, state.offset
            fits = state.summarised_position <= self.end and state.summarised_offset <= self.offset
            require(fits, "It is summarised too far.")
        elif record.kind == "summary":
            self.summaries.append((SUMMARY.read(record).first, record.position))
        else:
            require(record.position not in self.messages, "Another message has its position.")
            self.messages[record.position] = record.id, MESSAGE.read(record).offset

    def require_whole(self) -> None:
        require(self.end is not None, "It has no record of the kind session.")
        end = self.end or 0
        offsets = [*(offset for _, (_, offset) in sorted(self.messages.items())), self.offset]
        is_within = all(position < end for position in self.messages)
        require(is_within and offsets == sorted(offsets), "Its messages are out of order.")
        spans_fit = all(first <= last < end for first, last in self.summaries)
        require(spans_fit, "One of its summaries covers messages that it does not have.")

    def compare(self, writer: Writer, session_id: str, ids: dict[str, str]) -> None:
        """Note what is there. It conflicts if another message has the place of one of ours."""
        session = writer.first("session", key=session_id)
        self.stored = SessionState.of(session) if session else None
        for stored in writer.find("message", parent=session_id) if session else ():
            ours, _ = self.messages.get(stored.position, (stored.id, 0))
            self.conflicts = self.conflicts or ids.get(ours, ours) != stored.id

    def verdict(self, record: Record) -> Verdict:
        if self.conflicts:
            return "conflict"
        if self.stored is None:
            return "write"
        grows = (self.end or 0) > self.stored.next_position
        if record.kind == "session":
            is_new = grows
        elif record.kind == "summary":
            is_new = grows and SUMMARY.read(record).first >= self.stored.summarised_position
        else:  # one that is missing further back was forgotten here
            is_new = record.position >= self.stored.next_position
        self.grew = self.grew or is_new
        return "write" if is_new else "known"

    def recount(self, runtime: Runtime, writer: Writer, session_id: str) -> None:
        """Messages that were forgotten on one side only must not be counted or quoted."""
        session = writer.first("session", key=session_id)
        if not (self.grew and self.stored and session):
            return
        present = {message.position for message in writer.find("message", parent=session_id)}
        state = SessionState.of(session)
        if present != self.messages.keys():
            state.messages, state.rewritten_before = len(present), state.next_position
            state.save(writer, session_id, session)
            first_new = self.stored.summarised_position
            for summary in writer.find("summary", parent=session_id, min_position=first_new):
                with without_model_calls():
                    rebuild_summary(runtime, writer, summary)


def is_part(record: Record) -> bool:
    return record.kind in _PARTS and not is_carried(record)


def session_of(record: Record) -> str:
    return str(record.key if record.kind == "session" else record.parent)
