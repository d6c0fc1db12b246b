"""Candidates: what could go into a context, as plain data."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from wellkept._core.records import Record
from wellkept._recall.passages import Span
from wellkept._recall.request import Ranked
from wellkept._statements.view import Sentence

# The notes on lines that no longer hold.
OUTDATED = "outdated: this has since changed"
PARTLY_OUTDATED = "partly outdated: some of this has since changed"
ENDED = "no longer true"

MAY_CHANGE = "may change an earlier statement"  # a reason for showing one
SAID_ELSEWHERE = "another line says the same"  # and for leaving one out

TITLE_OF_KIND = {"message": "Past messages", "fact": "Facts"}  # of the kinds that have statements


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


@dataclass(slots=True, kw_only=True, eq=False)  # not frozen, which is slow to build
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
    show_again: bool = False  # it is shown even if the model has seen a line of this record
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


TitledCandidate = tuple[str, ContextCandidate]  # with the title of its section


class Omission(NamedTuple):
    candidate: ContextCandidate
    section: str
    reason: str
    detail: str = ""  # a sentence that explains the reason


@dataclass(slots=True)
class RecalledCandidates:
    """Those for the recalled block. The steps of `gather` change them in place."""

    sections: dict[str, list[ContextCandidate]]  # by title, in the order in which they are shown
    updates: list[ContextCandidate] = field(default_factory=list)  # of what the model has seen

    def in_sections(self) -> list[ContextCandidate]:
        return [candidate for some in self.sections.values() for candidate in some]

    def messages_and_facts(self) -> list[ContextCandidate]:
        return [found for title in TITLE_OF_KIND.values() for found in self.sections.get(title, ())]

    def titles_by_kind(self) -> dict[str, str]:
        """`TITLE_OF_KIND`, but for a kind that is switched off or that the reader has none of."""
        return {kind: title for kind, title in TITLE_OF_KIND.items() if title in self.sections}

    def with_changes(self) -> list[ContextCandidate]:
        return each_with_changes([*self.updates, *self.in_sections()])

    def drop(self, ids: Container[str], reason: str) -> list[Omission]:
        omitted = []
        for title, some in self.sections.items():
            omitted += [Omission(found, title, reason) for found in some if found.id in ids]
            some[:] = [found for found in some if found.id not in ids]
        return omitted


def each_with_changes(candidates: Iterable[ContextCandidate]) -> list[ContextCandidate]:
    return [*dict.fromkeys(new for old in candidates for new in old.with_changes())]


def records_of(candidates: Iterable[ContextCandidate]) -> list[Record]:
    return [record for candidate in candidates if (record := candidate.record)]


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


def in_order(records: Iterable[Record], reason: str, weight: float = 1) -> list[ContextCandidate]:
    """Ranked by their places. With twice the weight, twice as many get in."""
    places = enumerate(records, start=1)
    return [candidate_for(record, reason, place / weight) for place, record in places]


def sentence_candidate(
    record: Record, sentence: Sentence, reason: str, *, in_core: bool
) -> ContextCandidate:
    candidate = candidate_for(record, reason, 0)
    if record.kind == "message":  # a fact is always shown whole
        candidate.content = Sentences(record, {sentence.span: sentence.gist}, in_core)
    return candidate
