"""Candidates: what could go into a context, as plain data."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from wellkept._core.records import Record
from wellkept._recall.request import Ranked


class PlainLine(NamedTuple):
    """A line's parts, where they are not simply a record's date, author and text."""

    at: datetime
    text: str
    keep_start: bool = False  # a long text is cut at its end, not around the message's words


@dataclass(slots=True, kw_only=True)  # not frozen, which is slow to build
class ContextCandidate:
    id: str
    kind: str
    reason: str
    rank: float  # candidates from all sections are taken lowest rank first
    preview: str  # shown in `Context.omitted` if it is left out
    content: Record | PlainLine | str  # a string is a finished line, which is never shortened
    note: str = ""  # shown in brackets before the text
    order: tuple[object, ...] = ()  # within its section; by rank if empty
    hit: Ranked | None = None
    label: str | None = None  # starts the line in place of the id, for what is not a record


class Omission(NamedTuple):
    candidate: ContextCandidate
    section: str
    reason: str


def candidate_for(
    record: Record, reason: str, rank: float, *, hit: Ranked | None = None, note: str = ""
) -> ContextCandidate:
    return ContextCandidate(
        id=record.id,
        kind=record.kind,
        reason=reason,
        rank=rank,
        preview=record.text,
        content=record,
        note=note,
        order=(record.valid_from, record.serial) if record.kind == "message" else (),
        hit=hit,
    )
