"""Whether a stored row is still a record that its store can use."""

from pydantic import ValidationError

from wellkept._core.records import VISIBILITIES, Record
from wellkept._storage.connection import Row, audience_from
from wellkept._storage.records import to_record
from wellkept._transfer.restoring.kinds import KINDS
from wellkept.errors import DamagedDatabase


def sound_record(row: Row) -> Record | None:
    try:
        record = to_record(row, audience_from(*map(str, row[:2])))
    except DamagedDatabase:
        return None
    texts = (record.text, record.hidden_text, *record.labels)
    is_typed = isinstance(record.data, dict) and all(isinstance(one, str) for one in texts)
    is_placed = record.audience.visibility in VISIBILITIES and isinstance(record.serial, int)
    return record if is_typed and is_placed and _has_its_fields(record) else None


def _has_its_fields(record: Record) -> bool:
    """Only their names count: an import's limits on their values are not the database's."""
    try:
        if record.kind in KINDS:
            KINDS[record.kind].shape.model_validate(record.data)
    except ValidationError as error:
        return not any(one["type"] in ("missing", "extra_forbidden") for one in error.errors())
    return True
