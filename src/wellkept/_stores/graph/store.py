"""The graph: typed, directed edges between a user's entities, each with its time."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Unpack

from wellkept._core import checks
from wellkept._core.frozen import FrozenDict
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.base import Store
from wellkept._stores.entities.entity import Entity, to_entity
from wellkept._stores.entities.finding import resolve
from wellkept._stores.entities.writing import write_own
from wellkept._stores.graph.edge import Direction, Edge, add_edge, end_labels, to_edge
from wellkept._stores.graph.walking import Walk, neighbourhood, relation_filter, shortest_path
from wellkept._stores.paging import oldest_first, read_cursor, write_cursor
from wellkept._stores.timeline import retract, time_asked
from wellkept._stores.wording import checked_name

_KINDS = ("entity", "edge")


@dataclass(frozen=True, slots=True, kw_only=True)
class Subgraph:
    entities: tuple[Entity, ...]
    edges: tuple[Edge, ...]
    depths: Mapping[str, int]  # steps from the start of a traversal, by entity id
    truncated: bool  # there is more than the limit let in
    next_cursor: str | None = None  # for the next page of a snapshot


class Graph(Store):
    """Entities are given by name, alias or id."""

    _store = "graph"

    def add(
        self,
        source: str,
        relation: str,
        target: str,
        *,
        properties: Mapping[str, Any] | None = None,
        valid_from: datetime | None = None,
        valid_to: datetime | None = None,
        single_valued: bool | None = None,
    ) -> Edge:
        """State an edge, making unknown entities. A single-valued one closes its predecessor."""
        access, check = self._access, self._check
        single = None if single_valued is None else checks.flag(single_valued, "single_valued")
        with write_own(access) as writer:
            record = add_edge(
                writer,
                access.settings,
                checked_name(check, source, "source"),
                check.id(relation, "relation"),
                checked_name(check, target, "target"),
                properties=check.json_object(properties, "properties"),
                valid_from=access.time(valid_from, "valid_from"),
                valid_to=access.time(valid_to, "valid_to"),
                single_valued=single,
            )
            return to_edge(record)

    def get(self, id: str) -> Edge:
        """One edge, whether or not it still holds."""
        return to_edge(self._access.get("edge", id))

    def retract(self, id: str, *, at: datetime | None = None) -> Edge:
        """Say that an edge stopped holding. It stays in the history."""
        return to_edge(retract(self._access, "edge", id, at))

    def query(
        self,
        *,
        source: str | None = None,
        relation: str | None = None,
        target: str | None = None,
        as_of: datetime | None = None,
        history: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Edge]:
        """The matching edges that hold now, that held at `as_of`, or of all times."""
        access, page = self._access, oldest_first("serial", limit, offset)
        at = time_asked(access, as_of, history)
        edges = find_edges(access, source, relation, target, valid_at=at, **page)
        return [to_edge(edge) for edge in edges]

    def traverse(
        self,
        entity: str,
        *,
        depth: int | None = None,
        direction: Direction = "both",
        relation: str | None = None,
        as_of: datetime | None = None,
        limit: int | None = None,
    ) -> Subgraph:
        """What lies within `depth` steps of an entity, nearest first; at most `limit` entities."""
        walk = Walk(self._access, direction, relation, as_of, limit)
        with self._access.snapshot():
            reached = list(neighbourhood(walk, entity, depth).depths)
            records = self._access.find("entity", "user", ids=reached)
        found = {record.id: record for record in records}
        return Subgraph(
            entities=tuple(to_entity(found[entity_id]) for entity_id in reached),
            edges=tuple(map(to_edge, walk.edges.values())),
            depths=FrozenDict(walk.depths),
            truncated=walk.truncated,
        )

    def path(
        self,
        source: str,
        target: str,
        *,
        max_depth: int = 6,
        direction: Direction = "both",
        relation: str | None = None,
        as_of: datetime | None = None,
    ) -> list[Edge] | None:
        """The edges of a shortest path, in order, or None if there is none within `max_depth`."""
        access, walk = self._access, Walk(self._access, direction, relation, as_of)
        longest = checks.count(max_depth, "max_depth")
        with access.snapshot():
            start, end = resolve(access, source, "source"), resolve(access, target, "target")
            found = shortest_path(walk, start.id, end.id, longest)
        return None if found is None else [to_edge(edge) for edge in found]

    def snapshot(
        self,
        *,
        as_of: datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
        cursor: str | None = None,
    ) -> Subgraph:
        """A page of the whole graph at a time. No edge comes on a page before its entities.

        Pass a page's `next_cursor` for the next. Unlike an offset, it costs the same at any depth.
        """
        access = self._access
        most, skipped = checks.optional_count(limit, "limit"), checks.count(offset, "offset")
        at, reached = time_asked(access, as_of), read_cursor(cursor, access.private)
        reach = None if most is None else skipped + most + 1
        found: list[Record] = []
        with access.snapshot():
            for audience in access.audiences("user"):
                last = reached[audience]
                found += access.find(_KINDS, audience, valid_at=at, after_serial=last, limit=reach)
        passed, found = found[:skipped], found[skipped:]
        shown = found[:most]
        reached |= {record.audience: record.serial for record in (*passed, *shown)}
        truncated = len(found) > len(shown)
        return Subgraph(
            entities=tuple(to_entity(record) for record in shown if record.kind == "entity"),
            edges=tuple(to_edge(record) for record in shown if record.kind == "edge"),
            depths=FrozenDict(),
            truncated=truncated,
            next_cursor=write_cursor(reached) if truncated and shown else None,
        )


def find_edges(
    access: Access, source: object, relation: object, target: object, **filters: Unpack[Filters]
) -> list[Record]:
    """The edges that match `filters` and whichever of the three is not None."""
    filters |= relation_filter(access, relation)
    with access.snapshot():
        if source is not None:
            filters["parent"] = resolve(access, source, "source").id
        if target is not None:
            filters["label"] = end_labels([resolve(access, target, "target").id], "in")
        return access.find("edge", "user", **filters)
