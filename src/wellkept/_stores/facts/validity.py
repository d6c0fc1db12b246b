"""The two clocks: when a record held, and what we believed about that at any earlier time."""

import dataclasses
from datetime import datetime
from typing import Self

from wellkept._core.clock import from_micros, to_micros
from wellkept._core.payloads import CommonPayload, Micros, Payload, decode, replace
from wellkept._core.records import Record, new_id
from wellkept._runtime.writer import Fields, Writer
from wellkept.errors import Conflict

_RESTATEMENTS_KEPT = 100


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
        raise Conflict("It does not hold at that time, so it cannot end then. See its history.")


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


def as_known_at(record: Record, payload: TimedPayload, moment: datetime) -> Record | None:
    """The record with the validity that it had then, or None if it was not yet recorded."""
    if record.recorded_at > moment:
        return None
    for until, valid_from, valid_to in payload.revisions:
        if to_micros(moment) < until:
            start = from_micros(valid_from)
            end = None if valid_to is None else from_micros(valid_to)
            data = record.data if end else replace(payload, replaced_by=None).to_data()
            return dataclasses.replace(record, valid_from=start, valid_to=end, data=data)
    return record
