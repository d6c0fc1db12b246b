"""Whether a stored row is still a record that its store can use."""

from wellkept._core.kinds import RECORD_KINDS
from wellkept._core.records import VISIBILITIES, Record
from wellkept._storage.connection import Row, audience_from
from wellkept._storage.records import to_record
from wellkept.errors import DamagedDatabase


def readable_record(row: Row) -> Record | None:
    try:
        record = to_record(row, audience_from(*map(str, row[:2])))
        if record.kind in RECORD_KINDS:
            RECORD_KINDS[record.kind].read(record)
    except DamagedDatabase:
        return None
    texts = (record.text, record.hidden_text, *record.labels)
    is_typed = isinstance(record.data, dict) and all(isinstance(text, str) for text in texts)
    is_placed = record.audience.visibility in VISIBILITIES and isinstance(record.serial, int)
    return record if is_typed and is_placed else None
