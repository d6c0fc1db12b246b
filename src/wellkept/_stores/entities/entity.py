"""An entity and its facts, and how they lie in records."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._core.records import Record

DEFAULT_TYPE = "thing"


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    id: str
    name: str
    type: str
    aliases: tuple[str, ...]
    properties: Mapping[str, Any]
    recorded_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityFact:
    id: str
    entity_id: str
    text: str
    key: str | None
    valid_from: datetime
    invalidated_at: datetime | None
    recorded_at: datetime


def names_of(entity: Record) -> list[str]:
    return [entity.data["name"], *entity.data["aliases"]]


def to_entity(record: Record) -> Entity:
    return Entity(
        id=record.id,
        name=record.data["name"],
        type=record.data["type"],
        aliases=tuple(record.data["aliases"]),
        properties=freeze(record.data["properties"]),
        recorded_at=record.recorded_at,
        updated_at=record.updated_at,
    )


def to_entity_fact(record: Record) -> EntityFact:
    return EntityFact(
        id=record.id,
        entity_id=str(record.parent),
        text=record.data["text"],
        key=record.state or None,
        valid_from=record.valid_from,
        invalidated_at=record.valid_to,
        recorded_at=record.recorded_at,
    )
