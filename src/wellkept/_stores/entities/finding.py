"""Looking entities up: by name, by mention and by meaning."""

from datetime import datetime

from wellkept._core import labels
from wellkept._core.checks import Checks
from wellkept._core.records import Record
from wellkept._language.text import normalised
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.entities.entity import ENTITY
from wellkept._stores.mentions import Mentions, tokens
from wellkept._stores.paging import newest_first
from wellkept._stores.wording import checked_name
from wellkept.errors import NotFound

_HITS_PER_ENTITY = 4
_LATEST_FACTS = 5
_LONGEST_PREFIX = 40  # characters; a longer query is no name that is half typed


def name_label(name: str) -> str:
    return f"name:{normalised(name)}"


def type_label(type: str) -> str:
    return labels.metadata({"entity_type": normalised(type)})[0]


def checked_type(check: Checks, type: object) -> str | None:
    return None if type is None else checked_name(check, type, "type")


def resolve(access: Access, entity: object, argument: str = "entity") -> Record:
    """The entity with this name, alias or id."""
    name = checked_name(access.check, entity, argument)
    # If the name is known both in the project and everywhere, it is the one that writes go to.
    named = access.find("entity", "user", label=name_label(name))
    record = min(named, key=lambda entity: entity.audience != access.own, default=None)
    record = record or access.first("entity", "user", ids=[name])
    record = record or access.first("entity", "user", label=labels.formerly(name))
    if record is None:
        raise NotFound(f"No entity has the name, alias or id given as {argument}. Search for it.")
    return record


def mentioned(access: Access, text: str) -> list[Record]:
    """The entities that a text names, in its order."""
    if access.first("entity", "user") is None:
        return []
    mentions = Mentions(text)
    candidates = access.find("entity", "user", label=mentions.labels())
    found = []
    for record in candidates:
        entity = ENTITY.read(record)
        if (at := mentions.position(entity.names)) is not None:
            # Of `Acme` and `Acme Labs`, the longer name is the likelier one.
            found.append((at, -len(entity.name), record.serial, record))
    return [record for *_, record in sorted(found)]


def latest_facts(access: Access, entity: Record, now: datetime) -> list[Record]:
    latest = newest_first("valid_from", _LATEST_FACTS)
    return access.find("entity_fact", "user", parent=entity.id, valid_at=now, **latest)


def _by_prefix(access: Access, query: str, type: str | None, most: int) -> list[Record]:
    """Those with a name that starts with the query, then those with a later word that does."""
    typed = " ".join(tokens(query[: _LONGEST_PREFIX + 1]))
    if not typed or len(query) > _LONGEST_PREFIX:
        return []
    filters: Filters = {"label": type and type_label(type), "limit": most * _HITS_PER_ENTITY}
    found = []
    for part in (f"named:{typed}", name_label(query), f" {typed}"):
        found += access.find("entity", "user", **filters | {"label_part": part})
    return [
        entity
        for entity in found
        if any(f" {typed}" in f" {' '.join(tokens(name))}" for name in ENTITY.read(entity).names)
    ]


def search_entities(access: Access, query: str, type: str | None, most: int) -> list[Record]:
    """Those that the query names or starts to, then those that fit it or have a fact that does."""
    kinds = frozenset({"entity", "entity_fact"})
    hits = access.search(query, "user", kinds=kinds, limit=most * _HITS_PER_ENTITY)
    if type is not None:  # so that entities of other types cannot crowd them out
        hits += access.search(query, "user", labels=(type_label(type),), kinds=kinds, limit=most)
    ids = [hit.record.parent or hit.record.id for hit in sorted(hits, key=lambda hit: -hit.score)]
    with access.snapshot():
        exact = access.find("entity", "user", label=name_label(query))
        named = [*exact, *mentioned(access, query), *_by_prefix(access, query, type, most)]
        records = {entity.id: entity for entity in named + access.find("entity", "user", ids=ids)}
    ordered = dict.fromkeys((*(entity.id for entity in named), *ids))
    found = [records[entity_id] for entity_id in ordered if entity_id in records]
    return [entity for entity in found if type is None or type_label(type) in entity.labels][:most]
