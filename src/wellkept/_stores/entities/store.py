"""Entities: the people, companies and things in one user's world."""

import builtins
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from wellkept._core import checks
from wellkept._core.payloads import replace
from wellkept._language.text import normalised
from wellkept._stores.base import Store
from wellkept._stores.entities.entity import ENTITY, Entity, EntityFact, to_entity, to_entity_fact
from wellkept._stores.entities.finding import checked_type, resolve, search_entities, type_label
from wellkept._stores.entities.writing import (
    add_entity_fact,
    entity_fields,
    store_entity,
    write_own,
)
from wellkept._stores.graph.merging import merge_entities
from wellkept._stores.paging import oldest_first
from wellkept._stores.timeline import retract, time_asked
from wellkept._stores.wording import checked_name, own_words
from wellkept.errors import InvalidInput, NotFound


class Entities(Store):
    """An `entity` argument is a name, an alias or an id. Case and spacing do not matter."""

    _store = "entities"

    def upsert(
        self,
        name: str,
        *,
        type: str | None = None,
        aliases: Sequence[str] = (),
        properties: Mapping[str, Any] | None = None,
    ) -> Entity:
        """Create an entity, or add to the one with this name. A property set to None is removed."""
        return to_entity(store_entity(self._access, name, type, aliases, properties))

    def get(self, entity: str) -> Entity:
        """One entity, by its name, an alias or its id."""
        return to_entity(resolve(self._access, entity))

    def list(
        self, *, type: str | None = None, limit: int | None = None, offset: int = 0
    ) -> builtins.list[Entity]:
        """The entities, in the order in which they were recorded."""
        page, kind = oldest_first("serial", limit, offset), checked_type(self._check, type)
        found = self._access.find("entity", "user", label=kind and type_label(kind), **page)
        return [to_entity(record) for record in found]

    def search(
        self, query: str, *, type: str | None = None, limit: int = 10, offset: int = 0
    ) -> builtins.list[Entity]:
        """The entities that the query names or starts to, then those whose facts or meaning fit."""
        most = checks.count(limit, "limit") + checks.count(offset, "offset")
        query, type = self._check.query(query), checked_type(self._check, type)
        found = search_entities(self._access, query, type, most)
        return [to_entity(record) for record in found[offset:]]

    def remove_alias(self, entity: str, alias: str) -> Entity:
        """Stop an alias from naming this entity."""
        unwanted = normalised(checked_name(self._check, alias, "alias"))
        with write_own(self._access) as writer:
            record = resolve(self._access, entity)
            payload = ENTITY.read(record)
            kept = [name for name in payload.aliases if normalised(name) != unwanted]
            if kept == payload.aliases:
                raise NotFound("The entity has no such alias.")
            fields = entity_fields(replace(payload, aliases=kept))
            return to_entity(writer.update(record, **fields))

    def merge(self, entity: str, into: str) -> Entity:
        """Make two entities one. `into` stays, and gets the other's names, facts and edges."""
        access, check = self._access, self._check
        names = checked_name(check, entity, "entity"), checked_name(check, into, "into")
        if normalised(names[0]) == normalised(names[1]):
            raise InvalidInput("An entity cannot be merged into itself. Name two.")
        with write_own(access) as writer:
            source, target = resolve(access, entity), resolve(access, into, "into")
            if source.id == target.id:  # merged before, so that a repeat is harmless
                return to_entity(target)
            if source.audience != target.audience:
                raise InvalidInput("Only one of the two is private to the project.")
            there = writer.on(target.audience)
            return to_entity(merge_entities(there, access.settings, source, target))

    def add_fact(
        self,
        entity: str,
        text: str,
        *,
        key: str | None = None,
        valid_from: datetime | None = None,
        valid_to: datetime | None = None,
    ) -> EntityFact:
        """State a fact about an entity, new or known. It closes the one before with its `key`."""
        access, check = self._access, self._check
        name, text = checked_name(check, entity, "entity"), own_words(check, text, "A fact's text")
        key = check.optional_id(key, "key")
        start, end = access.time(valid_from, "valid_from"), access.time(valid_to, "valid_to")
        with write_own(access) as writer:
            record = add_entity_fact(writer, name, text, key=key, valid_from=start, valid_to=end)
            return to_entity_fact(record)

    def facts(
        self,
        entity: str,
        *,
        as_of: datetime | None = None,
        history: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[EntityFact]:
        """An entity's facts that hold now, that held at `as_of`, or of all times; oldest first."""
        access, page = self._access, oldest_first("valid_from", limit, offset)
        at, about = time_asked(access, as_of, history), resolve(access, entity)
        found = access.find("entity_fact", "user", parent=about.id, valid_at=at, **page)
        return [to_entity_fact(record) for record in found]

    def retract_fact(self, id: str, *, at: datetime | None = None) -> EntityFact:
        """Say that a fact stopped holding. It stays in the history."""
        return to_entity_fact(retract(self._access, "entity_fact", id, at))
