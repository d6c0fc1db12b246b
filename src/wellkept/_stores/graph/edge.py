"""An edge, and how it lies in a record: its source is the parent, and its relation the state."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from wellkept._core import labels
from wellkept._core.checks import Checks
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Name, replace
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._language.text import fingerprint, normalised
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.entities.entity import ENTITY
from wellkept._stores.entities.writing import upsert_entity
from wellkept._stores.results import as_result
from wellkept._stores.timeline import Sources, TimedPayload, write_timed
from wellkept._stores.wording import listed, merged
from wellkept.errors import InvalidInput

Direction = Literal["out", "in", "both"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Edge:
    id: str
    source: str  # the entity's name
    relation: str
    target: str
    source_id: str
    target_id: str
    properties: Mapping[str, Any]
    valid_from: datetime
    invalidated_at: datetime | None
    recorded_at: datetime


class EdgePayload(TimedPayload, kw_only=True, frozen=True):
    source: Name  # the entity's name
    target: Name
    target_id: Name
    properties: dict[str, Any]


def _check_restored(record: Record, _check: Checks) -> None:
    source, target = ends(record)
    found = {label for label in record.labels if label.startswith(("out:", "in:"))}
    if found != {*end_labels([source], "out"), *end_labels([target], "in")}:
        raise InvalidInput("Its labels do not follow from its ends.")


EDGE: RecordKind[EdgePayload] = RecordKind(
    name="edge",
    payload=EdgePayload,
    searchable=True,
    restore=RestoreRules(
        requires=("key", "state"),
        check=_check_restored,
        parent_kind="entity",
        references=lambda edge: [(EDGE.read(edge).target_id, ("entity",))],
        same_if_same_key=True,
        user_only=True,
        joined_text=True,
        reserved_labels=("in:",),
    ),
)


def to_edge(record: Record) -> Edge:
    payload = EDGE.read(record)
    return as_result(Edge, record, payload, relation=record.state, source_id=record.parent)


def ends(edge: Record) -> tuple[str, str]:
    return str(edge.parent), EDGE.read(edge).target_id


def relation_name(relation: str) -> str:
    """`Works at` and `works-at` are `works_at`."""
    name = re.sub(r"[\s_-]+", "_", normalised(relation)).strip("_")
    if not name:
        raise InvalidInput("relation must be a word or two, such as works_at.")
    return name


def is_single_valued(relation: str, settings: Settings) -> bool:
    return relation in map(relation_name, settings.single_valued_relations)


def end_labels(entity_ids: Iterable[str], direction: Direction) -> list[str]:
    """The labels of the edges that leave these entities, reach them, or do either."""
    sides = ("out", "in") if direction == "both" else (direction,)
    return [f"{side}:{entity_id}" for entity_id in entity_ids for side in sides]


def add_edge(
    writer: Writer,
    settings: Settings,
    source: str,
    relation: str,
    target: str,
    *,
    properties: Mapping[str, Any] | None = None,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
    single_valued: bool | None = None,
    sources: Sources | None = None,
) -> Record:
    """State an edge in the user's own audience, making its entities if need be.

    Arguments are already checked. `sources` ties it to the messages that it was extracted from.
    """
    relation = relation_name(relation)
    start = upsert_entity(writer, source, sources=sources, since=valid_from)
    end = upsert_entity(writer, target, sources=sources, since=valid_from)
    if single_valued is None:
        single_valued = is_single_valued(relation, settings)

    def fields(stored: EdgePayload | None) -> Fields:
        source, target = ENTITY.read(start).name, ENTITY.read(end).name
        edge = stored or EdgePayload(source=source, target=target, target_id=end.id, properties={})
        edge = replace(edge, properties=merged(edge.properties, properties or {}))
        all_sources = {**edge.sources, **(sources or {})}
        edge = replace(edge, source=source, target=target, sources=all_sources)
        return edge_fields(start.id, relation, edge)

    key = edge_key(start.id, relation, end.id)
    same_relation = Filters(parent=start.id, state=relation) if single_valued else None
    return write_timed(writer, EDGE, key, fields, valid_from, valid_to, same_relation)


def edge_fields(source_id: str, relation: str, edge: EdgePayload) -> Fields:
    text = f"{edge.source} {relation.replace('_', ' ')} {edge.target}"
    if edge.properties:
        text += f" ({listed(edge.properties)})"
    found = [*end_labels([source_id], "out"), *end_labels([edge.target_id], "in")]
    found += map(labels.derived_from, (source_id, edge.target_id, *edge.sources))
    made: Fields = {"text": text, "payload": edge, "labels": tuple(dict.fromkeys(found))}
    return made | {"parent": source_id, "state": relation}


def edge_key(source_id: str, relation: str, target_id: str) -> str:
    return f"{source_id} {target_id} {fingerprint(relation)}"
