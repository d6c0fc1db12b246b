"""The two clocks: when a record held, and what we believed about that at any earlier time.

Valid time decides where a record goes in its history, not the order of arrival.
"""

import dataclasses
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Self, TypeVar, cast

from wellkept._core import checks
from wellkept._core.advice import advice
from wellkept._core.clock import from_micros, to_micros
from wellkept._core.kinds import RECORD_KINDS, RecordKind
from wellkept._core.payloads import CommonPayload, Micros, Payload, decode, replace
from wellkept._core.records import Record, new_id
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept.errors import Conflict, InvalidInput

_RESTATEMENTS_KEPT = 100

Sources = Mapping[str, str | None]  # message id -> quote


class TimedPayload(CommonPayload, kw_only=True, frozen=True):
    """Of a record that holds for a time, and may be closed or replaced."""

    # Each earlier validity: until when we believed it, then its start and its end.
    revisions: list[tuple[Micros, Micros, Micros | None]] = []
    restated: list[Micros] = []  # when it was stated again
    replaced_by: str | None = None

    def restated_at(self, moment: datetime) -> Self:
        moments = sorted({*self.restated, to_micros(moment)})
        return replace(self, restated=moments[-_RESTATEMENTS_KEPT:])

    def restated_before(self, end: datetime) -> Self:
        return replace(self, restated=[time for time in self.restated if time < to_micros(end)])


_Timed = TypeVar("_Timed", bound=TimedPayload)


def timed_payload(record: Record) -> TimedPayload:
    """The whole payload of a fact, an edge or any other record that holds for a time."""
    return cast(TimedPayload, RECORD_KINDS[record.kind].read(record))


def revised(
    writer: Writer,
    record: Record,
    payload: Payload | None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
) -> Fields:
    """Fields that move a record's validity, and keep what it was until now."""
    valid_until = record.valid_to and to_micros(record.valid_to)
    before = to_micros(writer.now), to_micros(record.valid_from), valid_until
    revisions = [*map(list, [*decode(record, TimedPayload).revisions, before])]
    data = payload.to_data() if payload else record.data
    return {
        "data": {**data, "revisions": revisions},
        "valid_from": valid_from or record.valid_from,
        "valid_to": valid_to or record.valid_to,
    }


def close(writer: Writer, record: Record, at: datetime, payload: Payload | None = None) -> Record:
    return writer.update(record, **revised(writer, record, payload, valid_to=at))


def require_holding(record: Record, at: datetime) -> None:
    if not record.holds_at(at):
        reason = "It does not hold at that time, so it cannot end then. See its history."
        on_the_page = "It was changed meanwhile and no longer holds. Close this to see its history."
        raise Conflict(advice(reason, http=reason, page=on_the_page))


def correct_for_clock(writer: Writer, kind: str, *among: Filters) -> None:
    """Move to now what a clock that ran ahead of ours dated later, so that our write comes last.

    A time that was still to come when its record was written was planned, and stays.
    """
    now, found = writer.now, dict[str, Record]()
    holding: Filters = {"valid_at": now, "order": "valid_from", "descending": True, "limit": 1}
    for filters in among:
        for when in (holding, Filters(dated_after=now)):
            found |= {record.id: record for record in writer.find(kind, **filters | when)}
    ahead = max((record.updated_at for record in found.values()), default=now)

    def corrected(moment: datetime) -> datetime:
        return now if now < moment <= ahead else moment

    for record in found.values() if ahead > now else ():
        fields: Fields = {"valid_from": corrected(record.valid_from)}
        fields["valid_to"] = record.valid_to and corrected(record.valid_to)
        if restated := decode(record, TimedPayload).restated:
            moments = {to_micros(corrected(from_micros(moment))) for moment in restated}
            fields["data"] = {**record.data, "restated": sorted(moments)}
        if any(getattr(record, name) != value for name, value in fields.items()):
            writer.update(record, **fields)


def as_of_now(writer: Writer, record: Record) -> Record:
    """A stored record, once its history is corrected for a clock that ran ahead."""
    history = Filters(key=record.key) if record.key else Filters(ids=[record.id])
    correct_for_clock(writer, record.kind, history)
    return writer.find(record.kind, ids=[record.id])[0]


def resume_if_restated(
    writer: Writer, record: Record, payload: TimedPayload, at: datetime
) -> Record | None:
    """If a record was stated again after `at`, store a copy of it that holds from then on."""
    later = sorted(moment for moment in payload.restated if moment > to_micros(at))
    later = [moment for moment in later if record.holds_at(from_micros(moment))]
    if not later:
        return None
    copy = dataclasses.replace(record, id=new_id(), recorded_at=writer.now, updated_at=writer.now)
    data = replace(payload, restated=later[1:], revisions=[]).to_data()
    copy = dataclasses.replace(copy, data=data, valid_from=from_micros(later[0]))
    return writer.insert([copy])[0]


def as_known_at(record: Record, moment: datetime) -> Record | None:
    """The record with the validity that it had then, or None if it was not yet recorded."""
    payload = timed_payload(record)
    if record.recorded_at > moment:
        return None
    for until, valid_from, valid_to in payload.revisions:
        if to_micros(moment) < until:
            start = from_micros(valid_from)
            end = None if valid_to is None else from_micros(valid_to)
            data = record.data if end else replace(payload, replaced_by=None).to_data()
            return dataclasses.replace(record, valid_from=start, valid_to=end, data=data)
    return record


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
    if valid_from is None:
        correct_for_clock(writer, kind.name, Filters(key=key), *filter(None, [excludes]))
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
            later += cut(writer, record, at)[1:]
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
    return cut(writer, same, until)[0] if until and same.holds_at(until) else same


def retract(access: Access, kind: str, record_id: object, at: object) -> Record:
    """End a record at a caller's time, or now, in a transaction of its own."""
    moment = access.time(at, "at")
    with access.edit(kind, record_id) as (writer, record):
        record = record if moment else as_of_now(writer, record)
        require_holding(record, moment or writer.now)
        return close(writer, record, moment or writer.now)


def time_asked(access: Access, as_of: object, history: object = False) -> datetime | None:
    """For the filter `valid_at`: a caller's `as_of`, or now. A history has no one time."""
    if not checks.flag(history, "history"):
        return access.time(as_of, "as_of") or access.runtime.now()
    if as_of is not None:
        raise InvalidInput("A history covers all times, so leave out as_of.")
    return None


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


def cut(writer: Writer, record: Record, at: datetime) -> list[Record]:
    """Close a record. If it was stated again later, a second record goes on from then."""
    payload = timed_payload(record)
    # What was stated at the very instant of the cut is overruled by it.
    closed = close(writer, record, at, payload.restated_before(at))
    resumed = resume_if_restated(writer, record, payload, at)
    return [closed, resumed] if resumed else [closed]
