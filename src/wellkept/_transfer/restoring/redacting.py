"""Restoring conversations into a database that keeps no secrets in them."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from wellkept._core.records import Audience, Record
from wellkept._core.secrets import redact, redact_json
from wellkept._messages.redacting import Redactor
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, message_fields, unpack


class RecordRedactor:
    """For one reading of a file."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[Audience, str | None], Redactor] = defaultdict(Redactor)

    def redacted(self, record: Record) -> Record:
        if record.kind == "message":
            message = self._sessions[record.audience, record.parent].redacted(unpack(record))
            if message == unpack(record):
                return record
            text, payload = redact_json(record.text), MESSAGE.read(record)
            fields: dict[str, Any] = {**message_fields(message, text, payload)}
            return replace(record, **fields)
        if record.kind == "summary":
            return replace(record, text=redact(record.text))
        if record.kind == "session":
            state = SessionState.of(record)
            state.title = state.title and redact(state.title)
            return replace(record, data=state.to_data())
        return record
