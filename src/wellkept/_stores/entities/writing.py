"""Writing entities and their facts inside a transaction on the user's own audience.

Arguments are already checked. `sources` marks a write as extraction's.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.entities.entity import DEFAULT_TYPE
from wellkept._stores.entities.finding import name_label, type_label
from wellkept._stores.mentions import name_labels
from wellkept._stores.timeline import Claim, Sources, place, with_sources
from wellkept._stores.wording import fingerprint, listed, merged, normalised
from wellkept.errors import Conflict, PermissionDenied

_SOURCES_KEPT = 100


def write_own(access: Access) -> AbstractContextManager[Writer]:
    if access.writable("user") not in access.readable:
        raise PermissionDenied(
            "A write to entities or the graph returns what is stored there. "
            "Add 'user' to Grants(read=...)."
        )
    return access.write("user")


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
    blank = {"name": name, "type": DEFAULT_TYPE, "aliases": [], "properties": {}}
    data: dict[str, Any] = dict(old.data if old else blank)
    if type and (not sources or data["type"] == DEFAULT_TYPE):
        data["type"] = normalised(type)
    data["aliases"] = _with_aliases(writer, data, aliases, strict=not sources)
    data["properties"] = merged(data["properties"], properties or {})
    if not sources:  # the caller vouches for it now, so it outlives the messages that named it
        data.pop("sources", None)
    elif old is None or "sources" in data:
        # Its name is the quote: a longer one would outlive its message here.
        named = with_sources(data, dict.fromkeys(sources, name))["sources"]
        data["sources"] = dict(list(named.items())[-_SOURCES_KEPT:])

    fields = entity_fields(data)
    fields["valid_from"] = min(since or writer.now, old.valid_from if old else writer.now)
    if old is None:
        return writer.create("entity", **fields)
    unchanged = data == old.data and fields["valid_from"] == old.valid_from
    return old if unchanged else writer.update(old, **fields)


def entity_fields(data: dict[str, Any]) -> Fields:
    names = [data["name"], *data["aliases"]]
    text = data["name"]
    if data["type"] != DEFAULT_TYPE:
        text += f" ({data['type']})"
    if data["aliases"]:
        text += f", or {', '.join(data['aliases'])}"
    if data["properties"]:
        text += f". {listed(data['properties'])}"
    found = [*map(name_label, names), *name_labels(names), type_label(data["type"])]
    found += map(labels.derived_from, data.get("sources", ()))
    return {"text": text, "data": data, "labels": tuple(dict.fromkeys(found)), "searchable": True}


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

    def fields(stored: dict[str, Any]) -> Fields:
        data = with_sources({"text": text, **stored}, sources)
        made: Fields = {"text": f"{entity.data['name']}: {data['text']}", "parent": entity.id}
        made["labels"] = tuple(map(labels.derived_from, (entity.id, *data.get("sources", ()))))
        made["data"] = data
        if key:
            made["state"] = key
        return made

    claim = Claim(
        kind="entity_fact",
        key=f"{entity.id} {fingerprint(text)}",
        valid_from=valid_from,
        valid_to=valid_to,
        fields=fields,
    )
    return place(writer, claim, {"parent": entity.id, "state": key} if key else None)


def _with_aliases(
    writer: Writer, data: Mapping[str, Any], aliases: Sequence[str], *, strict: bool
) -> list[str]:
    kept = list(data["aliases"])
    known = {normalised(one) for one in (data["name"], *kept)}
    for alias in aliases:
        if normalised(alias) in known:
            continue
        if other := writer.first("entity", label=name_label(alias)):
            if strict:
                raise Conflict(f"One of the aliases already names the entity {other.id}.")
            continue
        known.add(normalised(alias))
        kept.append(alias)
    return kept
