"""An entity and its facts, and how they lie in records."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, Name
from wellkept._core.records import Record
from wellkept._stores.facts.validity import TimedPayload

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


class EntityPayload(CommonPayload, kw_only=True, frozen=True):
    name: Name
    type: Name
    aliases: list[Name]
    properties: dict[str, Any]

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases]


class EntityFactPayload(TimedPayload, kw_only=True, frozen=True):
    text: str  # without the entity's name, with which the record's text begins


ENTITY = RecordKind(
    name="entity",
    payload=EntityPayload,
    searchable=True,
    restore=RestoreRules(user_only=True, joined_text=True),
)
ENTITY_FACT = RecordKind(
    name="entity_fact",
    payload=EntityFactPayload,
    searchable=True,
    restore=RestoreRules(
        requires=("key",),
        parent_kind="entity",
        same_if_same_key=True,
        user_only=True,
        joined_text=True,
    ),
)


def to_entity(record: Record) -> Entity:
    payload = ENTITY.read(record)
    return Entity(
        id=record.id,
        name=payload.name,
        type=payload.type,
        aliases=tuple(payload.aliases),
        properties=freeze(payload.properties),
        recorded_at=record.recorded_at,
        updated_at=record.updated_at,
    )


def to_entity_fact(record: Record) -> EntityFact:
    return EntityFact(
        id=record.id,
        entity_id=str(record.parent),
        text=ENTITY_FACT.read(record).text,
        key=record.state or None,
        valid_from=record.valid_from,
        invalidated_at=record.valid_to,
        recorded_at=record.recorded_at,
    )
