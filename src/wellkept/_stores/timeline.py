"""Placing an edge or an entity's fact in time. Valid time decides, not the order of arrival."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from wellkept._core.clock import from_micros, to_micros
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.facts.validity import TimedPayload, revised
from wellkept.errors import Conflict, InvalidInput

Sources = Mapping[str, str | None]  # message id -> quote
_Timed = TypeVar("_Timed", bound=TimedPayload)


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim(Generic[_Timed]):
    """That something holds from one time to another."""

    kind: RecordKind[_Timed]
    key: str  # equal for records that say the same
    valid_from: datetime | None
    valid_to: datetime | None
    # The record's fields, given the payload of a stored one that says the same.
    fields: Callable[[_Timed | None], Fields]


def write_claim(writer: Writer, claim: Claim[_Timed], excludes: Filters | None = None) -> Record:
    """Store a claim once. It never holds at the same time as a record that `excludes` finds."""
    kind, until = claim.kind, claim.valid_to
    # An end with no start closes what is known to hold then.
    ending = until and writer.first(kind.name, key=claim.key, valid_at=until)
    at = claim.valid_from or (ending.valid_from if ending else writer.now)
    if until is not None and until <= at:
        raise InvalidInput("valid_to must be later than valid_from, which is now unless given.")
    current, later = _current_and_next(writer, claim, excludes, at)
    same = None
    for record in current:
        if record.key == claim.key:
            same = record
        else:
            later += _cut(writer, kind, record, at)[1:]
    following = min(later, key=lambda record: record.valid_from, default=None)
    end = following.valid_from if following else None
    end = min(until, end) if until and end else until or end

    if same:
        fields = claim.fields(kind.read(same).restated_at(at))
        if until and end and same.valid_to and end > same.valid_to:
            fields |= revised(writer, same, fields.pop("payload"), valid_to=end)
    elif following and following.key == claim.key and until != end == following.valid_from:
        same = following
        fields = claim.fields(kind.read(same).restated_at(same.valid_from))
        fields |= revised(writer, same, fields.pop("payload"), valid_from=at)
    else:
        fields = claim.fields(None)
        fields |= {"key": claim.key, "valid_from": at, "valid_to": end, "searchable": True}
        return writer.create(kind.name, **fields)
    same = writer.update(same, **fields)
    return _cut(writer, kind, same, until)[0] if until and same.holds_at(until) else same


def end_record(writer: Writer, record: Record, at: datetime) -> Record:
    if not record.holds_at(at):
        raise Conflict("It does not hold at that time, so it cannot end then.")
    return writer.update(record, **revised(writer, record, valid_to=at))


def with_sources(data: Mapping[str, Any], sources: Sources | None) -> dict[str, Any]:
    return {**data, "sources": {**data.get("sources", {}), **sources}} if sources else dict(data)


def holding(access: Access, as_of: object, history: bool = False) -> Filters:
    """The filter for what holds now or held then. A history has none."""
    if history and as_of is not None:
        raise InvalidInput("A history covers all times, so leave out as_of.")
    return {"valid_at": None if history else access.time(as_of, "as_of") or access.runtime.now()}


def _current_and_next(
    writer: Writer, claim: Claim[_Timed], excludes: Filters | None, at: datetime
) -> tuple[list[Record], list[Record]]:
    """Those that hold at that time, and the next to begin. The rest of a history stays unread."""
    kind, same_key = claim.kind.name, Filters(key=claim.key)
    current: dict[str, Record] = {}
    later = []
    for among in (excludes, same_key) if excludes else (same_key,):
        current |= {record.id: record for record in writer.find(kind, **among | {"valid_at": at})}
        following: Filters = {"begins_after": at, "order": "valid_from", "limit": 1}
        later += writer.find(kind, **among | following)
    return [*current.values()], later


def _cut(writer: Writer, kind: RecordKind[_Timed], record: Record, at: datetime) -> list[Record]:
    """Close a record. If it was stated again later, a second record goes on from then."""
    payload, cut = kind.read(record), to_micros(at)
    before = replace(payload, restated=[moment for moment in payload.restated if moment < cut])
    parts = [writer.update(record, **revised(writer, record, before, valid_to=at))]
    # What was stated at the very instant of the cut is overruled by it.
    later = (moment for moment in payload.restated if moment > cut)
    if again := [moment for moment in later if record.holds_at(from_micros(moment))]:
        fields: Fields = {"text": record.text, "labels": record.labels, "searchable": True}
        fields |= {"key": record.key, "parent": record.parent, "state": record.state}
        fields |= {"valid_from": from_micros(again[0]), "valid_to": record.valid_to}
        after = replace(payload, restated=again[1:], revisions=[])
        fields |= {"payload": after, "importance": record.importance}
        parts.append(writer.create(record.kind, **fields))
    return parts
