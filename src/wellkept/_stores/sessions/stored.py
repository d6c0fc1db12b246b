"""How a message lies in a record.

The record's text is the part that may be recalled. Its data holds the message as it was given.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core import blocks, labels
from wellkept._core.frozen import freeze
from wellkept._core.records import Record
from wellkept._messages.parts import Json
from wellkept._runtime.writer import Fields


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    id: str
    session: str
    position: int
    role: str
    name: str | None
    text: str  # what search can find of it
    at: datetime
    raw: Mapping[str, Any]  # as it was given
    metadata: Mapping[str, Any]
    external_id: str | None


def message_fields(message: Json, text: str, data: Json) -> Fields:
    """The fields that follow from a message, its recallable text and its other data."""
    plain = bool(text) and message.get("content") == text
    # A plain text is kept once, in the record's text.
    body = {**message, "content": None} if plain else message
    cited = map(labels.cites, blocks.cited_ids(message))
    return {
        "text": text,
        "searchable": bool(text.strip()),
        "data": {**data, "message": body, "plain": plain},
        "labels": (*labels.metadata(data.get("metadata", {})), *cited),
    }


def unpack(record: Record) -> Json:
    message: Json = record.data["message"]
    return {**message, "content": record.text} if record.data["plain"] else message


def to_message(record: Record) -> Message:
    return Message(
        id=record.id,
        session=str(record.parent),
        position=record.position,
        role=record.data["message"]["role"],
        name=record.data.get("name"),
        text=record.text,
        at=record.valid_from,
        raw=freeze(unpack(record)),
        metadata=freeze(record.data.get("metadata", {})),
        external_id=record.data.get("external_id"),
    )


def speaker(record: Record) -> str:
    """A name alone could pass a tool's or the assistant's words off as the user's."""
    role, name = record.data["role"], record.data.get("name")
    if not name:
        return str(role)
    return str(name) if role == "user" else f"{role} {name}"
