"""Writing entities and their facts inside a transaction on the user's own audience.

Those that take a writer take checked arguments. `sources` marks a write as extraction's.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

from wellkept._core import labels
from wellkept._core.advice import advice
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._language.text import composed, fingerprint, normalised, spellings
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.entities.entity import (
    DEFAULT_TYPE,
    ENTITY,
    ENTITY_FACT,
    EntityFactPayload,
    EntityPayload,
)
from wellkept._stores.entities.finding import checked_type, name_label, type_label
from wellkept._stores.mentions import name_labels
from wellkept._stores.timeline import Sources, write_timed
from wellkept._stores.wording import checked_name, listed, merged, own_words
from wellkept.errors import Conflict, PermissionDenied

_SOURCES_KEPT = 100


def write_own(access: Access) -> AbstractContextManager[Writer]:
    if access.writable("user") not in access.readable:
        raise PermissionDenied(
            "A write to entities or the graph returns what is stored there. "
            + advice("Add 'user' to Grants(read=...).", http="It needs the right to read 'user'.")
        )
    return access.write("user")


def store_entity(
    access: Access,
    name: str,
    type: str | None,
    aliases: Sequence[str],
    properties: Mapping[str, Any] | None,
    facts: Sequence[str] = (),
) -> Record:
    """Check a caller's entity and its facts, and write them in a transaction of their own."""
    check = access.check
    name, type = checked_name(check, name, "name"), checked_type(check, type)
    aliases = [checked_name(check, alias, "An alias") for alias in check.ids(aliases, "aliases")]
    properties = check.json_object(properties, "properties")
    texts = [own_words(check, fact, "Each of facts") for fact in facts]
    with write_own(access) as writer:
        entity = upsert_entity(writer, name, type=type, aliases=aliases, properties=properties)
        for text in texts:
            add_entity_fact(writer, name, text)
    return entity


def upsert_entity(
    writer: Writer,
    name: str,
    *,
    type: str | None = None,
    aliases: Sequence[str] = (),
    properties: Mapping[str, Any] | None = None,
    sources: Sources | None = None,
    since: datetime | None = None,
) -> Record:
    """The entity with this name, alias or id, made or brought up to date.

    Extraction only adds: it keeps a stored type, and skips an alias of another entity. It should
    state properties through `add_entity_fact`, which ties each one to its message.
    """
    old = writer.first("entity", label=name_label(name)) or writer.first("entity", ids=[name])
    old = old or writer.first("entity", label=labels.formerly(name))
    blank = EntityPayload(name=name, type=DEFAULT_TYPE, aliases=[], properties={})
    entity = ENTITY.read(old) if old else blank
    if type and (not sources or entity.type == DEFAULT_TYPE):
        entity = replace(entity, type=normalised(type))
    entity = replace(
        entity,
        aliases=_with_aliases(writer, entity, aliases, strict=not sources),
        properties=merged(entity.properties, properties or {}),
    )
    if not sources:  # the caller vouches for it now, so it outlives the messages that named it
        entity = replace(entity, sources={})
    elif old is None or entity.sources:
        # Its name is the quote: a longer one would outlive its message here.
        named = entity.sources | dict.fromkeys(sources, name)
        entity = replace(entity, sources=dict(list(named.items())[-_SOURCES_KEPT:]))

    fields = entity_fields(entity)
    fields["valid_from"] = min(since or writer.now, old.valid_from if old else writer.now)
    if old and entity == ENTITY.read(old) and fields["valid_from"] == old.valid_from:
        return old
    return writer.save("entity", old, **fields)


def entity_fields(entity: EntityPayload) -> Fields:
    text = entity.name
    if entity.type != DEFAULT_TYPE:
        text += f" ({entity.type})"
    if entity.aliases:
        text += f", or {', '.join(entity.aliases)}"
    if entity.properties:
        text += f". {listed(entity.properties)}"
    found = [*map(name_label, entity.names), *name_labels(entity.names), type_label(entity.type)]
    unique = tuple(dict.fromkeys([*found, *map(labels.derived_from, entity.sources)]))
    return {"text": text, "payload": entity, "labels": unique, "searchable": True}


def add_entity_fact(
    writer: Writer,
    name: str,
    text: str,
    *,
    key: str | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
    sources: Sources | None = None,
) -> Record:
    """State a fact about an entity, which is made if need be. It closes the last with its key."""
    entity = upsert_entity(writer, name, sources=sources, since=valid_from)
    # Spaces around a key are a slip, unless it already has a history with them.
    if key and key != key.strip():
        has_history = writer.first(ENTITY_FACT.name, parent=entity.id, state=spellings(key))
        key = key if has_history else key.strip() or key

    def fields(stored: EntityFactPayload | None) -> Fields:
        fact = stored or EntityFactPayload(text=text)
        fact = replace(fact, sources={**fact.sources, **(sources or {})})
        made = entity_fact_fields(entity, fact)
        return made | {"state": composed(key)} if key else made

    same_text = entity_fact_key(entity.id, text)
    same_key = Filters(parent=entity.id, state=spellings(key)) if key else None
    return write_timed(writer, ENTITY_FACT, same_text, fields, valid_from, valid_to, same_key)


def entity_fact_fields(entity: Record, fact: EntityFactPayload) -> Fields:
    found = tuple(map(labels.derived_from, (entity.id, *fact.sources)))
    text = f"{ENTITY.read(entity).name}: {fact.text}"
    return {"text": text, "payload": fact, "labels": found, "parent": entity.id}


def entity_fact_key(entity_id: str, text: str) -> str:
    return f"{entity_id} {fingerprint(text)}"


def _with_aliases(
    writer: Writer, entity: EntityPayload, aliases: Sequence[str], *, strict: bool
) -> list[str]:
    kept, known = list(entity.aliases), set(map(normalised, entity.names))
    for alias in aliases:
        if normalised(alias) in known:
            continue
        if other := writer.first("entity", label=name_label(alias)):
            if strict:
                raise Conflict(
                    f"One of the aliases already names the entity {other.id}. "
                    "If the two are one, merge them."
                )
            continue
        known.add(normalised(alias))
        kept.append(alias)
    return kept
