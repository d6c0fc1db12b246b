"""Restoring conversations into a database that keeps no secrets in them."""

from collections import defaultdict
from dataclasses import replace

from wellkept._core.records import Audience, Record
from wellkept._core.secrets import redact, redact_json
from wellkept._messages.redacting import Redactor
from wellkept._stores.sessions.stored import message_fields, unpack


class RecordRedactor:
    """For one reading of a file."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[Audience, str | None], Redactor] = defaultdict(Redactor)

    def redacted(self, record: Record) -> Record:
        if record.kind == "message":
            message = self._sessions[record.audience, record.parent].redacted(unpack(record))
            if message == unpack(record):
                return record
            return replace(record, **message_fields(message, redact_json(record.text), record.data))
        if record.kind == "summary":
            return replace(record, text=redact(record.text))
        if record.kind == "session" and (title := record.data.get("title")):
            return replace(record, data={**record.data, "title": redact(title)})
        return record
