"""The two clocks: when a record held, and what we believed about that at any earlier time."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Self

import msgspec

from wellkept._core.clock import from_micros, to_micros
from wellkept._core.payloads import CommonPayload, Micros
from wellkept._core.records import Record
from wellkept._runtime.writer import Fields, Writer

_RESTATEMENTS_KEPT = 100


class TimedPayload(CommonPayload, kw_only=True, frozen=True):
    """Of a record that holds for a time, and may be closed or replaced."""

    # Each earlier validity: until when we believed it, then its start and its end.
    revisions: list[tuple[Micros, Micros, Micros | None]] = []
    restated: list[Micros] = []  # when it was stated again
    replaced_by: str | None = None

    def restated_at(self, moment: datetime) -> Self:
        moments = sorted({*self.restated, to_micros(moment)})
        return msgspec.structs.replace(self, restated=moments[-_RESTATEMENTS_KEPT:])


def revised(
    writer: Writer,
    record: Record,
    data: dict[str, Any] | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
) -> Fields:
    """Fields that move a record's validity, and keep what it was until now."""
    before = [
        to_micros(writer.now),
        to_micros(record.valid_from),
        record.valid_to and to_micros(record.valid_to),
    ]
    revisions = [*record.data.get("revisions", ()), before]
    return {
        "data": {**(record.data if data is None else data), "revisions": revisions},
        "valid_from": valid_from or record.valid_from,
        "valid_to": valid_to or record.valid_to,
    }


def as_known_at(record: Record, moment: datetime) -> Record | None:
    """The record with the validity that it had then, or None if it was not yet recorded."""
    if record.recorded_at > moment:
        return None
    for until, valid_from, valid_to in record.data.get("revisions", ()):
        if to_micros(moment) < until:
            closed = None if valid_to is None else from_micros(valid_to)
            data = record.data if closed else {**record.data, "replaced_by": None}
            return replace(record, valid_from=from_micros(valid_from), valid_to=closed, data=data)
    return record
