"""Placing an edge or an entity's fact in time. Valid time decides, not the order of arrival."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.clock import from_micros, to_micros
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.facts.validity import revised
from wellkept.errors import Conflict, InvalidInput

Sources = Mapping[str, str | None]  # message id -> quote
_RESTATEMENTS_KEPT = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    kind: str
    key: str  # equal for records that say the same
    valid_from: datetime | None
    valid_to: datetime | None
    # The record's fields, given the data of the one that says the same, or an empty dict.
    fields: Callable[[dict[str, Any]], Fields]


def place(writer: Writer, claim: Claim, rivals: Filters | None = None) -> Record:
    """Store a claim once. It never holds at the same time as a record that `rivals` finds."""
    until = claim.valid_to
    # An end with no start closes what is known to hold then.
    ending = until and writer.first(claim.kind, key=claim.key, valid_at=until)
    at = claim.valid_from or (ending.valid_from if ending else writer.now)
    if until is not None and until <= at:
        raise InvalidInput("valid_to must be later than valid_from, which is now unless given.")
    holders, later = _around(writer, claim, rivals, at)
    same = None
    for holder in holders:
        if holder.key == claim.key:
            same = holder
        else:
            later += _cut(writer, holder, at)[1:]
    following = min(later, key=lambda one: one.valid_from, default=None)
    end = following.valid_from if following else None
    end = min(until, end) if until and end else until or end

    if same:
        fields = claim.fields(_restated(same, at))
        if until and end and same.valid_to and end > same.valid_to:
            fields |= revised(writer, same, fields["data"], valid_to=end)
    elif following and following.key == claim.key and until != end == following.valid_from:
        same = following
        fields = claim.fields(_restated(same, same.valid_from))
        fields |= revised(writer, same, fields["data"], valid_from=at)
    else:
        fields = claim.fields({})
        fields |= {"key": claim.key, "valid_from": at, "valid_to": end, "searchable": True}
        return writer.create(claim.kind, **fields)
    same = writer.update(same, **fields)
    return _cut(writer, same, until)[0] if until and same.holds_at(until) else same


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


def _around(
    writer: Writer, claim: Claim, rivals: Filters | None, at: datetime
) -> tuple[list[Record], list[Record]]:
    """Those that hold at that time, and the next to begin. The rest of a history stays unread."""
    stated: Filters = {"key": claim.key}
    holders: dict[str, Record] = {}
    later = []
    for among in (rivals, stated) if rivals else (stated,):
        holders |= {one.id: one for one in writer.find(claim.kind, **among | {"valid_at": at})}
        following: Filters = {"begins_after": at, "order": "valid_from", "limit": 1}
        later += writer.find(claim.kind, **among | following)
    return [*holders.values()], later


def _cut(writer: Writer, record: Record, at: datetime) -> list[Record]:
    """Close a record. If it was stated again later, a second record goes on from then."""
    moments, cut = record.data.get("restated", ()), to_micros(at)
    before = {**record.data, "restated": [one for one in moments if one < cut]}
    parts = [writer.update(record, **revised(writer, record, before, valid_to=at))]
    # A statement made at the very instant of the cut is overruled by it.
    if again := [one for one in moments if one > cut and record.holds_at(from_micros(one))]:
        fields: Fields = {"text": record.text, "labels": record.labels, "searchable": True}
        fields |= {"key": record.key, "parent": record.parent, "state": record.state}
        fields |= {"valid_from": from_micros(again[0]), "valid_to": record.valid_to}
        data = {**record.data, "restated": again[1:], "revisions": []}
        fields |= {"data": data, "importance": record.importance}
        parts.append(writer.create(record.kind, **fields))
    return parts


def _restated(record: Record, at: datetime) -> dict[str, Any]:
    moments = sorted({*record.data.get("restated", ()), to_micros(at)})
    return {**record.data, "restated": moments[-_RESTATEMENTS_KEPT:]}
