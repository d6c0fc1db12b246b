"""Placing an edge or an entity's fact in time. Valid time decides, not the order of arrival."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TypeVar

from wellkept._core.kinds import RecordKind
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.facts.validity import (
    TimedPayload,
    close,
    require_holding,
    resume_if_restated,
    revised,
)
from wellkept.errors import InvalidInput

Sources = Mapping[str, str | None]  # message id -> quote
_Timed = TypeVar("_Timed", bound=TimedPayload)


def write_timed(
    writer: Writer,
    kind: RecordKind[_Timed],
    key: str,
    make_fields: Callable[[_Timed | None], Fields],
    valid_from: datetime | None,
    until: datetime | None,
    excludes: Filters | None,
) -> Record:
    """Store once that something holds for a time, but never while a record in `excludes` does.

    Records that say the same have one `key`. `make_fields` gets the payload of such a stored one.
    """
    # An end with no start closes what is known to hold then.
    ending = until and writer.first(kind.name, key=key, valid_at=until)
    at = valid_from or (ending.valid_from if ending else writer.now)
    if until is not None and until <= at:
        raise InvalidInput("valid_to must be later than valid_from, which is now unless given.")
    current, later = _current_and_next(writer, kind.name, key, excludes, at)
    same = None
    for record in current:
        if record.key == key:
            same = record
        else:
            later += _cut(writer, kind, record, at)[1:]
    following = min(later, key=lambda record: record.valid_from, default=None)
    end = following.valid_from if following else None
    end = min(until, end) if until and end else until or end

    if same:
        fields = make_fields(kind.read(same).restated_at(at))
        if until and end and same.valid_to and end > same.valid_to:
            fields |= revised(writer, same, fields.pop("payload"), valid_to=end)
    elif following and following.key == key and until != end == following.valid_from:
        same = following
        fields = make_fields(kind.read(same).restated_at(same.valid_from))
        fields |= revised(writer, same, fields.pop("payload"), valid_from=at)
    else:
        fields = make_fields(None)
        fields |= {"key": key, "valid_from": at, "valid_to": end, "searchable": True}
        return writer.create(kind.name, **fields)
    same = writer.update(same, **fields)
    return _cut(writer, kind, same, until)[0] if until and same.holds_at(until) else same


def end_record(writer: Writer, record: Record, at: datetime) -> Record:
    require_holding(record, at)
    return close(writer, record, at)


def retract(access: Access, kind: str, record_id: object, at: object) -> Record:
    """End a record at a caller's time, or now, in a transaction of its own."""
    moment = access.time(at, "at")
    with access.edit(kind, record_id) as (writer, record):
        return end_record(writer, record, moment or writer.now)


def holding(access: Access, as_of: object, history: bool = False) -> Filters:
    """The filter for what holds now or held then. A history has none."""
    if history and as_of is not None:
        raise InvalidInput("A history covers all times, so leave out as_of.")
    return {"valid_at": None if history else access.time(as_of, "as_of") or access.runtime.now()}


def _current_and_next(
    writer: Writer, kind: str, key: str, excludes: Filters | None, at: datetime
) -> tuple[list[Record], list[Record]]:
    """Those that hold at that time, and the next to begin. The rest of a history stays unread."""
    same_key = Filters(key=key)
    current: dict[str, Record] = {}
    later = []
    for among in (excludes, same_key) if excludes else (same_key,):
        current |= {record.id: record for record in writer.find(kind, **among | {"valid_at": at})}
        following: Filters = {"begins_after": at, "order": "valid_from", "limit": 1}
        later += writer.find(kind, **among | following)
    return [*current.values()], later


def _cut(writer: Writer, kind: RecordKind[_Timed], record: Record, at: datetime) -> list[Record]:
    """Close a record. If it was stated again later, a second record goes on from then."""
    payload = kind.read(record)
    # What was stated at the very instant of the cut is overruled by it.
    closed = close(writer, record, at, payload.restated_before(at))
    resumed = resume_if_restated(writer, record, payload, at)
    return [closed, resumed] if resumed else [closed]
