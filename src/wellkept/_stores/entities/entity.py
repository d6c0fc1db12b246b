"""An entity and its facts, and how they lie in records."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, Name
from wellkept._core.records import Record
from wellkept._stores.results import as_result
from wellkept._stores.timeline import TimedPayload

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
    part_of_parent=True,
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
    return as_result(Entity, record, payload, aliases=tuple(payload.aliases))


def to_entity_fact(record: Record) -> EntityFact:
    payload, key = ENTITY_FACT.read(record), record.state or None
    return as_result(EntityFact, record, payload, entity_id=record.parent, key=key)
