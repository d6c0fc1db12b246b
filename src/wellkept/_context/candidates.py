"""Candidates: what could go into a context, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from wellkept._core.records import Record
from wellkept._recall.passages import Span
from wellkept._recall.request import Ranked

# The notes on lines that no longer hold.
OUTDATED = "outdated: this has since changed"
PARTLY_OUTDATED = "partly outdated: some of this has since changed"
ENDED = "no longer true"

SAID_ELSEWHERE = "another line says the same"  # a reason for leaving one out
SURPLUS_PINS = 50  # of the pinned facts beyond the limit, so many are listed as left out


class PlainLine(NamedTuple):
    """A line's parts, where they are not simply a record's date, author and text."""

    at: datetime
    text: str
    keep_start: bool = False  # a long text is cut at its end, not around the message's words


class Sentences(NamedTuple):
    """A message that is shown by some of its sentences."""

    record: Record
    gist_of: Mapping[Span, Span]  # the span of each, with the part of it that matters most
    in_core: bool = False  # its heading says whose words they are, and only the gists are shown

    def spans(self) -> list[Span]:
        return sorted(self.gist_of.values() if self.in_core else self.gist_of)


@dataclass(slots=True, kw_only=True)  # not frozen, which is slow to build
class ContextCandidate:
    id: str
    kind: str
    reason: str
    rank: float  # candidates from all sections are taken lowest rank first
    preview: str  # shown in `Context.omitted` if it is left out
    # A string is a finished line, which is never shortened.
    content: Record | Sentences | PlainLine | str
    note: str = ""  # shown in brackets before the text
    order: tuple[object, ...] = ()  # within its section; by rank if empty
    hit: Ranked | None = None
    label: str | None = None  # starts the line in place of the id, for what is not a record
    changes: Sequence["ContextCandidate"] = ()  # it is shown only together with these
    is_news: bool = False  # it is shown even if the model has seen a line of this record
    said_in: Sequence[tuple[str, str]] = ()  # the ids and clauses of messages that say all of it
    is_passage: bool = False  # its record holds one passage of a file, which may show several
    signals: Mapping[str, float] | None = None  # why it was chosen, if search did not find it
    may_change: Sequence[str] = ()  # ids of records that it is shown for, though not tied to
    change_probability: float = 0.0  # that a later statement has outdated it, if that is known

    def with_changes(self) -> list["ContextCandidate"]:
        """Its changes and theirs, then itself. A list that is cut at its end loses it first."""
        found = [self]
        for member in found:
            for new in member.changes:
                # A message may come twice, with different sentences.
                is_whole = new.kind != "message"
                if not any(new is seen or (is_whole and new.id == seen.id) for seen in found):
                    found.append(new)
        return found[::-1]

    @property
    def record(self) -> Record | None:
        content = self.content
        if isinstance(content, Sentences):
            return content.record
        return content if isinstance(content, Record) else None


class Omission(NamedTuple):
    candidate: ContextCandidate
    section: str
    reason: str
    detail: str = ""  # a sentence that explains the reason


def split_pins(pinned: Sequence[Record], most: int) -> tuple[list[Record], list[Omission]]:
    """The pinned facts of one audience, the most important first: those to show, and the rest."""
    reason = f"only {most} pinned facts are shown"
    detail = "The most important go first, and then the newest. The setting is core_facts."
    rest = [
        Omission(candidate_for(fact, "pinned", 0), "", reason, detail) for fact in pinned[most:]
    ]
    return [*pinned[:most]], rest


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
        # Messages follow the facts of their section, in order of time.
        order=(2, record.valid_from, record.serial) if record.kind == "message" else (),
        hit=hit,
    )
