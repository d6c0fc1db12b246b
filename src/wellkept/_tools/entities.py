"""Tools for entities and the graph. An empty text stands for an argument that is left out."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any

from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.entities import finding
from wellkept._stores.entities.writing import store_entity
from wellkept._stores.graph.edge import Direction
from wellkept._stores.graph.store import Graph, find_edges
from wellkept._stores.graph.walking import Walk, neighbourhood
from wellkept._stores.paging import oldest_first
from wellkept._stores.timeline import time_asked
from wellkept._tools.listing import Listing, Row, record_rows
from wellkept._tools.operation import Argument, Limit, Offset, QueryText, operation

Name = Annotated[str, Argument("An entity's name or alias.")]
Relation = Annotated[str, Argument("Such as works_at or knows.")]
AsOf = Annotated[str | None, Argument("A past time, in ISO 8601. Now if left out.")]


@operation("read")
def search_entities(
    access: Access, query: QueryText, type: str | None = None, limit: Limit = 20, offset: Offset = 0
) -> Listing:
    """Find people, companies, projects and other entities, each with its latest facts."""
    kind = finding.checked_type(access.check, type or None)
    found = finding.search_entities(access, access.check.query(query), kind, offset + limit + 1)
    now = access.runtime.now()
    lines = (
        line for entity in found for line in (entity, *finding.latest_facts(access, entity, now))
    )
    page = list(islice(lines, offset, offset + limit + 1))
    return Listing(record_rows(access, "Entities", page, query))


@operation("write")
def create_entity(
    access: Access,
    name: str,
    type: Annotated[str | None, Argument("person, company, project, product...")] = None,
    aliases: list[str] | None = None,
    properties: dict[str, Any] | None = None,
    facts: Annotated[list[str] | None, Argument("Short statements about it.")] = None,
) -> str:
    """Store a person, company, project or other entity, or add to the one with this name."""
    aliases = [alias for alias in aliases or () if alias]
    facts = [fact for fact in facts or () if fact]
    entity = store_entity(access, name, type or None, aliases, properties, facts)
    return f"Stored as {entity.id}."


@operation("read")
def query_graph(
    access: Access,
    source: Name | None = None,
    relation: Relation | None = None,
    target: Name | None = None,
    as_of: AsOf = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Listing:
    """List relationships by their source, relation or target, now or at a past time."""
    page, at = oldest_first("serial", limit + 1, offset), time_asked(access, as_of or None)
    edges = find_edges(
        access, source or None, relation or None, target or None, valid_at=at, **page
    )
    return Listing(_edge_rows(access, edges))


@operation("read")
def traverse_entity(
    access: Access,
    entity: Name,
    depth: Annotated[int | None, Argument("Steps to follow.", ge=1, le=6)] = None,
    direction: Direction = "both",
    relation: Relation | None = None,
    as_of: AsOf = None,
    limit: Limit = 30,
    offset: Offset = 0,
) -> Listing:
    """List the relationships within a few steps of an entity, nearest first."""
    walk = Walk(access, direction, relation or None, as_of or None)
    with access.snapshot():
        edges = list(neighbourhood(walk, entity, depth).edges.values())
    footer = "The walk was cut short. Name a relation or a direction." if walk.truncated else ""
    return Listing(_edge_rows(access, edges[offset : offset + limit + 1]), footer)


@operation("write")
def add_relationship(
    access: Access,
    source: Name,
    relation: Relation,
    target: Name,
    properties: dict[str, Any] | None = None,
    valid_from: Annotated[str | None, Argument("Since when, in ISO 8601.")] = None,
    valid_to: Annotated[str | None, Argument("Until when, if it has ended.")] = None,
) -> str:
    """Store a relationship from one entity to another. Unknown entities are created.
    One with a single value at a time, like works_at, replaces the last."""
    edge = Graph(access).add(
        source,
        relation,
        target,
        properties=properties,
        valid_from=access.time(valid_from or None, "valid_from"),
        valid_to=access.time(valid_to or None, "valid_to"),
    )
    return f"Stored as {edge.id}."


def _edge_rows(access: Access, edges: Sequence[Record]) -> list[Row]:
    zone = access.zone()

    def until(edge: Record) -> str:
        return f"until {edge.valid_to.astimezone(zone).date()}" if edge.valid_to else ""

    return record_rows(access, "Relationships", edges, note=until)
