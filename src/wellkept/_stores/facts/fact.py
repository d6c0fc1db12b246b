"""A fact, and how it lies in a record."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import Access


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    id: str
    text: str
    key: str | None
    category: str
    topic: str | None
    importance: float
    pinned: bool
    visibility: Visibility
    author: str | None
    source: str | None  # the id of the message that it came from; shown only to its author
    metadata: Mapping[str, Any]
    valid_from: datetime
    invalidated_at: datetime | None  # when it stopped holding
    recorded_at: datetime
    expires_at: datetime | None
    replaces: str | None
    replaced_by: str | None


def to_fact(access: Access, record: Record) -> Fact:
    data = record.data
    return Fact(
        id=record.id,
        text=record.text,
        key=record.key,
        category=data["category"],
        topic=data.get("topic"),
        importance=record.importance,
        pinned=data.get("pinned", False),
        visibility=record.audience.visibility,
        author=access.author_name(record),
        source=next(iter(data.get("sources", ())), None) if access.wrote(record) else None,
        metadata=freeze(data.get("metadata", {})),
        valid_from=record.valid_from,
        invalidated_at=record.valid_to,
        recorded_at=record.recorded_at,
        expires_at=record.expires_at,
        replaces=data.get("replaces"),
        replaced_by=data.get("replaced_by"),
    )
