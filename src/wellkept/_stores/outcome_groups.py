"""Patterns, procedures and tool entries whose outcomes several people add to.

Each person writes a record of their own. Records with the same key are grouped when they are
read, and their outcomes are combined. So nobody's words are stored in another person's record,
and erasing a person also removes their outcomes.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar, Unpack, cast

from wellkept._core import labels
from wellkept._core.kinds import RECORD_KINDS, RecordKind
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Filters
from wellkept._stores.base import source_message
from wellkept._stores.outcomes import (
    OutcomesPayload,
    OutcomeStats,
    Score,
    checked_outcome,
    combined,
)
from wellkept._stores.paging import newest_first

_Payload = TypeVar("_Payload", bound=OutcomesPayload)

_MOST_GROUPED = 200  # records of one key, the latest first
_MOST_HITS = 200


@dataclass(frozen=True, slots=True)
class OutcomeGroup(Generic[_Payload]):
    record: Record  # the one that is shown: the reader's own if there is one, else the latest
    payload: _Payload  # of that record
    members: Sequence[_Payload]  # of everyone's records
    stats: OutcomeStats
    score: Score
    shows_private: bool  # the reader wrote that record, and so may see its private part


class OutcomeRecords(Generic[_Payload]):
    """One reader's view of the records of one kind."""

    def __init__(self, access: Access, kind: RecordKind[_Payload]) -> None:
        self._access = access
        self._kind = kind
        # It holds a person's outcomes of what someone else wrote.
        self._outcomes_kind = f"{kind.name}_outcome"

    def find(
        self, visibility: object = None, **filters: Unpack[Filters]
    ) -> list[OutcomeGroup[_Payload]]:
        """The groups of the records that match, the last used first."""
        return self._grouped(self._records(visibility, **filters))

    def group_of(self, record: Record) -> OutcomeGroup[_Payload]:
        """The group that a record belongs to, shown by that record."""
        found = self._records(None, key=record.key, **newest_first("updated_at", _MOST_GROUPED))
        members = {member.id: member for member in (record, *found)}
        return self._grouped(members.values(), shown=record)[0]

    def search(self, query: object) -> list[Ranked]:
        text, kinds = self._access.check.query(query), frozenset({self._kind.name})
        return self._access.search(text, kinds=kinds, limit=_MOST_HITS, relevant_only=True)

    def of_hits(self, hits: Iterable[Ranked]) -> list[tuple[Ranked, OutcomeGroup[_Payload]]]:
        """The best hit of each group, in the hits' order."""
        best: dict[str | None, Ranked] = {}
        for hit in hits:
            best.setdefault(hit.record.key, hit)
        with self._access.snapshot():
            return [(hit, self.group_of(hit.record)) for hit in best.values()]

    def add_outcome(self, record: Record, outcome: object, *, may_share: bool = True) -> None:
        """Count an outcome for everyone who reads the record, or else for this user alone."""
        access, checked = self._access, checked_outcome(outcome)
        shares = may_share and record.audience.visibility in access.grants.write
        with access.write(record.audience if shares else "user", also=[record.audience]) as writer:
            if writer.on(record.audience).first(record.kind, ids=[record.id]) is None:
                raise not_found(record.kind)
            new, key = OutcomeStats.of(checked, writer.now), record.key
            own = own_record(writer, record.kind, key)
            if own := own or own_record(writer, self._outcomes_kind, key):
                old = _outcomes(own)
                writer.update(own, payload=replace(old, stats=old.stats.then(new, access.settings)))
            else:
                writer.create(
                    self._outcomes_kind,
                    key=key,
                    parent=record.parent,
                    payload=OutcomesPayload(stats=new),
                    labels=(labels.derived_from(record.id),),
                )

    def _records(self, visibility: object, **filters: Unpack[Filters]) -> list[Record]:
        kinds = [kind for kind in (self._kind.name, self._outcomes_kind) if kind in RECORD_KINDS]
        with self._access.snapshot():
            found = [self._access.find(kind, visibility, **filters) for kind in kinds]
        return list(chain(*found))

    def _grouped(
        self, records: Iterable[Record], shown: Record | None = None
    ) -> list[OutcomeGroup[_Payload]]:
        """A record of outcomes alone counts, but is never shown."""
        access, kind = self._access, self._kind
        by_key: dict[str | None, list[Record]] = {}
        for record in sorted(records, key=lambda record: -_outcomes(record).stats.last):
            by_key.setdefault(record.key, []).append(record)
        now, groups = access.runtime.now(), []
        for same_key in by_key.values():
            if full := [record for record in same_key if record.kind == kind.name]:
                counted = same_key[:_MOST_GROUPED]
                stats = combined((_outcomes(record).stats for record in counted), access.settings)
                members = [kind.read(record) for record in counted if record.kind == kind.name]
                record = shown or next(filter(access.wrote, full), full[0])
                score = stats.score(now, access.settings)
                is_own = access.wrote(record) and access.reads(record)
                group = OutcomeGroup(record, kind.read(record), members, stats, score, is_own)
                groups.append(group)
        return groups


def _outcomes(record: Record) -> OutcomesPayload:
    return cast(OutcomesPayload, RECORD_KINDS[record.kind].read(record))


def own_record(writer: Writer, kind: str, key: str | None) -> Record | None:
    author = None if writer.audience.visibility == "user" else writer.author
    return writer.first(kind, key=key, author=author)


@contextmanager
def writing(access: Access, visibility: object, source: str | None) -> Iterator[Writer]:
    """A transaction in which the message `source` exists and cannot be forgotten."""
    with access.write(visibility, also=access.private if source else ()) as writer:
        if source:
            source_message(access, writer, source)
        yield writer


def source_labels(message_ids: Iterable[str | None]) -> tuple[str, ...]:
    """With these labels, a record is removed when a message that it quotes is forgotten."""
    return tuple(map(labels.derived_from, dict.fromkeys(filter(None, message_ids))))
