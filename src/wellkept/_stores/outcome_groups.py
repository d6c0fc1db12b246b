"""Patterns, procedures and tool entries whose outcomes several people add to.

Each person writes a record of their own. Records with the same key are grouped when they are
read, and their outcomes are combined. So nobody's words are stored in another person's record,
and erasing a person also removes their outcomes.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from wellkept._core import labels
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import decode, replace
from wellkept._core.records import Record
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Filters
from wellkept._stores.outcomes import Outcome, OutcomesPayload, OutcomeStats, Score, combined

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


def digest(*identity: Any) -> str:
    text = json.dumps(identity, sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def group_by_key(
    access: Access,
    kind: RecordKind[_Payload],
    records: Iterable[Record],
    shown: Record | None = None,
) -> list[OutcomeGroup[_Payload]]:
    """The groups, the last used first. A record of outcomes alone counts, but is never shown."""
    by_key: dict[str | None, list[Record]] = {}
    for record in sorted(records, key=lambda record: _read(kind, record).stats.last, reverse=True):
        by_key.setdefault(record.key, []).append(record)
    now, groups = access.runtime.now(), []
    for same_key in by_key.values():
        if full := [record for record in same_key if record.kind == kind.name]:
            latest = same_key[:_MOST_GROUPED]
            stats = combined((_read(kind, record).stats for record in latest), access.settings)
            members = [kind.read(record) for record in latest if record.kind == kind.name]
            record = shown or next(filter(access.wrote, full), full[0])
            score = stats.score(now, access.settings)
            groups.append(OutcomeGroup(record, kind.read(record), members, stats, score))
    return groups


def all_groups(
    access: Access, kind: RecordKind[_Payload], *, parent: str | None = None
) -> list[OutcomeGroup[_Payload]]:
    with access.snapshot():
        records = [
            record for name in _kind_names(kind) for record in access.find(name, parent=parent)
        ]
    return group_by_key(access, kind, records)


def group_of(access: Access, kind: RecordKind[_Payload], record: Record) -> OutcomeGroup[_Payload]:
    """The group that a record belongs to, shown by that record."""
    latest: Filters = {
        "key": record.key,
        "order": "updated_at",
        "descending": True,
        "limit": _MOST_GROUPED,
    }
    found = [member for name in _kind_names(kind) for member in access.find(name, **latest)]
    members = {member.id: member for member in (record, *found)}
    return group_by_key(access, kind, members.values(), shown=record)[0]


def groups_of_hits(
    access: Access, kind: RecordKind[_Payload], hits: Iterable[Ranked]
) -> list[tuple[Ranked, OutcomeGroup[_Payload]]]:
    """The best hit of each group, in the hits' order."""
    best: dict[str | None, Ranked] = {}
    for hit in hits:
        best.setdefault(hit.record.key, hit)
    with access.snapshot():
        return [(hit, group_of(access, kind, hit.record)) for hit in best.values()]


def relevant_hits(access: Access, kind: RecordKind[_Payload], query: object) -> list[Ranked]:
    text = access.check.query(query)
    return access.search(text, kinds=frozenset({kind.name}), limit=_MOST_HITS, relevant_only=True)


def own_record(writer: Writer, kind: str, key: str | None) -> Record | None:
    author = None if writer.audience.visibility == "user" else writer.author
    return writer.first(kind, key=key, author=author)


def add_outcome(
    access: Access,
    kind: RecordKind[_Payload],
    record: Record,
    outcome: Outcome,
    *,
    may_share: bool = True,
) -> None:
    """Count an outcome for everyone who reads the record, or else for this user alone."""
    visibility = record.audience.visibility
    if visibility not in access.grants.write or not may_share:
        visibility = "user"
    with access.write(visibility, also=[record.audience]) as writer:
        if writer.on(record.audience).first(kind.name, ids=[record.id]) is None:
            raise not_found(kind.name)
        new, (_, outcomes_kind) = OutcomeStats.of(outcome, writer.now), _kind_names(kind)
        key = record.key
        if own := own_record(writer, kind.name, key) or own_record(writer, outcomes_kind, key):
            old = _read(kind, own)
            writer.update(own, payload=replace(old, stats=old.stats.then(new, access.settings)))
        else:
            writer.create(
                outcomes_kind,
                key=key,
                parent=record.parent,
                payload=OutcomesPayload(stats=new),
                labels=(labels.derived_from(record.id),),
            )


def require_source(access: Access, writer: Writer, source: str | None) -> None:
    """The transaction must hold the lock of the user's own audience."""
    if source and writer.on(access.own).first("message", ids=[source]) is None:
        raise not_found("message")


def source_labels(message_ids: Iterable[str | None]) -> tuple[str, ...]:
    """With these labels, a record is removed when a message that it quotes is forgotten."""
    return tuple(map(labels.derived_from, dict.fromkeys(filter(None, message_ids))))


def _kind_names(kind: RecordKind[_Payload]) -> tuple[str, str]:
    """The kind itself, and the kind that holds a person's outcomes of what someone else wrote."""
    return kind.name, f"{kind.name}_outcome"


def _read(kind: RecordKind[_Payload], record: Record) -> OutcomesPayload:
    return kind.read(record) if record.kind == kind.name else decode(record, OutcomesPayload)
